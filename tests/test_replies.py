import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import numpy as np
import pytest
from conftest import FORMS, SMALL, THINGS, TOPICS, toy_records, write_jsonl

import rejoinder
from rejoinder import Pair, RejoinderError
from rejoinder.coherence.likelihood import LikelihoodScorer
from rejoinder.decoding.mmi import BACKWARD_WEIGHT, LENGTH_WEIGHT
from rejoinder.decoding.options import DECODINGS, Options
from rejoinder.decoding.selection import really_differ, share_out
from rejoinder.decoding.sharing import kind_and_wish

every_decoding = pytest.mark.parametrize("decoding", DECODINGS)
POSTS = [f"We enjoy {thing}." for thing in THINGS]


def texts(replies):
    return [reply.text for reply in replies]


@pytest.mark.parametrize("function", FORMS)
@pytest.mark.parametrize("decoding", ["best", "beam", "greedy"])
def test_replies_take_the_function_asked_and_follow_the_post(bot, function, decoding):
    for thing, (reply,) in zip(THINGS, bot.reply_many(POSTS, function=function, decoding=decoding), strict=True):
        assert reply.text in [form.format(thing) for form in FORMS[function]]
        assert reply.function == function


def test_best_and_mmi_are_specific_where_the_likeliest_reply_is_stock(helpdesk):
    posts = [f"{things[0]} is {troubles[0]}" for things, troubles, _ in TOPICS]
    assert {found[0].text for found in helpdesk.reply_many(posts, decoding="beam")} == {"I see."}
    for decoding in ("best", "mmi"):
        for (_, _, fitting), (reply,) in zip(TOPICS, helpdesk.reply_many(posts, decoding=decoding), strict=True):
            assert reply.text in fitting


def test_mmi_ranks_by_both_directions_and_length(helpdesk):
    found = helpdesk.reply("my parcel is late", decoding="mmi", n=3)
    pairs = [Pair("my parcel is late", reply.text) for reply in found]
    backward = np.array(helpdesk.score(pairs, scorer="backward"))
    lengths = helpdesk.model.codec.replies(texts(found)).lengths * np.log(helpdesk.model.summary["valid_perplexity"])
    expected = LikelihoodScorer(helpdesk.model)(pairs) + BACKWARD_WEIGHT * backward + LENGTH_WEIGHT * lengths
    assert [reply.score for reply in found] == pytest.approx(expected, abs=1e-3)


def test_a_family_name_in_any_case_stands_for_its_members(bot):
    assert {reply.function for reply in bot.reply("We enjoy tea.", function="Question", n=3)} == {
        "question.wh",
        "question.yes-no",
    }


def test_with_no_function_the_model_chooses_the_likely_one(bot):
    assert bot.reply("They like soup.")[0].function == "statement"
    assert bot.reply("They miss soup.")[0].function == "question.wh"


def test_a_rare_label_among_unlabelled_pairs_is_not_forced_on_every_post(tmp_path):
    records = [r | {"reply_function": "cheer" if r["reply_function"] == "exclamation" else None} for r in toy_records()]
    rejoinder.train(
        write_jsonl(tmp_path / "a.jsonl", records), out=tmp_path / "bot", steps=200, config=SMALL, quiet=True
    )
    bot = rejoinder.load(tmp_path / "bot")
    (free,), (steered,) = bot.reply("They like soup."), bot.reply("They want soup.", function="cheer")
    assert free.function is None and "Wow" not in free.text and "Wow" in steered.text
    assert bot.reply("They like soup.", candidates=["Why soup?"])[0].function is None


@every_decoding
@pytest.mark.parametrize("function", [None, "exclamation"])
def test_three_replies_really_differ_and_come_best_first(bot, decoding, function):
    for replies in bot.reply_many(
        [*POSTS, "", "???", "完全没见过", "\ud83d"], n=3, decoding=decoding, function=function, seed=1
    ):
        assert len(replies) == 3
        assert all(reply.text.strip() and "\ufffd" not in reply.text for reply in replies)
        assert all(really_differ(*pair) for pair in itertools.combinations(texts(replies), 2))
        assert [reply.score for reply in replies] == sorted((reply.score for reply in replies), reverse=True)


@every_decoding
def test_a_reply_does_not_depend_on_its_neighbours(bot, decoding):
    posts = [*POSTS[:5], "Both of us want cake and also some snow.", "tea"]
    together = bot.reply_many(posts, n=2, decoding=decoding, seed=5)
    assert list(map(texts, together)) == [texts(bot.reply(post, n=2, decoding=decoding, seed=5)) for post in posts]


def test_a_seed_repeats_a_sample_and_no_seed_varies_it(bot):
    def draw(seed):
        return list(map(texts, bot.reply_many(POSTS, temperature=1.5, seed=seed)))

    assert draw(1) == draw(1) != draw(2)
    assert draw(None) != draw(None)


