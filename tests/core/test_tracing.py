"""Cues as events on OpenTelemetry's current span."""

import asyncio
import json
import subprocess
import sys

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from cuecard import Reminder
from tests.core.test_session import FlakyStore
from tests.support import payload, reminder

CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
RULES = [
    Reminder("no", "Not ${file_path}.", {"tool": "refund"}, action="deny"),
    Reminder("mind", "Mind ${file_path}.", {"tool": "lookup"}),
]


@pytest.fixture
def events(monkeypatch):
    """Runs something in a span, and returns the span's events."""
    monkeypatch.delenv(CAPTURE, raising=False)
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))

    def events(work):
        with provider.get_tracer("test").start_as_current_span("work"):
            work()
        return [
            (one.name, dict(one.attributes)) for one in exporter.get_finished_spans()[-1].events
        ]

    return events


def test_cues_and_refusals_are_events_without_text(make_engine, events):
    session, args = make_engine(RULES, builtins=False).session("chat"), {"path": "private"}
    refusal = {"name": "no", "event": "before_tool", "action": "deny", "session": "chat"}
    cue = {"name": "mind", "event": "after_tool", "session": "chat"}
    assert events(lambda: session.before_tool("refund", args)) == [
        ("cuecard.refusal", {f"cuecard.{key}": value for key, value in refusal.items()})
    ]
    assert events(lambda: asyncio.run(session.aio.after_tool("lookup", args))) == [
        ("cuecard.cue", {f"cuecard.{key}": value for key, value in cue.items()})
    ]
    assert events(lambda: session.before_tool("lookup", args)) == []


@pytest.mark.parametrize(
    ("value", "shown"), [("true", True), ("SPAN_ONLY", True), ("false", False)]
)
def test_text_is_added_when_asked_for(make_engine, events, monkeypatch, value, shown):
    monkeypatch.setenv(CAPTURE, value)
    session = make_engine(RULES, builtins=False).session()
    ((_, facts),) = events(lambda: session.before_tool("refund", {"path": "private"}))
    assert ("Not private." in facts.get("cuecard.text", "")) is shown


def test_a_refusal_in_an_outage_is_an_event(make_engine, events, errors):
    session = make_engine(RULES, store=(store := FlakyStore()), fail_closed=True).session()
    store.down = True
    ((name, facts),) = events(lambda: session.before_tool("refund"))
    assert (name, facts["cuecard.name"]) == ("cuecard.refusal", "cannot-judge")
    errors.clear()


def test_the_hook_does_not_import_it():
    reminder("mind")
    data = json.dumps(payload("PostToolUse", tool_name="Edit", tool_input={"file_path": "a"}))
    command = [sys.executable, "-X", "importtime", "-m", "cuecard", "hook"]
    done = subprocess.run(command, input=data, capture_output=True, text=True)
    assert "Mind mind." in done.stdout
    assert "cuecard.reporting" in done.stderr
    assert "opentelemetry" not in done.stderr
