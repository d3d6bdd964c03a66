"""The ONNX graphs, against the PyTorch network on the same weights."""

import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch
from conftest import PEOPLE, THINGS
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from tiny import NO_BANS, SHAPES, random_batch, tiny_lstm

import rejoinder
from rejoinder import Bot
from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.options import DECODINGS
from rejoinder.models.backbone import TASK_SHIFT, Bans, Best, Draw, Sizes
from rejoinder.models.compiled.backbone import Compiled
from rejoinder.models.compiled.rounding import restored, rounded
from rejoinder.models.compiled.runtime import Runner
from rejoinder.models.exported.writing import packed
from rejoinder.models.lstm.backbone import Lstm
from rejoinder.models.lstm.levels import cluster_bounds
from rejoinder.models.parallel import in_batches
from rejoinder.models.shapes import lstm_shapes

SETTINGS = {
    **SHAPES,
    "clusters": {"vocabulary": 3500},
    "flat": {"vocabulary": 3500, "clusters": False},
    "pairs": {"task_embedding": "pairs"},
    "untied-dot": {"tied": False, "layers": 3, "decoder": 4},
    "tied-every": {"context": "every", "layers": 2},
    "tied-first": {"context": "first"},
}
MODELS = Path(__file__).parent / "models"
POSTS = [f"{person} prefer {thing}." for person in PEOPLE for thing in THINGS]
CLOSE = {"rtol": 1e-4, "atol": 2e-4}


def as_rounded(weights):
    return {name: torch.from_numpy(values) for name, values in restored(rounded(weights)).items()}


def both(functions=(2, 3), **shape):
    network = tiny_lstm(**shape)._network
    settings, sizes = network.settings, Sizes(network.sizes.vocabulary, *functions)
    torch.manual_seed(0)
    weights = {name: 0.7 * torch.randn(size) for name, size in lstm_shapes(settings, sizes).items()}
    programs, file = packed(settings, sizes, weights, {})
    bounds = cluster_bounds(sizes.vocabulary, settings.clusters)
    exported = Compiled(lambda: programs, bounds, safetensors.numpy.load(file))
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

    def counted(runner, inputs):
        fed.append(inputs["tokens"].size if "wanted" in inputs else 0)
        return run(runner, inputs)

    monkeypatch.setattr(Runner, "__call__", counted)
    np.testing.assert_allclose(exported.log_probs(batch), original.log_probs(batch), atol=2e-3)
    assert sum(fed) < 2 * len(replies.tokens)


def in_pytorch(bot):
    plain = Bot(bot.model)
    plain.model = bot.model.in_pytorch()
    return plain


def assert_same_replies(found, expected):
    assert [[r.text for r in replies] for replies in found] == [[r.text for r in replies] for replies in expected]
    assert [r.score for replies in found for r in replies] == pytest.approx(
        [r.score for replies in expected for r in replies], abs=1e-3
    )


@pytest.mark.parametrize("decoding", DECODINGS)
def test_a_saved_model_replies_as_it_does_in_pytorch(bot, decoding):
    options = {"decoding": decoding, "seed": 1, "n": 2}
    assert isinstance(bot.model.backbone, Compiled) and isinstance(in_pytorch(bot).model.backbone, Lstm)
    assert_same_replies(bot.reply_many(POSTS[:12], **options), in_pytorch(bot).reply_many(POSTS[:12], **options))


def test_a_function_taught_after_sml_replies_as_it_does_in_pytorch():
    bot = rejoinder.load(MODELS / "format-3")
    options = {"function": "offer", "decoding": "beam"}
    assert_same_replies(bot.reply_many(POSTS[:6], **options), in_pytorch(bot).reply_many(POSTS[:6], **options))


@pytest.mark.parametrize("options", [{}, {"temperature": 1.0, "seed": 2}, {"candidates": ["Why tea?", "Why golf?"]}])
def test_several_threads_reply_as_one_does(bot, monkeypatch, options):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone, threads, run = bot.reply_many(POSTS, **options), set(), Runner.__call__
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setattr(Runner, "__call__", lambda *given: threads.add(threading.get_ident()) or run(*given))
    assert_same_replies(bot.reply_many(POSTS, **options), alone)
    assert threads and threading.get_ident() not in threads


def test_cached_graphs_spare_the_onnx_package_unless_they_are_damaged(model_folder, cache_folder, monkeypatch):
    expected = rejoinder.load(model_folder).reply(POSTS[0])
    (entry,) = cache_folder.rglob("*.safetensors")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "rejoinder.models.compiled.graph", None)
        assert rejoinder.load(model_folder).reply(POSTS[0]) == expected
    whole = entry.read_bytes()
    entry.write_bytes(whole.replace(b"Softmax", b"Sigmoid", 1))
    assert rejoinder.load(model_folder).reply(POSTS[0]) == expected and entry.read_bytes() == whole


@given(st.integers(0, 300), st.integers(1, 100), st.integers(1, 5))
def test_batches_hold_every_row_once_in_order_and_none_is_too_large(count, most, threads):
    runs = in_batches(np.ndarray.tolist, np.arange(count), most, threads)
    assert [row for run in runs for row in run] == list(range(count))
    assert all(0 < len(run) <= most for run in runs)


def test_replying_scoring_saving_and_exporting_import_no_pytorch(tmp_path):
    program = f"""
import sys, rejoinder
bot = rejoinder.load({str(MODELS / "format-2")!r}).save({str(tmp_path / "again")!r})
rejoinder.export(bot, out={str(tmp_path / "light")!r})
print(bot.reply("I want tea.", function="exclamation")[0].text[:9], len(bot.score([("a", "b")])))
print("torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "Wow, tea! 1\nFalse\n", done.stderr


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=3), elements=st.floats(-1e4, 1e4, width=32)))
def test_rounding_moves_a_weight_by_half_a_step_at_most(values):
    stored = rounded({"weight": values})
    step = np.abs(values).max(axis=1, keepdims=True) / 127
    assert stored["weight"].dtype == np.int8
    assert (np.abs(restored(stored)["weight"] - values) <= 0.501 * step + 1e-35).all()
