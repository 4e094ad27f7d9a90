"""The `google-genai` client.

Chats and automatic function calling make their requests below the public methods, so the cues go
in one layer down, where each request is plain JSON.
"""

import copy
from typing import Any

from cuecard.follow import Follower, Options
from cuecard.follow.formats import gemini
from cuecard.hosts.wrap.limits import cannot_follow
from cuecard.session import Session

_UNFOLLOWED = ("interactions", "live")  # they make their requests by another way


def wrap_genai(client: Any, session: Session, options: Options) -> Any:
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
            cannot_follow(self._session, "batches.create")
        if "generatecontent" not in path.lower() or not isinstance(body.get("contents"), list):
            return body
        return {**body, "contents": self._follower.rewrite(self._session, gemini, body["contents"])}


def _borrowed(owner: Any, api: _Api, session: Session) -> Any:
    """A copy that shares the connections, and so must not close them when it is collected."""
    members: dict[str, Any] = {"__del__": lambda self: None}
    for name in _UNFOLLOWED:
        if hasattr(type(owner), name):
            members[name] = _reporting(owner, name, session)
    twin = copy.copy(owner)
    twin.__class__ = type(type(owner).__name__, (type(owner),), members)
    twin._models = type(owner.models)(api)
    return twin


def _reporting(owner: Any, name: str, session: Session) -> property:
    """The owner's resource of that name. Using it tells the person that it gets no cues."""

    def resource(twin: Any) -> Any:
        cannot_follow(session, f"the `{name}` API")
        return getattr(owner, name)

    return property(resource)
