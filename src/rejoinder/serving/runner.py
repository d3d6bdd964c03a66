"""Running any ASGI app: listen, announce, and finish what was accepted when asked to stop."""

import asyncio
import signal
import socket
import threading
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from rejoinder.serving.address import url_of

_IDLE_SECONDS = 75  # longer than clients keep a connection, or one would be closed just as it is reused


class Runner(uvicorn.Server):
    def __init__(self, app: ASGIApp, listener: socket.socket, announce: Callable[[str], object]) -> None:
        """`announce` gets the address once requests are being accepted."""
        config = uvicorn.Config(
            app,
            interface="asgi3",
            loop="asyncio",  # uvloop is slow to accept a burst of connections, and a stop would reset the rest
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # a path or a query may hold a user's text
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_IDLE_SECONDS,
        )
        super().__init__(config)
        self.listener, self.announce = listener, announce

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.announce(url_of(self.listener))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.sleep(0.1)  # a connection whose request has come, but is not yet read, would count as idle
        await super().shutdown(sockets)

    def stop(self, *_: object) -> None:
        self.should_exit = True

    def run_until_stopped(self) -> None:
        """By SIGTERM, Ctrl-C or `stop`."""
        # Once it has finished, uvicorn raises the signal again for the earlier handler, which would end the process.
        signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        earlier = {number: signal.signal(number, self.stop) for number in signals}
        try:
            self.run([self.listener])
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)
