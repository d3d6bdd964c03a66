"""`train`, `reinforce` and `adapt`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rejoinder
from rejoinder.cli import output
from rejoinder.cli.options import AsJson, Config, Corpus, Device, Force, Mask, Minutes, Model, ModelOut, Quiet, Steps
from rejoinder.cli.reading import reads_files
from rejoinder.corpus.reading import Reading
from rejoinder.settings import REWARDS


@reads_files
def train(
    corpus: Corpus,
    out: ModelOut,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Annotated[int, Option(metavar="N", help="Sets the first weights and the order of the pairs.")] = 0,
    functions: Annotated[str, Option(metavar="auto|none", help="auto labels what has no label.")] = "auto",
    backbone: Annotated[
        str, Option(metavar="lstm|NAME", help="A pretrained language model's name or folder suits a small corpus.")
    ] = "lstm",
    method: Annotated[str, Option(metavar="mle|maml|sml", help="Likelihood alone, or then meta-learning.")] = "mle",
    reward: Annotated[
        str,
        Option(metavar="auto|none|NAME", help="auto adds scorers; none is likelihood alone; a NAME also reinforces."),
    ] = "auto",
    mask: Mask = True,
    config: Config = None,
    device: Device = "auto",
    force: Force = False,
    quiet: Quiet = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Train a reply model."""
    started = _process_start()
    bot = rejoinder.train(
        corpus,
        out=out,
        minutes=minutes,
        steps=steps,
        seed=seed,
        functions=functions,
        backbone=backbone,
        method=method,
        mask=mask,
        reward=reward,
        config=config,
        device=device,
        force=force,
        quiet=quiet,
        started=started,
        **reading,
    )
    if _leads():
        output.show_trained(bot, as_json)


@reads_files
def reinforce(
    model: Model,
    corpus: Corpus,
    out: ModelOut,
    minutes: Minutes = None,
    steps: Steps = None,
    reward: Annotated[
        str, Option(metavar="NAME", help=f"One of {', '.join(REWARDS)}; several joined by +; or none, as a control.")
    ] = "coherence",
    seed: Annotated[int, Option(metavar="N", help="Sets the order of the pairs and the drawn replies.")] = 0,
    config: Config = None,
    device: Device = "auto",
    force: Force = False,
    quiet: Quiet = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Train a model further, on a reward for fitting the post."""
    started = _process_start()
    bot = rejoinder.reinforce(
        model,
        corpus,
        out=out,
        minutes=minutes,
        steps=steps,
        reward=reward,
        seed=seed,
        config=config,
        device=device,
        force=force,
        quiet=quiet,
        started=started,
        **reading,
    )
    if _leads():
        output.show_trained(bot, as_json)


@reads_files
def adapt(
    model: Model,
    examples: Annotated[
        list[Path], Argument(metavar="EXAMPLES", help="Files of pairs whose replies have the function.")
    ],
    function: Annotated[str, Option(metavar="NAME", help="What to call it.")],
    out: ModelOut,
    data: Annotated[Path | None, Option(metavar="CORPUS", help="Lends more posts to try the function on.")] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Updates to make. [default: as many as it needs]")] = None,
    seed: Annotated[int, Option(metavar="N", help="Sets the replies that the examples are told from.")] = 0,
    config: Config = None,
    device: Device = "auto",
    force: Force = False,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Teach a model a new or rare function from a few examples."""
    from rejoinder.cli import functions

    bot = rejoinder.adapt(
        model,
        examples,
        function=function,
        out=out,
        data=data,
        steps=steps,
        seed=seed,
        config=config,
        device=device,
        force=force,
        **reading,
    )
    if _leads():
        functions.show_taught(bot, function, as_json)


def _leads() -> bool:
    """Under torchrun, one process speaks for all."""
    from rejoinder.training.ranks import Ranks

    return Ranks.launched().leads


def _process_start() -> float:
    """Start-up counts against --minutes too."""
    return time.monotonic() - time.process_time()
