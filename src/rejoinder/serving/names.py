"""What served models are called, and what a name in a request stands for."""

import os
import re
from collections.abc import Collection, Sequence

from rejoinder.corpus.pairs import clean
from rejoinder.files import short_names
from rejoinder.functions.taxonomy import family
from rejoinder.serving.refusals import Refusal

_OPENAI_NAME = re.compile(r"(?:gpt-|chatgpt-|o\d)[^:]*")  # which many programs hard-code


def distinct_names(folders: Sequence[str]) -> list[str]:
    """A folder that is named twice gets a number."""
    paths = [os.path.abspath(folder) for folder in folders]  # noqa: PTH100 (a link keeps its name)
    names: list[str] = []
    for plain in map(clean, short_names(paths)):
        name, number = plain, 1
        while name in names:
            number += 1
            name = f"{plain}-{number}"
        names.append(name)
    return names


def with_families(functions: Sequence[str]) -> list[str]:
    """Each family, and then its members."""
    families = dict.fromkeys(map(family, functions))
    members = (name for head in families for name in (head, *functions) if name and family(name) == head)
    return list(dict.fromkeys(members))


def resolve(asked: str | None, names: Collection[str]) -> tuple[str, str | None]:
    """The model and the function in "bot:question". Either may hold a colon, so the longest name that fits wins."""
    first = next(iter(names))
    if not asked:
        return first, None
    if fitting := [name for name in names if f"{asked}:".startswith(f"{name}:")]:
        name = max(fitting, key=len)
        return name, asked[len(name) + 1 :] or None
    name, _, function = asked.partition(":")
    if _OPENAI_NAME.fullmatch(name):
        return first, function or None
    raise unknown_model(asked, names)


def unknown_model(asked: str, names: Collection[str]) -> Refusal:
    message = f'The model "{asked}" is not served here. Choose from: {", ".join(names)}.'
    return Refusal(404, message, param="model", code="model_not_found")
