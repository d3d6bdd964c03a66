"""A server, and its clients. Those are bare sockets in one thread, since they share the processor with it."""

import asyncio
import json
import re
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import product


class Server(NamedTuple):
    port: int
    pid: int


class Answer(NamedTuple):
    seconds: float
    body: dict[str, Any]


@contextmanager
def serving(model: Path) -> Iterator[Server]:
    command = [*product.COMMAND, "serve", str(model), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Server(int(server.stdout.readline().rpartition(":")[2]), server.pid)
        finally:
            server.terminate()


async def ask(server: Server, path: str, bodies: Iterable[dict[str, Any]], clients: int = 1) -> list[Answer]:
    """Each client sends the next body when its last is answered."""
    shared = iter(bodies)
    return list(chain(*await asyncio.gather(*(_client(server.port, path, shared) for _ in range(clients)))))


async def _client(port: int, path: str, bodies: Iterator[dict[str, Any]]) -> list[Answer]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    answers = []
    for body in map(json.dumps, bodies):
        started = time.perf_counter()
        writer.write(
            f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        answer = json.loads(await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1])))
        answers.append(Answer(time.perf_counter() - started, answer))
    writer.close()
    return answers
