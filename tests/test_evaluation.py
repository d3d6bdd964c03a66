import math

import numpy as np
import pytest
import sacrebleu
import scipy.stats
from conftest import FORMS, SMALL
from hypothesis import given
from hypothesis import strategies as st

import rejoinder
from rejoinder import Pair
from rejoinder.coherence.likelihood import LikelihoodScorer
from rejoinder.coherence.scorer import PrefixScorer
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.words import words
from rejoinder.evaluation.baselines import baseline_replies
from rejoinder.evaluation.function_judges import CorpusJudges
from rejoinder.evaluation.hits import Hits
from rejoinder.evaluation.intervals import bootstrap
from rejoinder.evaluation.measures import Bleu, distinct, mean, reply_measures, top_10_share


def test_words_are_characters_in_chinese_and_ignore_case_and_punctuation():
    assert words("I DON’T know... 你好ok, नमस्ते!") == ["i", "don't", "know", "你", "好", "ok", "नमस्ते"]


def test_measures_of_a_worked_example():
    pairs = [Pair("a b c", ""), Pair("x y", ""), Pair("a", ""), Pair("a", "")]
    replies = ["A b c d e", "x x x x", "a, b", "!"]
    figures = {name: measure(np.ones(4)) for name, measure in reply_measures(pairs, replies).items()}
    assert figures == pytest.approx(
        {
            "distinct_1": 6 / 11,  # a b c d e x
            "distinct_2": 5 / 8,  # ab bc cd de xx
            "top_10_share": 1,
            "copy_rate": 2 / 4,  # 3 of 5 words, and 1 of 1; not 1 of 2, nor none
            "repetition": 1 / 4,
            "length": 11 / 4,
        }
    )


def test_top_10_share_counts_the_ten_commonest():
    assert top_10_share([*"abcdefghijkl", "l", "l", "k"])(np.ones(15)) == pytest.approx(13 / 15)


@pytest.mark.parametrize(
    ("tokenize", "replies", "references"),
    [
        (
            "13a",
            ["the cat sat on a mat.", "it is fine"],
            [["the cat sat on the mat.", "a mat"], ["it is fine, thanks"]],
        ),
        ("zh", ["我今天吃了面", "你好"], [["我今天吃了饭", "吃了面"], ["你好吗"]]),
    ],
)
def test_bleu_equals_sacrebleu_on_the_corpus_and_on_a_resample(tokenize, replies, references):
    bleu = Bleu(references)
    for rows in ([0, 1], [0, 1, 1]):
        streams = [[[*references[row], None][place] for row in rows] for place in range(2)]
        expected = sacrebleu.corpus_bleu([replies[row] for row in rows], streams, tokenize=tokenize).score
        assert bleu(replies)(np.bincount(rows).astype(float)) == pytest.approx(expected) != 0
    assert f"tok:{tokenize}" in bleu.signature


def test_intervals_agree_with_scipy_and_pairing_narrows_them():
    chance = np.random.default_rng(0)
    first = chance.normal(size=400)
    second = first + chance.normal(0.05, 0.1, size=400)
    rows = bootstrap([("a", {"m": mean(first)}), ("b", {"m": mean(second)})], 400)
    assert rows[0].intervals["m"] == pytest.approx(scipy.stats.ttest_1samp(first, 0).confidence_interval(), abs=0.015)
    assert rows[1].differences["m"] == pytest.approx(
        scipy.stats.ttest_rel(second, first).confidence_interval(), abs=0.002
    )
    assert rows[1].differences["m"][0] > 0 and rows[1].intervals["m"][0] < rows[0].intervals["m"][1]


@given(st.integers(0, 1000))
def test_every_interval_holds_its_figure(seed):
    chance = np.random.default_rng(seed)
    replies = [" ".join(map(str, chance.zipf(1.3, chance.integers(1, 6)))) for _ in range(150)]
    (row,) = bootstrap([("a", reply_measures([Pair("1 2", "")] * 150, replies))], 150)
    assert all(low <= row.measures[name] <= high for name, (low, high) in row.intervals.items())


def test_the_interval_of_distinct_is_as_wide_as_its_spread_over_fresh_test_sets():
    chance = np.random.default_rng(0)

    def fresh():
        return distinct([list(map(str, chance.zipf(1.4, chance.integers(2, 9)))) for _ in range(300)], 2)

    low, high = bootstrap([("a", {"m": fresh()})], 300)[0].intervals["m"]
    assert high - low == pytest.approx(2 * 1.96 * np.std([fresh()(np.ones(300)) for _ in range(200)]), rel=0.25)


