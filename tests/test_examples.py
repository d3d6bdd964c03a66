"""The docs' commands and programs, run as a reader would: each page from the top, in a folder of its own."""

import csv
import json
import re
import shutil
import subprocess
import threading
from fnmatch import fnmatchcase
from pathlib import Path

import httpx
import openpyxl
import pytest
from conftest import THINGS, toy_records
from files import zipped
from manual import PAGES, ROOT, blocks, commands, tokens
from servers import serving
from test_cli import records, run  # noqa: F401
from tiny_bases import saved_base, saved_encoder

import rejoinder
from rejoinder.api.scoring import _pretrained_scorer
from rejoinder.coherence import pretrained, relevance
from rejoinder.evaluation.judges import LANGUAGE_JUDGES
from rejoinder.models.kinds import USUAL_BASE
from rejoinder.serving.runner import Runner

# test_docs.py still checks these against the real options, extras, targets and scripts.
PAGES_NOT_RUN = dict.fromkeys(["benchmarks.md", "claims.md"], "they measure for hours, on downloaded corpora")
COMMANDS_NOT_RUN = {
    "pip install *": "it installs",
    "python* -m venv *": "it installs",
    ". */bin/activate": "it installs",
    "source */bin/activate": "it installs",
    "git clone *": "it downloads",
    "hf download *": "it downloads",
    "make *": "it installs",
    "python benchmarks/*": "it is a benchmark",
    "torchrun --nnodes *": "it needs several machines",
    "torchrun --nproc-per-node 2 -m rejoinder train *": "test_ranks.py runs it",
    "rejoinder demo*": "test_cli.py runs it",
    "rejoinder reproduce coherence *": "test_reproduce.py runs the experiment, which takes long at any budget",
}
# By page and language, a text that marks the block, and the test that runs it.
RUN_ELSEWHERE = {
    ("adapting.md", "python", ".adapt("): "test_docs.py::test_the_example_of_adapting_runs",
    ("data.md", "csv", "post,reply"): "test_docs.py::test_the_example_pairs_are_read",
    ("data.md", "json", '"post"'): "test_docs.py::test_the_example_pairs_are_read",
    ("exporting.md", "python", ".export("): "test_export.py::test_the_example_in_the_docs_runs",
    ("exporting.md", "python", "AutoModel"): "test_merged.py::test_the_example_in_the_docs_gives_a_reply_that_ends",
    ("functions.md", "python", ".label("): "test_docs.py::test_the_labeller_gives_each_example_of_the_twenty",
    ("rating.md", "python", ".rate("): "test_ratings.py::test_the_example_in_the_docs_runs",
    ("replying.md", "python", ".train("): "test_docs.py::test_the_python_example_runs",
    ("serving.md", "python", "OpenAI("): "test_chat_api.py::test_the_documented_example_runs",
    ("training.md", "toml", "preset"): "test_docs.py::test_the_example_settings_load",
}
STEPS = 8
BUDGET = ["--steps", STEPS, "--minutes", 1000]  # the last of a repeated option counts
SMALLER = {
    "train": [*BUDGET, "--config", "small.toml"],
    "reinforce": BUDGET,
    "adapt": ["--steps", 2],
    "evaluate": ["--limit", 4],
    "rate": ["--port", 0],
    "serve": ["--port", 0],
    "reproduce": ["--budget", "quick", "--steps", 1, "--no-judge"],
}
SMALL = "[text]\nreply_window = 12\n[training]\nvalidation_pairs = 16\n"
PAIRS = [(record["post"], record["reply"]) for record in toy_records()[::5]]
APOLOGIES = [(f"I want {thing}.", f"Sorry, no {thing}.") for thing in THINGS[:4]]
POSTS = "I miss tea.\nWe like golf.\n"
APPROVED = ["Your order is on its way.", "Why tea?", "Lisbon is fine by me."]
DOCUMENTED_ADDRESS = "http://127.0.0.1:8000"


