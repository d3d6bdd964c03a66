"""The ONNX graphs, against the PyTorch network on the same rounded weights."""

import numpy as np
import pytest
import safetensors.numpy
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from tiny import NO_BANS, SHAPES, random_batch, tiny_lstm

from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.models.backbone import TASK_SHIFT, Bans, Best, Draw, Sizes
from rejoinder.models.exported.backbone import Exported
from rejoinder.models.exported.rounding import restored, rounded
from rejoinder.models.exported.runtime import Runner
from rejoinder.models.exported.writing import compiled
from rejoinder.models.lstm.backbone import Lstm
from rejoinder.models.lstm.levels import cluster_bounds
from rejoinder.models.lstm.weights import weight_shapes

SETTINGS = {
    **SHAPES,
    "clusters": {"vocabulary": 3500},
    "flat": {"vocabulary": 3500, "clusters": False},
    "pairs": {"task_embedding": "pairs"},
    "untied-dot": {"tied": False, "layers": 3, "decoder": 4},
    "tied-every": {"context": "every", "layers": 2},
    "tied-first": {"context": "first"},
}
CLOSE = {"rtol": 1e-4, "atol": 2e-4}


def as_rounded(weights):
    return {name: torch.from_numpy(values) for name, values in restored(rounded(weights)).items()}


def both(functions=(2, 3), **shape):
    network = tiny_lstm(**shape)._network
    settings, sizes = network.settings, Sizes(network.sizes.vocabulary, *functions)
    torch.manual_seed(0)
    weights = {name: 0.7 * torch.randn(size) for name, size in weight_shapes(settings, sizes).items()}
    programs, file = compiled(settings, sizes, weights, {})
    exported = Exported(programs, cluster_bounds(sizes.vocabulary, settings.clusters), safetensors.numpy.load(file))
    return Lstm(settings, sizes, as_rounded(weights)), exported


def assert_alike(original, exported, batch):
    np.testing.assert_allclose(exported.log_probs(batch), original.log_probs(batch), **CLOSE)
    chance, posts = np.random.default_rng(0), np.array([0, 0, 0, 1, 3, 4, 4, 5])
    bans, uniforms = Bans(np.array([2]), np.array([0, 1]), np.array([3, 1])), chance.random((len(posts), 1))
    seen = []
    for backbone in (original, exported):
        encoded, functions = backbone.encode(batch.posts, batch.post_functions)
        state = backbone.start(encoded, posts, batch.reply_functions[posts], emphasis=1.6)
        state, drawn = backbone.step(state, np.full(len(posts), END), Draw(uniforms, 1, 1), NO_BANS)
        seen.append([functions, *drawn])
        for rows, k in [([0, 1, 1, 3, 4, 5, 6, 7], 4), ([1, 0, 5], 1), ([2, 2], 2)]:
            best = Best(k, lambda found: np.full(len(found.tokens), -np.inf))
            state, choices = backbone.step(backbone.reorder(state, np.array(rows)), np.array(rows) % 7, best, bans)
            seen[-1] += choices
    for expected, found in zip(*seen, strict=True):
        np.testing.assert_allclose(found, expected, **CLOSE)


@pytest.mark.parametrize("shape", SETTINGS.values(), ids=SETTINGS)
def test_every_setting_scores_and_steps_as_in_pytorch(shape):
    assert_alike(*both(**shape), random_batch(vocabulary=shape.get("vocabulary", 7)))


@pytest.mark.parametrize("task_embedding", ["parts", "pairs"])
@pytest.mark.parametrize("functions", [(0, 0), (2, 0), (0, 3)])
def test_either_side_may_have_no_functions(functions, task_embedding):
    batch = random_batch()
    numbers = batch.post_functions * bool(functions[0]), batch.reply_functions * bool(functions[1])
    assert_alike(*both(functions, task_embedding=task_embedding), Batch(batch.posts, batch.replies, *numbers))


@pytest.mark.parametrize("which", ["adaptable", "weights"])
def test_other_weights_run_on_the_same_graphs_and_leave_the_first_alone(which):
    original, exported = both()
    changed = {name: w + torch.randn(w.shape) / 4 for name, w in getattr(original, which).items()}
    changed[TASK_SHIFT] = torch.tensor([0.5, -1.0])
    assert_alike(original.with_weights(as_rounded(changed)), exported.with_weights(rounded(changed)), random_batch())
    assert_alike(original, exported, random_batch())


def test_one_long_reply_does_not_pad_all_the_others(monkeypatch):
    (original, exported), batch = both(), random_batch(200)
    replies = Sequences.join([batch.replies.select(np.arange(199)), Sequences.of([[1, 2] * 500])])
    batch, fed, run = Batch(batch.posts, replies, batch.post_functions, batch.reply_functions), [], Runner.__call__

    def counted(runner, inputs, rows):
        fed.append(inputs["tokens"].size if "wanted" in inputs else 0)
        return run(runner, inputs, rows)

    monkeypatch.setattr(Runner, "__call__", counted)
    np.testing.assert_allclose(exported.log_probs(batch), original.log_probs(batch), atol=2e-3)
    assert sum(fed) < 2 * len(replies.tokens)


def test_several_threads_give_what_one_gives(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    (original, exported), batch = both(), random_batch(300)
    np.testing.assert_allclose(exported.log_probs(batch), original.log_probs(batch), **CLOSE)
    assert exported._decoder._threaded.get_session_options().intra_op_num_threads == 2


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=3), elements=st.floats(-1e4, 1e4, width=32)))
def test_rounding_moves_a_weight_by_half_a_step_at_most(values):
    stored = rounded({"weight": values})
    step = np.abs(values).max(axis=1, keepdims=True) / 127
    assert stored["weight"].dtype == np.int8
    assert (np.abs(restored(stored)["weight"] - values) <= 0.501 * step + 1e-35).all()
