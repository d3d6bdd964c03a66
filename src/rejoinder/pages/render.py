"""A template to one page, which holds its own style and script and may load nothing from elsewhere."""

import secrets
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("rejoinder", "pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **context: Any) -> str:
    """`template` extends base.html. Only a script that carries the context's `nonce` may run."""
    return _TEMPLATES.get_template(template).render(nonce=secrets.token_urlsafe(), **context)
