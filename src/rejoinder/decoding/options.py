"""How to decode."""

from dataclasses import dataclass

from rejoinder.errors import RejoinderError
from rejoinder.settings import MAX_SEED, check_choice, check_number

DECODINGS = ("best", "beam", "greedy", "sample")
MAX_REPLIES = 64
MAX_POST_CHARACTERS = 100_000


@dataclass(frozen=True)
class Options:
    n: int = 1
    decoding: str = "best"
    seed: int | None = None
    temperature: float = 1.0
    top_p: float = 1.0

    @classmethod
    def checked(
        cls, n: int, decoding: str | None, seed: int | None, temperature: float | None, top_p: float | None
    ) -> "Options":
        """A temperature or a top-p asks for sampling, since no other decoding could heed it."""
        shaped = temperature is not None or top_p is not None
        decoding = check_choice("decoding", decoding or ("sample" if shaped else "best"), DECODINGS)
        if shaped and decoding != "sample":
            raise RejoinderError(f"Temperature and top-p apply to sampling, not to {decoding}. Use --decoding sample.")
        return cls(
            check_number("n", n, 1, MAX_REPLIES, whole=True),
            decoding,
            None if seed is None else check_number("seed", seed, 0, MAX_SEED, whole=True),
            1.0 if temperature is None else check_number("temperature", temperature, 0.01, 100),
            1.0 if top_p is None else check_number("top-p", top_p, 0, 1),
        )
