import csv
import itertools
import random

import pytest
from conftest import SMALL, THINGS, toy_records, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import rejoinder
from rejoinder import Pair, RejoinderError
from rejoinder.corpus.readers import read_pairs
from rejoinder.corpus.splits import Corpus
from rejoinder.functions.labeller import function_of
from rejoinder.functions.rules.language import is_known
from rejoinder.functions.taxonomy import FUNCTIONS, turn_function

FOREIGN = {
    "French": ["Je ne sais pas.", "Tu viens ce soir ?", "On mange quand tu veux", "Il fait beau aujourd'hui", "Bon"],
    "German": ["Das war so gut.", "Was machst du heute?", "Bis morgen in Berlin", "Alles klar bei mir", "Gut"],
    "Spanish": ["No me gusta nada", "¿Dónde vives?", "Vamos a comer ahora", "Mi casa es grande", "Claro"],
    "Finnish": ["Mitä kuuluu sinulle nyt", "Olen kotona koko illan", "Se on hyvin kaunis", "En tiedä vielä"],
    "Russian": ["Как дела?", "Я не знаю", "Хорошо"],
    "Japanese": ["今日は何をしますか", "ありがとう", "大丈夫です"],
    "Korean": ["잘 지내요?", "네 좋아요"],
}


def functions(texts, **options):
    return [label.function for label in rejoinder.label(texts, **options)]


def unlabelled_toy():
    return [{"post": record["post"], "reply": record["reply"]} for record in toy_records()]


def test_the_last_question_or_imperative_decides_a_turn():
    assert len(set(FUNCTIONS)) == 20
    assert turn_function(["question.wh", "imperative.command", "statement.negative"]) == "imperative.command"
    assert turn_function(["exclamation.greeting", "statement.negative"]) == "statement.negative"


def test_every_text_is_answered_in_order_whatever_its_language():
    texts = [
        "where did you park",
        "你去不去",
        "",
        "Two tickets.",
        "你去不去",
        "Где ты?",
        "we went to Las Vegas",
        "ok 吧",
    ]
    assert functions(texts)[:7] == [
        "question.wh",
        "question.a-not-a",
        None,
        "statement.other",
        "question.a-not-a",
        None,
        "statement.positive",
    ]


@given(st.text(max_size=60))
def test_any_text_gets_a_function_or_none(text):
    assert function_of(text) in (*FUNCTIONS, None)


def test_a_long_text_is_read_from_its_end():
    assert function_of("It was fine. " * 100_000 + "Where is it?") == "question.wh"


@pytest.mark.parametrize("language", FOREIGN)
def test_another_language_gets_no_labels(language):
    assert not is_known(FOREIGN[language] * 3)
    assert set(functions(FOREIGN[language] * 3)) == {None}


def test_training_in_another_language_goes_on_without_functions_and_says_so(tmp_path, capsys):
    pairs = [{"post": post, "reply": reply} for post, reply in itertools.permutations(FOREIGN["French"], 2)]
    bot = rejoinder.train(write_jsonl(tmp_path / "a.jsonl", pairs), steps=2, reward="none", config=SMALL)
    assert bot.functions == [] and "goes on without functions" in capsys.readouterr().err
    with pytest.raises(RejoinderError, match="not two with several pairs"):
        rejoinder.train(tmp_path / "a.jsonl", steps=2, method="sml", quiet=True)


