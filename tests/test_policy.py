import itertools
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import NO_BANS, first_state, random_batch, tiny_lstm

from rejoinder.coherence.bilinear import Discriminator
from rejoinder.corpus.batches import Sequences
from rejoinder.corpus.stems import Stems
from rejoinder.corpus.tokenizer import END
from rejoinder.models.backbone import Draw
from rejoinder.settings import CoherenceSettings
from rejoinder.training.policy import _EMPTY_PENALTY, Policy, draw_replies
from rejoinder.training.reinforcement import discriminator_loss
from rejoinder.training.rewards import Reward, best_of_n, in_groups, leave_one_out, min_max

REPLIES = [[END], [1, END], [2, END], [1, 1], [1, 2], [2, 1], [2, 2]]  # all that three tokens and two steps allow
CODEC = SimpleNamespace(stems=Stems(["", " yes", " no"]))
POST = replace(random_batch(1, vocabulary=3), posts=Sequences.of([[1]]))


def answered(replies):
    return replace(POST.select(np.zeros(len(replies), int)), replies=Sequences.of(replies))


def token_log_probs(backbone, reply):
    return backbone.likelihood(answered([reply])).tokens


def trained_backbone():
    backbone = tiny_lstm(vocabulary=3, dtype=torch.float64)
    return backbone, [weight.requires_grad_() for weight in backbone.weights.values() if weight.numel()]


def gradient(value, weights):
    return torch.cat([part.flatten() for part in torch.autograd.grad(value, weights, materialize_grads=True)])


def expected_gradient(policy, weights):
    """Of the loss for one reply, over every possible draw of two."""
    chances = [token_log_probs(policy.backbone, reply).sum().exp().item() for reply in REPLIES]
    assert sum(chances) == pytest.approx(1)
    expected = 0
    for first, second in itertools.product(range(len(REPLIES)), repeat=2):
        policy.variances = [1.0] * len(policy.rewards)
        expected += chances[first] * chances[second] * policy.loss(answered([REPLIES[first], REPLIES[second]]))[0] / 2
    return gradient(expected, weights)


def by_reply(values):
    return Reward(
        lambda batch: np.array([values[REPLIES.index(reply.tolist())] for reply in batch.replies])[batch.replies.owners]
    )


def test_the_policy_gradient_is_that_of_the_enumerated_reward_less_kl_and_penalties():
    backbone, weights = trained_backbone()
    first, second = np.random.default_rng(0).normal(size=(2, len(REPLIES)))
    settings = CoherenceSettings(samples=2, kl=0.3, copy_penalty=2.0, repeat_penalty=4.0, length_penalty=1.0)
    policy = Policy(backbone, CODEC, [by_reply(first), by_reply(second)], settings, usual_length=1.6)
    policy.reference = tiny_lstm(vocabulary=3, dtype=torch.float64, seed=1)
    stutter = 4 * (1 / 2 - 0.2) / 0.8
    penalties = [_EMPTY_PENALTY, 2, 0, 2 + stutter, 0, 0, stutter]  # the post is "yes"
    objective = 0
    for reply, reward, penalty in zip(REPLIES, (first + second) / 2, penalties, strict=True):
        log_p, log_reference = token_log_probs(backbone, reply).sum(), token_log_probs(policy.reference, reply).sum()
        objective += log_p.exp() * (reward - penalty - 0.25 * (len(reply) == 2) - 0.3 * (log_p - log_reference))
    exact = gradient(-objective, weights)
    assert exact.norm() > 0.1
    torch.testing.assert_close(expected_gradient(policy, weights), exact)


def test_with_a_reward_for_every_prefix_each_step_follows_its_own(monkeypatch):
    monkeypatch.setattr("rejoinder.training.policy._EMPTY_PENALTY", 0)
    backbone, weights = trained_backbone()
    prefixes = dict.fromkeys(tuple(reply[:length]) for reply in REPLIES for length in (1, 2))
    values = dict(zip(prefixes, np.random.default_rng(0).normal(size=len(prefixes)), strict=True))
    reward = Reward(lambda batch: np.array([values[tuple(r[: t + 1])] for r in batch.replies for t in range(len(r))]))
    policy = Policy(backbone, CODEC, [reward], CoherenceSettings(samples=2, kl=0, copy_penalty=0, repeat_penalty=0), 2)
    objective = 0
    for prefix, value in values.items():
        log_probs = token_log_probs(backbone, list(prefix))
        objective += log_probs[:-1].sum().exp().detach() * log_probs[-1].exp() * value
    torch.testing.assert_close(expected_gradient(policy, weights), gradient(-objective, weights))


