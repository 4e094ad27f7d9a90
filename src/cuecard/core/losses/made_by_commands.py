"""The part of `made.py` for commands such as `mkdir`, `mv` and `git branch`. Few calls need it."""

from __future__ import annotations

from cuecard.core.losses.making import makings, may_be_new, new_branch
from cuecard.core.losses.origins import (
    BRANCH,
    BROUGHT_IN,
    CLEAN,
    MAX_PATHS,
    NEW,
    STASH,
    UNKNOWN_TEXT,
    Origin,
    is_new,
    note,
    origin_of,
    path_of,
    place,
)
from cuecard.core.state import drop
from cuecard.core.text import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cuecard.core.calls.shell import Command
    from cuecard.core.events import Event
    from cuecard.core.losses.making import Making
    from cuecard.core.losses.origins import Made
    from cuecard.core.scene import Scene
    from cuecard.core.state import State

_REBASED = ("Successfully rebased", "is up to date")


def makings_in(event: Event) -> Iterator[tuple[Command, Making]]:
    for command in event.commands[:MAX_PATHS]:
        for making in makings(command)[:MAX_PATHS]:
            yield command, making


def paths_to_look_at(scene: Scene, event: Event) -> Iterator[str]:
    """Those that a call is about to make, and of which nothing is known yet."""
    for command, making in makings_in(event):
        path, made = place(scene, command, making.path), scene.state.made
        if not (making.source or path in made or is_new(made, path)):
            yield path


def after_tool(scene: Scene, event: Event) -> list[str]:
    """Note what a call's commands have made, and return those paths and names."""
    state, paths = scene.state, []
    for command, making in makings_in(event):
        path = place(scene, command, making.path)
        paths.append(path)
        if origin := origin_after(scene, event, command, making, state.made):
            note(state, path, origin.at(scene.facts.now()))
    for command in event.commands:
        if command.words[:2] == ["git", "stash"]:
            name = _after_stash(state, event, command)
        else:
            name = _shown_to_be_safe(scene, event, command)
        if name:
            note(state, name, NEW)
            paths.append(name)
    return paths


def origin_after(
    scene: Scene, event: Event, command: Command, making: Making, made: Made
) -> Origin | None:
    """What to note for a path once a command has made it, if anything."""
    path = place(scene, command, making.path)
    if making.source:
        target = origin_of(made, path)
        if target and target.earlier_text not in (UNKNOWN_TEXT, BROUGHT_IN):
            return None  # to move a file over another is one more way to edit that
        return Origin(is_new(made, place(scene, command, making.source)), BROUGHT_IN)
    if making.is_sure and event.ok is not False:
        return NEW
    # In `mkdir -p out && echo x > out/a`, the file is no sign that the folder is old.
    written = {path_of(scene, file) for file in event.files[:MAX_PATHS] if file.whole}
    others = made.keys() - written
    is_known = path in made or any(other.startswith(f"{path}/") for other in others)
    was_there = event.ok is False and "exists" in text_of(event.output)[:1000]
    if is_known or was_there or is_new(made, path) or not may_be_new(path):
        return None
    return NEW


def _after_stash(state: State, event: Event, command: Command) -> str:
    """`STASH` if the agent has made the newest stash, or has taken out what it holds."""
    verb = command.words[2] if len(command.words) > 2 else "push"
    if verb in ("drop", "clear") or (verb == "pop" and event.ok is not False):
        state.made = drop(state.made, STASH)
        return ""
    if verb in ("list", "show") or "No local changes" in text_of(event.output):
        return ""
    return STASH


def _shown_to_be_safe(scene: Scene, event: Event, command: Command) -> str:
    """The name of a branch, or `CLEAN`, that a command shows to hold nobody else's work."""
    if command.words[:3] == ["gh", "pr", "merge"] and event.ok is not False:
        # A squashed pull request leaves git no sign that the branch's commits are kept.
        merged = scene.facts.branch(command.folder)
        return BRANCH + merged if merged else ""
    if command.program != "git":
        return ""
    if command.verb == "rebase":  # it refuses to start while there are changes
        output = text_of(event.output)
        has_rebased = any(sign in output for sign in _REBASED)
        return CLEAN if has_rebased and "autostash" not in output else ""
    branch = new_branch(command)
    if branch and "already exists" not in text_of(event.output):
        return BRANCH + branch
    return ""
