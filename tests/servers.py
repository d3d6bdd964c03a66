"""A real server on a free port of loopback, in a thread."""

import queue
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace

import httpx
import openai

from rejoinder.serving.address import Address
from rejoinder.serving.app import build_app
from rejoinder.serving.runner import Runner
from rejoinder.serving.served import Rules, Served

PATIENCE = 30  # seconds


@contextmanager
def serving(bots, rules=None, **options):
    with ExitStack() as stack:
        models = {name: stack.enter_context(closing(Served(bot, rules or Rules()))) for name, bot in bots.items()}
        listener, urls = stack.enter_context(Address.of("127.0.0.1", 0).bind()), queue.Queue()
        runner = Runner(build_app(models, **options), listener, urls.put)
        thread = threading.Thread(target=runner.run_until_stopped)
        thread.start()
        stack.callback(thread.join)
        stack.callback(runner.stop)
        url = urls.get(timeout=PATIENCE)
        http = stack.enter_context(httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False, verify=False))
        client = openai.OpenAI(
            base_url=f"{url}/v1",
            api_key=options.get("api_key", "none"),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(trust_env=False, verify=False),  # loading certificates is slow
            _strict_response_validation=True,
        )
        yield SimpleNamespace(url=url, http=http, openai=stack.enter_context(client), models=models, runner=runner)


@contextmanager
def held(lane):
    """The lane's thread is busy meanwhile."""
    release = threading.Event()
    lane.thread.submit(release.wait, PATIENCE)
    try:
        yield
    finally:
        release.set()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def said(post):
    return [{"role": "user", "content": post}]
