from dataclasses import replace

import numpy as np
import pytest
import torch
from tiny import NO_BANS, SHAPES, first_state, random_batch, tiny_lstm

from rejoinder.corpus.tokenizer import END
from rejoinder.models.backbone import Bans, Best
from rejoinder.models.lstm.kernels import drop
from rejoinder.models.lstm.levels import cluster_bounds
from rejoinder.models.lstm.network import INPUT_GAIN
from rejoinder.models.lstm.output import Output

every_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


def no_floor(so_far):
    return np.full(len(so_far.tokens), -np.inf)


def gradients(backbone, batch, **options):
    weights = {name: weight.clone().requires_grad_() for name, weight in backbone.weights.items()}
    likelihood = backbone.with_weights(weights).likelihood(batch, **options)
    loss = (likelihood.tokens * torch.linspace(0.5, 1.5, len(likelihood.tokens))).sum() + likelihood.functions[
        :, 0
    ].sum()
    return loss, dict(
        zip(weights, torch.autograd.grad(loss, list(weights.values()), materialize_grads=True), strict=True)
    )


@pytest.mark.parametrize("name", ["seq2seq", "rnn-encdec", "seq2seq-att"])
def test_published_models_follow_the_papers_equations(name):
    backbone, batch = tiny_lstm(dtype=torch.float64, **SHAPES[name]), random_batch()
    w = backbone.weights

    def cell(side, inputs, state, extra_weight=None):
        weight = w[f"{side}.0.input"] if extra_weight is None else torch.cat([w[f"{side}.0.input"], extra_weight], 1)
        return torch.lstm_cell(
            inputs[None], state, weight, w[f"{side}.0.recurrent"], w[f"{side}.0.bias"], torch.zeros(16).double()
        )

    expected = []
    for post, reply, post_function, reply_function in zip(*vars(batch).values(), strict=True):
        state, memory = (torch.zeros(1, 4).double(),) * 2, []
        for token in post:
            state = cell("encoder", w["embedding.tokens"][token] * INPUT_GAIN, state)
            memory.append(state[0][0])
        memory, task = torch.stack(memory), w["function.posts"][post_function] + w["function.replies"][reply_function]
        for previous, token in zip([END, *reply], reply, strict=False):
            inputs = [w["embedding.replies"][previous] * INPUT_GAIN, task]
            if name == "rnn-encdec":
                inputs.append(memory[-1])
            if name == "seq2seq-att":
                scores = [
                    w["context.score"][0] @ (w["context.query"] @ state[0][0] + w["context.key"] @ h).tanh()
                    for h in memory
                ]
                inputs.append(torch.stack(scores).softmax(0) @ memory)
            state = cell("decoder", torch.cat(inputs), state, w.get("context.gates"))
            expected.append((w["embedding.output"] @ state[0][0] + w["output.bias"]).log_softmax(0)[token])
    torch.testing.assert_close(backbone.likelihood(batch).tokens, torch.stack(expected))


@every_shape
def test_fused_path_equals_plain_path(shape):
    backbone, batch = tiny_lstm(dtype=torch.float64, **shape), random_batch()
    fused, plain = gradients(backbone, batch), gradients(backbone, batch, second_order=backbone.weights)
    torch.testing.assert_close(fused, plain)
    assert all(gradient.any() for gradient in fused[1].values() if gradient.numel())


@every_shape
def test_second_derivatives_match_finite_differences(shape):
    backbone, batch = tiny_lstm(dtype=torch.float64, **shape), random_batch(2)
    names = ["encoder.0.recurrent", "function.replies"]

    def score(*weights):
        return (
            backbone.with_weights(dict(zip(names, weights, strict=True))).likelihood(batch, second_order=names).tokens
        )

    assert torch.autograd.gradgradcheck(
        score, [backbone.weights[name].clone().requires_grad_() for name in names], fast_mode=True
    )


@every_shape
def test_bf16_gradients_are_close_to_fp32(shape):
    backbone, batch = tiny_lstm(vocabulary=900, scale=0.4, **shape), random_batch(20, vocabulary=900)
    weights = {name: weight.clone().requires_grad_() for name, weight in backbone.weights.items()}
    results = []
    for bf16 in (False, True):
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            loss = -backbone.with_weights(weights).likelihood(batch).tokens.mean()
        parts = torch.autograd.grad(loss, list(weights.values()), materialize_grads=True)
        results.append((loss.item(), torch.cat([part.flatten() for part in parts])))
    (loss, gradient), (fast_loss, fast_gradient) = results
    assert fast_loss == pytest.approx(loss, abs=0.01)
    assert 0 < (gradient - fast_gradient).norm() < 0.05 * gradient.norm()


