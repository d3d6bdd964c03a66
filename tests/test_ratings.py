"""The file of ratings and its summary. Every grade here is made-up test input."""

import errno
import json
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats import inter_rater
from test_docs import block

import rejoinder
from rejoinder import RejoinderError
from rejoinder.cli.ratings import show_ratings
from rejoinder.evaluation.ratings.file import RatingsFile
from rejoinder.evaluation.ratings.rubrics import questions
from rejoinder.evaluation.ratings.study import Answer, Study, shuffled_items
from rejoinder.evaluation.ratings.summary import fleiss_kappa, summarise
from rejoinder.functions.taxonomy import FUNCTIONS, family

FORMAT_1 = Path(__file__).parent / "ratings" / "format-1.jsonl"


@pytest.fixture
def path(tmp_path):
    return shutil.copyfile(FORMAT_1, tmp_path / "ratings.jsonl")


def study_of(count, systems="ab"):
    replies = [[f"{system} {post}" for post in range(count)] for system in systems]
    return Study({}, list(systems), questions("overall", None), shuffled_items(list(map(str, range(count))), replies))


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(1, 30))
def test_kappa_equals_statsmodels(seed, raters, items):
    chance = np.random.default_rng(seed)
    counts = chance.multinomial(raters, chance.dirichlet([0.5] * 5, items))
    with_lone_ratings = np.vstack([counts, np.eye(5, dtype=int)])
    if counts.sum(axis=0).max() < counts.sum():
        assert fleiss_kappa(with_lone_ratings) == pytest.approx(inter_rater.fleiss_kappa(counts))
    else:
        assert fleiss_kappa(with_lone_ratings) is None


def test_kappa_with_unequal_raters_and_where_it_is_undefined():
    observed, expected = (1 + 1 / 3) / 2, (2 / 3) ** 2 + (1 / 3) ** 2
    assert fleiss_kappa(np.array([[2, 0], [1, 2]])) == pytest.approx((observed - expected) / (1 - expected))
    assert fleiss_kappa(np.array([[3, 0], [2, 0]])) is fleiss_kappa(np.array([[1, 0], [0, 1]])) is None


def test_a_file_of_format_1_sums_up_to_a_worked_example(capsys):
    bot, human = rows = rejoinder.rate(out=FORMAT_1, summary=True)
    assert (bot.name, bot.count, bot.shared, bot.total) == ("bot", 2, 2, 3)  # the third post is half rated
    assert bot.raters == {"test input one": 2, "test input two": 2}
    assert (bot.measures, human.measures) == ({"quality": (2.5 + 4) / 2}, {"quality": (5 + 4) / 2})
    assert bot.shares == {"quality": {1: 0, 2: 0.25, 3: 0.25, 4: 0.5, 5: 0}}
    assert (bot.kappa["quality"], human.kappa["quality"]) == pytest.approx(((1 / 2 - 3 / 8) / (5 / 8), 1))
    assert bot.overall_kappa["quality"] == pytest.approx((2 / 3 - 10 / 36) / (26 / 36))  # a shared reply counts once
    show_ratings(rows, as_json=False)
    assert "bot 3.25 0% 25% 25% 50% 0% 0.20 2.50–4.00" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("raters", "said"), [("", "nothing to sum up"), ("x", "no post has two raters"), ("xy", "every grade is the same")]
)
def test_what_is_undefined_is_said_to_be(capsys, raters, said):
    study = study_of(3)
    rows = summarise(study, {f"[/]\x1b{name}": {(item.id, "quality"): 4 for item in study.items} for name in raters})
    show_ratings(rows, as_json=False)
    shown = capsys.readouterr().out
    assert said in shown and "\x1b" not in shown and "nan" not in shown
    show_ratings(rows, as_json=True)
    assert json.loads(capsys.readouterr().out.splitlines()[0])["kappa"] == ({"quality": None} if raters else {})


