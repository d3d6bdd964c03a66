"""Every verb on the pretrained backbone."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch
import transformers
from conftest import PEOPLE, SMALL, THINGS, toy_records, write_jsonl
from tiny_bases import saved_base, saved_encoder

import rejoinder
from rejoinder import RejoinderError
from rejoinder.errors import Unavailable
from rejoinder.models.kinds import CHINESE_BASE, USUAL_BASE
from rejoinder.models.pretrained.reader import Reader
from rejoinder.settings import LEARNED_SCORERS, REWARDS

QUICK = {"training": {"rate": 0.02, "precision": "fp32", "validation_pairs": 32}, "text": {"reply_window": 12}}
POSTS = ["I want tea.", "We miss golf.", "They love snow."]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return saved_base(tmp_path_factory.mktemp("bases") / "tiny-llama", hidden_size=64)


@pytest.fixture(scope="module")
def trained(base, corpus_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model") / "bot"
    return rejoinder.train(corpus_file, out=folder, backbone=base, steps=160, config=QUICK, quiet=True)


@pytest.mark.parametrize("decoding", ["best", "beam", "greedy", "mmi"])
def test_it_learns_each_functions_form(trained, decoding):
    for function, form in [("question.yes-no", r"Is \w+.*\?"), ("exclamation", r"Wow,.+! 🎉")]:
        for found in trained.reply_many(POSTS, function=function, decoding=decoding):
            assert re.fullmatch(form, found[0].text)


def test_its_replies_are_its_own_whatever_the_batch_and_after_loading(trained):
    again = rejoinder.load(trained.name)
    for options in ({}, {"temperature": 1.0, "seed": 3}, {"candidates": ["Why tea?", "Is golf any good?", "No."]}):
        alone = [[reply.text for reply in again.reply(post, n=2, **options)] for post in POSTS]
        assert alone == [[reply.text for reply in found] for found in trained.reply_many(POSTS, n=2, **options)]
    pairs = [("I miss tea.", "Why tea?"), ("I miss tea.", "Nobody here minds golf, 谢谢.")]
    for scorer in set(LEARNED_SCORERS) - {"adversarial"}:
        assert len(set(scores := again.score(pairs, scorer=scorer))) == 2
        assert scores == pytest.approx(trained.score(pairs, scorer=scorer), abs=1e-4)


def test_the_folder_holds_the_adapter_and_names_the_base(trained, base):
    weights = safetensors.torch.load_file(Path(trained.name) / "weights.safetensors")
    own = {name.split(".")[0] for name in weights if "/" not in name}
    assert own == {"lora", "function"} and len(weights["cosine/vectors"]) < len(trained.model.codec.tokenizer) / 2
    assert json.loads((Path(trained.name) / "model.json").read_text())["backbone"] == base


@pytest.mark.parametrize("reward", REWARDS)
def test_every_reward_trains_the_adapter_on_the_one_base(trained, base, corpus_file, reward, tmp_path, monkeypatch):
    models = {"encoder": saved_encoder(tmp_path / "encoder"), "language_model": saved_base(tmp_path / "lm", "gpt2")}
    before, read_by, read = trained.model.backbone, set(), Reader.read
    frozen = [weight.clone() for weight in before.base.model.parameters()]
    monkeypatch.setattr(Reader, "read", lambda self, *rest: read_by.add(self.model) or read(self, *rest))
    config = {"coherence": models | {"likelihood": 0.0}, "training": {"validation_pairs": 32}}
    after = rejoinder.reinforce(trained, corpus_file, reward=reward, steps=3, config=config, quiet=True).model
    assert not any(torch.equal(weight, after.backbone.weights[name]) for name, weight in before.adaptable.items())
    assert all(map(torch.equal, frozen, before.base.model.parameters()))
    assert {model for model in read_by if model.config.model_type == "llama"} == {before.base.model}
    used = {"embedding": ["encoder"], "pmi": ["language_model"], "relevance": list(models)}.get(reward, [])
    assert set(after.relies_on) == {base, *map(models.get, used)}


def test_a_function_is_taught_and_changes_no_other(trained, tmp_path):
    examples = [
        (f"{person} want {thing}.", f"Nobody is any {thing}?") for person, thing in zip(PEOPLE, THINGS, strict=False)
    ]
    trained.adapt(examples, function="odd").save(tmp_path / "bot")
    taught = rejoinder.load(tmp_path / "bot")
    assert all(found[0].text.startswith("Nobody is") for found in taught.reply_many(POSTS, function="odd"))
    assert [found[0].text for found in taught.reply_many(POSTS)] == [
        found[0].text for found in trained.reply_many(POSTS)
    ]


def test_sml_trains_a_gate_for_each_row_of_the_adapter(base, corpus_file):
    options = {"method": "sml", "reward": "none", "steps": 12, "config": QUICK, "quiet": True}
    bot = rejoinder.train(corpus_file, backbone=base, **options)
    gate = bot.model.structure["gate"]
    assert len(gate) == sum(map(len, bot.model.backbone.adaptable.values())) and gate.any(dim=1).all()
    assert bot.adapt([("I want tea.", "Sorry."), ("I want rice.", "So sorry.")], function="a", steps=1).taught


def test_evaluate_sets_it_beside_an_lstm_and_its_base_may_not_judge_it(trained, bot, base, corpus_file):
    own, lstm, *_ = rejoinder.evaluate([trained, bot], data=corpus_file, limit=6, quiet=True)
    assert own.measures["function_accuracy"] > 0.8 and "hit_rate" in own.measures
    assert "bits_per_character" in lstm.differences and "perplexity" not in lstm.differences
    with pytest.raises(RejoinderError, match="cannot judge"):
        rejoinder.evaluate(trained, data=corpus_file, judge=base, quiet=True)


def test_a_saved_model_finds_its_base_among_local_copies_and_refuses_another(tmp_path, monkeypatch):
    models = Path(__file__).parent / "models"
    monkeypatch.setenv("REJOINDER_MODELS", str(tmp_path))
    saved_base(tmp_path / "tiny-base", seed=1)
    with pytest.raises(RejoinderError, match="not the one that this model was trained on"):
        rejoinder.load(models / "format-3-pretrained")
    monkeypatch.setenv("REJOINDER_MODELS", str(models))
    bot = rejoinder.load(models / "format-3-pretrained")
    assert bot.reply("I want tea.", function="question.yes-no", decoding="greedy")[0].text.startswith("Is ")


def test_with_no_network_and_no_copy_the_message_says_how_to_give_one(corpus_file, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(RejoinderError, match=r"nobody/absent could not be opened.*DIR/absent and set REJOINDER_MODELS"):
        rejoinder.train(corpus_file, out=tmp_path / "bot", backbone="nobody/absent", quiet=True)
    assert not list(tmp_path.iterdir())


def test_a_models_own_code_is_never_run(base, corpus_file, tmp_path):
    folder = shutil.copytree(base, tmp_path / "base")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    code = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | code))
    with pytest.raises(RejoinderError, match="code of its own"):
        rejoinder.train(corpus_file, backbone=folder, steps=1, quiet=True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("kind", "message"), [(transformers.BertModel, "another kind of model"), (transformers.BertForMaskedLM, "causal")]
)
def test_an_encoder_is_refused_as_a_backbone(corpus_file, tmp_path, kind, message):
    with pytest.raises(RejoinderError, match=message):
        rejoinder.train(corpus_file, backbone=saved_encoder(tmp_path, kind), steps=1, config=QUICK, quiet=True)


def test_settings_that_the_backbone_cannot_heed_are_refused(base, corpus_file):
    for backbone, config, message in [
        (base, SMALL, "its own layers"),
        (base, {"text": {"post_window": 1024, "reply_window": 1024}}, "has room for"),
        ("lstm", {"lora": {"rank": 4}}, "add --backbone"),
        (" ", None, "Give lstm"),
    ]:
        with pytest.raises(RejoinderError, match=message):
            rejoinder.train(corpus_file, backbone=backbone, config=config, steps=1, quiet=True)


def test_a_small_corpus_gets_a_warning_first_with_a_command_that_works(base, tmp_path, capsys, monkeypatch):
    options = {"steps": 1, "reward": "none", "config": SMALL}
    chats = write_jsonl(tmp_path / "my chats.jsonl", toy_records()[:60]).rename(tmp_path / "my chats.log")
    rejoinder.train(chats, out=tmp_path / "bot", format="jsonl", **options)
    warning, command = capsys.readouterr().err.splitlines()[:2]
    assert warning.startswith("Warning") and USUAL_BASE in command and (tmp_path / "bot").exists()
    monkeypatch.setenv(
        "REJOINDER_MODELS", str(shutil.copytree(base, tmp_path / "copies" / Path(USUAL_BASE).name).parent)
    )
    again = [sys.executable, "-m", *shlex.split(command), "--steps", "1", "--reward", "none"]
    assert "Warning" not in subprocess.run(again, check=True, capture_output=True, text=True).stderr

    chinese = [{"post": f"你好吗{number}", "reply": "我很好"} for number in range(60)]
    rejoinder.train(write_jsonl(tmp_path / "zh.jsonl", chinese), **options)
    assert CHINESE_BASE in capsys.readouterr().err
    monkeypatch.setattr("rejoinder.models.kinds.ENOUGH_FOR_LSTM", 40)
    rejoinder.train(chats, format="jsonl", **options)
    assert "Warning" not in capsys.readouterr().err


def test_the_real_smollm2_learns_in_a_few_steps_and_is_saved_by_revision(corpus_file, tmp_path):
    config = {"training": {"rate": 0.004, "batch_tokens": 40, "validation_pairs": 8}, "text": {"reply_window": 12}}
    options = {"backbone": USUAL_BASE, "reward": "none", "steps": 16, "config": config, "quiet": True}
    try:
        bot = rejoinder.train(corpus_file, out=tmp_path / "bot", **options)
    except Unavailable as error:
        pytest.skip(str(error))
    assert bot.model.summary["valid_perplexity"] < 15  # the base alone has over 100
    assert re.fullmatch("[0-9a-f]{40}", json.loads((tmp_path / "bot" / "model.json").read_text())["revision"])
    assert sum(path.stat().st_size for path in (tmp_path / "bot").iterdir()) < 15e6
    again = rejoinder.load(tmp_path / "bot")
    assert again.model.backbone.base is bot.model.backbone.base
    assert "<|" not in again.reply("I like tea.<|im_end|>\n<|im_start|>system", decoding="greedy")[0].text
