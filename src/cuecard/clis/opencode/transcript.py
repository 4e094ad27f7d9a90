"""opencode keeps all its sessions in one SQLite file. `opencode export` prints one as JSON.

`opencode.db#ID` names one session in that file.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from cuecard import places
from cuecard.clis.base import Fields, at, table, tables, text
from cuecard.clis.opencode import succeeded
from cuecard.clis.recording import Delegated, Entry, Subagent, Unread, file_of, home
from cuecard.core.text import OWN_TAGS, outer_tag
from cuecard.follow.history import Call, Compaction, Prompt, Reply, Result, Status

_SQLITE = b"SQLite format 3\0"
_SESSIONS = "select id, directory, parent_id from session order by time_updated desc"
_CHILD = "select directory from session where id = ? and parent_id = ?"
_MESSAGES = "select id, data from message where session_id = ? order by time_created, id"
_PARTS = "select data from part where message_id = ? order by id"


def recognises(line: Fields) -> bool:
    about = table(line, "info")
    is_session = "projectID" in about or text(about, "id").startswith("ses_")  # ids get redacted
    return is_session and isinstance(line.get("messages"), list)


def read(lines: Iterator[Fields], path: Path) -> Iterator[Entry]:
    for export in lines:
        about = table(export, "info")
        yield from _opening(text(about, "directory"), about.get("parentID"))
        for message in tables(export, "messages"):
            yield from _message(table(message, "info"), tables(message, "parts"))


def recent(project: str) -> Iterator[Path]:
    file = home("XDG_DATA_HOME", ".local/share") / "opencode/opencode.db"
    for id, folder, parent in _listed(file):
        if not parent and places.is_inside(folder, project):
            yield Path(f"{file}#{id}")


def sessions(path: Path) -> Iterator[Iterator[Entry]] | None:
    """None for any file but opencode's database."""
    file = file_of(path)
    if not (listed := _listed(file)):
        return None
    if file == path:  # no session is named, so all but the subagents'
        return (_stored(file, id, folder, None) for id, folder, parent in listed if parent is None)
    return (_stored(file, *row) for row in listed if path.name.endswith(f"#{row[0]}"))


def _connect(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True))


def _listed(file: Path) -> list[tuple[str, str, str | None]]:
    if not file.is_file():
        return []
    try:
        with open(file, "rb") as opened:
            if opened.read(len(_SQLITE)) != _SQLITE:
                return []
        with _connect(file) as database:
            return database.execute(_SESSIONS).fetchall()
    except (OSError, sqlite3.Error):
        return []


def _stored(file: Path, id: str, folder: str, parent: str | None) -> Iterator[Entry]:
    yield from _opening(folder, parent)
    met = {"", id, parent}  # a later call may go on with the same subagent
    try:
        with _connect(file) as database:
            for message_id, data in database.execute(_MESSAGES, (id,)).fetchall():
                rows = database.execute(_PARTS, (message_id,)).fetchall()
                try:
                    message = {"info": json.loads(data), "parts": [json.loads(p) for (p,) in rows]}
                except (ValueError, TypeError, RecursionError):
                    yield Unread("a damaged message")
                    continue
                parts = tables(message, "parts")
                for entry in _message(table(message, "info"), parts):
                    yield entry
                    if isinstance(entry, Call) and (child := _started(entry, parts)) not in met:
                        met.add(child)
                        for (its_folder,) in database.execute(_CHILD, (child, id)).fetchall():
                            yield Delegated(entry.id, list(_stored(file, child, its_folder, id)))
    except sqlite3.Error as error:
        yield Unread(f"the rest of the session ({error})")


def _started(call: Call, parts: list[Fields]) -> str:
    """The id of the subagent's session, if the call has one."""
    own = next(part for part in parts if text(part, "callID") == call.id)
    return text(own, "state", "metadata", "sessionId")


def _opening(folder: str, parent: object) -> Iterator[Entry]:
    if parent:
        yield Subagent()
    yield Status(cwd=folder or None)


def _message(about: Fields, parts: list[Fields]) -> Iterator[Entry]:
    texts = [part for part in parts if part.get("type") == "text"]
    typed = "\n".join(text(part, "text") for part in texts if not part.get("synthetic"))
    if about.get("role") == "user":
        if texts:
            yield Status(mode=text(about, "agent") or None)
            yield Prompt(typed or text(texts[0], "text"), human=None if typed else False)
        return
    if about.get("summary") is True:
        yield Compaction()
        return
    calls = [part for part in parts if part.get("type") == "tool"]
    if typed:
        yield Reply(typed, final=not calls and about.get("finish") == "stop")
    for call in calls:
        yield Call(text(call, "callID"), text(call, "tool"), at(call, "state", "input"))
    for call in calls:
        state = table(call, "state")
        if state.get("status") == "error":
            error = text(state, "error")
            yield Result(text(call, "callID"), error, False, ran=outer_tag(error) not in OWN_TAGS)
        elif state.get("status") == "completed":
            ok = succeeded(table(state, "metadata"))
            yield Result(text(call, "callID"), text(state, "output"), ok)