def test_copies_of_a_post_are_sampled_apart_when_there_is_no_seed(bot):
    assert len({found[0].text for found in bot.reply_many([POSTS[0]] * 30, temperature=2)}) > 1


@every_decoding
def test_posts_with_their_own_seeds_and_functions_get_what_each_would_alone(bot, decoding):
    asked = list(zip(POSTS, range(8), itertools.cycle(["question", "statement", "exclamation", "question.wh"])))
    asked += [] if decoding == "best" else [(POSTS[0], 9, None)]
    shared = [kind_and_wish(bot.model, Options(2, decoding, seed), function, False) for _, seed, function in asked]
    assert len({kind for kind, _ in shared}) == 1
    pairs, wishes = [Pair(post, "") for post, *_ in asked], [wish for _, wish in shared]
    together = bot.answer(pairs, Options(2, decoding), "question", wishes=wishes)
    for (post, seed, function), found in zip(asked, together, strict=True):
        alone = bot.reply(post, n=2, decoding=decoding, seed=seed, function=function)
        assert [(r.text, r.function, pytest.approx(r.score, abs=1e-3)) for r in found] == [astuple(r) for r in alone]


def test_threads_can_share_a_model(bot):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(bot.reply, POSTS)) == list(map(bot.reply, POSTS))


def test_a_long_post_is_read_from_its_end(bot):
    assert bot.reply("snow " * 19_000 + POSTS[0] * 20) == bot.reply("golf " * 50 + POSTS[0] * 20)


def test_chinese_comes_back_without_spaces(tmp_path):
    pairs = [
        {"post": f"{who}想吃{food}", "reply": f"{food}很好吃，走吧😀"}
        for who in "我他她你它咱"
        for food in "面饭鱼肉菜饼"
    ]
    bot = rejoinder.train(write_jsonl(tmp_path / "zh.jsonl", pairs * 4), steps=200, config=SMALL, quiet=True)
    (reply,) = bot.reply("我想吃鱼")
    assert (reply.text, reply.function) == ("鱼很好吃，走吧😀", "imperative.request")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"function": "qestion.wh"}, 'Did you mean "question.wh"'),
        ({"function": ""}, "Unknown function"),
        ({"post_function": "plea"}, 'Unknown function "plea"'),
        ({"n": 65}, "from 1 to 64"),
        ({"n": 0}, "from 1 to 64"),
        ({"decoding": "fast"}, "Choose from best"),
        ({"decoding": "beam", "top_p": 0.5}, "apply to sampling"),
        ({"temperature": float("nan")}, "temperature"),
        ({"seed": -1}, "seed"),
        ({"post": " "}, "empty"),
        ({"post": "a" * 100_001}, "100,000"),
        ({"post": ["a"]}, "reply_many"),
    ],
)
def test_bad_requests_are_refused(bot, options, message):
    with pytest.raises(RejoinderError, match=message):
        bot.reply(**{"post": "Hi", **options})


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [
        ("I don't know.", "i don’t know!", False),
        ("Thank you.", "Thank you very much.", False),
        ("哈哈", "哈哈哈哈", False),
        ("😀", "😀😀", False),
        ("😀", "😢", True),
        ("Yes, I do.", "No, I don't.", True),
    ],
)
def test_what_counts_as_really_different(first, second, differ):
    assert really_differ(first, second) == differ


def test_replies_are_spread_over_the_functions_that_suit_and_over_families():
    families = np.array(["statement", "statement", "question", "imperative"])
    assert share_out(np.array([0.6, 0.2, 0.1, 0.1]), families, 3) == [0, 2, 3]
    assert share_out(np.array([0.6, 0.3, 0.09, 0.01]), families, 3) == [0, 1, 2]
    assert share_out(np.array([0.002, 0.994, 0.002, 0.002]), families, 3) == [1, 1, 1]


def test_three_replies_take_three_functions_where_several_suit(bot):
    assert all(len({reply.function for reply in found}) == 3 for found in bot.reply_many(POSTS, n=3))


def test_the_package_and_its_decoding_import_no_pytorch():
    program = """
import json, sys, rejoinder.api.serving, rejoinder.serving.app, rejoinder.serving.runner, rejoinder.models.drawing
serving = list(sys.modules)
import rejoinder.api.training, rejoinder.api.evaluating
print(json.dumps([serving, list(sys.modules)]))"""
    serving, every = json.loads(subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout)
    assert {"rejoinder.decoding.replier", "rejoinder.functions.inventory"} <= set(serving)
    assert {"scipy", "sklearn", "pyarrow"}.isdisjoint(serving)
    assert "torch" not in every