def test_a_corpus_with_no_labels_can_be_steered_and_its_posts_are_labelled(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", unlabelled_toy())
    rejoinder.train(path, out=tmp_path / "bot", steps=250, config=SMALL, quiet=True)
    bot, posts = rejoinder.load(tmp_path / "bot"), [f"We enjoy {thing}." for thing in THINGS]
    for function in ("question.wh", "question", "exclamation.interjection", "statement.positive"):
        found = [replies[0] for replies in bot.reply_many(posts, function=function)]
        assert all(function_of(reply.text) == reply.function and reply.function.startswith(function) for reply in found)
    assert bot.model.labelled([Pair(posts[0], "")], "post")[0].post_function == "statement.positive"
    assert bot.reply(posts[0]) == bot.reply(posts[0], post_function="statement.positive")
    assert bot.reply(posts[0], candidates=["Is it hot?", "It is hot."], function="question")[0].text == "Is it hot?"
    with pytest.raises(RejoinderError, match="adapt can teach it"):
        bot.reply(posts[0], function="question.tag")


def test_a_sample_of_own_labels_is_spread_over_the_rest(tmp_path):
    chance, records = random.Random(0), toy_records()
    partial = [record | {"reply_function": None} if chance.random() < 0.8 else record for record in records]
    path = write_jsonl(tmp_path / "a.jsonl", partial)
    assert functions(path)[1::2] == [record["reply_function"] for record in records]
    inventory = rejoinder.train(path, steps=2, reward="none", config=SMALL, quiet=True).model.codec.reply_functions
    assert set(inventory.names) == {record["reply_function"] for record in records} and not inventory.unlabelled


def test_marks_on_a_few_kinds_of_reply_are_not_spread_over_the_other_kinds():
    marks, chance = {"exclamation": "cheer", "question.yes-no": "check"}, random.Random(0)
    truth = [marks.get(record["reply_function"]) for record in toy_records()]
    given = [mark if chance.random() < 0.7 else None for mark in truth]
    found = functions([Pair("", r["reply"], None, mark) for r, mark in zip(toy_records(), given, strict=True)])
    assert all(label in (mark, true) for label, mark, true in zip(found, given, truth, strict=True))
    assert found.count(None) < given.count(None)


def test_own_labels_are_kept_unless_the_builtin_ones_are_asked_for():
    pairs = [Pair("Is it far?", "Don't worry.", "ask", "soothe"), Pair("Is it far?", "Why?", "ask", "probe")]
    assert functions(pairs) == ["ask", "soothe", "ask", "probe"]
    assert functions(pairs, builtin=True) == [
        "question.yes-no",
        "imperative.dissuade",
        "question.yes-no",
        "question.wh",
    ]
    corrected = [Pair("", "Why?", None, "question.rhetorical"), Pair("", "Sit down.")]
    assert functions(corrected) == ["question.rhetorical", "imperative.command"]


def test_a_short_run_labels_only_what_it_could_train_on_and_keeps_what_was_given(monkeypatch):
    monkeypatch.setattr("rejoinder.training.labelling._FEWEST_LABELLED", 0)
    pairs = [Pair(f"It is {n}.", f"Is it {n}?", None, "question.tag" if n < 50 else None) for n in range(2000)]
    corpus = Corpus.from_pairs("", train=pairs, valid=[Pair("Hi.", "Hello.")])
    bot = rejoinder.train(corpus, steps=2, reward="none", config=SMALL, quiet=True)
    functions = bot.model.codec.reply_functions
    assert functions.counts["question.tag"] == 50 and 280 < functions.counts["question.yes-no"] <= 300
    assert not functions.unlabelled  # or replies would often be written with no function


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv"])
def test_labelled_pairs_read_back_whole_and_hold_no_formula(tmp_path, suffix):
    pairs = [
        Pair('=HYPERLINK("x")', "- why not,\nthough?", references=("a", "b"), conversation="007"),
        Pair("@you 你到家了吗", '"Yes"\the said', conversation="007"),
    ]
    labels = rejoinder.label(pairs, out=tmp_path / f"a.{suffix}")
    read = read_pairs(tmp_path / f"a.{suffix}")
    assert [pair._replace(post_function=None, reply_function=None) for pair in read] == pairs
    assert [name for pair in read for name in pair[2:4]] == [label.function for label in labels]
    if suffix != "jsonl":
        with (tmp_path / f"a.{suffix}").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file, delimiter="," if suffix == "csv" else "\t"))
        assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)


@pytest.mark.parametrize("column", ["text", "Message", "Reply", "sentence"])
def test_one_column_of_texts_is_labelled(tmp_path, column):
    (tmp_path / "a.csv").write_text(f"id;{column}\n1;Is it far?\n2;\n3;Sit down.\n")
    assert functions(tmp_path / "a.csv") == ["question.yes-no", None, "imperative.command"]
