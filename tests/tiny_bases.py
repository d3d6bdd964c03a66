"""Tiny random language models of real architectures, with a byte-level tokenizer."""

import string
from dataclasses import replace

import tokenizers
import torch
import transformers
from conftest import toy_records

from rejoinder.models.backbone import Sizes
from rejoinder.models.pretrained.backbone import Pretrained
from rejoinder.models.pretrained.base import open_base
from rejoinder.models.pretrained.tokenizer import BaseTokenizer
from rejoinder.settings import ModelSettings

transformers.logging.disable_progress_bar()

TEXTS = sorted({record[side] for record in toy_records() for side in ("post", "reply")})
TEMPLATE = (
    "<|start|>system\nBe brief.<|stop|>\n"
    "{% for turn in messages %}{{ '<|start|>' + turn.role + '\n' + turn.content + '<|stop|>\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|start|>assistant\n' }}{% endif %}"
)
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "initializer_range": 0.2}
ARCHITECTURES = {
    "llama": {"intermediate_size": 48, "num_key_value_heads": 2},
    "gpt2": {},
    "bloom": {},  # its attention is its own, and has no positions
    "gemma2": {"intermediate_size": 48, "num_key_value_heads": 2, "head_dim": 8, "final_logit_softcapping": 2.0},
}


def saved_base(folder, architecture="llama", seed=0, **config):
    """Only Llama's has a chat template."""
    backend = tokenizers.ByteLevelBPETokenizer()
    specials = ["<|end|>", "<|start|>", "<|stop|>"]
    backend.train_from_iterator([*TEXTS, *["system user assistant"] * 2], 500, 2, False, specials)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend._tokenizer, eos_token="<|end|>")
    tokenizer.add_tokens(["<think>"])
    tokenizer.chat_template = TEMPLATE if architecture == "llama" else None
    tokenizer.save_pretrained(folder)
    ends = {"vocab_size": len(tokenizer) + 3, "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
    settings = transformers.AutoConfig.for_model(architecture, **SIZES | ARCHITECTURES[architecture] | ends | config)
    torch.manual_seed(seed)
    transformers.AutoModelForCausalLM.from_config(settings).save_pretrained(folder)
    return str(folder)


def tiny_pretrained(folder, dtype=torch.float32, scale=0.2):
    """With random weights throughout, since a new adapter changes nothing."""
    tokenizer = BaseTokenizer.fitted(open_base(folder, None, torch.device("cpu"), dtype, rank=2), TEXTS)
    backbone = Pretrained.create(tokenizer, ModelSettings(function_embedding=2), Sizes(len(tokenizer), 2, 3))
    generator, kind = torch.Generator().manual_seed(0), torch.promote_types(dtype, torch.float32)
    weights = {name: scale * torch.randn(w.shape, generator=generator).to(kind) for name, w in backbone.weights.items()}
    return replace(backbone, weights=weights)


def saved_encoder(folder, kind=transformers.BertModel):
    """With a token for each character."""
    names = ["<pad>", "<unk>", *string.printable, *"你好吗猫狗天"]
    model = tokenizers.models.BPE({name: number for number, name in enumerate(names)}, [], unk_token="<unk>")
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizers.Tokenizer(model), pad_token="<pad>")
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    kind(transformers.BertConfig(vocab_size=120, intermediate_size=16, **SIZES)).save_pretrained(folder)
    return str(folder)
