"""`evaluate` and `demo`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rejoinder
from rejoinder.cli.options import DATA, AsJson, Candidates, Decoding, Device, Force, Quiet, Split
from rejoinder.cli.reading import reads_files
from rejoinder.corpus.reading import Reading


def demo(
    out: Annotated[Path | None, Option(metavar="MODEL", help="Keep the model in this folder.")] = None,
    minutes: Annotated[float, Option(metavar="N", help="Time to train for.")] = 3.0,
    force: Force = False,
) -> None:
    """Train on real public chats, then show replies and measures."""
    from rejoinder.cli import measures

    bot, rows = rejoinder.demo(out=out, minutes=minutes, force=force)
    measures.show_demo(bot, rows, out)


@reads_files
def evaluate(
    models: Annotated[list[Path], Argument(metavar="MODEL", help="One or more. Differences are from the first.")],
    data: Annotated[list[Path], DATA],
    split: Split = None,
    limit: Annotated[int | None, Option(metavar="N", help="Measure on only this many, spread evenly.")] = None,
    decoding: Decoding = None,
    seed: Annotated[int, Option(metavar="N", help="For --decoding sample.")] = 0,
    candidates: Candidates = None,
    hits: Annotated[bool, Option(help="Hit rates, from ten replies to each of 1,000 training posts.")] = True,
    steering: Annotated[bool, Option(help="Function accuracy, from asking 200 posts for each function.")] = True,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page with curves and replies.")
    ] = None,
    heat_map: Annotated[Path | None, Option(metavar="FILE.png", help="Draw the first model's task attention.")] = None,
    judge: Annotated[bool, Option("--judge", help="Add lift and fluency. Slow; needs the extra 'pretrained'.")] = False,
    judge_model: Annotated[str | None, Option(metavar="NAME", help="Judge with this hub model or folder.")] = None,
    device: Device = "auto",
    force: Force = False,
    quiet: Quiet = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Measure models beside four baselines, with intervals."""
    from rejoinder.cli import measures

    rows = rejoinder.evaluate(
        models,
        data=data,
        split=split,
        limit=limit,
        decoding=decoding,
        seed=seed,
        candidates=candidates,
        hits=hits,
        steering=steering,
        report=report,
        heat_map=heat_map,
        judge=judge_model or judge,
        device=device,
        force=force,
        quiet=quiet,
        **reading,
    )
    measures.show_measures(rows, as_json)
