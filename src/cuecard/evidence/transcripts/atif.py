"""The Agent Trajectory Interchange Format."""

from collections.abc import Iterator

from cuecard.clis.recording import Delegated, Entry
from cuecard.core.text import text_of
from cuecard.follow.history import (
    Call,
    Compaction,
    Message,
    Prompt,
    Reply,
    Result,
    Status,
    record,
    records,
    words,
)


def recognises(document: Message) -> bool:
    steps = records(document.get("steps"))
    versioned = text_of(document.get("schema_version")).startswith("ATIF")
    return versioned or bool(steps and "source" in steps[0])


def with_subagents(values: Iterator[object]) -> Iterator[object]:
    """Put each subagent's trajectory into the one before it, as later versions of the format do."""
    parent: Message = {}
    for value in values:
        document = record(value)
        if parent and document.get("parent_trajectory_ref"):
            parent["subagent_trajectories"] = [*_subagents(parent), document]
            continue
        if parent:
            yield parent
        parent = document if recognises(document) else {}
        if not parent:
            yield value
    if parent:
        yield parent


def _subagents(trajectory: Message) -> list[Message]:
    return records(trajectory.get("subagent_trajectories"))


def _id(trajectory: Message) -> str:
    return text_of(trajectory.get("trajectory_id") or trajectory.get("session_id"))


def read(trajectory: Message) -> Iterator[Entry]:
    subagents = {_id(one): list(read(one)) for one in _subagents(trajectory)}
    yield Status(text_of(trajectory.get("project_path")) or None)
    for step in records(trajectory.get("steps")):
        source, text = step.get("source"), words(step.get("message"))
        if step.get("is_copied_context"):
            continue
        summary = text.startswith("This session is being continued")
        managed = "context_management" in record(step.get("extra"))
        if source != "agent" and (summary or managed):
            yield Compaction()
        elif source in ("user", "system"):
            yield Prompt(text, human=None if source == "user" else False)
        elif source == "agent":
            calls = records(step.get("tool_calls"))
            yield Reply(text)
            for call in calls:
                yield Call(
                    text_of(call.get("tool_call_id")),
                    text_of(call.get("function_name")),
                    call.get("arguments"),
                )
            for result in records(record(step.get("observation")).get("results")):
                output = words(result.get("content"))
                failed = record(result.get("extra")).get("is_error") or output.startswith("[ERROR]")
                id = text_of(result.get("source_call_id"))
                for reference in records(result.get("subagent_trajectory_ref")):
                    yield Delegated(id, subagents.pop(_id(reference), []))
                yield Result(id, output, False if failed else None)
    yield Reply("", final=True)  # steps are whole, so a last one without calls is an answer
    yield from (Delegated("", entries) for entries in subagents.values())
