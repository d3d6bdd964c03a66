import math
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from conftest import THINGS, TOPICS
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from tiny import random_batch, tiny_lstm

from rejoinder import Pair, RejoinderError
from rejoinder.coherence.bilinear import _INPUT_GAIN, Bilinear, Discriminator, DiscriminatorScorer
from rejoinder.coherence.catalogue import open_scorer, word_vectors
from rejoinder.coherence.cosine import CosineScorer
from rejoinder.coherence.likelihood import pointwise_information
from rejoinder.coherence.pyramid import BINS, MatchPyramid
from rejoinder.coherence.scorer import PrefixScorer
from rejoinder.coherence.topic import TopicMatcher
from rejoinder.coherence.topic_scorer import TopicScorer
from rejoinder.coherence.vectors import fit_vectors
from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.corpus.stems import Stems
from rejoinder.corpus.tokenizer import END
from rejoinder.corpus.words import words
from rejoinder.evaluation.measures import is_copy
from rejoinder.training.calibration import logistic_weights
from rejoinder.training.ranking import RankingObjective, pairwise_loss, softmax_loss

LEARNED = ["coherence", "cosine", "bilinear", "match-pyramid", "backward", "topic"]
seeds = st.integers(0, 10_000)


def random_matcher(kind, seed, vocabulary=7):
    torch.manual_seed(seed)
    matcher = kind(torch.randn(vocabulary, 5) / 3).eval().requires_grad_(False)
    for weight in matcher.parameters():
        weight.add_(0.1 * torch.randn_like(weight))
    return matcher


def all_against_all(batch):
    return torch.arange(len(batch)).repeat(len(batch), 1)


def gru_states(matcher, tokens):
    """The equations of Cho et al. 2014, as PyTorch's documentation gives them."""
    gru, state, states = matcher.gru, torch.zeros(matcher.gru.hidden_size), []
    for token in tokens:
        xr, xz, xn = (gru.weight_ih_l0 @ (_INPUT_GAIN * matcher.vectors[token]) + gru.bias_ih_l0).chunk(3)
        hr, hz, hn = (gru.weight_hh_l0 @ state + gru.bias_hh_l0).chunk(3)
        keep = (xz + hz).sigmoid()
        state = (1 - keep) * (xn + (xr + hr).sigmoid() * hn).tanh() + keep * state
        states.append(state)
    return states


@pytest.mark.parametrize("seed", range(3))
def test_the_bilinear_model_equals_its_equations(seed):
    matcher, batch = random_matcher(Bilinear, seed), random_batch(4, seed=seed)
    posts, replies = ([gru_states(matcher, text)[-1] for text in side] for side in (batch.posts, batch.replies))
    expected = torch.tensor([[post @ matcher.bilinear @ reply for reply in replies] for post in posts])
    torch.testing.assert_close(matcher(batch, all_against_all(batch)), expected, atol=1e-4, rtol=1e-4)


def test_the_discriminator_scores_each_prefix_as_it_would_alone():
    matcher, batch = random_matcher(Discriminator, 0), random_batch(4)
    expected = [
        gru_states(matcher, post)[-1] @ matcher.bilinear @ state + matcher.alone(state)[0]
        for post, reply in zip(batch.posts, batch.replies, strict=True)
        for state in gru_states(matcher, reply)
    ]
    torch.testing.assert_close(matcher.prefix_logits(batch), torch.tensor(expected), atol=1e-4, rtol=1e-4)


@given(seeds)
def test_match_pyramid_equals_adaptive_pooling_of_each_unpadded_pair(seed):
    matcher, batch = random_matcher(MatchPyramid, seed), random_batch(3, seed=seed)

    def alone(post, reply):
        matrix = matcher.vectors[post.tolist()] @ matcher.similarity @ matcher.vectors[reply.tolist()].T
        pooled = F.adaptive_max_pool2d(matcher.convolution(matrix[None]).relu(), BINS)
        return matcher.mlp(pooled.permute(2, 1, 0).flatten())[0]

    expected = torch.tensor([[alone(post, reply) for reply in batch.replies] for post in batch.posts])
    torch.testing.assert_close(matcher(batch, all_against_all(batch)), expected)


def test_cosine_of_a_worked_example(bot):
    codec = bot.model.codec
    (tea,), (golf,), (soup,) = codec.tokenizer.encode(["tea", "golf", "soup"])
    vectors = np.ones((len(codec.tokenizer), 2), dtype=np.float32)
    vectors[[tea, golf, soup]] = [[1, 0], [0, 1], [3, 4]]
    scores = CosineScorer(codec, vectors)([Pair("tea golf.", "soup!"), Pair("tea", "golf"), Pair("tea", "?")])
    assert scores == pytest.approx([7 / (5 * 2**0.5), 0, 0], abs=1e-6)


