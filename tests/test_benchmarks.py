"""The benchmarks run on request, so only these notice when the product moves from under them."""

import importlib
import json
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parent.parent / "benchmarks"
SCRIPTS = [path.stem for path in sorted(BENCHMARKS.glob("*.py")) if not path.stem.endswith("_peer")]


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_finds_what_it_imports(name):
    assert Path(importlib.import_module(name).__file__).parent == BENCHMARKS


def test_the_sweep_times_each_interface(model_folder, corpus_file, monkeypatch, capsys):
    options = ["--corpus", str(corpus_file), "--sizes", "3", "--commands", "label"]
    monkeypatch.setattr(sys, "argv", ["sweep.py", str(model_folder), *options])
    importlib.import_module("sweep").main()
    _, *rows = map(json.loads, capsys.readouterr().out.splitlines())
    assert [(row["interface"], row["inputs"], row.get("errors", 0)) for row in rows] == [
        (interface, 3, 0) for interface in ("command line", "Python", "HTTP")
    ]
