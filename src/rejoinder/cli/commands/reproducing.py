"""`reproduce`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rejoinder
from rejoinder.cli import output
from rejoinder.cli.options import DATA, AsJson, Device, Force, Quiet
from rejoinder.cli.reading import reads_files
from rejoinder.corpus.reading import Reading


@reads_files
def reproduce(
    experiment: Annotated[str, Argument(metavar="coherence|functions", help="Zhang et al. 2018, or Gao et al. 2020.")],
    data: Annotated[list[Path], DATA],
    out: Annotated[Path, Option(metavar="FOLDER", help="For the results, the report and the models.")],
    budget: Annotated[
        str, Option(metavar="quick|cpu|paper", help="Three minutes, an hour, or a day on a GPU.")
    ] = "cpu",
    ratings: Annotated[
        list[Path] | None, Option(metavar="FILE", help="People's ratings, for coherence's Table 1.")
    ] = None,
    task: Annotated[
        list[str] | None, Option(metavar="POST>REPLY", help="A task to learn. [default: by frequency]")
    ] = None,
    judge: Annotated[bool, Option(help="Lift and fluency, if the extra 'pretrained' is installed.")] = True,
    steps: Annotated[int | None, Option(metavar="N", help="Updates for every model, in place of its minutes.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Sets the first weights, the batches and the examples.")] = 0,
    device: Device = "auto",
    force: Force = False,
    quiet: Quiet = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Run a paper's whole experiment, and check its claims."""
    results = rejoinder.reproduce(
        experiment,
        data=data,
        out=out,
        budget=budget,
        ratings=ratings or (),
        tasks=task or (),
        judge=judge,
        steps=steps,
        seed=seed,
        device=device,
        force=force,
        quiet=quiet,
        **reading,
    )
    output.show_claims(results["claims"], out, as_json)
