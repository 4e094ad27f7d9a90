"""One page that holds its own style, script and data, and works offline."""

import json
from collections.abc import Sequence
from importlib import resources
from string import Template

from cuecard.engine import Engine
from cuecard.evidence.page.data import Json, overview, timeline
from cuecard.evidence.proof.verdicts import Proof
from cuecard.evidence.replay import Replay

_STYLES = ("base.css", "overview.css", "session.css")
_SCRIPTS = ("parts.js", "overview.js", "reports.js", "plan.js", "rows.js", "session.js", "main.js")


def render(
    command: str,
    engine: Engine,
    summary: str = "",
    replays: Sequence[Replay] = (),
    proofs: Sequence[Proof] = (),
    stats: Sequence[Json] = (),
) -> str:
    """`engine` played the replays. The proofs are of the same sessions."""
    data = {"command": command, "summary": summary} | overview(engine, replays, proofs, stats)
    # Each session has a block of its own, which the browser parses only when it is opened.
    sessions = [_block(f"session-{id}", timeline(one)) for id, one in enumerate(replays, 1)]
    return Template(_source("page.html")).substitute(
        command=command,
        style="\n".join(map(_source, _STYLES)),
        script="\n".join(map(_source, _SCRIPTS)),
        data="\n".join([_block("overview-data", data), *sessions]),
    )


def _source(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text("utf-8")


def _block(id: str, value: object) -> str:
    # With no `<` in it, the data cannot end its element.
    text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" id="{id}">{text}</script>'
