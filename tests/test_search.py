import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import NO_BANS, NOTHING, first_state, random_batch, reply_log_probs, tiny_lstm

from rejoinder.corpus.tokenizer import END
from rejoinder.decoding import strategies
from rejoinder.decoding.constraints import Constraints
from rejoinder.decoding.search import Frontier
from rejoinder.models.backbone import Bans, Draw
from rejoinder.models.drawing import draw_tokens

seeds = st.integers(0, 10_000)


def beam_search(backbone, state, openings, constraints, width, keep):
    frontier = Frontier(backbone, state, openings, [keep] * len(openings), constraints)
    strategies.beam_search(frontier, width)
    return [replies[:keep] for replies in frontier.found]


def repeats(tokens, n):
    grams = [tuple(tokens[start : start + n]) for start in range(len(tokens) - n + 1)]
    return len(set(grams)) < len(grams)


def all_replies(tokens, longest):
    ended = [[*body, END] for length in range(1, longest) for body in itertools.product(tokens, repeat=length)]
    return ended + [list(body) for body in itertools.product(tokens, repeat=longest)]


@given(seeds)
def test_a_wide_beam_equals_exhaustive_search(seed):
    backbone, batch = tiny_lstm(vocabulary=5, seed=seed), random_batch(3, vocabulary=5, seed=seed)
    constraints = Constraints(4, no_repeat=2, unwritable=np.array([4]), blank=np.array([3]))
    allowed = [r for r in all_replies([1, 2, 3], 4) if not repeats(r, 2) and r[0] != 2 and set(r) != {3, END}]
    found = beam_search(backbone, first_state(backbone, batch), [[2]] * 3, constraints, width=60, keep=4)
    for row, replies in enumerate(found):
        scores = reply_log_probs(backbone, batch, row, allowed)
        np.testing.assert_allclose([reply.log_prob for reply in replies], np.sort(scores)[::-1][:4], atol=1e-4)
        np.testing.assert_allclose(
            [scores[allowed.index(reply.tokens)] for reply in replies], np.sort(scores)[::-1][:4], atol=1e-4
        )


@given(seeds, st.integers(1, 5))
def test_pruning_and_batching_change_no_result_of_a_textbook_beam(seed, width):
    backbone, batch = tiny_lstm(seed=seed), random_batch(3, seed=seed)
    found = beam_search(backbone, first_state(backbone, batch), [[]] * 3, Constraints(5, 0, NOTHING, NOTHING), width, 1)
    for row in range(3):
        live, finished = [[]], []
        while live:
            longer = [[*reply, token] for reply in live for token in range(7) if reply or token != END]
            beam = sorted(zip(reply_log_probs(backbone, batch, row, longer), longer, strict=True), reverse=True)[:width]
            finished += [(score, reply) for score, reply in beam if reply[-1] == END or len(reply) == 5]
            live = [reply for _, reply in beam if reply[-1] != END and len(reply) < 5]
        assert found[row][0].log_prob == pytest.approx(max(finished)[0], abs=1e-4)


@pytest.mark.parametrize("keep", [1, 2])
def test_beams_over_clusters_equal_beams_that_open_every_cluster(monkeypatch, keep):
    backbone, batch = tiny_lstm(vocabulary=1600, scale=1.5), random_batch(30, vocabulary=1600)
    backbone.weights["output.cluster_bias"].add_(10)
    backbone.weights["output.bias"][END] += 12

    def search():
        return beam_search(
            backbone, first_state(backbone, batch), [[]] * 30, Constraints(6, 2, NOTHING, NOTHING), 5, keep
        )

    lazy = search()
    monkeypatch.setattr(
        "rejoinder.decoding.strategies._Beams.floors", lambda _, found: np.full(len(found.tokens), -np.inf)
    )
    assert [[reply.tokens for reply in replies] for replies in lazy] == [[r.tokens for r in rs] for rs in search()]
    assert any(max(replies[0].tokens) >= 512 and replies[0].tokens[-1] == END for replies in lazy)


