"""A frozen causal language model. Every adapter on it, in every model of the process, shares its one copy."""

import hashlib
import threading
import weakref
from contextlib import suppress
from typing import Any

import torch
import transformers
from torch import Tensor

from rejoinder.errors import RejoinderError
from rejoinder.models.backbone import Origin
from rejoinder.models.pretrained.call import Adapter, attend, keep_wanted
from rejoinder.models.pretrained.hub import cached_revision, located, open_pretrained
from rejoinder.models.pretrained.reader import TREE_ATTENTION, Reader
from rejoinder.models.pretrained.tree import ROOT

_MOST_POSITIONS = 2560
_PROBE = [[5, 6, 7, 8, 9], [5, 6, 10, 11], [12, 13, 14]]
_TOLERANCES = {torch.bfloat16: 0.1, torch.float32: 1e-3, torch.float64: 1e-3}  # in deviations of the logits

_OPEN: "weakref.WeakValueDictionary[tuple[Any, ...], Base]" = weakref.WeakValueDictionary()
_OPENING = threading.Lock()

transformers.AttentionInterface.register(TREE_ATTENTION, attend)


def open_base(name: str, revision: str | None, device: torch.device, dtype: torch.dtype, rank: int = 0) -> "Base":
    """With a `rank`, its layers take adapters of that rank."""
    key = name, located(name), device, dtype, rank
    with _OPENING:
        if (base := _OPEN.get((*key, revision))) is None:
            tokenizer, model = open_pretrained(
                name, "AutoModelForCausalLM", revision, dtype=dtype, attn_implementation="eager"
            )
            base = Base(name, revision or cached_revision(name), tokenizer, model.to(device), rank)
            _OPEN[*key, revision] = _OPEN[*key, base.origin.revision] = base
        return base


class Base:
    def __init__(self, name: str, revision: str | None, tokenizer: Any, model: Any, rank: int) -> None:
        self.tokenizer, self.model = tokenizer, model
        config, table = model.config.get_text_config(), model.get_input_embeddings().weight
        self.origin = Origin(name, revision, _fingerprint(table))
        # Past a sliding window some layers would forget, which the tree's attention does not.
        limits = ("max_position_embeddings", "sliding_window", "attention_chunk_size")
        self.positions = min(filter(None, [_MOST_POSITIONS, *(getattr(config, limit, 0) for limit in limits)]))
        head = model.get_output_embeddings()
        self.vocabulary, self.hidden = head.weight.shape
        if model.dtype == torch.bfloat16 and not any("cap" in key and value for key, value in vars(config).items()):
            # Logits that share a large offset, as GPT-2's do, would lose their differences in bf16.
            head.weight = torch.nn.Parameter(head.weight - head.weight.mean(dim=0), requires_grad=False)
        if rank:
            from rejoinder.models.pretrained.lora import Lora

            self.lora = Lora(model, rank)
        head.register_forward_pre_hook(keep_wanted)
        self._choose_attention()

    @torch.inference_mode()
    def _choose_attention(self) -> None:
        """The tree's, if the model then gives the logits that it gives by itself. Recurrent layers would not."""
        expected = self._probe(_PROBE)
        tolerance = _TOLERANCES[self.model.dtype] * expected.std(dim=1).mean()
        one, other = (self._probe([[5, 6, last]])[:2] for last in (7, 20))
        if (one - other).abs().max() > tolerance:
            raise RejoinderError(f"{self.origin.name} looks ahead in a text. Name a causal language model.")
        if self.model.is_backend_compatible():
            self.model.set_attn_implementation(TREE_ATTENTION)
            with suppress(Exception):  # a model may fail on a tree in any way
                if (self._probe(_PROBE) - expected).square().mean(dim=1).max() < tolerance**2:
                    return
            self.model.set_attn_implementation("eager")

    def _probe(self, texts: list[list[int]]) -> Tensor:
        reader = Reader(self.model, Adapter())
        logits = reader.read([node for tokens in texts for node in reader.tree.grow(ROOT, tokens)]).logits.float()
        return logits - logits.mean(dim=1, keepdim=True)


def _fingerprint(table: Tensor) -> str:
    """Of the word embeddings. It is the same in any precision."""
    sample = table[:: max(1, len(table) // 256)].to("cpu", torch.bfloat16).float()
    return hashlib.sha256(sample.numpy().astype("<f4").tobytes()).hexdigest()[:16]
