"""`rate`, as a user and a rater meet it. Every grade here is made-up test input."""

import json
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from queue import Queue
from threading import Event

import httpx
import pytest
from browser import open_page
from playwright.sync_api import expect
from test_ratings import FORMAT_1

import rejoinder
from rejoinder import Bot, Pair, RejoinderError
from rejoinder.corpus.splits import Corpus
from rejoinder.evaluation.ratings.file import RatingsFile
from rejoinder.evaluation.ratings.rubrics import questions
from rejoinder.evaluation.ratings.study import Study, shuffled_items
from rejoinder.serving.address import url_of
from rejoinder.serving.runner import Runner

MARKUP = '"></script><img src=x onerror=alert(1)>{{ 7 * 7 }} 你好 &amp;'


@pytest.fixture(scope="module")
def page():
    with open_page() as page:
        yield page


@pytest.fixture
def rating(monkeypatch):
    """Runs `rejoinder.rate` beside the test, and gives its address and its future result."""
    runners, startup = Queue(), Runner.startup

    async def noted(runner, sockets):
        await startup(runner, sockets)
        runners.put(runner)

    @contextmanager
    def rating(*models, **options):
        with ThreadPoolExecutor(1) as pool:
            rows = pool.submit(rejoinder.rate, models, port=0, **options)
            rows.add_done_callback(lambda done: done.exception() and runners.put(None))
            runner = runners.get(timeout=60) or rows.result()
            try:
                yield url_of(runner.listener), rows
            finally:
                runner.stop()

    monkeypatch.setattr(Runner, "startup", noted)
    monkeypatch.delenv("REJOINDER_API_KEY", raising=False)
    return rating


@pytest.fixture
def path(tmp_path):
    return shutil.copyfile(FORMAT_1, tmp_path / "ratings.jsonl")


