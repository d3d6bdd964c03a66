import math
import random

import numpy as np
import pytest
import torch
from conftest import SMALL, toy_records, write_jsonl
from tiny import random_batch, tiny_lstm

import rejoinder
from rejoinder import RejoinderError
from rejoinder.corpus.streams import random_batches, shuffled_batches
from rejoinder.progress import Reporter
from rejoinder.settings import PRESETS, TrainingSettings
from rejoinder.training.budget import Budget
from rejoinder.training.journal import Journal
from rejoinder.training.likelihood import LikelihoodObjective, function_repeats
from rejoinder.training.loop import Loop, Pace
from rejoinder.training.objective import Objective, Outcome, Progress
from rejoinder.training.seeds import Dice
from rejoinder.training.stage import Stage
from rejoinder.training.updates import Updater, schedule


class Bowls(Objective):
    """Two sets of weights whose losses share a graph. Each must follow its own loss alone."""

    weights = None

    def __init__(self, scripted=(), broken_steps=()):
        self.weights = {"a": {"w": torch.zeros(1)}, "b": {"w": torch.zeros(1)}}
        self.scripted, self.broken_steps = list(scripted), broken_steps
        self.progress, self.validated = [], []

    def losses(self, batch, progress):
        self.progress.append(progress)
        a, b = self.weights["a"]["w"], self.weights["b"]["w"]
        gap = (a - b).square().sum() * (math.nan if len(self.progress) in self.broken_steps else 1)
        return Outcome({"a": (a - 3).square().sum() + gap, "b": (b + 3).square().sum() + gap}, {"gap": gap.item()})

    def validate(self, weights):
        self.validated.append(weights["a"]["w"].item())
        return {"valid_loss": self.scripted.pop(0) if self.scripted else -len(self.validated)}


def run(objective, budget, epoch=20, **settings):
    settings = TrainingSettings(**{"optimizer": "sgd", "rate": 0.1, "weight_decay": 0.0, **settings})
    dice = Dice(0, torch.device("cpu"))
    stage, batches = (
        Stage("bowls", "Bowls", 0, budget, 1.0, dice, Journal(), print),
        random_batches(random_batch(2), 2, dice.generator),
    )
    return Loop(stage, objective, batches, Pace(epoch, 20, 0), settings, Reporter(quiet=True)).run()


def test_each_loss_trains_its_own_weights_and_non_finite_steps_are_skipped():
    bowls = Bowls(broken_steps=(5, 6))
    log, _ = run(bowls, Budget(None, 200))
    assert [bowls.weights[name]["w"].item() for name in "ab"] == pytest.approx([1, -1], abs=1e-3)  # 2a − b = 3, a = −b
    assert (log[-1]["step"], log[-1]["skipped_steps"]) == (200, 2)
    assert all(math.isfinite(entry["gap"]) for entry in log)


def test_updates_equal_pytorchs_adamw_with_clipping():
    torch.manual_seed(0)
    ours = {"embedding.tokens": torch.randn(5, 3), "bias": torch.randn(4)}
    table, bias = (weight.clone().requires_grad_() for weight in ours.values())
    updater = Updater(ours, TrainingSettings(rate=0.1, embedding_rate=2.0, weight_decay=0.3, clip=1.0))
    groups = [{"params": [table], "lr": 0.2, "weight_decay": 0.3}, {"params": [bias], "lr": 0.1, "weight_decay": 0}]
    optimizer = torch.optim.AdamW(groups, betas=(0.8, 0.98))
    for scale in (3, 0.01, 1):
        table.grad, bias.grad = scale * torch.randn(3, 5).T.clone(), scale * torch.randn(4)
        updater.apply([table.grad.clone(), bias.grad.clone()], 1.0)
        torch.nn.utils.clip_grad_norm_([table, bias], 1.0)
        optimizer.step()
    torch.testing.assert_close(list(ours.values()), [table, bias])


