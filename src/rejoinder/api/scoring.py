"""Scoring pairs."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import TYPE_CHECKING, Unpack

from rejoinder.api.loading import as_bot
from rejoinder.bot import Bot
from rejoinder.corpus.readers import Rows, read_rows
from rejoinder.corpus.reading import Reading
from rejoinder.errors import RejoinderError
from rejoinder.extras import check_extra
from rejoinder.files import PathName
from rejoinder.settings import (
    PRETRAINED_SCORERS,
    SCORERS,
    CoherenceSettings,
    Settings,
    check_choice,
)

if TYPE_CHECKING:
    from rejoinder.coherence.scorer import Scorer


def score(
    pairs: Rows,
    *,
    model: Bot | PathName | None = None,
    scorer: str | None = None,
    encoder: PathName | None = None,
    language_model: PathName | None = None,
    device: str = "auto",
    **reading: Unpack[Reading],
) -> list[float]:
    """How well each reply fits its post, for every row of files or of a list. Higher is better.

    The scorer is the model's "coherence" or, with no model, "relevance". `encoder` and `language_model` name other
    pretrained models for the scorers that use one.
    """
    name = check_choice("scorer", scorer or ("relevance" if model is None else "coherence"), SCORERS)
    given = {"encoder": encoder, "language_model": language_model}
    chosen = {key: os.fspath(value) for key, value in given.items() if value is not None}
    rows = read_rows(pairs, reading)[0]
    if name in PRETRAINED_SCORERS:
        return _pretrained_scorer(name, Settings.load({"coherence": chosen}).coherence, device)(rows).tolist()
    if model is None or chosen:
        raise RejoinderError(
            f"The {name} scorer is learned with a model. Give it --model, and no pretrained one, "
            f"or choose from {', '.join(PRETRAINED_SCORERS)}."
        )
    return as_bot(model, device).score(rows, scorer=name)


@lru_cache(maxsize=2)
def _pretrained_scorer(name: str, settings: CoherenceSettings, device: str) -> Scorer:
    """Kept, since opening its models takes seconds."""
    check_extra("pretrained")

    from rejoinder.coherence.catalogue import pretrained_scorer

    return pretrained_scorer(name, settings, device)
