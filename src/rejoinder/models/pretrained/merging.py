"""A pretrained model as a plain Hugging Face folder: its base with the adapter added in.

That is the model with both functions unknown. No function can be added in too: its shift enters at the reply's tokens
alone, and more strongly at the first, while a weight or a bias acts alike at every token.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import GenerationConfig
from transformers.pytorch_utils import Conv1D

from rejoinder.errors import RejoinderError
from rejoinder.models.card import model_card
from rejoinder.models.exported.folder import MERGED_FOLDER
from rejoinder.models.model import Model
from rejoinder.models.pretrained.backbone import Pretrained
from rejoinder.models.pretrained.hub import open_pretrained
from rejoinder.models.pretrained.prompt import Prompt

_ONE_FILE = 2**60  # bytes in a shard

# The model was trained on one post with no history, so it is shown the last user message alone.
_TEMPLATE = """\
{%- set post = (messages | selectattr("role", "equalto", "user") | list | last).content | trim -%}
{{- before + (lead + post if post else "") + between -}}
{%- if messages[-1].role == "assistant" and not add_generation_prompt -%}
{{- lead + (messages[-1].content | trim) + end -}}
{%- endif -%}
"""
_INTRODUCTION = """\
# Merged reply model

A language model with an adapter that rejoinder trained added into its weights. Load it with `AutoModelForCausalLM` and
`AutoTokenizer`, and prompt it through the chat template. The licence of its base, which `merged.json` names, applies.
It lacks {lacks}.
"""


def write_merged(model: Model, folder: Path, force: bool) -> list[str]:
    """Also say what the folder lacks."""
    own = {"steering by trained and taught functions": model.functions, "the scorers": model.scorers}
    lacks = [*(name for name, part in own.items() if part), "rejoinder's decoding with its checks on a reply"]
    assert isinstance(model.backbone, Pretrained)
    tokenizer, network = merged(model.backbone, model.settings.text.reply_window)
    name, revision, _ = model.backbone.origin
    with MERGED_FOLDER.write(folder, {"base": name, "revision": revision}, force) as staging:
        try:
            network.save_pretrained(staging, max_shard_size=_ONE_FILE)
        except SafetensorError as error:  # its kind of OSError, as for a full disk
            raise RejoinderError(f"{folder} could not be written: {error}.") from error
        shutil.copymode(staging / "config.json", staging / "model.safetensors")  # safetensors lets only its owner read
        tokenizer.save_pretrained(staging)
        (staging / "README.md").write_text(model_card(model, _INTRODUCTION.format(lacks=", ".join(lacks))), "utf-8")
    return lacks


@torch.no_grad()
def merged(backbone: Pretrained, longest_reply: int) -> tuple[Any, Any]:
    """The tokenizer and the network, on a fresh copy of the base in fp32. In bf16, the adapter would round away."""
    name, revision, _ = backbone.origin
    tokenizer, network = open_pretrained(name, "AutoModelForCausalLM", revision, dtype=torch.float32)
    factors = backbone.base.lora.for_peft(backbone.weights)
    for path in {key.rsplit(".", 2)[0] for key in factors}:
        layer = network.get_submodule(path)
        change = factors[f"{path}.lora_B.weight"].cpu() @ factors[f"{path}.lora_A.weight"].cpu()
        layer.weight += change.T if isinstance(layer, Conv1D) else change

    prompt = backbone.tokenizer.prompt
    # The template's special tokens come as text now, and must be read as tokens.
    tokenizer.split_special_tokens = tokenizer.init_kwargs["split_special_tokens"] = False
    tokenizer.chat_template = _chat_template(tokenizer, prompt)
    tokenizer.eos_token = tokenizer.convert_ids_to_tokens(prompt.end)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    network.config.eos_token_id = prompt.end
    network.generation_config = GenerationConfig(
        eos_token_id=prompt.end, pad_token_id=tokenizer.pad_token_id, max_new_tokens=longest_reply
    )
    return tokenizer, network


def _chat_template(tokenizer: Any, prompt: Prompt) -> str:
    parts = {"before": prompt.before, "between": prompt.between, "end": [prompt.end]}
    texts = {name: tokenizer.decode(ids, clean_up_tokenization_spaces=False) for name, ids in parts.items()}
    literals = {name: json.dumps(text, ensure_ascii=False) for name, text in {**texts, "lead": prompt.lead}.items()}
    return "".join(f"{{%- set {name} = {literal} -%}}\n" for name, literal in literals.items()) + _TEMPLATE
