"""A lossless byte-pair tokenizer, trained on the corpus.

Tokens are whole characters or runs of them. A character outside the alphabet is spelled in byte tokens, which
the model can read but never writes, so a reply cannot hold half a character.
"""

import json
import math
import random
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from itertools import chain, pairwise
from operator import iadd
from typing import Self

import numpy as np
import tokenizers
from numpy.typing import NDArray
from tokenizers import decoders, models, pre_tokenizers, trainers

from rejoinder.corpus.fragments import LONGEST_RUN, Cutter

END = 0  # ends a reply, starts the decoder and pads
LONGEST_TOKEN = LONGEST_RUN + 1  # characters, with a space
_END_NAME = "<end>"
_BYTE_NAMES = [f"<0x{byte:02X}>" for byte in range(256)]

# Merges stay inside these pieces. Letters, digits and signs never share one, so no text can spell the names above.
_LETTERS = rf" ?[\p{{L}}\p{{M}}]{{1,{LONGEST_RUN}}}"
_PIECE = _LETTERS + r"|['’]\p{Ll}{1,2}(?!\p{L})| ?\p{N}{1,3}| ?[^\s\p{L}\p{M}\p{N}]{1,8}|\s"
# A first word gets a space, to be the same token as in mid-sentence. Scripts written without spaces get none.
_SPACED_START = re.compile(r" *[^\W\u0e00-\u0eff\u2e80-\u9fff]")
_MANY_TEXTS = 1000  # in a call; from here on it is quicker to look fragments up
_MOST_KNOWN = 100_000
_SAMPLE_CHARACTERS = 2_000_000
_TEXTS_AT_ONCE = 50_000


class Tokenizer:
    """Text to token ids and back. Ids are in order of frequency, after END."""

    def __init__(self, backend: tokenizers.Tokenizer) -> None:
        self._backend = backend
        self._known = _KnownFragments(backend)

    @classmethod
    def train(cls, texts: Sequence[str], size: int, merges: bool = True) -> Self:
        """Learn at most `size` tokens, besides END and the 256 bytes, from a fixed sample of `texts`."""
        share = min(1.0, _SAMPLE_CHARACTERS / sum(map(len, texts)))
        sample = [_mark_start(text) for text in random.Random(0).sample(texts, math.ceil(share * len(texts)))]
        alphabet = _alphabet(texts, size)
        learner = _backend(models.BPE())
        trainer = trainers.BpeTrainer(
            vocab_size=size if merges else len(alphabet),
            min_frequency=3,
            initial_alphabet=alphabet,
            limit_alphabet=len(alphabet),
            show_progress=False,
        )
        learner.train_from_iterator(sample, trainer)
        learned = json.loads(learner.to_str())["model"]
        counts = Counter(chain.from_iterable(encoding.ids for encoding in learner.encode_batch_fast(sample)))
        by_frequency = sorted(learned["vocab"], key=lambda name: (-counts[learned["vocab"][name]], name))
        vocabulary = {name: token for token, name in enumerate([_END_NAME, *by_frequency, *_BYTE_NAMES])}
        pairs = [tuple(pair) for pair in learned["merges"]]
        return cls(_backend(models.BPE(vocabulary, pairs, byte_fallback=True)))

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(tokenizers.Tokenizer.from_str(text))

    def to_json(self) -> str:
        return self._backend.to_str()

    def __len__(self) -> int:
        return self._backend.get_vocab_size()

    def encode(self, texts: Iterable[str]) -> list[list[int]]:
        marked = [_mark_start(text) for text in texts]
        if len(marked) < _MANY_TEXTS:
            return [encoding.ids for encoding in self._backend.encode_batch_fast(marked)]
        fragments, bounds = self._cutter(marked)
        found = list(map(self._known.__getitem__, fragments))
        return [reduce(iadd, found[start:end], []) for start, end in pairwise(bounds)]

    def decode(self, tokens: Iterable[int]) -> str:
        text = self._backend.decode([token for token in tokens if token != END])
        return text[1:] if text.startswith(" ") and _SPACED_START.match(text) else text

    @cached_property
    def unwritable(self) -> NDArray[np.int64]:
        """The byte tokens, and any that holds a control code or the mark of an undecodable character."""
        broken = re.compile(r"<0x..>|.*[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffd].*", re.DOTALL)
        return self._tokens_matching(broken)

    @cached_property
    def blank(self) -> NDArray[np.int64]:
        """The tokens that show nothing when they stand alone."""
        return self._tokens_matching(re.compile(r"[\s\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]+"))

    @cached_property
    def texts(self) -> list[str]:
        """What each token says. END and the bytes say nothing."""
        silent = {_END_NAME, *_BYTE_NAMES}
        return ["" if name in silent else name for name in self._names]

    @cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self.texts)

    @cached_property
    def _names(self) -> list[str]:
        vocabulary = self._backend.get_vocab()
        return sorted(vocabulary, key=vocabulary.__getitem__)

    def _tokens_matching(self, pattern: re.Pattern[str]) -> NDArray[np.int64]:
        return np.array([token for token, name in enumerate(self._names) if pattern.fullmatch(name)], dtype=np.int64)


class _KnownFragments(dict[str, list[int]]):
    """Their tokens. A look-up here takes less time than one in `functools.lru_cache`."""

    def __init__(self, backend: tokenizers.Tokenizer) -> None:
        self.backend = backend

    def __missing__(self, fragment: str) -> list[int]:
        if len(self) >= _MOST_KNOWN:
            self.clear()
        tokens = self[fragment] = self.backend.encode(fragment).ids
        return tokens


def _mark_start(text: str) -> str:
    return " " + text if _SPACED_START.match(text) else text


def _alphabet(texts: Sequence[str], size: int) -> list[str]:
    """Every character seen, or in a large script the commonest, leaving a quarter of the tokens for merges."""
    counts = np.zeros(sys.maxunicode + 1, dtype=np.int64)
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        joined = " ".join(["", *texts[start : start + _TEXTS_AT_ONCE]])
        counts += np.bincount(np.frombuffer(joined.encode("utf-32-le"), dtype="<u4"), minlength=len(counts))
    seen = counts.nonzero()[0]
    return [chr(code) for code in seen[np.argsort(-counts[seen], kind="stable")][: size * 3 // 4]]


def _backend(model: models.BPE) -> tokenizers.Tokenizer:
    backend = tokenizers.Tokenizer(model)
    backend.pre_tokenizer = pre_tokenizers.Split(tokenizers.Regex(_PIECE), behavior="isolated")
    backend.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse()])
    return backend
