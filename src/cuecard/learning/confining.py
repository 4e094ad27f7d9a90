"""Keep a draft to the project, or to the subfolder whose instruction file it comes from."""

import posixpath
import re
from dataclasses import replace

from cuecard.learning.drafts import OUTSIDE, Draft, Example, listed, one_or_all, slug
from cuecard.learning.vocabulary import Fields

_ANY_EDIT = {"kind": "edit", "path_pattern": "./*"}


def confined(draft: Draft, folder: str) -> Draft:
    """`folder` is relative to the project, and empty for its root."""
    if draft.about_the_change:
        triggers = [_in_the_project(trigger) for trigger in draft.triggers]
        occasions = [_in_the_project(trigger) for trigger in draft.occasions]
        draft = replace(draft, triggers=triggers, occasions=occasions)
    return _in_subfolder(draft, folder) if folder else draft


def _in_the_project(trigger: Fields) -> Fields:
    """A commit in a scratch repository is none of the project's."""
    if "git commit" not in listed(trigger.get("command")):
        return trigger
    return trigger | {"not": one_or_all([*listed(trigger.get("not", [])), OUTSIDE])}


def _in_subfolder(draft: Draft, folder: str) -> Draft:
    """A rule about the whole change applies once a file in the folder was edited.

    Any other rule about a command applies when the command runs in the folder.
    """
    by_folder = not draft.about_the_change
    if draft.about_the_change and not draft.when:
        edit = {"kind": "edit", "path": "app.py"}
        fires, silent = [edit, *draft.fires], [edit, *draft.silent]
        draft = replace(draft, when=[{"seen": _ANY_EDIT}], fires=fires, silent=silent)
    return replace(
        draft,
        name=slug(folder.rpartition("/")[2], draft.name),
        triggers=[_moved_trigger(trigger, folder, by_folder) for trigger in draft.triggers],
        occasions=[_moved_trigger(trigger, folder, by_folder) for trigger in draft.occasions],
        when=[_moved_history(entry, folder) for entry in draft.when],
        unless=[_moved_history(entry, folder) for entry in draft.unless],
        fires=_moved_example(draft.fires, folder, by_folder),
        silent=_moved_example(draft.silent, folder, by_folder),
    )


def _moved_trigger(trigger: Fields, folder: str, by_folder: bool = False) -> Fields:
    moved = dict(trigger)
    folder_glob = re.sub(r"([*?\[{<])", r"[\1]", folder)
    for name in trigger.keys() & {"path_pattern", "exclude_path"}:
        moved[name] = one_or_all([_moved_glob(glob, folder_glob) for glob in listed(trigger[name])])
    if by_folder and trigger.keys() & {"command", "command_pattern"}:
        moved["folder"] = folder_glob + "{,/*}"
    return moved


def _moved_glob(glob: str, folder: str) -> str:
    return "./" + posixpath.normpath(f"{folder}/{glob}") if glob.startswith("./") else glob


def _moved_history(entry: Fields, folder: str) -> Fields:
    return {
        name: [_moved_trigger(trigger, folder) for trigger in listed(triggers)]
        for name, triggers in entry.items()
    }


def _moved_example(example: Example, folder: str, by_folder: bool) -> Example:
    moved = [dict(event) for event in example]
    for event in moved:
        if "path" in event:
            event["path"] = posixpath.normpath(f"{folder}/{event['path']}")
        if by_folder and "command" in event:
            event["folder"] = folder
    return moved
