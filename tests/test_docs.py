import dataclasses
import json
import re
from pathlib import Path

import pytest

from rejoinder.corpus.readers import read_pairs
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


def test_the_example_settings_load(tmp_path):
    (tmp_path / "a.toml").write_text(block("training.md", "toml"))
    model = Settings.load(tmp_path / "a.toml").model
    assert (model.context, model.layers) == ("additive", 2)


@pytest.mark.parametrize(("language", "suffix"), [("csv", "csv"), ("json", "jsonl")])
def test_the_example_pairs_are_read(tmp_path, language, suffix):
    (tmp_path / f"a.{suffix}").write_text(block("data.md", language), "utf-8")
    assert read_pairs(tmp_path / f"a.{suffix}")[0].reply_function == "question"


def test_the_python_example_runs(tmp_path, corpus_file, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(
        block("replying.md", "python").replace("minutes=10", "steps=20").replace("chats.csv", corpus_file.as_posix()),
        {},
    )
    assert capsys.readouterr().out.count(" question.") == 3
