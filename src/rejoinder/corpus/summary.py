"""What became of a corpus, in words."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any


def summary_lines(counts: Mapping[str, Any]) -> Iterator[str]:
    kinds = Counter(", ".join(filter(None, (file["format"], file["encoding"]))) for file in counts["files"])
    read_as = "; ".join(kind if len(counts["files"]) == 1 else f"{n:,} × {kind}" for kind, n in kinds.most_common())
    splits = ", ".join(f"{count:,} {split}" for split, count in counts["splits"].items())
    yield f"Read {counts['read']:,} pairs{read_as and f' ({read_as})'} and kept {counts['kept']:,}: {splits}."
    yield from (f"Dropped {count:,}: {reason}." for reason, count in counts["dropped"].items())
    if counts["incomplete"]:
        yield f"Passed over {counts['incomplete']:,} rows with an empty post or reply."
    yield from (f"Passed over {count:,}: {reason}." for reason, count in counts["passed_over"].items())
    if counts["masked"]:
        yield f"Masked e-mail addresses or phone, card and account numbers in {counts['masked']:,} of the pairs."
    yield from overlap_lines(counts["overlap"])


def overlap_lines(overlap: Mapping[str, int]) -> Iterator[str]:
    for split, count in overlap.items():
        yield f"Overlap: {count:,} of your {split} pairs are also in an earlier split, and flatter a model."
