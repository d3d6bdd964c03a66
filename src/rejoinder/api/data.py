"""The verbs that need no model."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Unpack

from rejoinder.corpus.pairs import Pair, as_pairs
from rejoinder.corpus.readers import read_texts
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.writers import check_file_destination, write_records
from rejoinder.errors import RejoinderError
from rejoinder.files import PathName
from rejoinder.functions.labels import Label, as_records, label_rows
from rejoinder.storage import CORPUS_FOLDER

CorpusSource = Corpus | PathName | Sequence[PathName]


def prepare(
    files: PathName | Sequence[PathName],
    *,
    out: PathName,
    mask: bool = True,
    force: bool = False,
    **reading: Unpack[Reading],
) -> dict[str, Any]:
    """Read, mask and split pairs, write them to the folder `out`, and return the counts."""
    with CORPUS_FOLDER.claim(Path(out), force):
        corpus = as_corpus(files, reading, mask)
        corpus.save(Path(out), force)
    return corpus.counts()


def label(
    texts: PathName | Iterable[str | Pair],
    *,
    out: PathName | None = None,
    builtin: bool = False,
    force: bool = False,
    **reading: Unpack[Reading],
) -> list[Label]:
    """The function of each text, or of each side of each pair, in a file or a list, just as `train` would give it.

    Labels that pairs carry are kept and learned from, unless `builtin` asks for the built-in labeller's alone.
    """
    source = Path(texts) if isinstance(texts, str | os.PathLike) else None
    if out is not None:
        check_file_destination(Path(out), force, source)
    if isinstance(texts, str | os.PathLike):
        rows = read_texts(Path(texts), reading)
    else:
        rows = as_pairs(("", text) if isinstance(text, str) else text for text in texts)
    labels = label_rows(rows, keep=not builtin)
    if out is not None:
        write_records(Path(out), as_records(rows, labels))
    return labels


def as_corpus(source: CorpusSource, reading: Reading, mask: bool = True) -> Corpus:
    if isinstance(source, Corpus):
        return source
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if not paths:
        raise RejoinderError("Name at least one file of pairs.")
    return Corpus.read([Path(path) for path in paths], reading, mask)
