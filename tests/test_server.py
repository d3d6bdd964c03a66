import asyncio
import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import openai
import pytest
from conftest import THINGS
from servers import PATIENCE, held, said, serving, wait_until

import rejoinder
from rejoinder import Bot, RejoinderError
from rejoinder.serving.batching import Job, Lane
from rejoinder.serving.guards import MAX_BODY_BYTES, BodyLimit
from rejoinder.serving.served import Rules

POST = "We enjoy tea."
JSON = {"Content-Type": "application/json"}
FRIEND = "http://localhost:3000"


class Watched(Bot):
    """Notes its batches, and fails on one post."""

    def __init__(self, bot):
        super().__init__(bot.model)
        self.batches = []

    def answer(self, pairs, *rest, **options):
        self.batches.append([pair.post for pair in pairs])
        if secret := next((post for post in self.batches[-1] if "secret" in post), None):
            raise ValueError(secret)
        return super().answer(pairs, *rest, **options)


@pytest.fixture(scope="module")
def server(bot):
    with serving({"bot": Watched(bot)}, Rules(queue=16), origins=[FRIEND]) as running:
        yield running


def queued(server, pool, bodies, lane="light"):
    """Requests that wait in this order, behind one that the lane has taken. The lane must be held."""
    lane, futures = getattr(server.models["bot"], lane), []
    wait_until(lambda: not lane.busy)
    for count, body in enumerate([bodies[0], *bodies]):
        futures.append(pool.submit(server.http.post, "/reply", json=body))
        wait_until(lambda count=count: lane.busy and len(lane.waiting) == count)
    return futures[1:]


def together(server, bodies):
    """The responses, and the batches that gave them."""
    served = server.models["bot"]
    served.bot.batches.clear()
    with ThreadPoolExecutor(20) as pool, held(served.light):
        futures = queued(server, pool, bodies)
    return [future.result() for future in futures], served.bot.batches[1:]


def sent(server, post):
    """A connection on which a request has been written."""
    connection = socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), PATIENCE)
    body, head = json.dumps({"post": post}), "POST /reply HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
    connection.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
    return connection


def test_waiting_requests_share_batches_and_get_what_each_would_alone(server, bot):
    functions = [None, "question", "exclamation"]
    sampled = [{"temperature": 1.5, "seed": seed, "function": functions[seed % 3]} for seed in range(6)]
    asked = [*sampled, {}, {"function": "question"}, {"function": "statement"}, {}, {"n": 2}, {"top_p": 0.5, "seed": 1}]
    bodies = [{"post": f"We enjoy {thing}.", **options} for thing, options in zip(THINGS, asked, strict=True)]
    responses, batches = together(server, bodies)
    assert list(map(len, batches)) == [6, 2, 2, 1, 1]
    for body, response in zip(bodies, responses, strict=True):
        assert [reply["text"] for reply in response.json()["replies"]] == [reply.text for reply in bot.reply(**body)]


def test_a_taught_function_keeps_its_own_weights_among_other_requests():
    taught = rejoinder.load(Path(__file__).parent / "models" / "format-3")
    functions = ["offer", "question", "offer", "statement"]
    bodies = [{"post": POST, "function": name, "top_p": 0.9, "seed": seed} for seed, name in enumerate(functions)]
    with serving({"bot": Watched(taught)}) as server:
        responses, batches = together(server, bodies)
    assert list(map(len, batches)) == [2, 2]
    assert [response.json()["replies"][0]["text"] for response in responses] == [
        taught.reply(**body)[0].text for body in bodies
    ]


def test_unseeded_requests_in_one_batch_get_their_own_draws(server):
    responses, batches = together(server, [{"post": POST, "temperature": 2}] * 12)
    assert len(batches) == 1 and len({response.text for response in responses}) > 1


def test_a_failure_spares_its_batch_mates_and_logs_no_text(server, caplog):
    responses, batches = together(server, [{"post": post} for post in [POST, POST, "my secret", POST]])
    assert len(batches[0]) == 4 and [response.status_code for response in responses] == [200, 200, 500, 200]
    assert "ValueError" in caplog.text and "my secret" not in caplog.text + responses[2].text


def test_heavy_requests_fill_only_their_own_queue_and_then_get_429(server):
    heavy = {"post": POST, "n": 40, "decoding": "greedy"}
    with ThreadPoolExecutor(3) as pool, held(server.models["bot"].heavy):
        futures = queued(server, pool, [heavy] * 2, "heavy")
        with pytest.raises(openai.RateLimitError) as refused:
            server.openai.chat.completions.create(model="bot", messages=said(POST), n=6)
        assert refused.value.response.headers["Retry-After"] == "1"
        assert server.http.post("/reply", json={"post": POST, "n": 3}).status_code == 200
    assert [future.result().status_code for future in futures] == [200, 200]


def test_a_client_that_leaves_gives_up_its_place_and_costs_no_work(server, caplog):
    served = server.models["bot"]
    with ThreadPoolExecutor(2) as pool, held(served.light):
        queued(server, pool, [{"post": POST}])
        with sent(server, "gone"):
            wait_until(lambda: len(served.light.waiting) == 2)
        wait_until(lambda: len(served.light.waiting) == 1)
    assert not any("gone" in batch for batch in served.bot.batches) and not caplog.records


