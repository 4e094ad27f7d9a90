"""Read a tool call: its kind, its files, its commands and the text that it writes.

The shell's reader is imported only for a call that has a command, which spares an edit's hook.
"""

from __future__ import annotations

from cuecard.calls.tools import TOOLS, classify, is_namesake
from cuecard.core import paths
from cuecard.core.events import (
    MAX_FILES,
    MAX_LINE_CHARS,
    MAX_PATH_CHARS,
    WINDOW,
    Event,
    File,
    remembered,
)
from cuecard.core.text import digest, text_of
from cuecard.cpython import json_or_none
from cuecard.data import tools
from cuecard.settings import OwnTool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from cuecard.calls.shell import Dialect
    from cuecard.calls.tools import OwnTools

_MAX_DEPTH = 8  # of an argument. Below it only the texts count.


def call_event(
    name: str, tool: object, args: object, own_tools: OwnTools, project: str, cwd: str
) -> Event:
    """The event for a call, whatever its arguments hold.

    Every call passes here, so loops stand in for comprehensions, which cost a function call.
    """
    event = Event(name)
    event.tool = tool if isinstance(tool, str) else text_of(tool)
    event.args = given = args if isinstance(args, dict) else _mapping(args)
    lower = event.tool.lower()
    own = own_tools.get(lower)
    family, kind = TOOLS[lower] if own is None and lower in TOOLS else classify(lower, own_tools)
    if family == "editor":
        family, kind = tools.EDITOR_COMMANDS.get(text_of(given.get("command")), ("edit", "edit"))
    elif family == "edit" and given.get("dryRun") is True:  # it only shows the difference
        family, kind = "read", "read"
    event.family, event.kind = family, kind
    event.names = [lower, "=" + family] if family else [lower]
    if cwd != project:
        event.folder = paths.folder_in(project, cwd, "")

    path_names: Sequence[str] = tools.PATHS_BY_KIND.get(kind, tools.PATHS)
    if isinstance(own, OwnTool):
        path_names, event.content_names = own.path or path_names, own.content
    elif family == "move":
        path_names = tools.DESTINATIONS
    event.files = files = []
    for path in _paths(given, path_names)[:MAX_FILES]:
        file = File(kind, path[:MAX_PATH_CHARS], None, project, cwd)
        if family == "write":
            file.whole = given.get("mode") != "append" and not given.get("append")
        files.append(file)
    if family == "move":
        for path in _paths(given, tools.SOURCES)[:1]:
            files.append(File("delete", path, "", project, cwd))
            files[-1].moved = True

    if family == "patch" or (family == "edit" and not files and _holds_patch(given)):
        _read_patch(event, project, cwd)
    elif "command" in given or "cmd" in given:
        _read_command(event, _line(given.get("command")) or _line(given.get("cmd")), project, cwd)
    elif family == "tests":  # a tool that runs the tests counts as a test command
        _read_command(event, "run_tests", project, cwd)
    if lower in tools.EVERYDAY_NAMES and own is None and is_namesake(lower, event):
        event.family, event.kind, event.names = "", "", [lower]
    return event


def _holds_patch(args: Mapping[str, Any]) -> bool:
    """Copilot CLI reports `apply_patch` as `Edit`."""
    return text_of(args).lstrip().startswith("*** Begin Patch")


def _read_patch(event: Event, project: str, cwd: str) -> None:
    from cuecard.calls.files import patched

    touches = patched(text_of(event.args))[:MAX_FILES]
    if touches:
        families = {"=write" if touch.whole else f"={touch.kind}" for touch in touches}
        event.names = [*event.names, *sorted(families)]
        event.files = [touch.file(touch.path, project, cwd) for touch in touches]
    else:  # the file is an argument of its own, and the patch has no header
        for file in event.files:
            file.text = event.args


def _read_command(event: Event, line: str, project: str, cwd: str) -> None:
    from cuecard.calls.commands import parse
    from cuecard.calls.files import files_of

    event.command = event._line = line
    event.spellings, event.commands = parse(line, _dialect(event, cwd))
    if event.kind == "shell":
        for name in tools.FOLDERS:
            folder = event.args.get(name)
            if folder and isinstance(folder, str):
                cwd = paths.inside(cwd, folder)
                break
        event.files = [*event.files, *files_of(event.commands, line, project, cwd)]
    event.folder = paths.folder_in(project, cwd, "")
    in_project = {"": event.folder}
    for command in event.commands:
        if command.folder not in in_project:
            in_project[command.folder] = paths.folder_in(project, cwd, command.folder)
        command.folder = in_project[command.folder]
        if command.words[:1] not in (["cd"], ["popd"]):
            event.folder = command.folder


