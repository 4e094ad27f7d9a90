"""`replay --html`: one page that holds its own style, script and data, and works offline."""

import json
from collections.abc import Sequence
from importlib import resources
from string import Template

from cuecard.engine import Engine
from cuecard.evidence.page import data
from cuecard.evidence.replay import Replay

_STYLES = ("base.css", "overview.css", "session.css")
_SCRIPTS = ("parts.js", "overview.js", "plan.js", "rows.js", "session.js", "main.js")


def page(replays: Sequence[Replay], rules: Sequence[data.BrokenRule], engine: Engine) -> str:
    """`engine` is the one that played them."""
    in_force = [listed.reminder for listed in engine.library.listed() if not listed.off]
    descriptions = {reminder.name: data.why(reminder) for reminder in in_force}
    # Each session has a block of its own, which the browser parses only when it is opened.
    blocks = [_block("overview-data", data.overview(replays, rules, descriptions))]
    for id, replay in enumerate(replays, 1):
        blocks.append(_block(f"session-{id}", data.timeline(replay)))
    return Template(_source("page.html")).substitute(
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
