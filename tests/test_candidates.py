import os

import numpy as np
import pytest
from conftest import FORMS, THINGS, TOPICS, write_jsonl
from sklearn.feature_extraction.text import TfidfVectorizer

import rejoinder
from rejoinder import Pair, RejoinderError
from rejoinder.candidates import cache
from rejoinder.candidates.index import Index
from rejoinder.candidates.shortlist import Shortlist
from rejoinder.coherence.catalogue import open_scorer

APPROVED = [form.format(thing) for forms in FORMS.values() for form in forms for thing in THINGS]


def texts(replies):
    return [reply.text for reply in replies]


@pytest.fixture
def approved(tmp_path):
    (tmp_path / "approved.txt").write_text("\n".join(APPROVED), "utf-8")
    return tmp_path / "approved.txt"


@pytest.mark.parametrize("function", FORMS)
def test_the_chosen_reply_fits_the_post_and_has_the_function(bot, approved, function):
    found = bot.reply_many([f"We enjoy {thing}." for thing in THINGS], candidates=approved, function=function)
    for thing, (reply,) in zip(THINGS, found, strict=True):
        assert reply.text in [form.format(thing) for form in FORMS[function]] and reply.function == function


def test_among_few_candidates_the_scores_are_the_default_scorers(bot):
    few = ["Why tea?", "Why golf?", "Wow, snow!"]
    chances = 1 / (1 + np.exp(-np.array(bot.score([("I miss tea.", text) for text in few]))))
    found = bot.reply("I miss tea.", candidates=[*few, "Why tea?", " "], n=5)
    assert {reply.text: reply.score for reply in found} == pytest.approx(dict(zip(few, chances, strict=True)), abs=1e-4)
    assert [reply.score for reply in found] == sorted((reply.score for reply in found), reverse=True)


def test_a_long_list_gives_less_credit_for_repeated_words_and_for_length(bot):
    def score(others):
        (found,) = bot.reply("I miss tea.", candidates=["Who told you about tea?", *map(str, range(others))])
        assert found.text == "Who told you about tea?"
        return found.score

    assert score(5) == pytest.approx(score(90), abs=1e-4) and score(90) > score(1000) > score(9000)


def test_the_first_pass_equals_the_topic_scorer_and_scikit_learns_tf_idf(bot):
    codec, topic = bot.model.codec, open_scorer(bot.model, "topic")
    posts = ["We want tea", "We want golf and golf", "They miss snow", "tea"]
    pairs = [Pair(post, reply) for post, reply in zip(posts, [*APPROVED[:3], APPROVED[0]], strict=True)]
    shortlist, post = Shortlist(Index.build(pairs, codec), codec.stems, topic), codec.posts(["They want tea"])
    assert shortlist.topic_scores(post) == pytest.approx(
        topic([Pair("They want tea", r) for r in APPROVED[:3]]), abs=1e-4
    )

    def terms(text):
        return [codec.tokenizer.texts[token] for token in codec.tokenizer.encode([text])[0]]

    vectorizer = TfidfVectorizer(analyzer=terms, binary=True).fit(posts)
    cosines = (vectorizer.transform(posts) @ vectorizer.transform(["They want tea"]).T).toarray()[:, 0]
    assert shortlist.nearest_posts(post) == pytest.approx([max(cosines[[0, 3]]), *cosines[1:3]], abs=1e-5)


def test_a_post_that_the_file_answers_gets_that_answer_word_for_word(bot, tmp_path):
    faq = {"When do you open?": "At 9:00 — “sharp” 🕘", "Where can I park?": "=Behind the\nbuilding", "Tea?": "No."}
    faq |= {"I miss tea.": "Who told you about golf?", "I miss golf.": "Who told you about tea?"}  # against the model
    path = write_jsonl(tmp_path / "faq.jsonl", [{"question": post, "answer": reply} for post, reply in faq.items()])
    assert [found[0].text for found in bot.reply_many(faq, candidates=path)] == list(faq.values())


def test_one_threshold_keeps_what_fits_and_gives_nothing_where_nothing_does(helpdesk):
    offered = [reply for _, _, replies in TOPICS[:3] for reply in replies]
    for place, (things, troubles, replies) in enumerate(TOPICS):
        for found in helpdesk.reply_many(
            [f"{thing} is {troubles[0]}" for thing in things], candidates=offered, n=3, min_score=0.6
        ):
            assert set(texts(found)) <= set(replies) and bool(found) == (place < 3)


