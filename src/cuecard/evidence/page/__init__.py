"""One page that holds its own style, script and data, and works offline."""

import json
from importlib import resources
from string import Template

from cuecard.evidence.page.data import Contents, Json

_STYLES = ("base.css", "overview.css", "session.css")
_SCRIPTS = ("parts.js", "overview.js", "reports.js", "plan.js", "rows.js", "session.js", "main.js")


def render(command: str, contents: Contents, report: Json | None = None) -> str:
    """`report` is what the overview of `prove` or `stats` shows."""
    blocks = [_block("overview-data", {"command": command} | contents.overview() | (report or {}))]
    # Each session has a block of its own, which the browser parses only when it is opened.
    for id, timeline in enumerate(contents.timelines(), 1):
        blocks.append(_block(f"session-{id}", timeline))
    return Template(_source("page.html")).substitute(
        command=command,
        style="\n".join(map(_source, _STYLES)),
        script="\n".join(map(_source, _SCRIPTS)),
        data="\n".join(blocks),
    )


def _source(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text("utf-8")


def _block(id: str, value: object) -> str:
    # With no `<` in it, the data cannot end its element.
    text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" id="{id}">{text}</script>'