@given(seeds)
def test_walkers_that_share_rows_find_what_each_would_alone(seed):
    backbone, batch = tiny_lstm(vocabulary=5, seed=seed, scale=1.2), random_batch(2, vocabulary=5, seed=seed)
    searches, uniforms = np.repeat([0, 1], 6), np.random.default_rng(seed).random((12, 4))
    bonus = np.array([0.0, 2, -1, 1, 0])
    frontier = Frontier(backbone, first_state(backbone, batch), [[]] * 2, [6, 6], Constraints(4, 0, NOTHING, NOTHING))
    strategies.walk(frontier, searches, uniforms, lambda _, __, tokens, log_probs: log_probs + bonus[tokens])
    expected = [set(), set()]
    for row, draws in zip(searches, uniforms, strict=True):
        reply = []
        while END not in reply and len(reply) < 4:
            scores = reply_log_probs(backbone, batch, row, [[*reply, token] for token in range(5)])
            scores[END] = scores[END] if reply else -np.inf
            tokens = [token for token in np.argsort(-scores) if scores[token] > scores.max() - strategies.PLAUSIBLE_GAP]
            totals = np.exp(scores[tokens] + bonus[tokens]).cumsum()
            reply.append(int(tokens[np.searchsorted(totals, draws[len(reply)] * totals[-1])]))
        expected[row].add(tuple(reply))
    assert [sorted(tuple(reply.tokens) for reply in found) for found in frontier.found] == list(map(sorted, expected))


def test_sampling_frequencies_match_the_models_probabilities():
    backbone, batch, count = tiny_lstm(vocabulary=4), random_batch(1, vocabulary=4), 20_000
    state, uniforms = first_state(backbone, batch, np.zeros(count, int)), np.random.default_rng(0).random((count, 3))
    frontier = Frontier(backbone, state, [[]] * count, [1] * count, Constraints(3, 0, NOTHING, NOTHING))
    strategies.sample(frontier, uniforms, 1.0, 1.0)
    found = frontier.found
    drawn, replies = Counter(tuple(replies[0].tokens) for replies in found), all_replies([1, 2, 3], 3)
    chances = np.exp(reply_log_probs(backbone, batch, 0, replies))
    chances /= chances.sum()  # the empty reply is banned
    shares = np.array([drawn[tuple(reply)] for reply in replies]) / count
    assert shares.sum() == pytest.approx(1)
    assert (np.abs(shares - chances) <= 4 * np.sqrt(chances / count) + 1 / count).all()
    assert found[0][0].log_prob == pytest.approx(reply_log_probs(backbone, batch, 0, [found[0][0].tokens])[0], abs=1e-5)


@pytest.mark.parametrize(
    ("temperature", "top_p", "expected"),
    [
        (1.0, 1.0, [0.5, 0.3, 0.15, 0.05]),
        (0.5, 1.0, np.array([0.25, 0.09, 0.0225, 0.0025]) / 0.365),
        (1.0, 0.7, [0.625, 0.375, 0, 0]),
        (1.0, 0.0, [1, 0, 0, 0]),
    ],
)
def test_temperature_and_top_p_shape_what_is_left_after_bans(temperature, top_p, expected):
    tokens, log_probs = [130, 3, 64, 63], np.full((1, 200), -np.inf, dtype=np.float32)
    log_probs[0, [*tokens, 7, 199]] = np.log([0.25, 0.15, 0.075, 0.025, 0.3, 0.2])
    bans = Bans(np.array([7]), np.array([0]), np.array([199]))
    drawn = draw_tokens(log_probs, Draw(np.linspace(0, 1, 10_000)[None], temperature, top_p), bans).tokens[0]
    assert set(drawn) <= set(tokens)
    np.testing.assert_allclose([(drawn == token).mean() for token in tokens], expected, atol=1e-3)


def test_a_row_with_nothing_left_draws_no_token():
    drawn = draw_tokens(
        np.zeros((1, 1), np.float32), Draw(np.zeros((1, 1)), 1, 0.9), NO_BANS._replace(everywhere=np.array([0]))
    )
    assert drawn.log_probs[0, 0] == -np.inf


@given(st.lists(st.integers(1, 3), min_size=1, max_size=12), st.integers(1, 4))
def test_exactly_the_tokens_that_would_repeat_an_ngram_are_banned(history, n):
    bans = Constraints(99, n, NOTHING, NOTHING).bans(np.array([history]), [])
    earlier = [history[start : start + n] for start in range(len(history) - n + 1)]
    assert set(bans.tokens) == {token for token in (1, 2, 3) if [*history, token][-n:] in earlier}
