"""Texts cut where no token can reach across, into fragments that come again and again.

A fragment has the same tokens alone as in its text. That holds before a space, which opens one of the tokenizer's
pieces, and beside a Chinese character wherever no token holds the two neighbours.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

LONGEST_RUN = 32  # letters in a piece. A longer run is divided by counting from its start, so it is never cut here

_CHINESE = slice(0x4E00, 0xA000)
_SURELY_NO_LETTERS = (slice(0, 0x41), slice(0x2000, 0x2070), slice(0x3000, 0x3003), slice(0xFF01, 0xFF21))
_SIDE = 1024  # of the table of neighbours. Two that share a cell only lose a cut


class Cutter:
    def __init__(self, token_texts: Iterable[str]) -> None:
        self._joined = np.zeros((_SIDE, _SIDE), dtype=bool)
        for left, right in {neighbours for text in token_texts for neighbours in pairwise(text)}:
            self._joined[ord(left) % _SIDE, ord(right) % _SIDE] = True
        self._is_chinese, self._is_sign = np.zeros((2, 0x110000), dtype=bool)
        self._is_chinese[_CHINESE] = self._is_sign[np.r_[_SURELY_NO_LETTERS]] = True

    def __call__(self, texts: Sequence[str]) -> tuple[list[str], list[int]]:
        """The fragments of all the texts, and how many come before each text and after the last."""
        whole, bounds = "".join(texts), np.cumsum([0, *map(len, texts)])
        codes = np.frombuffer(whole.encode("utf-32-le"), dtype="<u4")
        cuts = np.append(codes == ord(" "), True)
        cuts[bounds] = True
        if (chinese := self._is_chinese[codes]).any():
            signs = self._is_sign[codes]
            runs = (cuts[:-1] | signs).cumsum()
            # Not after another letter: whether "'s" is a piece depends on what follows it.
            beside = chinese[:-1] | (signs[:-1] & chinese[1:])
            apart = ~self._joined[codes[:-1] % _SIDE, codes[1:] % _SIDE]
            cuts[1:-1] |= beside & apart & (np.bincount(runs) <= LONGEST_RUN)[runs[1:]]
        places = cuts.nonzero()[0]
        return [whole[start:end] for start, end in pairwise(places.tolist())], places.searchsorted(bounds).tolist()
