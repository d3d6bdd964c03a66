import math
from pathlib import Path

import numpy as np
import pytest
from conftest import SMALL, TOPICS, write_jsonl

import rejoinder
from rejoinder import RejoinderError
from rejoinder.coherence.likelihood import BackwardScorer
from rejoinder.corpus.words import words
from rejoinder.settings import LEARNED_SCORERS
from rejoinder.training import reinforcing
from rejoinder.training.budget import Budget

QUICK = {"coherence": {"posts": 8, "samples": 4}}
POSTS = [f"{thing} is {trouble}" for things, troubles, _ in TOPICS for thing in things for trouble in troubles]


def stage(bot, name="reinforcement"):
    return [entry for entry in bot.model.log if entry["stage"] == name]


def same(first, second):
    return all(np.array_equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize("reward", [*LEARNED_SCORERS, "dual", "bilinear+dual+adversarial"])
def test_every_reward_trains_logs_and_reloads(helpdesk, helpdesk_file, tmp_path, reward):
    before = {name: weight.copy() for name, weight in helpdesk.model.backbone.weights.items()}
    rejoinder.reinforce(helpdesk, helpdesk_file, out=tmp_path / "new", steps=6, reward=reward, config=QUICK, quiet=True)
    new = rejoinder.load(tmp_path / "new")
    assert same(before, helpdesk.model.backbone.weights) and not same(before, new.model.backbone.weights)
    assert all(
        math.isfinite(stage(new)[-1][name])
        for name in ("reward", "kl", "entropy", "length", "distinct_2", "tied_groups")
    )
    assert ("adversarial" in new.model.scorers) == ("adversarial" in reward)
    for name in ("cosine", "bilinear", "match-pyramid", "topic", "backward"):
        assert same(new.model.scorers[name], helpdesk.model.scorers[name]) != (name == "backward" and "dual" in reward)
    assert new.reply(POSTS[0])


@pytest.mark.parametrize(
    ("reward", "update"),
    [("coherence", "gradient"), ("coherence", "best-of-n"), ("dual", "gradient"), ("none", "gradient")],
)
def test_a_reward_drives_out_the_stock_reply_and_the_control_does_not(helpdesk, helpdesk_file, reward, update):
    def stock_share(bot):
        return np.mean([found[0].text == "I see." for found in bot.reply_many(POSTS, decoding="beam")])

    config = {"coherence": {**QUICK["coherence"], "update": update, "rate": 0.003, "length_penalty": 0}}
    after = stock_share(
        rejoinder.reinforce(helpdesk, helpdesk_file, steps=40, reward=reward, config=config, quiet=True)
    )
    assert stock_share(helpdesk) > 0.8
    assert after > 0.6 if reward == "none" else after < 0.2


def test_in_dual_learning_each_direction_is_rewarded_by_the_other_as_it_learns(helpdesk, helpdesk_file, monkeypatch):
    backbones = []
    monkeypatch.setattr(
        reinforcing, "BackwardScorer", lambda codec, net: backbones.append(net) or BackwardScorer(codec, net)
    )
    model = rejoinder.reinforce(
        helpdesk, helpdesk_file, steps=3, reward="dual", config=QUICK, quiet=True
    ).model.in_pytorch()
    assert same(backbones[0].weights, model.scorers["backward"]) and same(backbones[1].weights, model.backbone.weights)
    assert model.log[-1]["backward_reward"] < 0 and model.log[-1]["backward_kl"] != 0


BAD_REWARDS = {
    "empty replies": lambda pair: -1000.0 * bool(pair.reply),
    "one reply": lambda pair: float(pair.reply == "I see."),
    "echoes": lambda pair: len({*words(pair.post)} & {*words(pair.reply)}) / max(len(words(pair.reply)), 1),
    "word salad": lambda pair: float(len(set(pair.reply.split()))),
}


@pytest.mark.parametrize("symptom", BAD_REWARDS)
def test_a_collapse_is_noticed_and_the_last_healthy_weights_are_saved(
    bot, corpus_file, helpdesk, helpdesk_file, monkeypatch, capsys, tmp_path, symptom
):
    start, corpus = (helpdesk, helpdesk_file) if symptom == "one reply" else (bot, corpus_file)
    checked, check = [], reinforcing.Health.check

    def remember(health, weights):
        checked.append({name: weight.clone() for name, weight in weights.items()})
        return check(health, weights)

    monkeypatch.setattr(reinforcing.Health, "check", remember)
    monkeypatch.setattr(reinforcing, "_STEPS_BETWEEN_CHECKS", 3)
    monkeypatch.setattr(
        reinforcing, "open_scorer", lambda *_: lambda pairs: np.array(list(map(BAD_REWARDS[symptom], pairs)))
    )
    monkeypatch.setattr("rejoinder.training.policy._EMPTY_PENALTY", 0)
    loose = {
        "kl": 0,
        "likelihood": 0,
        "copy_penalty": 0,
        "repeat_penalty": 0,
        "length_penalty": 0,
        "rate": 0.01,
        "posts": 32,
        "samples": 8,
    }
    rejoinder.reinforce(start, corpus, out=tmp_path / "new", steps=400, reward="cosine", config={"coherence": loose})
    new = rejoinder.load(tmp_path / "new")
    assert new.model.summary["collapse"] == stage(new)[-1]["collapse"] == symptom
    assert f"collapsed into {symptom}" in capsys.readouterr().err
    assert same(new.model.backbone.weights, [start.model.backbone.weights, *checked][-2])


def test_a_run_that_is_never_healthy_keeps_the_weights_that_it_began_with(helpdesk, helpdesk_file):
    new = rejoinder.reinforce(helpdesk, helpdesk_file, steps=10, config={"coherence": {"rate": 50}}, quiet=True)
    assert new.model.summary["kept_reinforced_step"] == 0
    assert same(new.model.backbone.weights, helpdesk.model.backbone.weights)


def test_a_model_without_scorers_says_how_to_get_them_and_gets_them(corpus_file):
    plain = rejoinder.load(Path(__file__).parent / "models" / "format-1")
    requests = [
        lambda bot: bot.reply("I want tea.", decoding="mmi"),
        lambda bot: bot.reply("I want tea.", min_score=0),
        lambda bot: bot.score([("I want tea.", "Why tea?")], scorer="bilinear"),
    ]
    for request in requests:
        with pytest.raises(RejoinderError, match="rejoinder reinforce"):
            request(plain)
    assert plain.reply("I want tea.", candidates=["Why golf?", "Why tea?"])[0].text == "Why tea?"
    complete = rejoinder.reinforce(plain, corpus_file, steps=8, config=QUICK, quiet=True)
    assert all(request(complete) for request in requests) and not plain.model.scorers


@pytest.mark.parametrize(
    ("reward", "stages"),
    [
        ("none", ["likelihood"]),
        ("Cosine", ["likelihood", "backward", "topic", "bilinear", "match-pyramid", "reinforcement"]),
    ],
)
def test_train_runs_the_stages_of_its_reward_and_repeats_exactly(corpus_file, reward, stages):
    first, again = (
        rejoinder.train(corpus_file, steps=8, reward=reward, config=SMALL, quiet=True).model for _ in range(2)
    )
    assert list(dict.fromkeys(entry["stage"] for entry in first.log)) == stages
    assert same(first.backbone.weights, again.backbone.weights)
    assert all(same(weights, again.scorers[name]) for name, weights in first.scorers.items())


def test_a_stage_takes_its_share_of_what_is_left(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 40.0)
    assert Budget(100.0, 10).part(0.25, 0.25) == Budget(55.0, 3)
    assert Budget(30.0, None).part(0.5, 1).seconds() == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reward": "bleu"}, "Choose from none, coherence"),
        ({"reward": "none+cosine"}, "Choose from coherence"),
        ({"config": {"coherence": {"samples": 1}}}, "from 2 to 256"),
        ({"config": {"model": {"decoder": 64}}}, "keeps its"),
    ],
)
def test_bad_requests_to_reinforce_are_refused(bot, corpus_file, options, message):
    with pytest.raises(RejoinderError, match=message):
        rejoinder.reinforce(bot, corpus_file, **options)


@pytest.mark.parametrize("texts", ["abcdefghij", "😀😢🎉🔥👍🙏💡🌧🍵🎵"])
def test_the_smallest_corpus_goes_through_every_stage_even_without_words(tmp_path, texts):
    path = write_jsonl(tmp_path / "a.jsonl", [{"post": text, "reply": text * 2} for text in texts])
    bot = rejoinder.train(path, steps=8, reward="coherence+dual+adversarial", config=SMALL, quiet=True)
    assert bot.reply(texts[0]) and bot.reply(texts[0], candidates=path)
    assert all(math.isfinite(bot.score([(texts[0], texts[1])], scorer=name)[0]) for name in bot.model.scorers)
    assert all(map(math.isfinite, rejoinder.evaluate(bot, data=path, quiet=True)[0].measures.values()))
