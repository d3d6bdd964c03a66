"""The server's latency for one client, and its speed, errors and memory under many, against `reply --input`.

python benchmarks/serving.py CORPUS MODEL [--seconds 60] [--clients 32] [-n 1] [--temperature T]

Memory is read from /proc.
"""

import argparse
import asyncio
import itertools
import json
import random
import re
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import product
from clients import Answer, Server, ask, serving

from rejoinder.corpus.splits import Corpus

CHAT = "/v1/chat/completions"
MEMORY_READINGS = 10


def chats(posts: Iterable[str], **options: Any) -> Iterator[dict[str, Any]]:
    for seed, post in enumerate(posts):
        yield {"messages": [{"role": "user", "content": post}], "seed": seed, **options}


async def crowd(server: Server, bodies: Iterator[dict[str, Any]], clients: int, seconds: float) -> dict[str, Any]:
    started = time.perf_counter()
    in_time = itertools.takewhile(lambda _: time.perf_counter() < started + seconds, bodies)
    running, memory = asyncio.create_task(ask(server, CHAT, in_time, clients)), []
    for _ in range(MEMORY_READINGS):
        await asyncio.sleep(seconds / MEMORY_READINGS)
        memory.append(int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) // 1024)
    answers = await running
    speed = sum(map(replies, answers)) / (time.perf_counter() - started)
    return {"replies_per_second": speed, **summary(answers), "mebibytes": memory}


def replies(answer: Answer) -> int:
    return sum(bool(choice["message"]["content"]) for choice in answer.body.get("choices", []))


def summary(answers: list[Answer]) -> dict[str, Any]:
    median, slow = np.percentile([answer.seconds for answer in answers], [50, 95]) * 1000
    errors = sum(not replies(answer) for answer in answers)
    return {"requests": len(answers), "errors": errors, "median_ms": median, "percentile_95_ms": slow}


def command_speed(model: Path, posts: list[str], n: int, temperature: float | None) -> float:
    """Replies a second without the command's start, which would flatter the server."""
    options = ["-n", n, *([] if temperature is None else ["--temperature", temperature])]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "posts.jsonl"
        file.write_text("".join(json.dumps({"post": post}) + "\n" for post in posts))
        start = min(product.run("reply", model, "Hello", *options) for _ in range(2))
        whole = product.run("reply", model, "--input", file, *options)
    speed = n * len(posts) / (whole - start)
    product.report("reply --input", replies_per_second=speed, with_its_start=n * len(posts) / whole)
    return speed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--posts", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("-n", type=int, default=1, help="replies for each request of the many clients")
    parser.add_argument("--temperature", type=float)
    given = parser.parse_args()
    posts = [pair.post for pair in Corpus.read([given.corpus]).test]
    posts = random.Random(0).sample(posts, min(given.posts, len(posts)))
    alone = command_speed(given.model, posts, given.n, given.temperature)

    with serving(given.model) as server:
        answers = asyncio.run(ask(server, CHAT, chats(posts[::10], n=3, temperature=given.temperature)))
        product.report("one client, three replies", **summary(answers))
        bodies = chats(itertools.cycle(posts), n=given.n, temperature=given.temperature)
        figures = asyncio.run(crowd(server, bodies, given.clients, given.seconds))
        share = figures["replies_per_second"] / alone
        product.report(f"{given.clients} clients", share_of_reply_input=share, **figures)


if __name__ == "__main__":
    main()