def test_hits_of_a_worked_example():
    train = [Pair("pets?", reply) for reply in ["A cat.", "A cat.", "Two dogs", "No."]] + [Pair("tea?", "Yes please")]
    measures = Hits(train, 2)([["A cat.", "a CAT", "Two dogs", "Yes please"], []])
    assert {name: measure(np.ones(2)) for name, measure in measures.items()} == pytest.approx(
        {
            "hit_rate": 2 / 4 / 2,
            "hit_probability": (1 / 2 + 1 / 4) / 4 / 2,
            "soft_hit_rate": 3 / 4 / 2,
            "soft_hit_probability": (1 / 2 + 1 / 2 + 1 / 4) / 4 / 2,
        }
    )


def test_baselines():
    train = [Pair("the red car", "Fast."), Pair("the blue sea", "Wet."), Pair("the end", "Fast."), Pair("😀", "Ha.")]
    posts = ["The SEA!", "😀"]
    assert baseline_replies(train, posts) == {"commonest": ["Fast."] * 2, "echo": posts, "nearest": ["Wet.", "Ha."]}


def test_the_likelihood_scorer_gives_the_score_that_decoding_found(bot):
    (reply,) = bot.reply("I want golf.", function="exclamation", decoding="beam")
    pair, scorer = Pair("I want golf.", reply.text, "statement", "exclamation"), LikelihoodScorer(bot.model)
    assert isinstance(scorer, PrefixScorer)
    scores = scorer([Pair("another", "and a much longer reply " * 30), pair])
    assert scores[1] == pytest.approx(reply.score, abs=1e-4)
    assert scores[1] == pytest.approx(scorer.prefixes([pair])[0][-1], abs=1e-4)


def test_perplexity_never_sees_the_replys_function(bot, corpus_file):
    test = Corpus.read([corpus_file]).test
    measures = rejoinder.evaluate(bot, data=corpus_file, quiet=True)[0].measures
    batch, _ = bot.model.codec.batch([pair._replace(reply_function=None) for pair in test])
    log_probs = bot.model.in_pytorch().backbone.likelihood(batch).tokens
    assert measures["perplexity"] == pytest.approx(math.exp(-log_probs.mean()), rel=1e-4)
    characters = sum(len(pair.reply) for pair in test)
    assert measures["bits_per_character"] == pytest.approx(-log_probs.sum().item() / math.log(2) / characters, rel=1e-4)
    assert measures["perplexity_given_function"] < measures["perplexity"]


def test_function_accuracy_is_the_share_of_steered_replies_in_the_functions_form(corpus_file):
    weak = rejoinder.train(corpus_file, steps=45, reward="none", config=SMALL, quiet=True)
    options = {"data": corpus_file, "decoding": "sample", "hits": False, "quiet": True}
    model, human, *_ = rejoinder.evaluate(weak, **options)
    corpus = Corpus.read([corpus_file])
    shares = {}
    for function in FORMS:
        replies = [
            found[0].text for found in weak.reply_many(corpus.test, function=function, decoding="sample", seed=0)
        ]
        shares[f"function_accuracy:{function}"] = CorpusJudges(corpus.train)(function)(replies).mean()
    assert {name: model.measures[name] for name in shares} == pytest.approx(shares)
    assert model.measures["function_accuracy"] == pytest.approx(np.mean([*shares.values()]))
    assert 0 < model.measures["function_accuracy"] < 1 and {human.measures[name] for name in shares} == {1}
    assert "function_accuracy" not in rejoinder.evaluate(weak, steering=False, **options)[0].measures


def test_own_labels_are_judged_by_a_classifier_and_the_twenty_by_rule():
    replies = ["Is it far?", "My apologies for that.", "Where is it?"]
    train = [Pair("", text, None, name) for text, name in zip(replies, ["Ask", "regret", "ask"], strict=True)]
    judges = CorpusJudges(train * 5)
    assert judges("ask")(replies).tolist() == judges("question")(replies).tolist() == [True, False, True]
    assert judges("question.wh")(replies).tolist() == [False, False, True] and judges("sonnet") is None


def test_models_stand_beside_four_baselines(bot, corpus_file):
    other = rejoinder.train(corpus_file, steps=2, config={**SMALL, "text": {"merges": False}}, quiet=True)
    rows = rejoinder.evaluate([bot, other], data=corpus_file, limit=20, quiet=True)
    assert [row.name for row in rows[2:]] == ["human", "commonest", "echo", "nearest"]
    assert all(row.count == 20 and row.measures.keys() == row.intervals.keys() for row in rows)
    assert rows[1].differences["bits_per_character"][0] > 0 and "perplexity" not in rows[1].differences
    assert "bleu" not in rows[2].measures
    assert rows[0].measures["soft_hit_rate"] >= rows[0].measures["hit_rate"] > rows[1].measures["hit_rate"]
    assert all(low <= row.measures[name] <= high for row in rows[2:] for name, (low, high) in row.intervals.items())
    assert rows[3].measures["top_10_share"] == rows[4].measures["copy_rate"] == 1