def write_table(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def write_logs(folder):
    """The same talk as support logs and as chat exports."""
    log = [(case, who, text) for case, pair in enumerate(PAIRS) for who, text in zip(("Bob", "Ann"), pair, strict=True)]
    write_table(folder / "log.csv", ["case", "by", "said"], log)
    book = openpyxl.Workbook()
    for row in [["Support log"], ["Ticket ID", "Author", "Message"], *log]:
        book.active.append(row)
    book.save(folder / "tickets.xlsx")
    chat = "".join(f"[31/12/2024, 09:00:00] {who}: {text}\n" for _, who, text in log)
    (folder / "WhatsApp Chat with Ann.zip").write_bytes(zipped({"_chat.txt": chat}))
    messages = [
        {"id": number, "type": "message", "date": "2024-12-31T09:00:00", "from": who, "text": f"{text} 2"}
        for number, (_, who, text) in enumerate(log)
    ]
    (folder / "result.json").write_text(json.dumps({"name": "Ann", "type": "personal_chat", "messages": messages}))


@pytest.fixture(scope="module")
def belongings(bot, model_folder, tmp_path_factory):
    """What the pages take their reader to have."""
    folder = tmp_path_factory.mktemp("belongings")
    for name, pairs in [("chats.csv", PAIRS), ("pairs.csv", PAIRS[:3]), ("apologies.csv", APOLOGIES)]:
        write_table(folder / name, ["post", "reply"], pairs)
    write_logs(folder)
    (folder / "approved.txt").write_text("\n".join(APPROVED))
    (folder / "posts.txt").write_text(POSTS)
    (folder / "corpus").mkdir()
    rows = [[field.replace("question.wh", "wh-question") for field in record.values()] for record in toy_records()]
    write_table(folder / "corpus" / "chats.csv", list(toy_records()[0]), rows)
    shutil.copytree(model_folder, folder / "bot")
    bot.adapt(APOLOGIES, function="apology", steps=2).save(folder / "bot2")
    rejoinder.export(bot, out=folder / "light")
    return folder


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """Tiny random models under the real ones' names."""
    folder = tmp_path_factory.mktemp("hub")
    shutil.copytree(ROOT / "tests" / "models", folder, dirs_exist_ok=True)
    for name in {USUAL_BASE, pretrained.LANGUAGE_MODEL, relevance.LANGUAGE_MODEL, *LANGUAGE_JUDGES}:
        saved_base(folder / Path(name).name)
    saved_encoder(folder / Path(pretrained.ENGLISH_ENCODER).name)
    yield folder
    _pretrained_scorer.cache_clear()


class Reader:
    """Types commands. Each verb's method checks what came of one, given its output and its options."""

    def __init__(self, run, belongings, monkeypatch):  # noqa: F811
        self.run, self.belongings, self.monkeypatch = run, belongings, monkeypatch
        self.visits = []
        startup = Runner.startup

        async def start_and_visit(runner, sockets):
            await startup(runner, sockets)
            threading.Thread(target=self.visit, args=[runner]).start()

        monkeypatch.setattr(Runner, "startup", start_and_visit)

    def visit(self, runner):
        """Opens a server's page and its list of models, and then presses Ctrl-C."""
        host, port = runner.listener.getsockname()
        try:
            with httpx.Client(base_url=f"http://{host}:{port}", trust_env=False, verify=False) as http:
                self.visits.append((http.get("/"), http.get("/v1/models")))
        finally:
            runner.stop()

    def bring(self, names):
        for name in {path.name for path in self.belongings.iterdir()}.intersection(names):
            if not Path(name).exists():
                source = self.belongings / name
                (shutil.copytree if source.is_dir() else shutil.copy)(source, name)

    def type(self, command):
        for name, value in command.variables.items():
            self.monkeypatch.setenv(name, value)
        if command.words[0] == "curl":
            return self.curl(command.words)
        assert command.words[0] == "rejoinder", f"Run `{command}` here, or say in COMMANDS_NOT_RUN why not."
        verb, options = command.parsed()
        self.bring(command.words)
        if (out := Path(options.get("out") or "nothing")).is_dir():
            shutil.rmtree(out)  # it was only brought, or an example before this one showed another way to make it
        if out.name == "merged":
            shutil.rmtree(options["model"])
            shutil.copytree("models/format-3-pretrained", options["model"])
        status, output, errors = self.run(*command.words[1:], *SMALLER.get(verb, ()), typed=POSTS)
        assert status == 0, f"{command}\n{errors}"
        return getattr(self, verb)(output, **options)

    def curl(self, words):
        assert any(word.startswith(DOCUMENTED_ADDRESS) for word in words)
        with serving({"bot": rejoinder.load("bot")}) as server:
            words = [word.replace(DOCUMENTED_ADDRESS, server.url) for word in words]
            answer = subprocess.run([*words, "--noproxy", "*"], capture_output=True, check=True, timeout=30).stdout
        assert len(json.loads(answer)["replies"]) == json.loads(words[words.index("-d") + 1]).get("n", 1)

    def prepare(self, output, files, out, **_):
        pairs = [pair for split in Path(out).glob("*.jsonl") for pair in records(split.read_text("utf-8"))]
        assert len(pairs) >= len(files) * len(PAIRS) and set(PAIRS) <= {(p["post"], p["reply"]) for p in pairs}
        assert str(len(pairs)) in output.replace(",", "")

    def label(self, output, out, **_):
        rows = list(csv.DictReader(Path(out).read_text("utf-8-sig").splitlines()))
        assert [(row["post"], row["reply"]) for row in rows] == PAIRS
        assert all(row["reply_function"] and row["reply_function"] in output for row in rows)

    def train(self, output, out, backbone, **_):
        model = rejoinder.load(out).model
        assert (model.backbone.origin.name, model.summary["steps"]) == (backbone, STEPS) and f"reply {out}" in output

    def reinforce(self, output, out, reward, **_):
        assert rejoinder.load(out).model.summary["reward"] == reward and f"reply {out}" in output

    def adapt(self, output, out, function, **_):
        assert rejoinder.load(out).taught[function]["examples"] == len(APOLOGIES) and f'Taught "{function}"' in output

    def reply(self, output, model, post, input, as_json, **options):
        posts = [post] if post else (Path(input).read_text() if input else POSTS).splitlines()
        asked = {name: options[name] for name in ("function", "n", "decoding", "candidates", "min_score")}
        expected = [reply.text for found in rejoinder.load(model).reply_many(posts, **asked) for reply in found]
        if as_json:
            assert [reply["text"] for row in records(output) for reply in row["replies"]] == expected
        else:
            assert [line for line in output.splitlines() if line] == expected
        assert options["min_score"] or len(expected) == len(posts) * options["n"]
        assert not options["candidates"] or set(expected) <= set(APPROVED)

    def score(self, output, model, scorer, as_json, **_):
        lines = output.splitlines()
        scores = [json.loads(line)["score"] if as_json else float(line.split()[0]) for line in lines]
        assert scores == pytest.approx(rejoinder.score(PAIRS[:3], model=model, scorer=scorer), abs=1e-3)

    def evaluate(self, output, models, report, heat_map, judge, **_):
        assert all(re.search(rf"^ {name} +\d", output, re.MULTILINE) for name in [*models, "human", "nearest"])
        assert ("lift" in output) == judge
        assert not report or all(str(name) in Path(report).read_text("utf-8") for name in models)
        assert not heat_map or Path(heat_map).read_bytes().startswith(b"\x89PNG")

    def rate(self, output, models, out, summary, **_):
        study = records(Path(out).read_text("utf-8"))[0]
        assert study["items"] and (not models or study["systems"] == [*map(str, models), "human"])
        assert "nothing to sum up" in output and (summary or "<title>" in self.visits.pop()[0].text)

    def serve(self, output, models, **_):
        page, listed = self.visits.pop()
        assert str(page.url).rstrip("/") in output and "Suggest" in page.text
        assert {model["root"] for model in listed.json()["data"]} == set(map(str, models))

    def export(self, output, out, **_):
        is_merged = Path(out).name == "merged"
        assert Path(out, "model.safetensors" if is_merged else "decoder.onnx").exists() and f"MB to {out}" in output

    def reproduce(self, output, out, **_):
        claims = json.loads(Path(out, "results.json").read_text("utf-8"))["claims"]
        assert claims and all(claim["claim"] in output for claim in claims)


@pytest.fixture
def reader(run, belongings, hub, monkeypatch):  # noqa: F811
    Path("small.toml").write_text(SMALL)
    Path("models").symlink_to(hub)
    monkeypatch.setenv("REJOINDER_MODELS", str(hub))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return Reader(run, belongings, monkeypatch)


def commands_to_run(page):
    found = [] if page in PAGES_NOT_RUN else commands(page)
    return [command for command in found if not any(fnmatchcase(str(command), skip) for skip in COMMANDS_NOT_RUN)]


def left_to_run(page, language):
    marks = [mark for *place, mark in RUN_ELSEWHERE if place == [page, language]]
    return [block for block in blocks(page, language) if not any(mark in block for mark in marks)]


@pytest.mark.parametrize("page", [page for page in PAGES if commands_to_run(page)])
def test_a_pages_commands_do_what_it_says(reader, page):
    for command in commands_to_run(page):
        reader.type(command)


@pytest.mark.parametrize("page", [page for page in PAGES if left_to_run(page, "python")])
def test_a_pages_programs_run_and_print_something(reader, capsys, page):
    for program in left_to_run(page, "python"):
        reader.bring(re.findall(r'"([^"]*)"', program))
        exec(re.sub(r"minutes=[\d.]+", f"steps={STEPS}, force=True", program), {})
        assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("page", PAGES)
def test_no_block_goes_unchecked(page):
    """A block of `text` shows output, and is not typed."""
    assert not [token.content for token in tokens(page) if token.type == "code_block"], "Fence it, with its language."
    for language in {token.info for token in tokens(page) if token.type == "fence"} - {"sh", "python", "text"}:
        assert not left_to_run(page, language), "Test this block, and name the test in RUN_ELSEWHERE."


def test_what_is_run_elsewhere_is_one_block_with_a_test():
    for (page, language, mark), test in RUN_ELSEWHERE.items():
        file, name = test.split("::")
        assert sum(mark in block for block in blocks(page, language)) == 1, test
        assert f"def {name}" in (ROOT / "tests" / file).read_text("utf-8"), test
