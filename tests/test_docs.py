import dataclasses
import importlib
import inspect
import json
import re
import shutil
import tomllib
from itertools import pairwise
from operator import attrgetter

import pytest
from manual import PAGES, PROGRAM, ROOT, blocks, commands, spans, tokens

import rejoinder
from rejoinder.corpus.readers import read_pairs
from rejoinder.functions.labeller import function_of
from rejoinder.functions.taxonomy import FUNCTIONS
from rejoinder.models.kinds import PRETRAINED_DEFAULTS
from rejoinder.settings import Settings

DOCS = ROOT / "docs"
OPTIONS = {
    verb: {name for option in command.params for name in option.opts + option.secondary_opts if name.startswith("-")}
    for verb, command in PROGRAM.commands.items()
}
ANY_OPTION = {"--help", "--version"}.union(*OPTIONS.values())


def block(page, language):
    return blocks(page, language)[0]


def options_in(text):
    return set(re.findall(r"(?<!\S)(--[a-z][a-z-]*|-n\b)", text))


def code_in_lines(page):
    return [span.content for span in spans(page) if span.type == "code_inline"]


def anchors(page):
    """As GitHub makes them."""
    headings = [text.content for opening, text in pairwise(tokens(page)) if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = (span.attrs.get("href") or span.attrs.get("src") for span in spans(page))
    return [target for target in targets if target and "://" not in target]


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in links(page):
        file, _, anchor = link.partition("#")
        target = PAGES[page].parent / (file or page)
        assert target.exists() and (not anchor or anchor in anchors(target.name)), link


def test_the_readme_leads_to_every_page():
    assert {f"docs/{page}" for page in PAGES if page != "README.md"} <= set(links("README.md"))


@pytest.mark.parametrize("page", PAGES)
def test_even_commands_that_are_not_run_name_real_options_extras_targets_and_scripts(page):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    for command in commands(page):
        match command.words:
            case ["rejoinder" | "torchrun", *_]:
                command.parsed()
            case ["pip", "install", *_]:
                named = re.findall(r"(?:\.|rejoinder)\[(.*?)\]", str(command))
                assert {extra for group in named for extra in group.split(",")} <= extras.keys(), str(command)
            case ["make", target]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8")
            case ["python", script, *_] if script.endswith(".py"):
                source = (ROOT / script).read_text("utf-8")
                assert all(f'"{option}"' in source for option in options_in(str(command))), str(command)


@pytest.mark.parametrize("page", PAGES)
def test_options_in_the_text_exist(page):
    """One that stands alone may be another program's, if the page shows that program."""
    shown = options_in("".join(blocks(page, "sh")))
    scripts = options_in(" ".join(path.read_text("utf-8") for path in ROOT.glob("benchmarks/*.py")).replace('"', " "))
    alone = ANY_OPTION | shown | (scripts if page == "benchmarks.md" else set())
    for code in code_in_lines(page):
        first = code.removeprefix("rejoinder ").split()[0]
        if first in OPTIONS or first.startswith("-"):
            assert options_in(code) <= OPTIONS.get(first, alone), code


def test_the_readme_can_be_followed_without_force():
    outs = [after for command in commands("README.md") for word, after in pairwise(command.words) if word == "--out"]
    assert len(outs) == len(set(outs))


def test_every_option_is_in_the_docs():
    named = options_in(" ".join(text for page in PAGES for text in [*code_in_lines(page), *blocks(page, "sh")]))
    for verb, command in PROGRAM.commands.items():
        for option in command.params:
            names = OPTIONS[verb].intersection(option.opts + option.secondary_opts)
            assert not names or names & named, f"{verb} {names}"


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


def test_each_equation_is_where_the_design_says_and_is_short():
    rows = re.findall(r"\| `([\w/]+)\.py`: (.+) \|$", (ROOT / "docs" / "design.md").read_text("utf-8"), re.MULTILINE)
    assert len(rows) > 10
    for path, names in rows:
        module = importlib.import_module("rejoinder." + path.replace("/", "."))
        for name in re.findall(r"`(.+?)`", names):
            assert len(inspect.getsourcelines(attrgetter(name)(module))[0]) <= 20, name