@every_shape
def test_any_batch_equals_batches_of_one(shape):
    backbone, batch = tiny_lstm(dtype=torch.float64, **shape), random_batch(9)
    alone = [backbone.likelihood(batch.select(np.array([row]))) for row in range(len(batch))]
    for together, parts in zip(backbone.likelihood(batch), zip(*alone, strict=True), strict=True):
        torch.testing.assert_close(together, torch.cat(parts))


@every_shape
def test_stepping_equals_teacher_forcing(shape):
    backbone, batch = tiny_lstm(**shape), random_batch(9)
    replies, stepped = list(batch.replies), [[] for _ in range(len(batch))]
    rows, state, tokens = np.arange(len(batch)), first_state(backbone, batch), np.full(len(batch), END)
    for time in range(batch.replies.lengths.max()):
        running = (batch.replies.lengths[rows] > time).nonzero()[0]
        rows, state = rows[running], backbone.reorder(state, running)
        state, choices = backbone.step(state, tokens[running], Best(7, no_floor), NO_BANS)
        tokens = np.array([replies[row][time] for row in rows], dtype=np.int64)
        for row, log_prob in zip(rows, choices.log_probs[choices.tokens == tokens[:, None]], strict=True):
            stepped[row].append(log_prob)
    np.testing.assert_allclose(np.concatenate(stepped), backbone.likelihood(batch).tokens, atol=1e-5)


@every_shape
def test_the_function_reaches_every_step(shape):
    backbone, batch = tiny_lstm(dtype=torch.float64, **shape), random_batch()
    other = replace(batch, reply_functions=(batch.reply_functions + 1) % 4)
    assert (backbone.likelihood(batch).tokens != backbone.likelihood(other).tokens).all()


def test_other_weights_leave_the_stored_ones_alone():
    backbone, batch = tiny_lstm(), random_batch()
    before = backbone.likelihood(batch).tokens
    changed = backbone.with_weights({"decoder.0.bias": backbone.weights["decoder.0.bias"] + 1})
    assert not torch.allclose(changed.likelihood(batch).tokens, before)
    assert torch.equal(backbone.likelihood(batch).tokens, before)


def output_layer(clusters, size=3500):
    generator, bounds = torch.Generator().manual_seed(1), cluster_bounds(size, clusters)
    shapes = [(size, 6), (size,), (len(bounds) - 2, 6), (len(bounds) - 2,), (50, 6)]
    weight, bias, gate_weight, gate_bias, features = (torch.randn(shape, generator=generator) for shape in shapes)
    return Output(weight, bias, gate_weight, gate_bias + 7, bounds), features


def test_clustered_probabilities_sum_to_one_and_agree_with_the_loss():
    output, features = output_layer(clusters=True)
    whole, targets = torch.from_numpy(output.log_probs(features)), torch.linspace(0, 3499, 50).long()
    targets[1:5] = torch.tensor([511, 512, 1023, 1024])
    torch.testing.assert_close(whole.exp().sum(1), torch.ones(50))
    torch.testing.assert_close(output.target_log_probs(features, targets, estimate=True), whole[range(50), targets])


@pytest.mark.parametrize("floor", [-np.inf, -4.0])
def test_opening_few_clusters_finds_the_best_of_the_whole_vocabulary(floor):
    output, features = output_layer(clusters=True)
    whole = output.log_probs(features)
    bans = Bans(whole[:10].argmax(1), np.arange(10, 50), whole[10:].argmax(1))
    whole[:, bans.everywhere] = whole[bans.rows, bans.tokens] = -np.inf
    expected = np.argsort(-whole, axis=1)[:, :5]
    useful = np.take_along_axis(whole, expected, 1) > floor
    choices = output.best(features, Best(5, lambda found: np.full(len(found.tokens), floor)), bans)
    assert (expected[useful] >= 512).any() and (expected[useful] < 512).any()
    np.testing.assert_array_equal(choices.tokens[useful], expected[useful])


def test_the_shortlists_normaliser_is_unbiased():
    output, features = output_layer(clusters=False)
    features, targets = 0.3 * features[:4], torch.tensor([3, 700, 2000, 3499])
    torch.manual_seed(0)
    inverses = torch.stack([(-output.target_log_probs(features, targets, estimate=True)).exp() for _ in range(500)])
    assert (inverses.std(0) > 0).all()
    torch.testing.assert_close(
        inverses.mean(0), torch.tensor(-output.log_probs(features)[range(4), targets]).exp(), rtol=0.01, atol=0
    )


def test_dropout_keeps_the_mean_and_drops_its_share_everywhere():
    torch.manual_seed(0)
    dropped = drop(torch.ones(20_000, 8), 0.25)
    torch.testing.assert_close((dropped == 0).float().mean(0), torch.full((8,), 0.25), atol=0.015, rtol=0)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
