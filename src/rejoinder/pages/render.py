"""A template to one page, which holds its own style and script."""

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
    """`template` extends base.html. Whatever the context holds is shown as text."""
    return _TEMPLATES.get_template(template).render(**context)
