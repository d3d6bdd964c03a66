"""What became of everything that was read."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Account:
    """Filled in while reading."""

    files: list[dict[str, Any]] = field(default_factory=list)  # each one's file, format, encoding and pairs
    dropped: Counter[str] = field(default_factory=Counter)  # pairs that were read and not yielded, by reason
    passed_over: Counter[str] = field(default_factory=Counter)  # what never made a pair, by reason
    incomplete: int = 0  # rows with an empty side
