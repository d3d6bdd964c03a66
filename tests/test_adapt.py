from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from conftest import FORMS, PEOPLE, SMALL, THINGS, TOPICS, helpdesk_records, toy_records, write_jsonl

import rejoinder
from rejoinder import Bot, Pair, RejoinderError
from rejoinder.decoding.options import DECODINGS
from rejoinder.decoding.voice import voices
from rejoinder.evaluation.heat_map import task_attention

SEEN, UNSEEN = THINGS[:8], THINGS[8:]
POSTS = [f"They prefer {thing}." for thing in THINGS]


def examples(form):
    return [(f"{person} want {thing}.", form.format(thing)) for thing in SEEN for person in PEOPLE[:2]]


APOLOGIES, OFFERS = examples("Nobody told me about {}."), examples("Some {} by me?")


def first_texts(bot, posts, **options):
    return [found[0].text for found in bot.reply_many(posts, **options)]


@pytest.fixture(scope="module")
def sorry(bot):
    return bot.adapt(APOLOGIES, function="apology")


@pytest.fixture(scope="module")
def twice(sorry, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted") / "bot"
    sorry.adapt(OFFERS, function="question.offer").save(folder)
    return rejoinder.load(folder)


def test_the_function_is_learned_and_still_follows_the_post(sorry):
    for thing in UNSEEN:
        (reply,) = sorry.reply(f"They prefer {thing}.", function="Apology")
        assert reply.function == "apology" and "told me" in reply.text and thing in reply.text


@pytest.mark.parametrize("decoding", DECODINGS)
def test_every_other_reply_stays_as_it_was(bot, twice, decoding):
    for function in [None, "question", *FORMS]:
        options = {"function": function, "decoding": decoding, "n": 2, "seed": 1}
        assert twice.reply_many(POSTS[:3], **options) == bot.reply_many(POSTS[:3], **options)


def test_functions_add_up_and_the_first_bot_is_unchanged(bot, sorry, twice):
    assert twice.functions == [*bot.functions, "apology", "question.offer"] and not bot.taught
    assert twice.reply_many(POSTS, function="apology") == sorry.reply_many(POSTS, function="apology")
    assert all(text.startswith("Some") for text in first_texts(twice, POSTS, function="question.offer"))
    assert twice.taught["apology"] == sorry.taught["apology"]


def test_teaching_a_name_again_replaces_it_and_a_family_of_taught_functions_shares_the_replies(bot):
    taught = bot.adapt(OFFERS, function="kind.a", steps=30).adapt(OFFERS, function="kind.b", steps=30)
    taught = taught.adapt(APOLOGIES, function="KIND.A", steps=30)
    found = {reply.function: reply.text for reply in taught.reply(POSTS[0], function="kind", n=2)}
    assert list(taught.taught) == ["kind.a", "kind.b"] and "told me" in found["kind.a"] and "Some" in found["kind.b"]


def test_a_function_of_training_changes_only_when_asked_for_by_name(bot):
    taught = bot.adapt(examples("Wow, wow, {}!"), function="exclamation", steps=30)
    assert taught.functions == bot.functions and taught.reply_many(POSTS, n=3) == bot.reply_many(POSTS, n=3)
    assert taught.reply(POSTS[-1], function="exclamation")[0].text.startswith("Wow, wow")


def test_the_report_is_what_its_replies_to_the_lent_posts_show(bot, tmp_path):
    (tmp_path / "posts.txt").write_text("".join(f"{post}\n" for post in [*POSTS, APOLOGIES[0][0]]))
    taught = bot.adapt(APOLOGIES, function="apology", data=tmp_path / "posts.txt")
    report, replies = taught.taught["apology"], first_texts(taught, POSTS[::2], function="apology")
    assert (report["examples"], report["posts"], report["posts_from"]) == (16, 6, "data")
    assert report["example_copies"] == np.mean([text in dict(APOLOGIES).values() for text in replies]) > 0
    assert report["accuracy"] == np.mean(["told me" in text for text in replies])


def test_the_estimate_is_low_when_nothing_was_learned(bot, sorry):
    report = bot.adapt(APOLOGIES, function="apology", steps=0).taught["apology"]
    assert (report["posts"], report["posts_from"]) == (16, "held-out examples")
    assert (
        report["accuracy"] < 0.5 and sorry.taught["apology"]["accuracy"] > 0.8 and sorry.taught["apology"]["steps"] > 0
    )


def test_reciting_an_example_costs_except_on_as_many_posts_as_the_examples_repeat(sorry):
    def with_share(share):
        lesson = replace(sorry.model.adaptations["apology"], repeated_share=share)
        return Bot(replace(sorry.model, adaptations={"apology": lesson}))

    for thing, is_example in [(SEEN[0], True), (UNSEEN[0], False)]:
        (fresh,), (stock,) = (with_share(share).reply(f"I want {thing}.", function="apology") for share in (0, 1))
        assert (stock.text in dict(APOLOGIES).values()) == is_example
        assert fresh.score < stock.score if is_example else fresh == stock
    (voice,) = voices(with_share(0.3).model, "apology")
    posts = sorry.model.codec.posts([record["post"] for record in toy_records()])
    assert voice.wants_new_words(posts).mean() == pytest.approx(0.7, abs=0.06)


def test_a_stock_phrase_comes_back(bot):
    assert set(first_texts(bot.adapt(examples("Who, me?"), function="surprise"), POSTS, function="surprise")) == {
        "Who, me?"
    }


def test_a_new_function_starts_from_its_relative(bot):
    taught = bot.adapt(examples("Wow, {}! 🎉"), function="cheer", steps=0)
    assert taught.reply(POSTS[-1], function="cheer", decoding="greedy")[0].text == "Wow, tennis! 🎉"


def test_a_seed_fixes_what_is_taught(bot, sorry):
    changes = bot.adapt(APOLOGIES, function="apology").model.adaptations["apology"].changes
    assert all(
        np.array_equal(change, sorry.model.adaptations["apology"].changes[name]) for name, change in changes.items()
    )


def test_a_reinforced_model_keeps_its_specific_replies(helpdesk, helpdesk_file):
    reinforced = rejoinder.reinforce(helpdesk, helpdesk_file, steps=10, quiet=True)
    records = [record for record in helpdesk_records()[::23] if record["reply"] != "I see."][:16]
    taught = reinforced.adapt([(r["post"], f"I see. {r['reply']}") for r in records], function="agreement")
    posts = [f"sadly {things[1]} is {troubles[1]}!" for things, troubles, _ in TOPICS]
    for (_, _, fitting), text in zip(TOPICS, first_texts(taught, posts, function="agreement"), strict=True):
        assert "I see." in text and any(reply[:12] in text for reply in fitting)


def test_reinforcing_keeps_what_was_taught(sorry, corpus_file):
    reinforced = rejoinder.reinforce(sorry, corpus_file, steps=5, quiet=True)
    assert "told me" in reinforced.reply(POSTS[-1], function="apology")[0].text


@pytest.mark.parametrize("source", ["format-1", "format-2", "no functions"])
def test_every_kind_of_model_can_be_taught(source, corpus_file, tmp_path):
    if source == "no functions":
        model = rejoinder.train(corpus_file, steps=100, functions="none", reward="none", config=SMALL, quiet=True)
    else:
        model = Path(__file__).parent / "models" / source
    rejoinder.adapt(model, OFFERS[:2] + OFFERS[4:7], function="提议/offer", out=tmp_path / "new")
    assert rejoinder.load(tmp_path / "new").reply(POSTS[-1], function="提议/offer")[0].text.startswith("Some")
    assert not any(b" by me?" in path.read_bytes() for path in (tmp_path / "new").iterdir())


def test_candidates_can_be_chosen_by_a_taught_function(sorry):
    approved = ["Why snow?", "Nobody told me about snow.", "Wow, snow! 🎉"]
    (reply,) = sorry.reply("I miss snow.", function="apology", candidates=approved, n=3)
    assert (reply.text, reply.function) == (approved[1], "apology")


def test_a_labelled_file_gives_only_the_functions_own_pairs(bot, tmp_path):
    rows = [(pair, name) for pairs, name in [(APOLOGIES[:3], "Apology"), (OFFERS, "offer")] for pair in pairs]
    path = write_jsonl(tmp_path / "a.jsonl", [{"post": p, "reply": r, "reply_function": name} for (p, r), name in rows])
    assert bot.adapt(path, function="apology", steps=0).taught["apology"]["examples"] == 3
    with pytest.raises(RejoinderError, match='none is "plea"'):
        bot.adapt(path, function="plea")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"examples": APOLOGIES[:1] * 5}, r"too few usable pairs to teach a function \(1\)"),
        ({"examples": [("a", " "), ("", "b"), Pair("a", "b")]}, "too few usable pairs"),
        ({"examples": ["Sorry.", "So sorry."]}, "not a post and a reply"),
        ({"examples": [("a", "对不起"), ("b", "抱歉")]}, "cannot write"),
        ({"function": " "}, "needs a name"),
        ({"function": "a\nb"}, "needs a name"),
        ({"steps": -1}, "steps"),
        ({"config": {"model": {"decoder": 3}}}, r"only \[adaptation\]"),
        ({"data": "missing.csv"}, "(?i)no such file"),
    ],
)
def test_bad_lessons_are_refused(bot, options, message):
    with pytest.raises(RejoinderError, match=message):
        bot.adapt(**{"examples": APOLOGIES, "function": "apology", **options})