def test_a_batch_is_bounded_and_the_oldest_job_goes_next():
    calls = []

    def work(items):
        calls.append(items)
        return [-item for item in items]

    async def run(lane):
        return await asyncio.gather(*(lane.submit(Job(item % 2, work, item)) for item in range(7)))

    lane = Lane(batch_weight=2, queue_weight=7)
    with lane.thread:
        assert asyncio.run(run(lane)) == [-item for item in range(7)]
    assert calls == [[0, 2], [1, 3], [4, 6], [5]]


def test_stopping_finishes_what_was_accepted(bot):
    with serving({"bot": bot}) as server, ExitStack() as stack:
        with held(server.models["bot"].light):
            connections = [stack.enter_context(sent(server, POST)) for _ in range(40)]
            server.runner.stop()
            wait_until(lambda: server.runner.listener.fileno() < 0)
        assert {connection.recv(12) for connection in connections} == {b"HTTP/1.1 200"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1234", "Origin": "http://localhost:1234"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Origin": FRIEND}, 200),
        ({"Host": "site.example"}, 403),
        ({"Host": "127.0.0.1.site.example"}, 403),
        ({"Host": "localhost:1@site.example"}, 403),
        ({"Host": "site.example", "Origin": "http://site.example"}, 403),
        ({"Origin": "http://site.example"}, 403),
        ({"Origin": "http://localhost:3001"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_on_loopback_foreign_hosts_and_origins_are_refused(server, headers, status):
    response = server.http.get("/v1/models", headers=headers)
    assert (response.status_code, "error" in response.json()) == (status, status == 403)
    assert ("Access-Control-Allow-Origin" in response.headers) == (headers.get("Origin") == FRIEND)


def test_a_key_guards_all_that_reaches_a_model(bot):
    with serving({"bot": bot}, api_key="sesame", on_loopback=False, origins=[FRIEND]) as server:
        assert server.openai.models.list(extra_headers={"Host": "site.example"}).data
        with pytest.raises(openai.AuthenticationError):
            server.openai.with_options(api_key="sesam").models.list()
        assert server.http.get("/v1/models", headers={b"Authorization": b"Bearer \xff"}).status_code == 401
        for path, operations in server.http.get("/openapi.json").json()["paths"].items():
            for method, operation in operations.items():
                expected = (200, False) if path == "/health" else (401, True)
                assert (server.http.request(method, path).status_code, bool(operation["security"])) == expected
        asking = {"Origin": FRIEND, "Access-Control-Request-Method": "POST"}
        assert server.http.options("/reply", headers=asking).status_code == 200


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("excess", "status"), [(0, 200), (1, 413)])
def test_the_body_may_be_one_mebibyte(server, chunked, excess, status):
    body = b'{"text": "Hi"}'.ljust(MAX_BODY_BYTES + excess)
    response = server.http.post("/label", content=iter([body[:9], body[9:]]) if chunked else body, headers=JSON)
    assert response.status_code == status


def test_a_body_that_stalls_is_given_up():
    messages = []

    async def send(message):
        messages.append(message)

    asyncio.run(BodyLimit(None, seconds=0.01)({"type": "http", "headers": []}, asyncio.Event().wait, send))
    assert messages[0]["status"] == 408


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"host": "0.0.0.0"}, "needs an API key"),
        ({"api_key": ""}, "must fit in a header"),
        ({"port": 70_000}, "port"),
        ({"queue": 0}, "queue"),
        ({"allow_origins": ["*"]}, "no origin"),
        ({"candidates": "absent.txt"}, "absent.txt"),
        ({"models": []}, "at least one"),
    ],
)
def test_bad_options_are_refused_before_serving(bot, monkeypatch, options, message):
    monkeypatch.setenv("REJOINDER_API_KEY", "")
    monkeypatch.setattr("rejoinder.serving.runner.Runner", None)
    with pytest.raises(RejoinderError, match=message):
        rejoinder.serve(**{"models": bot, "port": 0, **options})


def test_a_port_in_use_and_a_missing_extra_say_what_to_do(server, bot, monkeypatch):
    port = httpx.URL(server.url).port
    with pytest.raises(RejoinderError, match=f"Port {port} is in use"):
        rejoinder.serve(bot, port=port)
    monkeypatch.setattr("rejoinder.extras.find_spec", lambda _: None)
    with pytest.raises(RejoinderError, match=r"pip install .*\[serve\]"):
        rejoinder.serve(bot, port=port)


def test_the_command_prints_its_address_and_nothing_else_and_ends_well_on_sigterm(model_folder, monkeypatch):
    monkeypatch.setenv("REJOINDER_API_KEY", "sesame")
    command = [sys.executable, "-m", "rejoinder", "serve", model_folder, model_folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            names, _, url = process.stdout.readline().strip().partition(" at ")
            assert names == "Serving bot, bot-2"
            with httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE) as http:
                assert http.post("/reply?private", json={"post": POST}).status_code == 401
                http.headers["Authorization"] = "Bearer sesame"
                assert http.post("/reply", json={"post": POST, "model": "bot-2"}).json()["replies"]
                process.send_signal(signal.SIGTERM)
                assert (process.communicate(timeout=PATIENCE)[0], process.returncode) == ("", 0)
        finally:
            process.kill()