def test_a_minimum_score_applies_to_written_replies_too(bot):
    found = bot.reply("I want tea.", n=4)
    assert 0 <= found[3].score < found[2].score < found[1].score <= 1
    assert bot.reply("I want tea.", n=4, min_score=found[2].score) == found[:3]
    assert bot.reply("I want tea.", min_score=1) == []


def test_a_files_own_labels_win_and_may_be_new(bot, tmp_path):
    (tmp_path / "a.csv").write_text(
        "Our replies\n\nReply;Reply function\nWhy tea?;Apology\nWhy golf?;\nWow, tea! 🎉;\n", "utf-8"
    )
    for function, text in [("apology", "Why tea?"), ("question", "Why golf?")]:
        assert texts(bot.reply("I want tea.", candidates=tmp_path / "a.csv", function=function, n=3)) == [text]
    with pytest.raises(RejoinderError, match='No candidate has the function "statement"'):
        bot.reply("I want tea.", candidates=tmp_path / "a.csv", function="statement")


def test_the_fence_of_a_pasted_table_is_no_candidate(bot, tmp_path):
    (tmp_path / "a.csv").write_text("```csv\nreply\nWhy tea?\n```\n")
    assert texts(bot.reply("I want tea.", candidates=tmp_path / "a.csv", n=3)) == ["Why tea?"]


def test_replies_that_differ_come_before_near_twins(bot):
    offered = ["Why tea?", "Why tea??", "why tea", "Wow, golf!"]
    assert "Wow, golf!" in texts(bot.reply("I miss tea.", candidates=offered, n=2))
    assert len(bot.reply("I miss tea.", candidates=offered, n=4)) == 4


def test_a_choice_does_not_depend_on_its_neighbours(bot, approved):
    posts = [f"{who} like {thing}." for who in ("I", "Both of us", "The kids") for thing in THINGS]
    together = bot.reply_many([*posts, ""], candidates=approved)
    assert [texts(bot.reply(post, candidates=approved)) for post in posts] == list(map(texts, together[:-1]))


def test_the_index_is_built_once_and_never_outlives_its_file(model_folder, approved, monkeypatch, cache_folder):
    reads, read = [], cache.read_replies
    monkeypatch.setattr(cache, "read_replies", lambda path: reads.append(path) or read(path))
    first, second = rejoinder.load(model_folder), rejoinder.load(model_folder)
    assert first.reply("I miss tea.", candidates=approved, n=3) == second.reply("I miss tea.", candidates=approved, n=3)
    (entry,) = cache_folder.rglob("candidates/*.safetensors")
    assert len(reads) == 1 and entry.parent.stat().st_mode & 0o077 == 0

    entry.write_bytes(entry.read_bytes()[:-9])
    assert rejoinder.load(model_folder).reply("I miss tea.", candidates=approved) and len(reads) == 2

    times = approved.stat()
    approved.write_text(approved.read_text("utf-8").replace("tea", "TEA"), "utf-8")
    os.utime(approved, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert not any("tea" in reply.text for reply in first.reply("I miss tea.", candidates=approved, n=9))
    assert list(cache_folder.rglob("candidates/*.safetensors")) == [entry]


def test_the_cache_keeps_only_a_few_indexes(bot, tmp_path, cache_folder):
    for number in range(10):
        (tmp_path / f"{number}.txt").write_text(f"Reply {number}")
        assert texts(bot.reply("Hi", candidates=tmp_path / f"{number}.txt")) == [f"Reply {number}"]
    assert len(list(cache_folder.rglob("candidates/*.safetensors"))) == 8


def test_a_cache_that_cannot_be_written_is_done_without(bot, approved, cache_folder):
    cache_folder.write_text("in the way")
    assert bot.reply("I miss tea.", candidates=approved)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"candidates": []}, "no candidates"),
        ({"candidates": [3]}, "must be a text"),
        ({"candidates": "missing.txt"}, "missing.txt: No such file"),
        ({"candidates": ["a"], "decoding": "beam"}, "Leave one of the two out"),
        ({"candidates": ["a"], "function": "sonnet"}, "Unknown function"),
        ({"min_score": 0.5, "decoding": "beam"}, "compare across posts"),
        ({"min_score": float("nan")}, "min-score"),
        ({"min_score": 90}, "from 0 to 1"),
    ],
)
def test_bad_requests_to_choose_are_refused(bot, options, message):
    with pytest.raises(RejoinderError, match=message):
        bot.reply("Hi", **options)
