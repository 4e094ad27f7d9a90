"""`cuecard.wrap`: reminders for a hand-written loop around a provider's own client."""

import copy
import functools
import inspect
from collections.abc import AsyncIterator, Iterator
from typing import Any, TypeVar, Unpack, cast

from cuecard.core.cues import Cue
from cuecard.follow import Follower, Format, Message, Options
from cuecard.follow.formats import anthropic, chat, gemini, responses
from cuecard.follow.formats.anthropic import takes_system_turns
from cuecard.follow.history import plain
from cuecard.session import Session

Client = TypeVar("Client")


def wrap(client: Client, session: Session, **options: Unpack[Options]) -> Client:
    """A copy of an `anthropic`, `openai` or `google-genai` client that adds cues to requests.

    Use it for one conversation. Your messages are not changed: cues go into the outgoing request,
    each in the same place every time. It takes `delivery`, `inject_role`, `model` and `defuse`.
    """
    if mine := [name for name in ("gate", "hold", "todo_tool") if name in options]:
        raise TypeError(
            f"wrap has no option {mine[0]!r}: your loop runs the tools, so it calls"
            " session.stop, session.before_tool and session.todo itself"
        )
    packages = {kind.__module__.split(".")[0] for kind in type(client).__mro__}
    if packages & {"anthropic", "openai"}:
        return cast(Client, _wrap_stainless(client, session, options, "anthropic" in packages))
    if "google" in packages and hasattr(client, "aio"):
        return cast(Client, _wrap_genai(client, session, options))
    raise TypeError(f"wrap takes an anthropic, openai or google-genai client, not {type(client)}")


def _cannot_follow(session: Session, what: str) -> None:
    """Where a wrapped client works as a plain one, the person must hear of it."""
    session.engine.report(
        f"wrap cannot follow {what}, so reminders are missed there."
        " Call the session's own methods for it: see docs/python.md."
    )


# The `anthropic` and `openai` clients, which Stainless generates alike.
#
# Every helper of theirs (`stream`, `parse`, the tool runner, raw responses) ends in the client's
# `post` with the whole request, so that is the one method to extend.

_NO_SYSTEM_TURNS = "it rejects or ignores a system message in mid-conversation"
# Requests that reach a model, but not with a history in them. By how their route ends.
_UNFOLLOWED = {
    "/completions": "completions.create",
    "/v1/complete": "completions.create",
    "/batches": "batches.create",
    "/runs": "the Assistants API",
    "/events": "sessions that the provider runs",
}
_CONNECTING = ("responses", "realtime")  # their `connect` opens a WebSocket
_OPENAI_HOSTS = ("api.openai.com", ".openai.azure.com")


