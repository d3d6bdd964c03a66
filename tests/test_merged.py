"""A merged folder, opened by transformers alone."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from safetensors import SafetensorError
from tiny_bases import ARCHITECTURES, saved_base, tiny_pretrained

import rejoinder
from rejoinder import Bot, Pair, RejoinderError
from rejoinder.models.model import Codec
from rejoinder.models.scoring import token_log_probs

TESTS = Path(__file__).parent
POST, REPLY = "I miss tea & <b>golf</b>.", "Why tea? 🎉"


@pytest.fixture
def saved(monkeypatch):
    monkeypatch.setenv("REJOINDER_MODELS", str(TESTS / "models"))
    return rejoinder.load(TESTS / "models" / "format-3-pretrained")


def opened(folder):
    return transformers.AutoTokenizer.from_pretrained(folder), transformers.AutoModelForCausalLM.from_pretrained(folder)


def ids(tokenizer, *turns, **options):
    messages = [{"role": role, "content": content} for role, content in turns]
    return tokenizer.apply_chat_template(messages, return_dict=True, **options)["input_ids"]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_its_log_probabilities_are_ours_even_if_ours_runs_in_bf16(saved, tmp_path, architecture):
    base, own = saved_base(tmp_path / "base", architecture), saved.model.codec
    exact, rough = tiny_pretrained(base), tiny_pretrained(base, torch.bfloat16)
    codec = Codec(exact.tokenizer, own.post_functions, own.reply_functions, replace(own.text, reply_window=64))
    rejoinder.export(Bot(replace(saved.model, codec=codec, backbone=rough)), out=tmp_path / "merged")
    tokenizer, network = opened(tmp_path / "merged")

    prompt = ids(tokenizer, ("user", POST), add_generation_prompt=True)
    whole = ids(tokenizer, ("user", POST), ("assistant", REPLY))
    assert whole[: len(prompt)] == prompt and whole[-1] == network.generation_config.eos_token_id
    with torch.no_grad():
        log_probs = network(torch.tensor([whole[:-1]])).logits[0].log_softmax(dim=1)
    found = log_probs[range(len(whole) - 1), whole[1:]][len(prompt) - 1 :]
    np.testing.assert_allclose(found, token_log_probs(exact, codec.batch([Pair(POST, REPLY)])[0]), atol=1e-3)

    history = [("system", "Be long."), ("user", "Hello"), ("assistant", "Hi"), ("user", f" {POST}\n")]
    assert ids(tokenizer, *history, add_generation_prompt=True) == prompt


def test_the_example_in_the_docs_gives_a_reply_that_ends(saved, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    result = rejoinder.export(saved, out="merged")
    assert result.format == "transformers" and "functions" in result.lacks[0]
    assert result.lacks[0] in Path("merged/README.md").read_text()
    names = {}
    exec(re.findall(r"```python\n(.*?)```", (TESTS.parent / "docs" / "exporting.md").read_text(), re.DOTALL)[1], names)
    reply, tokens = capsys.readouterr().out.strip(), names["tokens"][0].tolist()
    assert reply and "<|" not in reply and tokens[-1] == saved.model.backbone.tokenizer.prompt.end


def test_it_is_replaced_only_by_force_and_is_no_rejoinder_model(saved, tmp_path, monkeypatch):
    folder = tmp_path / "merged"
    rejoinder.export(saved, out=folder)
    with pytest.raises(RejoinderError, match="--force"):
        rejoinder.export(saved, out=folder)
    rejoinder.export(saved, out=folder, force=True)
    assert len({path.stat().st_mode for path in folder.iterdir()}) == 1

    def fail(*arguments, **options):
        raise SafetensorError("No space left on device")

    monkeypatch.setattr(transformers.PreTrainedModel, "save_pretrained", fail)
    with pytest.raises(RejoinderError, match="No space left"):
        rejoinder.export(saved, out=folder, force=True)
    with pytest.raises(RejoinderError, match="for transformers"):
        rejoinder.load(folder)
