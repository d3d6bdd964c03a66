import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from browser import open_page
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import rejoinder
from rejoinder import Bot, Pair, RejoinderError
from rejoinder.cli.main import app
from rejoinder.corpus.splits import Corpus
from rejoinder.evaluation.heat_map import task_attention
from rejoinder.evaluation.intervals import Row
from rejoinder.evaluation.report import sections
from rejoinder.evaluation.report.curves import curves_section
from rejoinder.evaluation.report.document import Cell, Chart, HeatMap, Line, Section, Table, write_report
from rejoinder.evaluation.report.plotting import plotted
from rejoinder.files import short_names

MARKUP = '"><img src=x onerror=alert(1)><script>alert(1)</script>{{ 7 * 7 }} 你好 &amp;'
TITLES = ["Measures", "Training curves", "Accuracy by function", "Task heat map", "Commonest replies", "Sample replies"]
QUICK = {"hits": False, "quiet": True, "decoding": "greedy"}


@pytest.fixture(scope="module")
def page():
    with open_page() as page:
        yield page


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def test_the_report_shows_what_was_measured_and_decodes_nothing_again(bot, corpus_file, tmp_path, page, monkeypatch):
    corpus, calls, reply_many = Corpus.read([corpus_file]), [], Bot.reply_many
    test = [Pair(f"{MARKUP} {pair.post}", MARKUP, *pair[2:4]) for pair in list(corpus.test)[:12]]
    corpus = Corpus.from_pairs("toys", train=corpus.train, valid=corpus.valid, test=test)
    replies = [found[0].text for found in bot.reply_many(test, decoding="greedy")]
    monkeypatch.setattr(Bot, "reply_many", lambda *given, **options: calls.append(1) or reply_many(*given, **options))
    plain = Bot(replace(bot.model, log=[]), "models/<i>plain")
    rows = rejoinder.evaluate([bot, plain], data=corpus, report=tmp_path / "a.html", **QUICK)
    assert len(calls) == 2 * (1 + len(bot.functions)) and [path.name for path in tmp_path.iterdir()] == ["a.html"]

    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator("h2").all_inner_texts() == TITLES
    perplexity = section(page, "Measures").locator("td").first.inner_text().split()
    assert perplexity == [
        f"{rows[0].measures['perplexity']:.1f}",
        "{:.1f}–{:.1f}".format(*rows[0].intervals["perplexity"]),
    ]
    assert section(page, "Accuracy by function").locator("tbody th").all_inner_texts() == bot.functions
    curve = page.locator("figure polyline").first.get_attribute("points").split()
    assert len(curve) == sum(entry["stage"] == "likelihood" for entry in bot.model.log)
    shown = [int(text or 0) for text in page.locator(".heat").first.locator("tbody td").all_inner_texts()]
    assert shown == pytest.approx(100 * task_attention(bot.model)[2].ravel(), abs=0.51)
    assert page.locator(".ranking").last.locator("li span").all_inner_texts() == [MARKUP, "100.0%"]
    assert page.locator(".sample > p").all_inner_texts() == [pair.post for pair in test]
    assert page.locator(".sample dd").all_inner_texts() == [text for each in replies for text in (each, each, MARKUP)]
    assert page.locator(".sample dt").all_inner_texts()[:3] == ["bot", "<i>plain", "human"]


