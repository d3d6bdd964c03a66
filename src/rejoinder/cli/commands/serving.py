"""`serve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rejoinder
from rejoinder.cli.options import Candidates, Device


def serve(
    models: Annotated[list[Path], Argument(metavar="MODEL...", help="Each is served under its folder's name.")],
    port: Annotated[int, Option(metavar="N", help="0 takes any free one.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs an API key.")] = "127.0.0.1",
    api_key: Annotated[
        str | None, Option(metavar="KEY", help="What clients must send. [default: $REJOINDER_API_KEY]")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="A site whose pages may call from a browser. Can be repeated.")
    ] = None,
    candidates: Candidates = None,
    min_score: Annotated[float | None, Option(help="Give no reply that scores less, on a scale of 0 to 1.")] = None,
    queue: Annotated[int, Option(metavar="N", help="Requests that may wait for a model. More get 429.")] = 256,
    device: Device = "auto",
) -> None:
    """Serve OpenAI's chat API, and a page to try models on."""
    rejoinder.serve(
        models,
        host=host,
        port=port,
        api_key=api_key,
        allow_origins=allow_origin or (),
        candidates=candidates,
        min_score=min_score,
        queue=queue,
        device=device,
    )
