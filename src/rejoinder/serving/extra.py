"""The extra that serving needs."""

from importlib.util import find_spec

from rejoinder.errors import Unavailable


def check_installed() -> None:
    if not all(map(find_spec, ("fastapi", "uvicorn"))):
        raise Unavailable('This needs the extra "serve". Install it with: pip install "rejoinder[serve]"')
