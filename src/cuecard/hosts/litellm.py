"""LiteLLM: `litellm.callbacks = [Cuecard()]` in the SDK, or a callback in its proxy's config."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from cuecard.core.text import secure_digest, text_of
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow import Call, Follower, Format, Message, Options, Prompt, Reply
from cuecard.follow.formats import anthropic, chat, gemini, responses
from cuecard.follow.history import plain, record, records
from cuecard.follow.journal import fork
from cuecard.session import Session

with needs("litellm"):
    from litellm.integrations.custom_logger import CustomLogger

__all__ = ["Cuecard", "callback"]  # noqa: F822 (`__getattr__` makes it)

_DONE, _WRITTEN = "cuecard", "cuecard_written"  # keys in LiteLLM's record of a call

# LiteLLM's name for a kind of call → its format, and where its history is.
_CALLS: dict[str, tuple[Format, str]] = {
    "completion": (chat, "messages"),
    "acompletion": (chat, "messages"),
    "anthropic_messages": (anthropic, "messages"),
    "aresponses": (responses, "input"),
    "agenerate_content": (gemini, "contents"),
    "agenerate_content_stream": (gemini, "contents"),
}
_CONVERSATIONS = (*_CALLS, "responses", "generate_content", "generate_content_stream")
# The proxy's other ways to a model.
_UNFOLLOWED = {
    "atext_completion": "/completions",
    "acreate_interaction": "Gemini's /interactions",
    "_arealtime": "/realtime",
    "_aresponses_websocket": "/responses over a WebSocket",
}
_PASS_THROUGH = ("pass_through_endpoint", "allm_passthrough_route")
_SESSION, _CONTEXT = "cuecard_session", "cuecard_context"  # keys of a request's metadata
_SESSION_HEADERS = ("x-cuecard-session", "x-litellm-session-id")


@dataclass
class _Caller:
    scope: str  # the proxy's key. No name that a client gives reaches outside it.
    name: str  # empty if the client gave none
    user: str
    context: Mapping[str, object]


class Cuecard(CustomLogger):  # type: ignore[misc]
    """It takes `delivery`, `inject_role`, `model` and `defuse`."""

    def __init__(self, engine: Engine | None = None, **options: Unpack[Options]) -> None:
        super().__init__()
        if given := [name for name in ("gate", "hold", "todo_tool") if name in options]:
            raise TypeError(
                f"LiteLLM has no option {given[0]!r}: it sees requests, but does not run the agent"
            )
        self._follower = Follower(engine, "LiteLLM", options)

    async def async_pre_call_hook(
        self, user_api_key_dict: Any, cache: Any, data: Message, call_type: str
    ) -> Message:
        """In the proxy: once for each request, after its key was checked."""
        with self._follower.engine.harmless():
            if call_type in _CALLS:
                caller = _proxy_caller(data, user_api_key_dict)
                data |= await self._follower.aside(self._changes, data, *_CALLS[call_type], caller)
            elif route := _unfollowed_route(call_type, data):
                self._follower.engine.report(
                    f"through LiteLLM, cuecard cannot follow {route}, so reminders are missed"
                    " there: see docs/python.md for the routes that it follows"
                )
        return data

    async def async_pre_call_deployment_hook(
        self, kwargs: Message, call_type: Any
    ) -> Message | None:
        """In the SDK's async calls."""
        with self._follower.engine.harmless():
            kind = getattr(call_type, "value", "")
            details = kwargs["litellm_logging_obj"].model_call_details
            if kwargs.get("proxy_server_request"):
                details[_DONE] = "proxy"
            if kind not in _CALLS:
                return None
            format, key = _CALLS[kind]
            # LiteLLM makes one kind of call by way of another. A retry is of the same kind.
            if key not in kwargs or details.setdefault(_DONE, kind) != kind:
                return None
            # An attempt starts either from the caller's history, or from the one that we returned.
            given = _contents(kwargs[key])
            if given.isdisjoint(details.get(_WRITTEN, ())):
                caller = _sdk_caller(kwargs)
                changes = await self._follower.aside(self._changes, kwargs, format, key, caller)
                details[_WRITTEN] = list(_contents(changes.get(key)) - given)
                return kwargs | changes
        return None

    def log_pre_api_call(self, model: str, messages: Any, kwargs: Message) -> None:
        """In the SDK's blocking calls, which have no earlier hook. It edits the provider's body."""
        with self._follower.engine.harmless():
            call = record(kwargs.get("additional_args"))
            params = record(kwargs.get("litellm_params"))
            body, done = record(call.get("complete_input_dict")), kwargs.get(_DONE)
            # An earlier hook leaves its kind of call there, and this one the body that it edited.
            if isinstance(done, str) or done is body or params.get("proxy_server_request"):
                return
            if kwargs.get("call_type") not in _CONVERSATIONS:
                return
            found = _provider_format(call, kwargs.get("custom_llm_provider"))
            if found is None:
                self._follower.engine.report(
                    f"cuecard cannot follow blocking LiteLLM calls of {model}:"
                    " use acompletion or the proxy"
                )
                return
            caller = _sdk_caller({**params, "user": kwargs.get("user")})
            body.update(self._changes({**body, "model": model}, *found, caller))
            kwargs[_DONE] = body

    def _changes(self, request: Message, format: Format, key: str, caller: _Caller) -> Message:
        """The fields of a request that get new values."""
        changes: Message = {}
        metadata = record(request.get("metadata"))
        # In a chat call the metadata is LiteLLM's. In others it goes on to the provider.
        if format is not chat and (_SESSION in metadata or _CONTEXT in metadata):
            changes["metadata"] = {
                k: v for k, v in metadata.items() if k not in (_SESSION, _CONTEXT)
            }
        if request.get("previous_response_id") or request.get("conversation"):
            self._follower.engine.report(
                "through LiteLLM, cuecard cannot follow a history that the provider holds"
                " (previous_response_id, conversation): send the whole input, or use cuecard.wrap"
            )
            return changes
        messages = plain(request.get(key))
        if isinstance(messages, str) and format is responses:
            messages = [{"role": "user", "content": messages}]
        if not isinstance(messages, list) or not all(isinstance(m, dict) for m in messages):
            return changes  # LiteLLM will say what is wrong with it
        changes[key] = self._follower.rewrite(
            _session_of(self._follower.engine, caller, format, messages),
            format,
            messages,
            model=text_of(request.get("model")),
            # Any model may be behind a name, and every one accepts text at the end of a result.
            role=lambda cues: self._follower.role or "inline",
        )
        return changes


