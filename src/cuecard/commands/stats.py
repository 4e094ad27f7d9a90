"""`cuecard stats`."""

import sys
from pathlib import Path
from typing import Any

import click

from cuecard.commands import options, page
from cuecard.commands.log import all_projects, of_this_project
from cuecard.commands.options import MakeEngine
from cuecard.commands.output import counted, emit, say, table, tell
from cuecard.commands.replay import Transcripts
from cuecard.evidence.stats import NEVER_FIRED, exported, is_counted, is_log, pooled, summarise
from cuecard.evidence.transcripts import files_in
from cuecard.log import FileLog, Record

_EFFECT = "{difference:+.0%} ({low:+.0%} to {high:+.0%})"
_REPLAYED = "Replayed: the agents saw none of these cues, so none was heeded or followed."
_MEANINGS = (
    "An interruption is overridden if the same call or stop came again with nothing put right."
    " Ranges are 95% intervals."
)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--export",
    is_flag=True,
    help="Print the log without its texts and paths, to pool it with your team's.",
)
@all_projects
@page.option("stats")
@options.reads_reminders
@options.as_json
def stats(
    paths: tuple[Path, ...],
    export: bool,
    everywhere: bool,
    html: str | None,
    make_engine: MakeEngine,
    as_json: bool,
) -> None:
    """Show how often each reminder fired, and what came of it.

    An interruption is overridden if the same call or stop comes again with nothing put right, and
    else heeded.

    It reads this machine's log, or the logs that you name. To find out whether a reminder helps,
    set `holdout` in the settings: stats then compares sessions with and without it.

    If you name transcripts, it replays them. Their agents never saw a cue, so that shows how often
    they did the right thing unprompted.

    \b
    Examples:
      cuecard stats
      cuecard stats --export > team/laptop.jsonl
      cuecard stats team/ --html
      cuecard stats ~/.claude/projects/my-project
    """
    options.refuse_together(export=export, html=html)
    html, named = page.apart(html)
    paths = (*map(Path, named), *paths)
    named_logs = _logs_among(paths)
    replayed, failed = bool(paths) and not named_logs, False
    if replayed and export:
        raise click.UsageError("--export takes logs, not transcripts")
    records: list[Record] = []

    def note(record: Record) -> None:
        options.tell_errors(record)
        records.append(record)

    engine = make_engine(log=note, settings={"holdout": 0})
    if replayed:
        transcripts = Transcripts(paths, engine.project)
        sessions = sum(1 for _ in transcripts.replay(engine))  # they leave their records
        failed = transcripts.failed
    elif named_logs:
        records = pooled(named_logs, tell)
    else:
        records = list(of_this_project(FileLog().records(), everywhere))

    if export:
        for record in filter(is_counted, records):
            emit(exported(record))
        return
    rules = engine.library.current(engine.library.all_scopes()).rules()
    rows = summarise(records, rules, replayed)
    fired = [row for row in rows if row["note"] != NEVER_FIRED]
    if as_json:
        emit({"replayed": replayed, "reminders": rows})
    elif not html:
        _show(fired, replayed)
    if html:
        if replayed:
            summary = f"From {counted(sessions, 'session')}. {_REPLAYED}"
        else:
            sessions = len({record["session"] for record in records if is_counted(record)})
            logs = counted(len(named_logs), "log") if named_logs else "this machine's log"
            summary = f"From {counted(sessions, 'session')} with a cue, in {logs}. {_MEANINGS}"
        shown = [row | {"cells": [one for one in _figures(row).items() if one[1]]} for row in fired]
        page.write(html, "stats", engine, summary=summary, stats=shown)
    sys.exit(failed)


def _logs_among(paths: tuple[Path, ...]) -> list[Path]:
    """The logs, or none if the paths are transcripts. The two cannot be counted together."""
    rotated = [file for path in paths if path.is_dir() for file in path.rglob("*.jsonl.1")]
    files = [file for file in files_in(paths) + rotated if file in paths or file.stat().st_size]
    found = [file for file in files if is_log(file)]
    if found:
        for other in (file for file in files if file not in found):
            if other in paths:
                raise click.ClickException(
                    f"{other} is not a log; name either logs or transcripts, not both"
                )
            tell(f"{other}: not a log; it is skipped")
    return found


def _show(rows: list[dict[str, Any]], replayed: bool) -> None:
    if not rows:
        say("No reminder has fired yet.")
        return
    lines = [{"Reminder": row["name"], **_figures(row), "": row["note"]} for row in rows]
    headings = [heading for heading in lines[0] if any(line[heading] for line in lines)]
    table(headings, [[line[heading] for heading in headings] for line in lines])
    if replayed:
        tell(_REPLAYED)
    elif "Followed with" in headings:
        tell("Ranges are 95% intervals. To measure an effect, set `holdout`.")


def _figures(row: dict[str, Any]) -> dict[str, str]:
    effect, is_settled = row["effect"], row["heeded"] or row["overridden"]
    return {
        "Fired": f"{row['fired']:,}",
        "In shadow": f"{row['shadowed']:,}" if row["shadowed"] else "",
        "Characters": f"{row['characters']:,}",
        "Interrupted": f"{row['interrupted']:,}" if row["interrupted"] else "",
        "Heeded": f"{row['heeded']:,}" if is_settled else "",
        "Overridden": f"{row['overridden']:,}" if is_settled else "",
        "Followed with": _rate(row["followed_with"]),
        "Followed without": _rate(row["followed_without"]),
        "Effect": _EFFECT.format(**effect) if effect else "",
    }


def _rate(rate: dict[str, Any] | None) -> str:
    return "{followed}/{of} ({low:.0%} to {high:.0%})".format(**rate) if rate else ""
