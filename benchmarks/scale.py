"""Time and memory on corpora of the papers' size, made by pairing a real corpus's posts with shifted replies.

python benchmarks/scale.py CORPUS --work FOLDER [--form jsonl|log|aligned] [--parts prepare train reply]
"""

import argparse
import csv
import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from product import COMMAND, report, tokens_per_second

from rejoinder.corpus.splits import Corpus

STOP_AFTER_A_STEP = (
    "from rejoinder.training.loop import Loop; step = Loop._step; Loop._step = lambda loop: sys.exit(step(loop)); "
)


class Measured(NamedTuple):
    seconds: float
    peak_mib: int
    first_output_seconds: float


def measured(*arguments: object, before: str = "") -> Measured:
    """The process reads its own peak: `wait4` would count this one's, from before the exec."""
    program = f"import atexit, sys; from rejoinder.cli.main import main; {before}"
    program += "atexit.register(lambda: print(open('/proc/self/status').read(), file=sys.stderr)); main()"
    started, command = time.perf_counter(), [COMMAND[0], "-c", program, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        run.stdout.readline()
        first = time.perf_counter() - started
        said = run.communicate()[1]
    assert run.returncode == 0, said
    peak = int(said.rpartition("VmHWM:")[2].split()[0]) // 1024
    return Measured(round(time.perf_counter() - started, 1), peak, round(first, 1))


def many_pairs(corpus: Path, count: int) -> Iterator[tuple[str, str]]:
    """Each round moves the replies one further on, so that its pairs are new."""
    pairs = [(" ".join(pair.post.split()), " ".join(pair.reply.split())) for pair in Corpus.read([corpus]).train]
    return ((pairs[n % len(pairs)][0], pairs[(n + 7 * (n // len(pairs))) % len(pairs)][1]) for n in range(count))


def written(corpus: Path, count: int, form: str, work: Path) -> Path:
    folder = work / f"{corpus.name}-{form}-{count}"
    if folder.exists():
        return folder
    folder.mkdir(parents=True)
    if form == "aligned":
        for side, name in enumerate(("posts.txt", "replies.txt")):
            with (folder / name).open("w") as file:
                file.writelines(f"{pair[side]}\n" for pair in many_pairs(corpus, count))
        return folder
    with (folder / ("log.csv" if form == "log" else "pairs.jsonl")).open("w", newline="") as file:
        table = csv.writer(file)
        table.writerows([("ticket_id", "speaker", "text")] * (form == "log"))
        for number, (post, reply) in enumerate(many_pairs(corpus, count)):
            if form == "log":
                table.writerows([(number // 4, "customer", post), (number // 4, "agent", reply)])
            else:
                print(json.dumps({"post": post, "reply": reply}, ensure_ascii=False), file=file)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--pairs", type=int, default=3_000_000)
    parser.add_argument("--form", choices=["jsonl", "log", "aligned"], default="jsonl")
    parser.add_argument("--parts", nargs="*", default=["prepare", "first-step", "train", "reply"])
    parser.add_argument("--steps", type=int, default=600)
    arguments = parser.parse_args()
    work, parts, name = arguments.work, arguments.parts, {"corpus": arguments.corpus.name, "form": arguments.form}
    files = {
        count: written(arguments.corpus, count, arguments.form, work)
        for count in (arguments.pairs // 10, arguments.pairs)
    }
    for count, raw in files.items() if "prepare" in parts else ():
        report(
            "prepare", **name, pairs=count, **measured("prepare", raw, "--out", work / "prepared", "--force")._asdict()
        )
    if "first-step" in parts:
        shutil.rmtree(work / "stopped.unfinished", ignore_errors=True)
        run = measured("train", files[arguments.pairs], "--out", work / "stopped", before=STOP_AFTER_A_STEP)
        report("first step with the default budget, which labels the most", **name, **run._asdict())
    for count, raw in files.items() if "train" in parts else ():
        run = measured("train", raw, "--out", work / "model", "--steps", arguments.steps, "--force", "--quiet")
        report("train", **name, pairs=count, **run._asdict(), tokens_a_second=round(tokens_per_second(work / "model")))
    for count in (10_000, 100_000) if "reply" in parts else ():
        posts = written(arguments.corpus, count, "aligned", work) / "posts.txt"
        report(
            "reply",
            **name,
            posts=count,
            **measured("reply", work / "model", "--input", posts, "--decoding", "beam")._asdict(),
        )


if __name__ == "__main__":
    main()