@pytest.mark.parametrize("update", ["gradient", "best-of-n"])
@pytest.mark.parametrize("scaled", [False, True])
def test_a_group_with_no_spread_gives_no_gradient_and_counts_as_tied(update, scaled):
    backbone, weights = trained_backbone()
    reward = by_reply([-7.0] * len(REPLIES))._replace(min_max=scaled)
    policy = Policy(backbone, CODEC, [reward], CoherenceSettings(samples=2, update=update), 2)
    loss, figures = policy.loss(answered([[2, END], [1, 2]]))
    assert not gradient(loss, weights).any()
    assert (figures["tied_groups"], figures["reward"], figures["kl"]) == (1, -7, 0)


def test_replies_are_drawn_from_the_very_distribution_that_the_gradient_scores():
    backbone, count = tiny_lstm(vocabulary=3), 20_000
    drawn = [
        reply.tolist() for reply in draw_replies(backbone, POST, np.random.default_rng(0).random((count, 2))).replies
    ]
    chances = np.array([token_log_probs(backbone, reply).sum().exp() for reply in REPLIES])
    shares = np.array([drawn.count(reply) for reply in REPLIES]) / count
    assert shares[0] > 0 and (np.abs(shares - chances) <= 4 * np.sqrt(chances / count) + 1 / count).all()


def test_drawing_cluster_by_cluster_equals_drawing_from_the_whole_distribution():
    backbone, batch = tiny_lstm(vocabulary=1600), random_batch(200, vocabulary=1600)
    backbone.weights["output.cluster_bias"].add_(6)
    state, uniforms = first_state(backbone, batch), np.random.default_rng(0).random((200, 1))
    lazy = backbone.step(state, np.zeros(200, int), Draw(uniforms, 1.0, 1.0), NO_BANS)[1]
    whole = backbone.step(state, np.zeros(200, int), Draw(uniforms.repeat(2, axis=1), 1.0, 1.0), NO_BANS)[1]
    same = lazy.tokens[:, 0] == whole.tokens[:, 0]
    assert same.mean() > 0.98 and set(np.digitize(lazy.tokens[:, 0], [512, 1024])) == {0, 1, 2}
    np.testing.assert_allclose(lazy.log_probs[same, 0], whole.log_probs[same, 0], atol=1e-4)


@given(st.lists(st.floats(-50, 50), min_size=2, max_size=6))
def test_the_baseline_is_the_mean_of_the_others(rewards):
    expected = [reward - np.mean(rewards[:place] + rewards[place + 1 :]) for place, reward in enumerate(rewards)]
    assert leave_one_out(np.array(rewards)[None, :, None]).ravel() == pytest.approx(expected, abs=1e-9)


def test_scaling_and_best_of_n_of_a_worked_example():
    grouped = in_groups(np.array([1.0, 2, 6, 0, 3]), Sequences.of([[1, END], [END], [2, END]]), 3)
    assert grouped.tolist() == [[[1, 2], [6, 6], [0, 3]]]
    assert min_max(grouped)[0, :, 1].tolist() == [0, 1, 0.25]
    assert best_of_n(grouped).tolist() == [[[0, 0], [3, 3], [0, 0]]]


def test_the_discriminators_loss_is_cross_entropy_over_prefixes():
    discriminator, human, drawn = Discriminator(torch.randn(3, 4)), answered([[1, 2, END], [END]]), answered([[2, END]])
    (a, b, c, d), (e, f) = (discriminator.prefix_logits(batch).sigmoid() for batch in (human, drawn))
    expected = -(((a * b * c).log() / 3 + d.log()) / 2 + ((1 - e) * (1 - f)).log() / 2) / 2
    torch.testing.assert_close(discriminator_loss(discriminator, human, drawn)[0], expected)
