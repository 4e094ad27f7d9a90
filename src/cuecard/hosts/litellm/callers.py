"""Whose conversation a request belongs to, and so which session."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cuecard.core.text import secure_digest, text_of
from cuecard.engine import Engine
from cuecard.follow import Call, Format, Message, Prompt, Reply
from cuecard.follow.history import record
from cuecard.follow.journal import fork
from cuecard.session import Session

SESSION, CONTEXT = "cuecard_session", "cuecard_context"  # keys of a request's metadata
_SESSION_HEADERS = ("x-cuecard-session", "x-litellm-session-id")


@dataclass
class Caller:
    scope: str  # the proxy's key. No name that a client gives reaches outside it.
    name: str  # empty if the client gave none
    user: str
    context: Mapping[str, object]


def sdk_caller(request: Message) -> Caller:
    metadata = {**record(request.get("metadata")), **record(request.get("litellm_metadata"))}
    name = metadata.get(SESSION) or metadata.get("session_id") or request.get("litellm_session_id")
    return Caller("", text_of(name), text_of(request.get("user")), record(metadata.get(CONTEXT)))


def proxy_caller(data: Message, key: Any) -> Caller:
    caller = sdk_caller(data)
    sent = record(record(data.get("proxy_server_request")).get("headers"))
    headers = {name.lower(): value for name, value in sent.items()}
    if caller.name == headers.get("x-litellm-trace-id"):  # it may be new with every request
        caller.name = ""
    names = [headers[name] for name in _SESSION_HEADERS if headers.get(name)]
    # What the operator has set for the team or the key overrides what a client claims.
    context = dict(caller.context)
    for metadata in (key.team_metadata, key.metadata):
        context |= record(record(metadata).get(CONTEXT))
    return Caller(
        scope=_name(key.api_key, key.team_id, key.user_id),
        name=names[0] if names else caller.name,
        user=caller.user or text_of(key.end_user_id),
        context=context,
    )


def session_of(engine: Engine, caller: Caller, format: Format, messages: list[Message]) -> Session:
    def session(name: str) -> Session:
        return engine.session(
            f"{caller.scope}/{name}" if caller.scope else name,
            context=caller.context,
            watch_files=not caller.scope,  # a proxy's clients have their files elsewhere
        )

    if caller.name:
        return session(caller.name)
    # Many conversations open alike. From the model's first turn on, each has its own session.
    opening, first_turn, turns = _start(format, messages)
    start = _name(caller.user, caller.context, opening)
    if not turns:
        return session(start)
    own = session(_name(start, first_turn))
    if turns == 1:
        with engine.harmless():
            fork(session(start), own)
    return own


def _start(format: Format, messages: list[Message]) -> tuple[list[str], list[object], int]:
    """The prompts before the model's first turn, that turn, and its turns: 0, 1, or 2 for more."""
    opening: list[str] = []
    first_turn: list[object] = []
    turns, speaking = 0, False
    for part in format.read(messages):
        was_speaking, speaking = speaking, isinstance(part, (Reply, Call))
        if speaking and opening and not was_speaking:
            turns += 1
        if turns > 1:
            break
        if isinstance(part, Prompt) and not turns:
            opening.append(part.text)
        elif isinstance(part, Reply) and turns:
            first_turn.append(part.text)
        elif isinstance(part, Call) and turns:
            first_turn.append([part.id, part.tool])
    return opening, first_turn, turns


def _name(*facts: object) -> str:
    return secure_digest(json.dumps(facts, sort_keys=True, default=str))
