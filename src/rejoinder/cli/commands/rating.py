"""`rate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rejoinder
from rejoinder.cli.options import DATA, ApiKey, AsJson, Decoding, Device, Host, Port, Split
from rejoinder.cli.reading import reads_files
from rejoinder.corpus.reading import Reading


@reads_files
def rate(
    out: Annotated[Path, Option(metavar="FILE", help="Where the answers are saved. One that exists is resumed.")],
    models: Annotated[
        list[Path] | None, Argument(metavar="MODEL", help="For a new file. Differences are from the first.")
    ] = None,
    data: Annotated[list[Path] | None, DATA] = None,
    rubric: Annotated[
        str | None,
        Option(
            metavar="overall|aspects", help="One grade, or fluency, relevance and informativeness. [default: overall]"
        ),
    ] = None,
    function: Annotated[str | None, Option(metavar="F", help="Ask models for it, and raters whether it is so.")] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Posts to rate, spread evenly. [default: 100]")] = None,
    split: Split = None,
    decoding: Decoding = None,
    seed: Annotated[int | None, Option(metavar="N", help="For --decoding sample. [default: 0]")] = None,
    rater: Annotated[str | None, Option(metavar="NAME", help="Start the page under this name.")] = None,
    summary: Annotated[bool, Option("--summary", help="Sum up the answers so far, and serve no page.")] = False,
    port: Port = 8001,
    host: Host = "127.0.0.1",
    api_key: ApiKey = None,
    device: Device = "auto",
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Have people rate replies blind, and sum up their grades."""
    from rejoinder.cli.ratings import show_ratings

    rows = rejoinder.rate(
        models or (),
        data=data or None,
        out=out,
        rubric=rubric,
        function=function,
        limit=limit,
        split=split,
        decoding=decoding,
        seed=seed,
        rater=rater,
        summary=summary,
        host=host,
        port=port,
        api_key=api_key,
        device=device,
        **reading,
    )
    show_ratings(rows, as_json)
