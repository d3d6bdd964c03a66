"""`serve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rejoinder
from rejoinder.cli.options import ApiKey, Candidates, Device, Host, MinScore, Port


def serve(
    models: Annotated[
        list[Path], Argument(metavar="MODEL", help="One or more. Each is served under its folder's name.")
    ],
    port: Port = 8000,
    host: Host = "127.0.0.1",
    api_key: ApiKey = None,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="A site whose pages may call from a browser. Can be repeated.")
    ] = None,
    candidates: Candidates = None,
    min_score: MinScore = None,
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
