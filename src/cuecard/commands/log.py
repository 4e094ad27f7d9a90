"""`cuecard log`."""

import collections
import itertools
import os
import textwrap
import time
from collections.abc import Iterator

import click

from cuecard import places
from cuecard.commands import options
from cuecard.commands.output import ACTIONS, emit, say, show_cue, styled, tell
from cuecard.log import FileLog, Record, parsed
from cuecard.places import short

_KINDS = {"shadow": "shadow, would have fired", "demoted": "now a note"}
_MEANINGS = {
    "heeded": "the agent changed course after the interruption",
    "overridden": "the agent did the same again, with nothing put right",
}

all_projects = click.option(
    "--all", "everywhere", is_flag=True, help="Include every project, not just this one."
)


def of_this_project(records: Iterator[Record], everywhere: bool) -> Iterator[Record]:
    project, inside = places.outermost_project("."), dict[str, bool]()
    for record in records:
        folder = record.get("project") or project
        if folder not in inside:
            inside[folder] = everywhere or places.is_inside(folder, project)
        if inside[folder]:
            yield record


@click.command()
@click.option("-f", "--follow", is_flag=True, help="Keep printing as cues fire.")
@click.option(
    "-n",
    "--lines",
    type=click.IntRange(0),
    default=50,
    show_default=True,
    help="How many of the latest entries to show.",
)
@click.option("--tracebacks", is_flag=True, help="Show where each error came from.")
@options.session("Show only this session")
@all_projects
@options.as_json
def log(
    follow: bool,
    lines: int,
    tracebacks: bool,
    session_id: str | None,
    everywhere: bool,
    as_json: bool,
) -> None:
    """Show what fired and why, and any errors.

    Each entry has the reminder's file, the session's id and the exact text. A held call has its
    command, and a stop that was not sent back has the reason.

    \b
    Examples:
      cuecard log --follow
      cuecard log --session last
    """
    file = FileLog()
    end = os.path.getsize(file.path) if os.path.exists(file.path) else 0
    if session_id == "last":
        records = of_this_project(file.records(), everywhere)
        ids = [record["session"] for record in records if "session" in record]
        if ids and "last" not in ids:
            session_id = ids[-1]

    def wanted(records: Iterator[Record]) -> Iterator[Record]:
        for record in of_this_project(records, everywhere or bool(session_id)):
            if record["kind"] != "followed" and session_id in (None, record.get("session")):
                yield record

    latest = collections.deque(wanted(file.records()), lines)
    if not latest and not follow:
        tell(_nothing_found(session_id, everywhere))
    coming = wanted(_follow(file.path, end)) if follow else ()
    for record in itertools.chain(latest, coming):
        if as_json:
            emit(record)
        else:
            _show(record, tracebacks)


def _nothing_found(session_id: str | None, everywhere: bool) -> str:
    if session_id not in (None, "last"):
        return f"The log has nothing for session '{session_id}'."
    if everywhere:
        return "Nothing has fired yet."
    return "Nothing has fired in this project yet. Add --all to see every project."


def _show(record: Record, tracebacks: bool) -> None:
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(record["time"]))
    if record["kind"] == "error":
        click.echo(f"{when}  {styled('error', fg='red')}  {styled(record['text'])}")
        if tracebacks and "traceback" in record:
            say(textwrap.indent(record["traceback"].rstrip(), "    "))
        return
    outcome = _outcome(record)
    name = f"{record['name']} ({outcome})" if outcome else record["name"]
    click.echo(f"{when}  {styled(name, bold=True)}  {styled(_reason(record))}".rstrip())
    if record.get("command"):
        say(textwrap.indent(f"$ {record['command']}", "    "))
    if record.get("because"):
        say(f"    why: {record['because']}")
    say(f"    {short(record['source'])}, session {record['session']}")
    if record["kind"] == "demoted":
        say(textwrap.indent(record["text"], "    "))
    elif "text" in record:
        show_cue(record["text"])


def _outcome(record: Record) -> str:
    """What became of a firing, unless it was simply shown."""
    if record["kind"] != "cue":
        return _KINDS.get(record["kind"]) or str(record["kind"]).replace("-", " ")
    if record.get("interrupted") and record.get("event") == "stop":
        return "sent back"
    return ACTIONS.get(record.get("action", ""), "interrupted" if record.get("interrupted") else "")


def _reason(record: Record) -> str:
    """A cue's starts with its event's name, such as `before_tool Bash`."""
    event, space, rest = record.get("reason", "").partition(" ")
    return f"{event.removesuffix('_tool')}{space}{rest}" or _MEANINGS.get(record["kind"], "")


def _follow(path: str, position: int) -> Iterator[Record]:
    """The records that are written after a position, for ever."""
    inode = None
    while True:
        try:
            with open(path, "rb") as file:
                earlier, inode = inode, os.fstat(file.fileno()).st_ino
                if earlier not in (None, inode):  # the log was rotated
                    position = 0
                file.seek(position)
                whole = [line for line in file if line.endswith(b"\n")]
        except FileNotFoundError:
            whole, position = [], 0
        position += sum(map(len, whole))
        yield from filter(None, (parsed(line.decode("utf-8", "replace")) for line in whole))
        time.sleep(0.2)