def test_intervals_resample_posts_so_that_a_second_rater_who_agrees_does_not_narrow_them():
    study, chance = study_of(300), np.random.default_rng(0)
    first = chance.integers(1, 5, 300)
    drawn = np.array([first, first + (chance.random(300) < 0.2)])
    grades = {(item.id, "quality"): drawn[item.systems[0], int(item.post)] for item in study.items}
    a, b = summarise(study, {"x": grades, "y": grades})
    assert a.intervals["quality"] == pytest.approx(scipy.stats.ttest_1samp(first, 0).confidence_interval(), abs=0.03)
    assert b.differences["quality"] == pytest.approx(
        scipy.stats.ttest_rel(*drawn[::-1]).confidence_interval(), abs=0.015
    )


def test_neither_order_nor_id_tells_the_system():
    study = study_of(900, "abc")
    one, two = study.order("one"), study.order("two")
    assert [item.post for item in one] == [item.post for item in two] and one != two == study.order("two")
    for items in (one, two, [item for post in study.posts for item in sorted(post, key=lambda item: item.id)]):
        orders = Counter("".join(item.reply[0] for item in items[at : at + 3]) for at in range(0, 2700, 3))
        assert len(orders) == 6 and scipy.stats.chisquare(list(orders.values())).pvalue > 1e-9
    assert not {item.id for item in one} & {item.id for item in study_of(900, "abc").items}


def test_a_last_line_cut_anywhere_loses_nothing_else(path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    before, earlier = path.read_bytes(), RatingsFile(path).grades
    RatingsFile(path).save(Answer("测试", "e5", "quality", 2))
    whole = path.read_bytes()
    for end in range(len(before), len(whole)):
        path.write_bytes(whole[:end])
        RatingsFile(path).save(Answer("next", "d4", "quality", 3))
        kept = {"测试": {("e5", "quality"): 2}} if end == len(whole) - 1 else {}
        assert RatingsFile(path).grades == {**earlier, **kept, "next": {("d4", "quality"): 3}}


def test_an_answer_counts_only_once_it_is_on_the_disk(path, monkeypatch):
    def failing(_):
        assert path.read_bytes().endswith(b'"grade": 2}\n')
        raise OSError(errno.EIO, "Input/output error")

    ratings = RatingsFile(path)
    monkeypatch.setattr("os.fsync", failing)
    with pytest.raises(OSError, match="Input/output"):
        ratings.save(Answer("new", "e5", "quality", 2))
    assert "new" not in ratings.grades


def test_raters_at_once_lose_no_answer_and_a_name_is_one_rater_in_any_case(tmp_path):
    ratings = RatingsFile.create(tmp_path / "a.jsonl", study := study_of(5))
    ratings.save(Answer("Ann  Lee", study.items[0].id, "quality", 1))
    answers = [Answer(name, item.id, "quality", 5) for item in study.items for name in (" ann lee", "Bo")]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ratings.save, answers))
    fives = {(item.id, "quality"): 5 for item in study.items}
    assert RatingsFile(ratings.path).grades == ratings.grades == {"Ann Lee": fives, "Bo": fives}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rejoinder ratings", "other", "not a file of ratings"),
        ('{"format"', "post,reply", "not a file of ratings"),
        ('"version": 1', '"version": 2', "Upgrade rejoinder"),
        ('"systems": [0, 1]', '"systems": [0]', "line 1, is damaged"),
        ('"grade": 2}', '"gra', "line 4, is damaged"),
        ('"grade": 2', '"grade": 6', "line 4, is damaged"),
        ('"item": "d4"', '"item": "zz"', "line 6, is damaged"),
    ],
)
def test_a_file_that_is_foreign_newer_or_damaged_is_refused_and_left_alone(path, old, new, message):
    path.write_text(text := path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(RejoinderError, match=message):
        rejoinder.rate("no model", data="no data", out=path, port=0)
    assert list(path.parent.iterdir()) == [path] and path.read_text("utf-8") == text


def test_the_example_in_the_docs_runs(path, monkeypatch, capsys):
    monkeypatch.chdir(path.parent)
    exec(block("rating.md", "python"), {})
    assert capsys.readouterr().out.startswith("bot {'quality': 3.25}")


def test_raters_are_told_what_each_built_in_function_means():
    assert all(questions("overall", name)[-1].hint for name in [*FUNCTIONS, *map(family, FUNCTIONS)])
