"""`prepare` and `label`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rejoinder
from rejoinder.cli import output
from rejoinder.cli.options import AsJson, Corpus, Force, Mask
from rejoinder.cli.reading import reads_files
from rejoinder.corpus.reading import Reading


@reads_files
def prepare(
    files: Corpus,
    out: Annotated[Path, Option(metavar="FOLDER", help="The folder to write the three splits to.")],
    mask: Mask = True,
    force: Force = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Read, mask, split and count pairs."""
    output.show_counts(rejoinder.prepare(files, out=out, mask=mask, force=force, **reading), as_json)


@reads_files
def label(
    file: Annotated[Path, Argument(metavar="FILE", help="A text a line, or a file of pairs.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the labelled rows as .jsonl, .csv or .tsv.")] = None,
    builtin: Annotated[bool, Option("--builtin", help="Ignore the labels that the pairs carry.")] = False,
    force: Force = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Give each text its sentence function, and count them."""
    from rejoinder.cli import functions

    labels = rejoinder.label(file, out=out, builtin=builtin, force=force, **reading)
    functions.show_labels(labels, as_json, written=out is not None)
