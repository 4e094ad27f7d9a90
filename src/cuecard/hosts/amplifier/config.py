"""A module's `config`, as a mount plan gives it."""

import difflib
import logging
from collections.abc import Collection, Mapping
from typing import Any, cast

from cuecard.engine import Engine
from cuecard.follow import Follower, Options

_OPTIONS = {
    "gate": False,
    "hold": False,
    "delivery": "ephemeral",
    "inject_role": "user",
    "model": "",
    "defuse": True,
}
_ENGINE_KEYS = ("engine", "reminders", "builtins", "store", "namespace", "service", "settings")
_OWN_KEYS = ("recent_tool_threshold", "plan_every_request", "priority", "context")
HOOK_KEYS = (*_OPTIONS, *_ENGINE_KEYS, *_OWN_KEYS)


def warn_of_unknown_keys(module: str, config: Mapping[str, Any], known: Collection[str]) -> None:
    """Not an error: the host adds keys of its own, and a module that raises is not mounted."""
    for key in config:
        if key not in known:
            close = difflib.get_close_matches(str(key), known, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            message = f"{module} ignores the unknown config key {key!r}{hint}"
            logging.getLogger("cuecard").warning(message)


def make_follower(coordinator: Any, config: Mapping[str, Any]) -> Follower:
    settings = dict(config.get("settings") or {})
    if "recent_tool_threshold" in config:
        settings["stale_after"] = config["recent_tool_threshold"]
    sources = [config["reminders"]] if "reminders" in config else []
    engine = config.get("engine") or Engine(
        *sources,
        builtins=config.get("builtins"),
        store=config.get("store"),
        namespace=config.get("namespace", ""),
        service=config.get("service", False),
        project=coordinator.get_capability("session.working_dir"),
        settings=settings,
    )
    options = {key: config.get(key, default) for key, default in _OPTIONS.items()}
    options["todo_tool"] = "todo" in (coordinator.get("tools") or {})
    return Follower(engine, "Amplifier", cast(Options, options), ("user", "system", "assistant"))
