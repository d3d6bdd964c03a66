"""The kinds of backbone: what each starts from, and how it is made and opened. Naming one imports no PyTorch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from rejoinder.corpus.batches import Integers
from rejoinder.corpus.tokenizer import Tokenizer
from rejoinder.corpus.words import is_chinese
from rejoinder.errors import RejoinderError, Unavailable
from rejoinder.extras import check_extra
from rejoinder.models.backbone import LSTM, Backbone, Origin, Sizes
from rejoinder.models.compiled.model import compile_lstm
from rejoinder.models.pretrained.hub import COPIES, lasting_name
from rejoinder.models.shapes import check_shapes, lstm_shapes
from rejoinder.settings import Config, Settings

if TYPE_CHECKING:
    from torch import device

    from rejoinder.models.pretrained.base import Base

ENOUGH_FOR_LSTM = 20_000  # training pairs
USUAL_BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHINESE_BASE = "Qwen/Qwen2.5-0.5B-Instruct"

PRETRAINED_DEFAULTS: dict[str, Any] = {
    "training": {
        "rate": 0.001,
        "weight_decay": 0.0,
        "dropout": 0.1,
        "batch_tokens": 250,
        "patience": 1,
        "most_epochs": 2,
        "validation_pairs": 200,
    },
    "decoding": {"effort": 0.5, "boldness": 0.5, "pull": 3.0},
    "coherence": {"posts": 8, "rate": 0.0003},
    "adaptation": {"rate": 0.3, "batch": 8, "posts": 32, "folds": 2},
    "meta": {"tasks_a_step": 2, "support": 8, "query": 8, "rate": 0.0003},
}


class Kind(Protocol):
    def settings(self, config: Config) -> Settings:
        """The config's, over this kind's defaults."""

    def better_base(self, replies: list[str], pairs: int) -> str | None:
        """A pretrained model to use instead, where this kind cannot learn from so few pairs."""

    def new_tokenizer(self, texts: Sequence[str], settings: Settings, device: device) -> Tokenizer: ...

    def saved_tokenizer(self, text: str, settings: Settings, device: Any) -> Tokenizer: ...

    def create(self, tokenizer: Any, settings: Settings, sizes: Sizes, counts: Integers, device: device) -> Backbone:
        """`counts` says how often the replies have each token."""

    def restore(self, tokenizer: Any, settings: Settings, sizes: Sizes, weights: Mapping[str, Any]) -> Backbone: ...


def kind_of(origin: Origin) -> Kind:
    if not isinstance(origin.name, str) or not origin.name.strip():
        raise RejoinderError(f"backbone is {origin.name!r}. Give lstm, or a name or folder such as {USUAL_BASE}.")
    return _LstmKind() if origin.name.lower() == LSTM.name else _PretrainedKind(origin)


class _LstmKind:
    def settings(self, config: Config) -> Settings:
        settings = Settings.load(config)
        if settings.lora != Settings().lora:
            raise RejoinderError("The [lora] settings are for a pretrained model. Leave them out, or add --backbone.")
        if settings.model.word2vec:
            check_extra("paper", "model.word2vec")
        return settings

    def better_base(self, replies: list[str], pairs: int) -> str | None:
        return None if pairs >= ENOUGH_FOR_LSTM else CHINESE_BASE if is_chinese(replies) else USUAL_BASE

    def new_tokenizer(self, texts: Sequence[str], settings: Settings, device: device) -> Tokenizer:
        return Tokenizer.train(texts, settings.text.vocabulary, settings.text.merges)

    def saved_tokenizer(self, text: str, settings: Settings, device: Any) -> Tokenizer:
        return Tokenizer.from_json(text)

    def create(self, tokenizer: Any, settings: Settings, sizes: Sizes, counts: Integers, device: device) -> Backbone:
        from rejoinder.models.lstm.backbone import Lstm

        return Lstm.create(settings.model, sizes, counts, device)

    def restore(self, tokenizer: Any, settings: Settings, sizes: Sizes, weights: Mapping[str, Any]) -> Backbone:
        """Arrays give a compiled model, and tensors one in PyTorch."""
        check_shapes(weights, lstm_shapes(settings.model, sizes))
        if isinstance(weights["output.bias"], np.ndarray):
            return compile_lstm(settings.model, sizes, weights)

        from rejoinder.models.lstm.backbone import Lstm

        return Lstm(settings.model, sizes, weights)


class _PretrainedKind:
    def __init__(self, origin: Origin) -> None:
        check_extra("pretrained")
        self.origin = origin._replace(name=lasting_name(origin.name))

    def settings(self, config: Config) -> Settings:
        usual = Settings.from_dict(PRETRAINED_DEFAULTS)
        settings = Settings.load(config, usual)
        model, text = settings.model, settings.text
        own = replace(usual.model, function_embedding=model.function_embedding, task_embedding=model.task_embedding)
        if model != own or (text.vocabulary, text.merges) != (usual.text.vocabulary, usual.text.merges):
            raise RejoinderError(
                "A pretrained model brings its own layers and tokens. Leave the preset, text.vocabulary, text.merges "
                "and the LSTM's [model] settings out of the config."
            )
        return settings

    def better_base(self, replies: list[str], pairs: int) -> str | None:
        return None

    def new_tokenizer(self, texts: Sequence[str], settings: Settings, device: device) -> Tokenizer:
        from rejoinder.models.pretrained.tokenizer import BaseTokenizer

        base = self._base(settings, device)
        tokenizer = BaseTokenizer.fitted(base, texts)
        room = base.positions - len(tokenizer.prompt.around([]))
        if settings.text.post_window + settings.text.reply_window > room:
            raise RejoinderError(
                f"{base.origin.name} has room for {room:,} tokens of post and reply. "
                "Lower text.post_window or text.reply_window."
            )
        return tokenizer

    def saved_tokenizer(self, text: str, settings: Settings, device: Any) -> Tokenizer:
        from rejoinder.models.pretrained.tokenizer import BaseTokenizer

        base = self._base(settings, device)
        if self.origin.fingerprint not in (None, base.origin.fingerprint):  # a new model has none yet
            raise Unavailable(
                f"The copy of {self.origin.name} that was found is not the one that this model was trained on. "
                f"Check {COPIES}, or restore that base."
            )
        return BaseTokenizer.restored(base, text)

    def create(self, tokenizer: Any, settings: Settings, sizes: Sizes, counts: Integers, device: device) -> Backbone:
        from rejoinder.models.pretrained.backbone import Pretrained

        return Pretrained.create(tokenizer, settings.model, sizes)

    def restore(self, tokenizer: Any, settings: Settings, sizes: Sizes, weights: Mapping[str, Any]) -> Backbone:
        from rejoinder.models.pretrained.backbone import Pretrained

        return Pretrained.restore(tokenizer, settings.model, sizes, weights)

    def _base(self, settings: Settings, device: device) -> Base:
        from rejoinder.models.hardware import choose_dtype
        from rejoinder.models.pretrained.base import open_base

        dtype = choose_dtype(settings.training.precision, device)
        return open_base(self.origin.name, self.origin.revision, device, dtype, settings.lora.rank)
