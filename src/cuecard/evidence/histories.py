"""`cuecard.replay` and `cuecard.prove`: the commands of those names, for a service's own tests."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cuecard.engine import Engine
from cuecard.evidence.jsonfiles import document
from cuecard.evidence.proof import Prover, candidates_of
from cuecard.evidence.replay import Replay, play, replays
from cuecard.evidence.transcripts import Seen, files_in, in_order, runs_in
from cuecard.follow.history import result_text
from cuecard.loading.problems import Problem
from cuecard.log import Record

if TYPE_CHECKING:
    from cuecard.loading.sources import Source

Values = Mapping[str, object]
Context = Values | Callable[[Any], Values | None] | None
_warn = logging.getLogger("cuecard").warning


def replay(
    reminders: Source | list[Source], *histories: object, context: Context = None
) -> list[dict[str, Any]]:
    """What would have fired in each conversation, as `cuecard replay --json` prints it.

    Args:
        reminders: a folder, a file or a `Reminder`, or a list of those. No built-in is added.
        histories: each a conversation's messages, their JSON as bytes, or a path.
        context: the sessions' context, or a function that is given each history and returns it.

    A reminder that does not load, or a history that cannot be read, raises `Problem`.
    """
    return [one.as_json() for one in _replays(histories, _engine(reminders), context)]


def prove(
    reminders: Source | list[Source], *histories: object, context: Context = None
) -> list[dict[str, Any]]:
    """Each reminder's verdict and evidence, as `cuecard prove --json` prints it. See `replay`."""
    engine = _engine(reminders)
    prover = Prover(engine.project, candidates_of(engine))
    for one in _replays(histories, prover.engine, context):
        prover.add_session(one)
    return [proof.as_json() for proof in prover.proofs()]


def _engine(reminders: Source | list[Source]) -> Engine:
    """One of its own, so that nothing reaches the service's store or its log of cues."""

    def log(record: Record) -> None:
        if record["kind"] == "error":
            _warn("%s", record["text"])

    engine = Engine(reminders, builtins=False, settings={"holdout": 0}, log=log)
    for problem in engine.problems:
        if problem.severity == "error":
            raise problem
    return engine


def _replays(histories: Sequence[object], engine: Engine, context: Context) -> Iterator[Replay]:
    seen = Seen()
    for number, history in enumerate(histories, 1):
        values = context(history) if callable(context) else context
        if not isinstance(history, str | os.PathLike):
            name = f"<history {number}>"
            yield from (
                play(run, engine, context=values)
                for run in runs_in(_json(history, name), name, _warn)
            )
            continue
        path = Path(history)
        for file in in_order(files_in([path])) if path.is_dir() else [path]:
            try:
                yield from replays(str(file), engine, _warn, seen=seen, context=values)
            except Problem as problem:
                if file == path:
                    raise
                _warn(problem)  # a folder may hold other files


def _json(history: object, name: str) -> object:
    if isinstance(history, bytes):
        return document(history, name)
    # As for a tool's result, a framework's objects become their fields.
    return json.loads(result_text({"history": history}))["history"]
