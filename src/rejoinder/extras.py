"""The parts that are installed on request."""

from importlib.util import find_spec

from rejoinder.errors import Unavailable

_PACKAGES = {"paper": ("gensim",), "pretrained": ("transformers", "peft"), "serve": ("fastapi", "uvicorn")}


def has_extra(name: str) -> bool:
    return all(map(find_spec, _PACKAGES[name]))


def install_command(name: str) -> str:
    return f'pip install "rejoinder[{name}]"'


def check_extra(name: str, needed_by: str = "This") -> None:
    if not has_extra(name):
        raise Unavailable(f'{needed_by} needs the extra "{name}". Install it with: {install_command(name)}')
