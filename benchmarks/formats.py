"""Whether published samples give their expected pairs, and how fast each format is read.

python benchmarks/formats.py --samples formats --corpus selfdialogue weibo --pairs 300000

`--samples` holds a folder for each format and expected.json. The timed files are written from a corpus's pairs.
"""

import argparse
import csv
import gzip
import json
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import pyarrow
import pyarrow.parquet

from rejoinder.corpus.account import Account
from rejoinder.corpus.readers import read_corpus

# In a process of its own, for its peak memory. getrusage would count the parent's too.
TIMED_READ = """
import sys, time, pathlib, re
from rejoinder.corpus.account import Account
from rejoinder.corpus.readers import read_corpus
started = time.process_time()
count = sum(1 for _ in read_corpus([pathlib.Path(sys.argv[1])], {}, Account()))
print(count, time.process_time() - started, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def check_samples(samples: Path) -> bool:
    """The expected counts are from before a speaker's messages are joined, and each join takes one pair away."""
    all_agree = True
    for name, expected in json.loads((samples / "expected.json").read_bytes()).items():
        first = tuple(expected[side].replace("\r\n", "\n") for side in ("first_post", "first_reply"))
        for given, paths in (("folder", [samples / name]), ("files", [samples / name / f for f in expected["files"]])):
            account = Account()
            pairs = [pair for _, pair in read_corpus(paths, {}, account)]
            joined = account.passed_over["messages joined to the one before"]
            agrees = len(pairs) + joined == expected["pairs"] and pairs[0][:2] == first
            all_agree &= agrees
            found = {key: account.files[0][key] for key in ("format", "encoding")}
            print(
                json.dumps(
                    {"sample": name, "given": given, "agrees": agrees, "pairs": len(pairs), "joined": joined} | found
                )
            )
    return all_agree


def write_files(folder: Path, pairs: list[tuple[str, str]]) -> None:
    def lines(name, rows):
        with (gzip.open if name.endswith(".gz") else open)(folder / name, "wt", encoding="utf-8") as file:
            file.writelines(f"{row}\n" for row in rows)

    def table(name, rows, separator=","):
        with (gzip.open if name.endswith(".gz") else open)(folder / name, "wt", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator).writerows(rows)

    def dumped(value):
        return json.dumps(value, ensure_ascii=False)

    def said(pair, *speakers):
        return zip(speakers, pair, strict=True)

    records = [{"post": post, "reply": reply} for post, reply in pairs]
    for suffix in ("", ".gz"):
        lines(f"pairs.jsonl{suffix}", map(dumped, records))
        table(f"pairs.csv{suffix}", [("post", "reply"), *pairs])
        table(f"pairs.tsv{suffix}", [("post", "reply"), *pairs], "\t")
        (folder / f"aligned{suffix}").mkdir()
        for side, name in enumerate(("posts", "replies")):
            lines(f"aligned{suffix}/{name}{suffix}", (pair[side] for pair in pairs))
    lines("array.json", [dumped(records)])
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), folder / "pairs.parquet")
    chats = ([{"role": role, "content": text} for role, text in said(pair, "user", "assistant")] for pair in pairs)
    lines("openai.jsonl", (dumped({"messages": messages}) for messages in chats))
    log = [(n // 4, role, text) for n, pair in enumerate(pairs) for role, text in said(pair, "customer", "agent")]
    table("log.csv", [("ticket_id", "speaker", "text"), *log])
    lines("dailydialog.txt", (f"{post} __eou__ {reply} __eou__" for post, reply in pairs))
    lines("whatsapp.txt", (f"31/12/2024, 10:00 - {role}: {text}" for _, role, text in log))


def time_formats(corpus: Path, count: int) -> None:
    source = [
        (" ".join(pair.post.split()), " ".join(pair.reply.split()))
        for _, pair in islice(read_corpus([corpus], {}, Account()), count)
    ]
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), list(islice(cycle(source), count)))
        for path in sorted(Path(folder).iterdir()):
            timed = subprocess.run([sys.executable, "-c", TIMED_READ, path], capture_output=True, text=True, check=True)
            read, seconds, peak = map(float, timed.stdout.split())
            figures = {"pairs": int(read), "pairs_a_cpu_second": round(read / seconds), "peak_mib": round(peak / 1024)}
            print(json.dumps({"corpus": corpus.name, "file": path.name} | figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=Path)
    parser.add_argument("--corpus", type=Path, nargs="*", default=[])
    parser.add_argument("--pairs", type=int, default=300_000)
    arguments = parser.parse_args()
    agree = arguments.samples is None or check_samples(arguments.samples)
    for corpus in arguments.corpus:
        time_formats(corpus, arguments.pairs)
    sys.exit(0 if agree else "A sample does not give its expected pairs.")


if __name__ == "__main__":
    main()
