"""Where a server listens, and the key that it needs there."""

import errno
import ipaddress
import os
import re
import socket
from typing import NamedTuple, Self

from rejoinder.errors import RejoinderError
from rejoinder.settings import check_number

KEY_VARIABLE = "REJOINDER_API_KEY"


class Address(NamedTuple):
    family: socket.AddressFamily
    host: str  # in numbers
    port: int

    @classmethod
    def of(cls, host: str, port: int) -> Self:
        """IPv4, where the name has both."""
        check_number("port", port, 0, 65_535, whole=True)
        try:
            family, *_, place = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        except (OSError, ValueError) as error:
            raise RejoinderError(f'The host "{host}" was not found. Give an address, such as 127.0.0.1.') from error
        return cls(family, str(place[0]), port)

    def bind(self) -> socket.socket:
        """Claim the port, or any free one for 0. Connections are refused until a server listens on it."""
        # asyncio turns off Nagle's delay of 40 ms only where the protocol is named.
        listener = socket.socket(self.family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        if os.name == "posix":  # so that a restart need not wait; on Windows it would let others take the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((self.host, self.port))
        except OSError as error:
            listener.close()
            if error.errno == errno.EADDRINUSE:
                raise RejoinderError(
                    f"Port {self.port} is in use. Choose another with --port, or any free one with --port 0."
                ) from error
            raise RejoinderError(
                f"Cannot listen on {self.host}, port {self.port}: {error.strerror}. Choose another --host or --port."
            ) from error
        return listener


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def checked_key(given: str | None, address: Address) -> str | None:
    key = (os.environ.get(KEY_VARIABLE) or None) if given is None else given
    if key is None and not is_loopback(address.host):
        raise RejoinderError(
            f"Other machines can reach {address.host}, so it needs an API key. Set {KEY_VARIABLE}, or give --api-key."
        )
    if key is not None and not re.fullmatch("[!-~]+", key):
        raise RejoinderError("The API key must fit in a header. Use ASCII letters, digits and signs, with no spaces.")
    return key


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