def test_a_dozen_systems_and_a_table_of_ones_own_stay_text_and_fit_the_page(tmp_path, page):
    names, accuracy = [f"{MARKUP}{number}" for number in range(12)], f"function_accuracy:{MARKUP}"
    figures = {"lift": -0.5, accuracy: 0.5}, {"lift": (-1, 0.25), accuracy: (0.25, 0.75)}
    rows = [Row(name, 9, *figures, {"lift": (place - 10.5, place)}) for place, name in enumerate(names)]
    log = [{"stage": MARKUP, "step": 1, "loss": 2.0}]
    replies = [(name, [MARKUP * 9, MARKUP * 9, ""]) for name in names]
    own = [Table([Cell(MARKUP, MARKUP)] * 2, [[Cell(MARKUP)] * 2]), HeatMap(MARKUP, [MARKUP] * 2, [[0.0], [0.0]])]
    parts = [
        sections.measures_section(rows),
        sections.functions_section(rows),
        curves_section([(name, log) for name in names]),
        sections.commonest_section(replies),
        sections.samples_section(["x" * 500, MARKUP, "\ud800"], replies),
        Section(MARKUP, MARKUP, own),
    ]
    write_report(tmp_path / "a.html", MARKUP, {MARKUP: MARKUP}, parts)
    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator("h1").inner_text() == page.locator("h2").last.inner_text() == MARKUP
    assert page.locator("img, script").count() == 0 and "49" not in page.inner_text("body")
    assert section(page, "Accuracy by function").locator("td").count() == page.locator("figure circle").count() == 12
    assert page.locator("td", has=page.locator(".star")).all_inner_texts() == ["-0.500*\n-1.000 to 0.250"]
    for width in (380, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_sections_that_a_model_cannot_fill_are_left_out(bot, corpus_file, tmp_path):
    model = bot.model
    bare = Bot(replace(model, log=[], scorers={}, knowledge=replace(model.knowledge, tasks=[])))
    rejoinder.evaluate(bare, data=corpus_file, limit=1, steering=False, report=tmp_path / "a.html", **QUICK)
    text = (tmp_path / "a.html").read_text("utf-8")
    assert [title for title in TITLES if title in text] == ["Measures", "Commonest replies", "Sample replies"]

    exported = rejoinder.load(Path(__file__).parent / "models" / "export-1").model
    assert [block.title for block in sections.attention_section([("a", exported), ("b", model)]).blocks] == ["b"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.html", "--force"), ("chats.csv", "must end in .html"), ("no/a.html", "folder that exists")],
)
def test_the_destination_is_checked_before_anything_is_read(tmp_path, name, message):
    (tmp_path / "a.html").touch()
    with pytest.raises(RejoinderError, match=message):
        rejoinder.evaluate("no model", data="no data", report=tmp_path / name)


def test_the_command_replaces_a_report_with_force(model_folder, corpus_file, tmp_path):
    (path := tmp_path / "a.html").touch()
    options = ["--report", path, "--force", "--limit", 2, "--no-hits", "--no-steering"]
    result = CliRunner().invoke(app, list(map(str, ["evaluate", model_folder, "--data", corpus_file, *options])))
    assert result.exit_code == 0 and "perplexity" in result.stdout and "2 of 29 test pairs" in path.read_text("utf-8")


def test_a_report_is_replaced_whole_or_not_at_all(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.html"
    write_report(path, "First", {}, [])
    write_report(path, "Second", {}, [], force=True)
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(RejoinderError, match="No space left"):
        write_report(path, "Third", {}, [], force=True)
    assert list(tmp_path.iterdir()) == [path] and "<h1>Second</h1>" in path.read_text("utf-8")


def test_a_stage_that_ran_again_goes_on_and_a_figure_that_is_no_number_is_passed_over():
    entries = [("reinforcement", 5, 0.1), ("reinforcement", 9, math.nan), ("reinforcement", 4, 0.2), ("topic", 7, 0.0)]
    log = [
        {"stage": stage, "step": step, "reward": value} for stage, step, value in [*entries, ("reinforcement", 6, 0.3)]
    ]
    (charts,) = curves_section([("a", []), ("b", log)]).blocks
    assert [chart.lines for chart in charts.charts] == [[Line(1, [(5, 0.1), (13, 0.2), (19, 0.3)])]]


@given(st.lists(st.tuples(st.integers(1, 10**7), st.floats(-1e6, 1e6).map(lambda y: round(y, 6))), min_size=1))
def test_a_point_read_off_the_axes_is_the_point_that_was_given(points):
    plot = plotted(Chart("", "", "", [Line(0, points)]))
    for axis, ticks in enumerate([plot.x_ticks, plot.y_ticks]):
        places, values = [place for place, _ in ticks], [float(label.replace(",", "")) for _, label in ticks]
        read = np.interp([point[axis] for point in plot.lines[0].points], places, values)
        assert read == pytest.approx([point[axis] for point in points], abs=(values[-1] - values[0]) / 100)


def test_the_commonest_replies_are_those_given_more_than_once():
    (ranking,) = sections.commonest_section([("a", list("abbcccde"))]).blocks
    assert ranking.shares == [("c", 3 / 8), ("b", 2 / 8)]


def test_names_keep_only_the_folders_that_tell_them_apart():
    assert short_names(["/home/ann/bot", "other"]) == ["bot", "other"]
    assert short_names(["/x/old/bot", "/x/new/bot", "/x/new/bot"]) == ["old/bot", "new/bot", "new/bot"]
