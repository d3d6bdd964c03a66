from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from conftest import FORMS, SMALL
from tiny import SHAPES, random_batch, tiny_lstm

import rejoinder
from rejoinder import RejoinderError
from rejoinder.evaluation.heat_map import task_attention
from rejoinder.functions.tasks import Task
from rejoinder.models.backbone import TASK_SHIFT
from rejoinder.models.tasks import adapting_weights, embeddings_of, initial_structure, starting_weights
from rejoinder.settings import Settings
from rejoinder.training.meta import Episode, Episodes, Learner

TASKS = [Task(0, 1), Task(1, 2), Task(2, 3), Task(1, 1)]


def of_task(batch, task):
    return replace(
        batch, post_functions=np.full(len(batch), task.post), reply_functions=np.full(len(batch), task.reply)
    )


EPISODE = Episode(of_task(random_batch(3, seed=1), TASKS[1]), of_task(random_batch(4, seed=2), TASKS[1]))


def tiny_learner(method, which="decoder", inner_steps=1, inner_rate=0.3, **shape):
    backbone, generator = tiny_lstm(dtype=torch.float64, **shape), torch.Generator().manual_seed(1)
    structure = initial_structure(backbone, TASKS, which) if method == "sml" else {}
    structure = {name: 0.5 * torch.randn(w.shape, generator=generator, dtype=w.dtype) for name, w in structure.items()}
    config = {"meta": {"inner_steps": inner_steps, "inner_rate": inner_rate}, "adaptation": {"weights": which}}
    return Learner(backbone, structure, TASKS, Settings.from_dict(config))


def tracked_weights(learner):
    weights = {**learner.backbone.weights, **learner.structure}
    return {name: weight.requires_grad_() for name, weight in weights.items() if weight.numel()}


def meta_gradients(learner, second_order):
    weights = tracked_weights(learner)
    loss = learner.loss(EPISODE, second_order=second_order)
    return dict(zip(weights, torch.autograd.grad(loss, list(weights.values()), materialize_grads=True), strict=True))


@pytest.mark.parametrize(
    ("method", "which", "inner_steps", "shape"),
    [
        *(("sml", "decoder", 1, shape) for shape in SHAPES.values()),
        ("sml", "all", 2, {}),
        ("sml", "decoder", 1, {"task_embedding": "pairs"}),
        ("maml", "decoder", 2, {}),
        ("maml", "all", 1, SHAPES["seq2seq-att"]),
    ],
)
def test_meta_gradients_match_finite_differences(method, which, inner_steps, shape):
    learner, generator = tiny_learner(method, which, inner_steps, **shape), torch.Generator().manual_seed(2)
    gradients = meta_gradients(learner, second_order=True)
    for name, weight in tracked_weights(learner).items():
        direction, losses = torch.randn(weight.shape, generator=generator, dtype=weight.dtype), []
        for step in (1e-6, -2e-6, 1e-6):
            weight.data += step * direction
            losses.append(learner.loss(EPISODE).item())
        assert (gradients[name] * direction).sum().item() == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-6), (
            name
        )
    assert all(gradients[name].any() for name in learner.structure)


def test_first_order_is_the_querys_gradient_at_the_weights_that_pytorchs_sgd_reaches():
    learner = tiny_learner("maml", "all")
    found, exact = meta_gradients(learner, second_order=False), meta_gradients(learner, second_order=True)
    adapted = {
        name: w.detach().clone().requires_grad_() for name, w in adapting_weights(learner.backbone, "all").items()
    }
    adapted[TASK_SHIFT] = torch.zeros(2, dtype=torch.float64, requires_grad=True)
    backbone, faster = learner.backbone.with_weights(adapted), learner.settings.adaptation.embedding_rate
    groups = [{"params": [w], "lr": 0.3 * (faster if "embedding" in name else 1)} for name, w in adapted.items()]
    optimizer = torch.optim.SGD(groups)
    (-backbone.likelihood(EPISODE.support).tokens.mean()).backward()
    assert torch.nn.utils.clip_grad_norm_(adapted.values(), 1.0) > 1
    optimizer.step()
    optimizer.zero_grad()
    (-backbone.likelihood(EPISODE.query).tokens.mean()).backward()
    for name in adapted.keys() - {TASK_SHIFT}:
        torch.testing.assert_close(found[name], adapted[name].grad, atol=1e-5, rtol=1e-4)
    assert not torch.allclose(found["decoder.0.recurrent"], exact["decoder.0.recurrent"], atol=1e-3)


def test_the_gate_and_the_attention_learn_in_first_order_too():
    learner = tiny_learner("sml")
    gradients = meta_gradients(learner, second_order=False)
    assert all(gradients[name].any() for name in learner.structure)