def test_word_vectors_join_the_words_of_a_topic():
    chance = np.random.default_rng(0)
    topics = chance.integers(0, 5, 2000)
    posts, replies = (Sequences.of([6 * topic + chance.integers(0, 6, 3) for topic in topics]) for _ in range(2))
    vectors = fit_vectors(posts, replies, 31)
    assert not vectors[30].any()  # never seen
    products, same = vectors[:30] @ vectors[:30].T, np.equal.outer(np.arange(30) // 6, np.arange(30) // 6)
    assert products[same].min() > products[~same].max()


def test_the_topic_scorer_equals_the_form_that_trains_but_for_repeated_words(bot):
    codec = bot.model.codec
    matcher = random_matcher(TopicMatcher, 0, len(codec.tokenizer))
    batch, _ = codec.batch([Pair("We want tea", "Why golf?"), Pair("They miss snow", "Wow, soup, soup!")])
    scorer = replace(TopicScorer.of(codec, matcher.folded(batch.posts)), centre=np.zeros(5, np.float32))
    np.testing.assert_allclose(scorer.score(batch), matcher(batch, torch.arange(2)[:, None])[:, 0], rtol=1e-4)
    assert scorer([Pair("tea golf", "golf")]) == pytest.approx(scorer([Pair("tea golf", "tea")]))


@given(seeds)
def test_pointwise_information_equals_two_plain_likelihoods(seed):
    backbone, batch = tiny_lstm(seed=seed), random_batch(3, seed=seed).select(np.array([0, 1, 0, 2]))
    unknown = np.zeros(4, dtype=np.int64)
    given_post = backbone.likelihood(Batch(batch.posts, batch.replies, batch.post_functions, unknown)).tokens
    alone = backbone.likelihood(Batch(Sequences.of([[END]] * 4), batch.replies, unknown, unknown)).tokens
    np.testing.assert_allclose(pointwise_information(backbone, batch), given_post - alone, atol=1e-4)


def test_the_backward_scorer_is_the_likelihood_of_the_swapped_pair(bot):
    model = bot.model.in_pytorch()
    swapped, _ = model.codec.batch([Pair("Why tea?", "We miss tea.")])
    expected = model.backbone.with_weights(model.scorers["backward"]).likelihood(swapped).tokens.sum().item()
    assert bot.score([("We miss tea.", "Why tea?")], scorer="backward") == pytest.approx([expected], abs=1e-4)


def test_a_reversed_batch_keeps_within_the_window_and_allows_empty_sides():
    batch = Batch.plain(Sequences.of([[1, 2], [END], [3]]), Sequences.of([[4, 5, 6, END], [7, 8], [END]])).reversed(2)
    assert [tokens.tolist() for tokens in batch.posts] == [[5, 6], [7, 8], [END]]
    assert [tokens.tolist() for tokens in batch.replies] == [[1, 2, END], [END], [3, END]]


@pytest.mark.parametrize("name", LEARNED)
def test_padding_and_neighbours_change_no_score(bot, name):
    pairs = [
        ("I want tea.", "Why tea?"),
        ("", "Wow"),
        ("golf", ""),
        ("We enjoy snow. " * 40, "Is jazz any good? " * 40),
    ]
    together = bot.score([*pairs, *pairs[::-1]], scorer=name)
    alone = [bot.score([pair], scorer=name)[0] for pair in pairs]
    assert together == pytest.approx([*alone, *alone[::-1]], abs=2e-3) and all(map(math.isfinite, together))
    assert bot.score([], scorer=name) == []


@pytest.mark.parametrize("name", LEARNED)
def test_a_reply_scores_higher_with_its_own_post(helpdesk, name):
    pairs = [
        (f"{things[0]} is {troubles[1]}", replies[0]) for things, troubles, _ in TOPICS for _, _, replies in TOPICS
    ]
    scores = np.reshape(helpdesk.score(pairs, scorer=name), (len(TOPICS), -1))
    assert (np.diag(scores)[:, None] > scores).sum() / (scores.size - len(TOPICS)) > 0.9


def test_an_empty_an_echoed_and_a_stock_reply_each_lose_to_a_fitting_one(helpdesk):
    for post, fitting in [
        ("my parcel is late", "The courier comes tomorrow."),
        ("the screen is cracked", "We can repair that."),
    ]:
        losers = ["", post, f"{post}?", "I see.", " ".join([fitting.split()[1]] * 4)]
        best, *others = helpdesk.score([(post, reply) for reply in [fitting, *losers]])
        assert best > max(others) + 1


def test_the_discriminator_is_a_prefix_scorer(bot):
    scorer = DiscriminatorScorer(bot.model.in_pytorch().codec, Discriminator(word_vectors(bot.model.in_pytorch())))
    pairs = [Pair("I want tea.", "Who told you about tea?"), Pair("golf", "")]
    assert isinstance(scorer, PrefixScorer)
    assert [len(scores) for scores in scorer.prefixes(pairs)] == [7, 1]
    assert [scores[-1] for scores in scorer.prefixes(pairs)] == pytest.approx(scorer(pairs))


@given(*[st.lists(st.sampled_from([" tea", "Tea", " golf", " snow", "你", "好", "?"]), min_size=1, max_size=6)] * 2)
def test_copying_in_tokens_agrees_with_the_measure_in_words(post, reply):
    names = ["", " tea", "Tea", " golf", " snow", "你", "好", "?"]
    posts, replies = (Sequences.of([list(map(names.index, side))]) for side in (post, reply))
    assert Stems(names).faults(posts, replies).copying[0] == is_copy(words(" ".join(post)), words(" ".join(reply)))


def test_a_word_counts_as_repeated_in_any_form_and_a_stutter_is_a_fault():
    stems = Stems(["", " mile", " Miles", " far", "?", "改改", "改天"])
    assert stems.repeated(Sequences.of([[1, 4, 5]]), Sequences.of([[2, 3, 4, 6]])).tolist() == [
        True,
        False,
        False,
        True,
    ]
    assert stems.again(Sequences.of([[1, 4, 2, 4, 5, 6], [1]])).tolist() == [
        False,
        False,
        True,
        True,
        False,
        True,
        False,
    ]
    faults = stems.faults(Sequences.of([[4]] * 2), Sequences.of([[5, 5, 5], [1, 3, 6]]))
    assert faults.repeating.tolist() == pytest.approx([(5 / 6 - 0.2) / 0.8, 0])


def test_a_word_spelled_in_pieces_is_no_stutter():
    faults = Stems(["", " b", "an", "a"]).faults(Sequences.of([[2, 3]]), Sequences.of([[1, 2, 2, 3]]))
    assert (faults.copying[0], faults.repeating[0]) == (0, 0)


def test_ranking_losses_of_a_worked_example():
    scores, usable = torch.tensor([[2.0, 1.5, 9.0], [0.0, -3.0, 1.0]]), torch.tensor([[True, False], [True, True]])
    assert pairwise_loss(scores, usable).item() == pytest.approx((0.5 + 0 + 2) / 3)
    expected = (math.log(1 + math.exp(-0.5)) + math.log(1 + math.exp(-3) + math.e)) / 2
    assert softmax_loss(scores, usable).item() == pytest.approx(expected)


@pytest.mark.parametrize(("negatives", "count"), [("random", 5), ("hard", 5), ("batch", 8)])
def test_no_negative_is_a_true_reply_to_its_post(bot, negatives, count):
    pairs = [Pair(f"I want {thing}.", f"Why {thing}?") for thing in THINGS[:7]]
    pairs[1:1] = [Pair("We miss tea.", "Why tea?"), Pair("I want tea.", "Wow, tea!")]
    objective = RankingObjective(None, negatives, open_scorer(bot.model, "cosine"), [])
    columns, usable = objective.contest(bot.model.codec.batch(pairs)[0])
    assert columns.shape == (9, 1 + count) and columns[:, 0].tolist() == list(range(9))
    for pair, others, flags in zip(pairs, columns[:, 1:], usable, strict=True):
        assert flags.tolist() == [Pair(pair.post, pairs[other].reply) not in pairs for other in others]
    if negatives == "hard":
        assert pairs[columns[1, 1]].reply == "Wow, tea!"


def test_calibration_equals_logistic_regression_and_keeps_evidence_positive():
    chance = np.random.default_rng(0)
    true, mismatched = (
        np.c_[chance.normal(shift, 1, (20_000, 4)), np.ones(20_000)] for shift in ([1, 0.5, 0.2, 0.8], 0)
    )
    theirs = LogisticRegression(C=1e6).fit(np.r_[true, mismatched][:, :4], np.arange(40_000) < 20_000)
    assert logistic_weights(true, mismatched) == pytest.approx([*theirs.coef_[0], *theirs.intercept_], abs=0.01)
    assert logistic_weights(mismatched, true)[:4].tolist() == [0] * 4


@pytest.mark.parametrize(
    ("pairs", "scorer", "message"),
    [
        ([("a", "b")], "pyramid", "Choose from coherence"),
        ([("a", "b")], "adversarial", "--reward adversarial"),
        (["ab"], "cosine", "Pair 1 is not"),
        ([("a", "b"), ("a", None)], "cosine", "Pair 2 is not"),
    ],
)
def test_bad_requests_to_score_are_refused(bot, pairs, scorer, message):
    with pytest.raises(RejoinderError, match=message):
        bot.score(pairs, scorer=scorer)