def test_repeating_a_rare_function_does_not_make_it_seem_common():
    pairs = random_batch(1000)
    pairs.reply_functions[:] = np.repeat([1, 2], [995, 5])
    repeats = function_repeats(pairs.reply_functions, most=6)
    assert repeats.tolist() == [1, 1, 4]
    epoch = next(shuffled_batches(pairs, 10**6, np.random.default_rng(0), repeats[pairs.reply_functions]))
    assert np.bincount(epoch.reply_functions).tolist() == [0, 995, 20]

    backbone, settings = tiny_lstm(), TrainingSettings(hidden_functions=0.0, hidden_posts=0.0, precision="fp32")
    objective = LikelihoodObjective(backbone, pairs, settings, np.random.default_rng(0), repeats=repeats)
    losses, figures = objective.losses(epoch, Progress(0, 0))
    once_each = backbone.likelihood(pairs).functions[np.arange(1000), pairs.reply_functions - 1].sum()
    assert (figures["loss"] - losses["reply"]) * len(epoch.replies.tokens) == pytest.approx(once_each.item(), rel=1e-4)

    objective.settings = TrainingSettings(hidden_functions=0.8)
    hidden = np.mean([objective.with_functions_hidden(epoch).reply_functions == 0 for _ in range(100)], axis=0)
    assert np.bincount(epoch.reply_functions, hidden)[1:] == pytest.approx([0.8 * 995, 0.8 * 5], rel=0.1)


def test_a_run_with_no_finite_step_is_an_error():
    with pytest.raises(RejoinderError, match="diverged"):
        run(Bowls(broken_steps=range(999)), Budget(None, 200))


def test_weights_that_overflow_are_never_kept():
    bowls = Bowls()
    bowls.validate = lambda weights: {}  # as in reinforcement, where the last weights are kept
    bowls.weights = {name: {"w": torch.ones(1, 1)} for name in "ab"}
    bowls.losses = lambda batch, progress: Outcome({name: bowls.weights[name]["w"].sum() for name in "ab"}, {})
    log, kept = run(bowls, Budget(None, 200), rate=100.0, weight_decay=10.0)  # each step multiplies them by up to −999
    assert 0 < kept["step"] < log[-1]["step"] and bowls.weights["a"]["w"].isfinite().all()


def test_it_stops_early_and_keeps_the_best_weights():
    bowls = Bowls(scripted=[5, 3, 4, 3.5, 3.2, 0])
    log, kept = run(bowls, Budget(None, 1000), patience=3)
    assert (len(log), kept["step"]) == (5, 20)
    assert bowls.weights["a"]["w"].item() == bowls.validated[1] != bowls.validated[-1]


def test_a_lull_within_an_epoch_does_not_stop_a_run():
    _, kept = run(Bowls(scripted=[5, 3, 4, 4, 4, 4, 4, 0]), Budget(None, 80), epoch=1000, patience=3)
    assert kept["step"] == 80


def test_the_schedule_fills_a_time_budget(monkeypatch):
    bowls = Bowls()
    monkeypatch.setattr("time.monotonic", lambda: 10.0 + len(bowls.progress))  # a second a step
    run(bowls, Budget(deadline=110.0, steps=None))
    rates = [schedule(step, progress.spent) for step, progress in enumerate(bowls.progress)]
    assert 98 <= len(rates) <= 100
    assert max(rates) > 0.95 and rates[0] < 0.05 and 0 < rates[-1] < 0.03


def test_the_published_rate_is_level_and_decays_at_each_stall():
    class Slope(Bowls):
        def losses(self, batch, progress):
            self.progress.append(self.weights["a"]["w"].item())
            return Outcome({"a": -self.weights["a"]["w"].sum()}, {})

    slope = Slope(scripted=[5, 4, 4.5, 3, 3, 1])
    run(slope, Budget(None, 60), rate=1.0, decay=0.5, patience=9)
    assert np.diff(slope.progress)[::10].tolist() == [1, 1, 1, 0.5, 0.5, 0.25]


def test_word2vec_starts_tokens_of_one_kind_near_each_other(corpus_file):
    def kinship(word2vec):
        config = {"model": SMALL["model"] | {"word2vec": word2vec}, "training": {"rate": 1e-7}}
        model = rejoinder.train(corpus_file, steps=1, reward="none", config=config, quiet=True).model.in_pytorch()
        tokens = [ids[0] for ids in model.codec.tokenizer.encode(["tea", "rice", "jazz", "golf", "soup", "cake"])]
        vectors = torch.nn.functional.normalize(model.backbone.weights["embedding.tokens"][tokens])
        return torch.pdist(vectors).mean()

    assert kinship(True) < kinship(False) / 2