def test_a_study_is_blind_and_credits_each_grade_to_all_who_gave_the_reply(bot, corpus_file, tmp_path, rating):
    out, corpus = tmp_path / "secret.jsonl", Corpus.read([corpus_file])
    test = [Pair(post, "Mine.") for post in ("I want tea.", "I want golf.", "I want tea.")]
    corpus = Corpus.from_pairs("toys", train=corpus.train, valid=corpus.valid, test=test)
    bots, asked = (
        [Bot(bot.model, f"secret {number}") for number in (1, 2)],
        {"function": "exclamation", "rubric": "gao"},
    )
    with (
        rating(*bots, data=corpus, out=out, **asked) as (url, rows),
        httpx.Client(base_url=url, trust_env=False) as client,
    ):
        found = client.post("/items", json={"rater": "x"})
        assert not re.search("secret|human|systems", client.get("/").text + found.text)
        items = found.json()["items"]
        assert {(item["post"], item["reply"]) for item in items} == {
            (pair.post, reply)
            for pair in test
            for reply in ("Mine.", bot.reply(pair.post, function="exclamation")[0].text)
        }
        assert len(items) == 4 and all(list(item) == ["id", "post", "reply", "grades"] for item in items)
        grades = {"fluency": (4, 5), "relevance": (2, 3), "informativeness": (1, 2), "function": (1, 0)}
        for item in items:
            for question, both in grades.items():
                answer = {"item": item["id"], "question": question, "grade": both[item["reply"] == "Mine."]}
                assert client.post("/answers", json={"rater": "x", **answer}).status_code == 204
        assert not any(item["grades"] for item in client.post("/items", json={"rater": "y"}).json()["items"])
        with pytest.raises(RejoinderError, match="in use by another"):
            rejoinder.rate(out=out, port=0)
        meanwhile = rejoinder.rate(bots[::-1], data=corpus, out=out, summary=True, **asked)
    assert rows.result() == meanwhile and [row.name for row in meanwhile] == ["secret 1", "secret 2", "human"]
    assert [row.measures for row in meanwhile] == [{q: both[side] for q, both in grades.items()} for side in (0, 0, 1)]

    retrained, before = Bot(replace(bot.model, log=bot.model.log[1:]), "secret 2"), out.read_bytes()
    for options, message in [
        ({"models": bots[:1]}, "for other models"),
        ({"models": [bots[0], retrained]}, "for other models"),
        ({"data": corpus_file}, "for other data"),
        ({"rubric": "overall"}, "with --rubric aspects"),
        ({"function": "statement"}, "with --function exclamation"),
        ({"limit": 1}, "with --limit 100"),
    ]:
        with pytest.raises(RejoinderError, match=message):
            rejoinder.rate(out=out, port=0, **options)
    assert out.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": None}, "name models and --data"),
        ({"summary": True}, "no such file of ratings"),
        ({"function": "sonnet"}, 'bot: Unknown function "sonnet"'),
        ({"rubric": "stars"}, "Choose from overall, aspects"),
        ({"limit": 10_001}, "from 1 to 10,000"),
        ({"rater": " "}, "rater's name"),
        ({"out": "no/a.jsonl"}, "folder that exists"),
        ({"host": "0.0.0.0"}, "needs an API key"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(bot, corpus_file, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("REJOINDER_API_KEY", raising=False)
    with pytest.raises(RejoinderError, match=message):
        rejoinder.rate(bot, **{"data": corpus_file, "out": "a.jsonl", "port": 0, **options})
    assert not list(tmp_path.iterdir())


def test_bad_requests_are_refused_and_save_nothing(path, rating):
    good = {"rater": "x", "item": "a1", "question": "quality", "grade": 3}
    faults = [{"grade": 0}, {"grade": True}, {"item": "zz"}, {"question": "fluency"}, {"rater": "\ud800"}, {"rater": 1}]
    with (
        rating(out=path) as (url, _),
        httpx.Client(base_url=url, trust_env=False, headers={"Content-Type": "application/json"}) as client,
    ):
        assert {client.post("/answers", content=json.dumps(good | fault)).status_code for fault in faults} == {400}
        assert client.post("/answers", content="{").status_code == 400
        assert client.post("/answers", json=good, headers={"Origin": "http://other.example"}).status_code == 403
        assert client.post("/answers", json=good, headers={"Host": "other.example"}).status_code == 403
        assert client.post("/answers", json=good | {"rater": "x" * 2**20}).status_code == 413
    assert path.read_bytes() == FORMAT_1.read_bytes()


def test_a_rater_works_by_keyboard_goes_back_and_resumes(tmp_path, rating, page):
    items = shuffled_items([f"Post {MARKUP}"], [[f"A {MARKUP}"], [f"B {MARKUP}"]])
    study = Study({}, [MARKUP, "human"], questions("overall", MARKUP), items)
    out, (first, second) = RatingsFile.create(tmp_path / "a.jsonl", study).path, study.order(MARKUP)
    with rating(out=out, rater=MARKUP) as (url, _):
        page.goto(url)
        expect(page.locator("#rater")).to_have_text(MARKUP)
        assert [page.inner_text("#post"), page.inner_text("#reply")] == [first.post, first.reply]
        assert MARKUP in page.locator("legend").last.inner_text() and page.locator("img").count() == 0
        page.keyboard.type("9251")  # 9 is no grade, nor is 5 one of the second question
        expect(page.locator("#reply")).to_have_text(second.reply)
        for key in ("ArrowLeft", "Backspace"):
            page.keyboard.press(key)
        expect(page.locator("fieldset:enabled [aria-pressed=true] kbd")).to_have_text("2")
        page.keyboard.press("4")
        for _ in range(3):
            page.keyboard.press("ArrowRight")  # only as far as the first open question
        expect(page.locator("#reply")).to_have_text(second.reply)
        page.get_by_text("Weakly related").click()
        expect(page.locator("[aria-pressed=true] kbd")).to_have_text("3")

    with rating(out=out, api_key="sesame") as (url, rows):
        page.goto(url)
        page.fill("#name", MARKUP.upper())
        for key, shown in (("wrong", "#error"), ("sesame", "#item")):
            page.fill("#key", key)
            page.keyboard.press("Enter")
            expect(page.locator(shown)).to_be_visible()
        assert page.inner_text("#count") == "1 of 2 replies rated"
        page.keyboard.press("0")
        expect(page.locator("#done")).to_be_visible()
    assert rows.result()[first.systems[0]].measures == {"quality": 4, "function": 1}
    assert rows.result()[second.systems[0]].measures == {"quality": 3, "function": 0}


def test_the_page_waits_for_the_disk_and_stays_on_an_answer_that_was_not_saved(path, rating, page, monkeypatch):
    first, second, *_ = RatingsFile(path).study.order("new")
    disk, moved = Event(), path.with_name("moved")
    with rating(out=path) as (url, _):
        page.goto(url)
        page.fill("#name", "new")
        page.keyboard.press("Enter")
        expect(page.locator("#reply")).to_have_text(first.reply)
        path.rename(moved)
        page.keyboard.press("1")
        expect(page.locator("#error")).to_contain_text("not saved")
        assert page.inner_text("#reply") == first.reply and path.name not in page.inner_text("body")

        moved.rename(path)
        monkeypatch.setattr("os.fsync", lambda _: disk.wait(30))
        page.keyboard.type("234")  # the last two are for replies that the rater has not seen
        assert page.inner_text("#reply") == first.reply
        disk.set()
        expect(page.locator("#error")).to_be_hidden()
        page.reload()
        expect(page.locator("#reply")).to_have_text(second.reply)
    assert RatingsFile(path).grades["new"] == {(first.id, "quality"): 2}


def test_the_command_resumes_without_models_and_sums_up_on_ctrl_c(path):
    command = [sys.executable, "-m", "rejoinder", "rate", "--out", path, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            url = re.search(r"http://\S+", process.stderr.readline())[0]
            answer = {"rater": "test input one", "item": "e5", "question": "quality", "grade": 3}
            httpx.post(f"{url}/answers", json=answer, trust_env=False)
        finally:
            process.send_signal(signal.SIGINT)
        rows = [json.loads(line) for line in process.communicate(timeout=60)[0].splitlines()]
    assert process.returncode == 0
    assert [(row["name"], row["count"], row["measures"]["quality"]) for row in rows] == [
        ("bot", 3, 2.5),
        ("human", 3, 4),
    ]
