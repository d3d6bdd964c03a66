import dataclasses
import json
import re
import shutil
from pathlib import Path

import pytest

import rejoinder
from rejoinder.corpus.readers import read_pairs
from rejoinder.functions.labeller import function_of
from rejoinder.functions.taxonomy import FUNCTIONS
from rejoinder.models.kinds import PRETRAINED_DEFAULTS
from rejoinder.settings import Settings

DOCS = Path(__file__).parent.parent / "docs"


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_table_of_settings_is_the_defaults():
    listed = dict(re.findall(r"^\| `(\w+\.\w+)` \| (\S+) \|", (DOCS / "training.md").read_text("utf-8"), re.MULTILINE))
    sections = dataclasses.asdict(Settings())
    assert listed == {
        f"{part}.{name}": json.dumps(value).strip('"') for part in sections for name, value in sections[part].items()
    }


def test_the_table_of_pretrained_settings_is_their_defaults():
    listed = dict(
        re.findall(r"^\| `(\w+\.\w+)` \| (\S+) \|", (DOCS / "pretrained.md").read_text("utf-8"), re.MULTILINE)
    )
    sections = PRETRAINED_DEFAULTS.items()
    assert listed == {f"{part}.{name}": str(value) for part, values in sections for name, value in values.items()}


def test_the_example_settings_load(tmp_path):
    (tmp_path / "a.toml").write_text(block("training.md", "toml"))
    model = Settings.load(tmp_path / "a.toml").model
    assert (model.context, model.layers) == ("additive", 2)


@pytest.mark.parametrize(("language", "suffix"), [("csv", "csv"), ("json", "jsonl")])
def test_the_example_pairs_are_read(tmp_path, language, suffix):
    (tmp_path / f"a.{suffix}").write_text(block("data.md", language), "utf-8")
    assert read_pairs(tmp_path / f"a.{suffix}")[0].reply_function == "question"


def test_the_labeller_gives_each_example_of_the_twenty_its_function(capsys):
    rows = re.findall(r"^\| `(\w+\.[\w-]+)` \|.*\| (.+) \| (.+) \|$", (DOCS / "functions.md").read_text("utf-8"), re.M)
    assert [(function_of(english), function_of(chinese)) for _, english, chinese in rows] == [(f, f) for f in FUNCTIONS]
    exec(block("functions.md", "python"), {})
    assert capsys.readouterr().out == "['question.wh', 'imperative.dissuade']\n"


def test_the_example_of_adapting_runs(tmp_path, model_folder, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model_folder, "bot")
    (tmp_path / "apologies.csv").write_text("post,reply\nI want tea.,Sorry.\nI want rice.,So sorry.\n")
    exec(block("adapting.md", "python"), {})
    assert rejoinder.load("bot2").functions[-1] == "apology"


def test_the_python_example_runs(tmp_path, corpus_file, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(
        block("replying.md", "python").replace("minutes=10", "steps=20").replace("chats.csv", corpus_file.as_posix()),
        {},
    )
    assert capsys.readouterr().out.count(" question.") == 3
