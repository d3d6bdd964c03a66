"""A page in one piece, under a policy that lets nothing else run or load."""

import base64
import hashlib
import re
from importlib.resources import files

from starlette.responses import HTMLResponse


def assembled(name: str) -> str:
    """A page of `static` in the shell. It is no template, as an exported model's light install has no Jinja."""
    package = files("rejoinder")
    static = package / "serving" / "static"
    styles = (package / "pages" / "style.css", static / "shell.css", static / f"{name}.css")
    scripts = (static / "shell.js", static / f"{name}.js")
    html = (static / "shell.html").read_text("utf-8")
    for tag, parts in (("style", styles), ("main", [static / f"{name}.html"]), ("script", scripts)):
        html = html.replace(f"<{tag}></{tag}>", f"<{tag}>{''.join(part.read_text('utf-8') for part in parts)}</{tag}>")
    return html


def page_response(html: str) -> HTMLResponse:
    """Only the `<script>` and `<style>` elements that are in it now may run, and only its own server be called."""
    policy = (
        f"default-src 'none'; script-src {_hashes(html, 'script')}; style-src {_hashes(html, 'style')}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    headers = {"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache"}
    return HTMLResponse(html, headers=headers)


def _hashes(html: str, tag: str) -> str:
    digests = (hashlib.sha256(text.encode()).digest() for text in re.findall(f"<{tag}>(.*?)</{tag}>", html, re.DOTALL))
    return " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests) or "'none'"