def test_an_unknown_function_gets_the_nearest_names(twice):
    for asked, nearest in [("apologie", "apology"), ("wh", "question.wh"), ("qestion", "question")]:
        with pytest.raises(RejoinderError, match=f'Did you mean "{nearest}"'):
            twice.reply("Hi", function=asked)


def test_the_heat_map_shows_each_tasks_attention_and_names_stay_text(bot, tmp_path):
    name = r"$\oops$ <b>道歉"
    taught = bot.adapt(APOLOGIES, function=name, steps=1)
    rows, columns, attention = task_attention(taught.model)
    weights, tasks = bot.model.in_pytorch().backbone.weights, bot.model.in_pytorch().knowledge.tasks
    S = torch.stack([weights["function.posts"][post] + weights["function.replies"][reply] for post, reply in tasks])
    np.testing.assert_allclose(attention[:-1], (S @ S.T).softmax(dim=1), atol=1e-6)
    taught.draw_attention(tmp_path / "a.svg")
    assert {*rows, *columns} <= set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext()) and name in rows[-1]
    with pytest.raises(RejoinderError, match="font lacks"):
        taught.draw_attention(tmp_path / "a.png")
    bot.draw_attention(tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(RejoinderError, match="--force"):
        bot.draw_attention(tmp_path / "a.png")