def _dialect(event: Event, cwd: str) -> Dialect:
    """On Windows, a tool that is not called after another shell runs PowerShell."""
    from cuecard.calls.shell import CMD, POSIX, POWERSHELL
    from cuecard.data.programs import SHELLS

    tool = event.names[0]
    if tool == "cmd":
        return CMD
    if tool in ("powershell", "pwsh"):
        return POWERSHELL
    is_unix = tool in SHELLS or not paths.is_windows(cwd)
    is_words = not isinstance(event.args.get("command", ""), str)  # quoted by `_line`
    return POSIX if is_unix or is_words else POWERSHELL


def unread_part(event: Event, with_text: bool) -> str:
    """What is left out of a call for its size, or nothing. `with_text`: also in what it writes."""
    if len(event.command) > MAX_LINE_CHARS:
        return f"the last {len(event.command) - MAX_LINE_CHARS:,} characters of its command line"
    if len(event.files) >= MAX_FILES:
        return f"more than its first {MAX_FILES:,} files"
    if with_text and len(text_of(event.args)) > 2 * WINDOW:
        return "the middle of its text"
    return ""


def written_text(event: Event, file: File | None) -> str:
    """The text that a call writes, to one of its files or at all."""
    if file is not None and file.text is not None:
        return text_of(file.text)
    return remembered(event, "written", lambda: _written_in_arguments(event))


def _written_in_arguments(event: Event) -> str:
    names, parts = event.content_names or tools.WRITTEN, edit_parts(event.args)
    values = [value for part in parts for key, value in part.items() if key in names]
    return text_of(values[0] if len(values) == 1 else values)


def edit_parts(args: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The arguments, and each edit of a tool that makes several."""
    edits = args.get("edits")
    if not isinstance(edits, list):
        return [args]
    return [args, *(edit for edit in edits if isinstance(edit, dict))]


def identity(event: Event) -> str:
    """The same for the same call in the same folder, even if the model describes it anew."""
    args = [
        f"{name}={_exact(value)}" for name, value in event.args.items() if name not in tools.PROSE
    ]
    call = digest("\0".join((event.tool, *sorted(args))))
    return f"{call} {digest(event.folder)}" if event.folder else str(call)


def _exact(value: object, depth: int = 0) -> str:
    """Unlike `text_of`, it keeps the keys and the shape of a structure."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        return repr(sorted((text_of(key), _exact(one, depth + 1)) for key, one in value.items()))
    if isinstance(value, (list, tuple)) and depth < _MAX_DEPTH:
        return repr([_exact(one, depth + 1) for one in value])
    return text_of(value)


def may_run_scripts(event: Event, tests: Sequence[str]) -> bool:
    """Whether a call could edit files that it does not name. Tests do not."""
    if event.family in ("agent", "wait") or (event.kind == "edit" and not event.files):
        return True
    if event.kind != "shell":
        return False
    from cuecard.calls.effects import is_open_ended, scripts_in

    written = [file.path for file in event.files if file.kind != "read"]
    return any(map(is_open_ended, written)) or bool(scripts_in(event.commands, tests))


def _mapping(args: object) -> dict[str, Any]:
    if isinstance(args, str):
        parsed = json_or_none(args) if args.lstrip().startswith("{") else None
        return {"input": args} if parsed is None else parsed
    try:
        return dict(args)  # type: ignore[call-overload, no-any-return]
    except Exception:
        return {}


def _paths(args: Mapping[str, Any], names: Sequence[str]) -> list[str]:
    for key in names:
        if key not in args:
            continue
        value = args[key]
        if isinstance(value, str) and value:
            return [value]
        values = value if isinstance(value, (list, tuple)) else [value]
        if found := [path for path in map(_path, values) if path]:
            return found
    return []


def _path(value: object) -> str:
    if isinstance(value, dict):
        value = value.get("file_path") or value.get("path")
    return text_of(value) if isinstance(value, str) or hasattr(value, "__fspath__") else ""


def _line(command: object) -> str:
    """A command line, also from a list of words such as `["bash", "-lc", "ls"]`."""
    if not isinstance(command, (list, tuple)):
        return command if isinstance(command, str) else ""
    from cuecard.calls.commands import script_of

    words = [text_of(word) for word in command]
    return script_of(words) or " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    plain = word and not any(char in word for char in " \t\n;&|<>()'\"\\$`#")
    return word if plain else "'" + word.replace("'", "'\\''") + "'"
