"""A base's tokenizer, with its tokens numbered as the rest of rejoinder expects: END, and then by frequency."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
import tokenizers

from rejoinder.corpus.batches import Integers, spread
from rejoinder.corpus.tokenizer import END, Tokenizer
from rejoinder.errors import RejoinderError
from rejoinder.models.pretrained.base import Base
from rejoinder.models.pretrained.prompt import Prompt, prompt_of

_COUNTED_TEXTS = 100_000
_COUNTED_CHARACTERS = 2000
_HALF = "\ufffd"  # what half a character decodes to


class BaseTokenizer(Tokenizer):
    def __init__(self, base: Base, prompt: Prompt, seen: Sequence[int]) -> None:
        """`seen` holds the base's ids of the corpus's tokens, commonest first."""
        if not hasattr(base.tokenizer, "backend_tokenizer"):
            raise RejoinderError(f"{base.origin.name} has no tokenizer.json. Name a model that has one.")
        # Without its added tokens, it reads whatever looks like one of them as plain text.
        plain = {"added_tokens": (), "post_processor": None, "truncation": None, "padding": None}
        whole = json.loads(base.tokenizer.backend_tokenizer.to_str())
        super().__init__(tokenizers.Tokenizer.from_str(json.dumps(whole | plain)))
        self.base, self.prompt, self.seen = base, prompt, list(seen)
        self._controls = {prompt.end, *(token["id"] for token in whole["added_tokens"] if token["special"])}
        self.base_ids: Integers = np.array([*dict.fromkeys([prompt.end, *seen, *range(base.vocabulary)])])
        self.own_ids: Integers = self.base_ids.argsort()

    @classmethod
    def fitted(cls, base: Base, texts: Sequence[str]) -> Self:
        plain = cls(base, prompt_of(base.tokenizer, base.origin.name), [])
        sample = [text[:_COUNTED_CHARACTERS] for text in spread(texts, _COUNTED_TEXTS)]
        counts = Counter(chain.from_iterable(plain._encode(sample)))
        return cls(base, plain.prompt, sorted(counts, key=lambda token: (-counts[token], token)))

    @classmethod
    def restored(cls, base: Base, text: str) -> Self:
        saved = json.loads(text)
        return cls(base, Prompt(**saved["prompt"]), saved["seen"])

    def to_json(self) -> str:
        """What the base does not hold."""
        return json.dumps({"prompt": self.prompt._asdict(), "seen": self.seen})

    def __len__(self) -> int:
        return len(self.base_ids)

    def encode(self, texts: Iterable[str]) -> list[list[int]]:
        return [self.own_ids[ids].tolist() for ids in self._encode(list(texts))]

    def _encode(self, texts: list[str]) -> list[list[int]]:
        led = [self.prompt.lead + text if text else "" for text in texts]
        found = [encoding.ids for encoding in self._backend.encode_batch_fast(led)]
        return [ids if self._controls.isdisjoint(ids) else self._spelled(ids) for ids in found]

    def _spelled(self, ids: list[int]) -> list[int]:
        """Some vocabularies hold their special tokens as words too. Those are spelled out by character."""
        spelled: list[int | None] = []
        for token in ids:
            letters = self._backend.id_to_token(token) if token in self._controls else None
            spelled += [token] if letters is None else map(self._backend.token_to_id, letters)
        return [token for token in spelled if token is not None and token not in self._controls]

    def decode(self, tokens: Iterable[int]) -> str:
        text = self._backend.decode(self.base_ids[[token for token in tokens if token != END]].tolist())
        return text.removeprefix(self.prompt.lead).replace(_HALF, "")

    @cached_property
    def texts(self) -> list[str]:
        return ["" if _HALF in name else name for name in self._decoded]

    @cached_property
    def _names(self) -> list[str]:
        """A token may be half a character. It may be written if the corpus had it, as Chinese and emoji need."""
        seen = len(self.seen)
        rest = (name or _HALF for name in self._decoded[1 + seen :])
        return ["<end>", *(name.replace(_HALF, " ") or _HALF for name in self._decoded[1 : 1 + seen]), *rest]

    @cached_property
    def _decoded(self) -> list[str]:
        """After another token, since some decoders drop a text's first space."""
        anchor = self._backend.encode("a").ids
        pairs = [anchor if token in self._controls else [*anchor, token] for token in self.base_ids.tolist()]
        start = len(self._backend.decode(anchor))
        return [text[start:] for text in self._backend.decode_batch(pairs)]