def _contents(history: object) -> set[int]:
    """Not whole messages, since LiteLLM changes their ids to suit a model.

    They are hashed, since LiteLLM's loggers see its record of a call.
    """
    return {hash(str(message.get("content"))) for message in records(plain(history))}


def _unfollowed_route(call_type: str, data: Message) -> str:
    if call_type not in _PASS_THROUGH:
        return _UNFOLLOWED.get(call_type, "")
    body = record(data.get("data")) or data  # the Bedrock route wraps the client's body
    has_history = "messages" in body or "contents" in body or records(body.get("input"))
    return "a pass-through route" if has_history else ""


def _provider_format(call: Message, provider: object) -> tuple[Format, str] | None:
    """The format of a request that is about to go out, if its body can still be changed."""
    body, url = call.get("complete_input_dict"), str(call.get("api_base")).partition("?")[0]
    if not isinstance(body, dict):
        return None
    if "contents" in body:
        return gemini, "contents"
    if url.endswith("/responses"):
        return responses, "input"
    if url.endswith("/v1/messages"):
        return anthropic, "messages"
    if (
        call.get("openai_sdk")
        or provider in ("openai", "azure")
        or url.endswith("/chat/completions")
    ):
        return chat, "messages"
    return None


# Whose conversation a request belongs to, and so which session.


def _sdk_caller(request: Message) -> _Caller:
    metadata = {**record(request.get("metadata")), **record(request.get("litellm_metadata"))}
    name = metadata.get(_SESSION) or metadata.get("session_id") or request.get("litellm_session_id")
    return _Caller("", text_of(name), text_of(request.get("user")), record(metadata.get(_CONTEXT)))


def _proxy_caller(data: Message, key: Any) -> _Caller:
    caller = _sdk_caller(data)
    sent = record(record(data.get("proxy_server_request")).get("headers"))
    headers = {name.lower(): value for name, value in sent.items()}
    if caller.name == headers.get("x-litellm-trace-id"):  # it may be new with every request
        caller.name = ""
    names = [headers[name] for name in _SESSION_HEADERS if headers.get(name)]
    # What the operator has set for the team or the key overrides what a client claims.
    context = dict(caller.context)
    for metadata in (key.team_metadata, key.metadata):
        context |= record(record(metadata).get(_CONTEXT))
    return _Caller(
        scope=_name(key.api_key, key.team_id, key.user_id),
        name=names[0] if names else caller.name,
        user=caller.user or text_of(key.end_user_id),
        context=context,
    )


def _session_of(
    engine: Engine, caller: _Caller, format: Format, messages: list[Message]
) -> Session:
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


def __getattr__(name: str) -> Cuecard:
    """`callback`, for a proxy's config. Its workers share the store that `config.toml` names."""
    if name != "callback":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = made = Cuecard(Engine(store="shared"))
    return made
