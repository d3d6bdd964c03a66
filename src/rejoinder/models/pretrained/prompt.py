"""The tokens that stand around a post and its reply."""

from typing import Any, NamedTuple

from jinja2 import TemplateError

from rejoinder.errors import RejoinderError

_POST, _REPLY = "POSTGOESHERE", "REPLYGOESHERE"


class Prompt(NamedTuple):
    """In the base's own ids. It is made once and saved, since a template may hold the date."""

    before: list[int]
    between: list[int]
    end: int
    lead: str  # put before each text, as the space that belongs to its first word

    def around(self, post: list[int]) -> list[int]:
        return [*self.before, *post, *self.between]


def prompt_of(tokenizer: Any, name: str) -> Prompt:
    """From the chat template, or else "A: post\\nB: reply". Users' text never passes through the template."""
    before, between, after = _from_template(tokenizer) or (_opening(tokenizer) + "A: ", "\nB: ", "")
    lead = " " if between.endswith(" ") else ""
    before, between = before.removesuffix(lead), between.removesuffix(lead)
    parts = [
        tokenizer.encode(text, add_special_tokens=False, split_special_tokens=False)
        for text in (before, between, after)
    ]
    ends = [token for token in parts[2] if token in tokenizer.added_tokens_decoder and tokenizer.decode(token).strip()]
    end = ends[0] if ends else tokenizer.eos_token_id
    if end is None:
        raise RejoinderError(f"{name} has no token that ends a text, so it cannot end a reply. Name another model.")
    return Prompt(parts[0], parts[1] or [end], end, lead)


def _from_template(tokenizer: Any) -> tuple[str, str, str] | None:
    if not tokenizer.chat_template:
        return None
    turns = [{"role": "user", "content": _POST}, {"role": "assistant", "content": _REPLY}]
    try:
        before, _, rest = tokenizer.apply_chat_template(turns, tokenize=False).partition(_POST)
    except TemplateError:
        return None
    between, found, after = rest.partition(_REPLY)
    return (before, between, after) if found else None


def _opening(tokenizer: Any) -> str:
    return tokenizer.bos_token if tokenizer.encode("a")[0] == tokenizer.bos_token_id else ""
