"""Serving models over HTTP."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack, closing

from rejoinder.api.loading import as_bot
from rejoinder.bot import Bot, Candidates
from rejoinder.decoding.options import Options
from rejoinder.errors import RejoinderError
from rejoinder.extras import check_extra
from rejoinder.files import PathName
from rejoinder.serving.address import Address, checked_key, is_loopback
from rejoinder.settings import check_number


def serve(
    models: Bot | PathName | Sequence[Bot | PathName],
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    api_key: str | None = None,
    allow_origins: Sequence[str] = (),
    candidates: Candidates | None = None,
    min_score: float | None = None,
    queue: int = 256,
    device: str = "auto",
) -> None:
    """Serve OpenAI's chat-completions API, plain endpoints and a playground, until SIGTERM or Ctrl-C.

    Any `host` but loopback needs an `api_key`, or one in REJOINDER_API_KEY. Pages at `allow_origins` may call from
    a browser. Past `queue` waiting requests, a model answers 429.
    """
    sources = [models] if isinstance(models, Bot | str | os.PathLike) else list(models)
    if not sources:
        raise RejoinderError("Name at least one model to serve.")
    address = Address.of(host, port)
    api_key = checked_key(api_key, address)
    origins = [_checked_origin(origin) for origin in allow_origins]
    Options.checked(min_score=min_score)
    check_number("queue", queue, 1, 10_000, whole=True)
    if candidates is not None and not isinstance(candidates, str | os.PathLike):
        candidates = list(candidates)
    check_extra("serve")

    with address.bind() as listener, ExitStack() as stack:
        bots = [as_bot(source, device) for source in sources]

        from rejoinder.serving.app import build_app
        from rejoinder.serving.names import distinct_names
        from rejoinder.serving.runner import Runner
        from rejoinder.serving.served import Rules, Served

        served = {}
        for name, bot in zip(distinct_names([bot.name for bot in bots]), bots, strict=True):
            served[name] = stack.enter_context(closing(Served(bot, Rules(candidates, min_score, queue))))
            served[name].warm_up()

        def announce(url: str) -> None:
            print(f"Serving {', '.join(served)} at {url}", flush=True)

        app = build_app(served, on_loopback=is_loopback(address.host), api_key=api_key, origins=origins)
        Runner(app, listener, announce).run_until_stopped()


def _checked_origin(origin: str) -> str:
    if not (found := re.fullmatch(r"([a-z][\w+.-]*://[^/*\s]+)/?", origin.lower())):
        raise RejoinderError(f'"{origin}" is no origin. Give a scheme and a host, such as http://localhost:3000.')
    return found[1]