class _Requests:
    def __init__(self, session: Session, options: Options, is_anthropic: bool, host: str) -> None:
        self.session, self.is_anthropic = session, is_anthropic
        self.follower = Follower(session.engine, "wrap", options, ("user", "system"))
        self.local = not is_anthropic and not host.endswith(_OPENAI_HOSTS)
        self.missed_a_reply = False
        model = options.get("model")
        if self.follower.role == "system" and model and not self._takes_system(model):
            raise ValueError(f"{model} cannot use inject_role='system': {_NO_SYSTEM_TURNS}")

    def _takes_system(self, model: str) -> bool:
        return not self.is_anthropic or takes_system_turns(model)

    def _role(self, model: str, cues: list[Cue]) -> str:
        chosen = self.follower.role
        if chosen == "system" and not self._takes_system(model):
            self.session.engine.report(f"{model} gets cues as the user: {_NO_SYSTEM_TURNS}")
            return "user"
        if chosen:
            return chosen
        if self.local:  # a local model's chat template may reject any extra message
            return "inline"
        # A model or a tool wrote the values and the plan, so they get no operator's authority.
        only_ours = cues and not any(cue.has_values for cue in cues)
        return "system" if only_ours and self._takes_system(model) else "user"

    def rewritten(self, path: str, body: Any) -> Any:
        route = _route(path)
        with self.session.engine.harmless():
            if route.endswith("/responses"):
                given = plain(body.get("input") or [])
                if isinstance(given, str):
                    given = [{"role": "user", "content": given}]
                return {**body, "input": self._with_cues(responses, given, body)}
            if route.endswith(("/v1/messages", "/chat/completions")):
                format: Format = anthropic if route.endswith("/v1/messages") else chat
                return {**body, "messages": self._with_cues(format, plain(body["messages"]), body)}
            if name := _UNFOLLOWED.get(route) or _UNFOLLOWED.get("/" + route.rpartition("/")[2]):
                _cannot_follow(self.session, name)
        return body

    def _with_cues(self, format: Format, messages: list[Message], body: Message) -> list[Message]:
        model, after = str(body.get("model", "")), body.get("previous_response_id") or None
        if not after and body.get("conversation"):
            after = ""
        if after is not None and self.missed_a_reply:
            _cannot_follow(self.session, "a chain of responses that are read raw")
        role = functools.partial(self._role, model)
        return self.follower.rewrite(
            self.session, format, messages, model=model, after=after, role=role
        )

    def saw(self, reply: Any) -> None:
        """A Responses reply, or the event that ends its stream."""
        with self.session.engine.harmless():
            response = reply.response if _ends_stream(reply) else reply
            output = getattr(response, "output", None)
            self.missed_a_reply = not isinstance(output, list)
            if isinstance(output, list):
                items = [item.model_dump(warnings=False) for item in output]
                self.follower.saw_response(self.session, response.id, responses.read(items))

    def watched(self, events: Iterator[Any]) -> Iterator[Any]:
        for event in events:
            if _ends_stream(event):
                self.saw(event)
            yield event

    async def watched_async(self, events: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for event in events:
            if _ends_stream(event):
                await self.follower.aside(self.saw, event)
            yield event


def _route(path: str) -> str:
    return path.partition("?")[0]


def _ends_stream(event: Any) -> bool:
    return getattr(event, "type", "") in ("response.completed", "response.incomplete")


def _watching_connect(base: Any, name: str, session: Session) -> Any:
    """The client's resource of that name. It is slow to make, so that waits for its use."""

    def resource(client: Any) -> Any:
        made = getattr(base, name).func(client)

        def connect(*args: Any, **options: Any) -> Any:
            _cannot_follow(session, f"{name}.connect()")
            return type(made).connect(made, *args, **options)

        made.connect = connect
        return made

    return functools.cached_property(resource)


def _wrap_stainless(client: Any, session: Session, options: Options, is_anthropic: bool) -> Any:
    requests = _Requests(session, options, is_anthropic, client.base_url.host)
    base = getattr(client, "_without_cuecard", type(client))  # wrapping twice must not nest

    def post(self: Any, path: str, *, body: Any = None, **rest: Any) -> Any:
        reply = base.post(self, path, body=requests.rewritten(path, body), **rest)
        if _route(path).endswith("/responses") and hasattr(reply, "_iterator"):
            reply._iterator = requests.watched(reply._iterator)
        elif _route(path).endswith("/responses"):
            requests.saw(reply)
        return reply

    async def post_async(self: Any, path: str, *, body: Any = None, **rest: Any) -> Any:
        body = await requests.follower.aside(requests.rewritten, path, body)
        reply = await base.post(self, path, body=body, **rest)
        if _route(path).endswith("/responses") and hasattr(reply, "_iterator"):
            reply._iterator = requests.watched_async(reply._iterator)
        elif _route(path).endswith("/responses"):
            await requests.follower.aside(requests.saw, reply)
        return reply

    # A subclass, so that `with_options` keeps the cues and `isinstance` still holds.
    members: dict[str, Any] = {
        "post": post_async if inspect.iscoroutinefunction(base.post) else post,
        "_without_cuecard": base,
    }
    for name in _CONNECTING:
        if hasattr(base, name):
            members[name] = _watching_connect(base, name, session)
    twin = client.copy()
    twin.__class__ = type(base.__name__, (base,), members)
    return twin.copy()  # resources that were already made hold the old `post`


# The `google-genai` client.
#
# Chats and automatic function calling make their requests below the public methods, so the cues go
# in one layer down, where each request is plain JSON.


def _wrap_genai(client: Any, session: Session, options: Options) -> Any:
    original = getattr(client, "_without_cuecard", client)  # wrapping twice must not nest
    api = _Api(original._api_client, session, Follower(session.engine, "Gemini", options))
    wrapped = _borrowed(original, api, session)
    wrapped._aio = _borrowed(original.aio, api, session)
    wrapped._without_cuecard = original
    return wrapped


class _Api:
    """Stands in for the client's `_api_client`, and adds the cues to each request."""

    def __init__(self, inner: Any, session: Session, follower: Follower) -> None:
        self._inner, self._session, self._follower = inner, session, follower

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._inner, name)

        def send(method: str, path: str, body: Any, *args: Any, **rest: Any) -> Any:
            return member(method, path, self._rewritten(path, body), *args, **rest)

        async def send_async(method: str, path: str, body: Any, *args: Any, **rest: Any) -> Any:
            body = await self._follower.aside(self._rewritten, path, body)
            return await member(method, path, body, *args, **rest)

        if name in ("request", "request_streamed"):
            return send
        return send_async if name in ("async_request", "async_request_streamed") else member

    def _rewritten(self, path: str, body: Any) -> Any:
        if "batchgeneratecontent" in path.lower():
            _cannot_follow(self._session, "batches.create")
        if "generatecontent" not in path.lower() or not isinstance(body.get("contents"), list):
            return body
        return {**body, "contents": self._follower.rewrite(self._session, gemini, body["contents"])}


def _borrowed(owner: Any, api: _Api, session: Session) -> Any:
    """A copy that shares the connections, and so must not close them when it is collected."""
    members: dict[str, Any] = {"__del__": lambda self: None}
    for name in ("interactions", "live"):  # they make their requests by another way
        if hasattr(type(owner), name):
            members[name] = _reporting(owner, name, session)
    twin = copy.copy(owner)
    twin.__class__ = type(type(owner).__name__, (type(owner),), members)
    twin._models = type(owner.models)(api)
    return twin


def _reporting(owner: Any, name: str, session: Session) -> property:
    """The owner's resource of that name. Using it tells the person that it gets no cues."""

    def resource(twin: Any) -> Any:
        _cannot_follow(session, f"the `{name}` API")
        return getattr(owner, name)

    return property(resource)