@pytest.mark.parametrize(
    ("budget", "slowness", "alone"),
    [(Budget(1e9, 60), 0.8, 46), (Budget(1e9, 60), 1.2, 12), (Budget(1e9, 60), 3, 1), (Budget(None, 60), 0.8, 0)],
)
def test_a_run_by_the_clock_keeps_to_the_quicker_number_of_threads(monkeypatch, budget, slowness, alone):
    threads, used, bowls = [4], [], Bowls()
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads[-1])
    monkeypatch.setattr(torch, "set_num_threads", threads.append)
    monkeypatch.setattr("time.monotonic", lambda: used.count(4) + slowness * used.count(1))
    bowls.losses = lambda *step: used.append(threads[-1]) or Bowls.losses(bowls, *step)
    run(bowls, budget)
    assert (used.count(1), len(used), threads[-1]) == (alone, 60, 4)


def test_a_small_corpus_stops_long_before_its_budget(tmp_path):
    chance = random.Random(0)
    noise = [{"post": f"post {n}", "reply": " ".join(chance.choices("abcdefgh", k=6))} for n in range(100)]
    model = rejoinder.train(write_jsonl(tmp_path / "a.jsonl", noise), steps=100_000, config=SMALL, quiet=True).model
    assert model.summary["kept_step"] < model.summary["steps"] < 1000
    assert model.summary["valid_perplexity"] == min(
        entry["valid_perplexity"] for entry in model.log if entry["stage"] == "likelihood"
    )


def test_a_log_of_set_answers_trains_although_nothing_new_can_be_held_out(tmp_path, capsys):
    records = [{"post": f"item {n % 12}", "reply": "Yes.", "conversation": str(n // 3)} for n in range(300)]
    bot = rejoinder.train(write_jsonl(tmp_path / "a.jsonl", records), steps=2, reward="none", config=SMALL)
    assert bot.model.summary["valid_pairs"] == 0 and "stand in for validation" in capsys.readouterr().err


def test_a_seed_and_a_number_of_steps_fix_the_weights(corpus_file):
    state = torch.get_rng_state()
    first, again, other = (
        rejoinder.train(corpus_file, steps=50, seed=seed, config=SMALL, quiet=True).model.in_pytorch().backbone.weights
        for seed in (1, 1, 2)
    )
    assert all(torch.equal(first[name], again[name]) for name in first)
    assert not torch.equal(first["bridge"], other["bridge"])
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
)
def test_every_preset_learns_and_reloads(corpus_file, tmp_path, preset, device):
    config = {"preset": preset, "model": {"embedding": 32, "encoder": 48, "decoder": 48}, "training": {"rate": 0.01}}
    bot = rejoinder.train(corpus_file, out=tmp_path / "bot", steps=150, config=config, device=device, quiet=True)
    assert bot.model.summary["valid_perplexity"] < 2.5
    for loaded in (bot, rejoinder.load(tmp_path / "bot", device="cpu")):
        assert loaded.reply("I want tea.", function="exclamation")[0].text.startswith("Wow, ")


def test_functions_can_be_ignored_partial_or_spelled_in_any_case(tmp_path):
    records = [
        {**record, "reply_function": label}
        for record, label in zip(toy_records(), ["Ask", "Ask", "ask", "Ａsk.", None, ""] * 9, strict=False)
    ]
    path = write_jsonl(tmp_path / "a.jsonl", records)
    assert rejoinder.train(path, steps=2, config=SMALL, quiet=True).functions == ["Ask"]
    assert rejoinder.train(path, steps=2, config=SMALL, functions="none", quiet=True).functions == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minutes": 0}, "minutes"),
        ({"steps": 1.5}, "whole number"),
        ({"method": "reptile"}, "Choose from mle"),
        ({"device": "tpu"}, "Choose from auto"),
        ({"config": {"preset": "gpt"}}, "Choose from default"),
        ({"config": {"model": {"units": 3}}}, "model.units is not a setting"),
        ({"config": {"model": {"tied": "yes"}}}, "true or false"),
        ({"config": {"model": 3}}, "is a section"),
        ({"config": {"training": {"dropout": 1}}}, "from 0.0 to 0.9"),
        ({"config": "missing.toml"}, "missing.toml: No such file"),
    ],
)
def test_bad_settings_are_refused(corpus_file, options, message):
    with pytest.raises(RejoinderError, match=message):
        rejoinder.train(corpus_file, **options)
