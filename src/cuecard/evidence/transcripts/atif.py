"""The Agent Trajectory Interchange Format."""

from collections.abc import Iterator

from cuecard.core.text import text_of
from cuecard.follow.history import (
    Call,
    Compaction,
    Message,
    Part,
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


def is_subagents(document: Message) -> bool:
    """Whether a trajectory belongs to another one, and so is no run of its own."""
    return bool(document.get("parent_trajectory_ref"))


def read(trajectory: Message) -> Iterator[Part]:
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
                yield Result(
                    text_of(result.get("source_call_id")), output, False if failed else None
                )
    yield Reply("", final=True)  # steps are whole, so a last one without calls is an answer