def test_smls_start_follows_the_papers_equations():
    learner = tiny_learner("sml")
    w, structure = ({name: v.numpy() for name, v in d.items()} for d in (learner.backbone.weights, learner.structure))
    S = np.array([w["function.posts"][post] + w["function.replies"][reply] for post, reply in TASKS]).T
    s = S[:, 1]
    a = np.exp(S.T @ s) / np.exp(S.T @ s).sum()
    both = np.concatenate([s, S @ a])
    f, g = np.tanh(structure["fuse"] @ both), 1 / (1 + np.exp(-structure["mix"] @ both))
    attended = g * f + (1 - g) * s
    gates = iter(2 / (1 + np.exp(-structure["gate"] @ attended - structure["gate_bias"])))
    (own,) = embeddings_of(learner.backbone, [TASKS[1]])
    start = starting_weights(learner.backbone, "decoder", learner.structure, TASKS, own, own)
    for name, weight in adapting_weights(learner.backbone, "decoder").items():
        np.testing.assert_allclose(start[name], [row * next(gates) for row in weight.numpy()])
    np.testing.assert_allclose(embeddings_of(learner.backbone.with_weights(start), [TASKS[1]])[0], attended)


def test_a_new_gate_changes_no_weight():
    backbone = tiny_lstm()
    (own,) = embeddings_of(backbone, TASKS[:1])
    start = starting_weights(backbone, "all", initial_structure(backbone, TASKS, "all"), TASKS, own, own)
    assert all(torch.equal(start[name], weight) for name, weight in adapting_weights(backbone, "all").items())


def test_support_and_query_are_apart_and_of_one_training_task():
    pairs = random_batch(300, vocabulary=10_000)
    pairs.post_functions[TASKS[0].rows(pairs)[2:]] = 2  # leaves that task two pairs
    settings = Settings.from_dict({"meta": {"support": 4, "query": 6, "new_share": 0}})
    episodes = Episodes(pairs, Learner(tiny_lstm(), {}, TASKS, settings), np.random.default_rng(0))
    sizes = {}
    for batch in islice(episodes.batches(), 20):
        for support, query in episodes.of(batch):
            (task,) = {
                Task(*f) for b in (support, query) for f in zip(b.post_functions, b.reply_functions, strict=True)
            }
            assert not {post.tobytes() for post in support.posts} & {post.tobytes() for post in query.posts}
            sizes[task] = len(support), len(query)
    assert sizes == {TASKS[0]: (1, 1)} | dict.fromkeys(TASKS[1:], (4, 6))


@pytest.mark.parametrize(
    ("method", "meta", "model"),
    [("maml", {"second_order": False}, {"task_embedding": "pairs"}), ("sml", {"share": 0.2}, {})],
)
@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
)
def test_a_meta_trained_model_replies_reloads_and_adapts(corpus_file, tmp_path, method, meta, model, device):
    config = {"model": SMALL["model"] | model, "meta": meta | {"query": 8, "support": 8, "tasks_a_step": 2}}
    options = {"method": method, "steps": 200, "reward": "none", "config": config, "device": device, "quiet": True}
    trained = rejoinder.train(corpus_file, out=tmp_path / "bot", **options)
    bot = rejoinder.load(tmp_path / "bot", device=device)
    assert [entry["stage"] for entry in bot.model.log][-1] == "meta" and bot.model.summary["method"] == method
    assert bot.reply("I want tea.", function="exclamation")[0].text.startswith("Wow, ")
    assert bool(bot.model.structure) == (method == "sml")
    assert all(
        weight.any() and (weight == trained.model.structure[n]).all() for n, weight in bot.model.structure.items()
    )
    examples = [(f"I want {thing}.", f"Sorry, no {thing}.") for thing in ("tea", "rice", "jazz", "golf")]
    assert bot.adapt(examples, function="apology").reply("I want cake.", function="apology")[0].text.startswith("Sorry")


def test_meta_training_alone_lowers_the_loss_after_adapting(corpus_file):
    config = SMALL | {"meta": {"share": 1, "likelihood": 0, "rate": 0.01, "query": 8, "support": 8, "tasks_a_step": 1}}
    log = rejoinder.train(corpus_file, method="maml", steps=150, reward="none", config=config, quiet=True).model.log
    assert {entry["stage"] for entry in log} == {"meta"}
    assert log[-1]["adapted_perplexity"] < 0.7 * log[0]["adapted_perplexity"]


def test_tasks_can_be_named(corpus_file):
    def tasks(names):
        config = SMALL | {"meta": {"tasks": names}}
        return task_attention(rejoinder.train(corpus_file, steps=1, reward="none", config=config, quiet=True).model)[1]

    assert tasks(["statement>Exclamation"]) == ["statement>exclamation"]
    assert sorted(tasks([])) == sorted(f"statement>{function}" for function in FORMS)
    with pytest.raises(RejoinderError, match="no training pair has"):
        tasks(["statement>sonnet"])
    with pytest.raises(RejoinderError, match="list of texts"):
        tasks("statement>statement")
