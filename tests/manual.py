"""The README and the pages of docs/, taken apart."""

import shlex
from functools import cache
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from typer.main import get_command

from rejoinder.cli.main import app

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
PROGRAM = get_command(app)


class Command(NamedTuple):
    variables: dict[str, str]
    words: list[str]  # the program, without its folder, and its arguments

    def __str__(self):
        return shlex.join(self.words)

    def parsed(self):
        """The verb and every option's value, as the real command line reads them."""
        verb, *arguments = self.words[self.words.index("rejoinder") + 1 :]
        return verb, PROGRAM.commands[verb].make_context(verb, arguments).params


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(PAGES[page].read_text("utf-8"))


def spans(page):
    """What stands within lines: text, code, links and images."""
    return [span for token in tokens(page) for span in token.children or ()]


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def commands(page):
    """Those of all its `sh` blocks, in order."""
    found = []
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        groups = groupby(shlex.split(line, comments=True), lambda word: word == "&&")
        found += [as_command(list(words)) for joins, words in groups if not joins]
    return found


def as_command(words):
    settings = list(takewhile(lambda word: "=" in word, words[:-1]))
    program, *arguments = words[len(settings) :]
    return Command(dict(word.split("=", 1) for word in settings), [program.rpartition("/")[2], *arguments])
