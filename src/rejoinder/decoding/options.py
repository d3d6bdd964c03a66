"""How to decode."""

import math
from dataclasses import dataclass

from rejoinder.errors import RejoinderError
from rejoinder.settings import MAX_SEED, check_choice, check_number

DECODINGS = ("best", "beam", "greedy", "sample", "mmi")
MAX_REPLIES = 64
MAX_POST_CHARACTERS = 100_000
LOWEST_TEMPERATURE = 0.01


@dataclass(frozen=True)
class Options:
    n: int = 1
    decoding: str = "best"
    seed: int | None = None
    temperature: float = 1.0
    top_p: float = 1.0
    min_score: float = -math.inf

    @classmethod
    def checked(
        cls,
        n: int = 1,
        decoding: str | None = None,
        seed: int | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        min_score: float | None = None,
        choosing: bool = False,
    ) -> "Options":
        """A temperature or a top-p asks for sampling, since no other decoding could heed it. `choosing` means
        that there are candidates.
        """
        shaped = temperature is not None or top_p is not None
        decoding = check_choice("decoding", decoding or ("sample" if shaped else "best"), DECODINGS)
        if shaped and decoding != "sample":
            raise RejoinderError(f"Temperature and top-p apply to sampling, not to {decoding}. Use --decoding sample.")
        if decoding != "best" and choosing:
            raise RejoinderError(f"--candidates chooses replies, and {decoding} writes them. Leave one of the two out.")
        if decoding != "best" and min_score is not None:
            raise RejoinderError(f"--min-score needs scores that compare across posts. Use best, not {decoding}.")
        return cls(
            check_number("n", n, 1, MAX_REPLIES, whole=True),
            decoding,
            None if seed is None else check_number("seed", seed, 0, MAX_SEED, whole=True),
            1.0 if temperature is None else check_number("temperature", temperature, LOWEST_TEMPERATURE, 100),
            1.0 if top_p is None else check_number("top-p", top_p, 0, 1),
            -math.inf if min_score is None else check_number("min-score", min_score, 0, 1),
        )
