"""ADK's requests and events: which are ours, and how to read the others."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from google.adk.events import Event

from cuecard.follow import Call, Edit, Message, Part, Prompt, Result, is_marked
from cuecard.follow.follower import shown
from cuecard.follow.formats import gemini
from cuecard.hosts.adapter import REJECTED

_RETOLD = "For context: "  # how ADK starts its account of what another agent did


def without_cues(events: Iterable[Event]) -> list[Event]:
    """The session's events to show to a person."""
    return shown(events, is_marked, lambda event: event.content and event.content.role)


def text_in(event: Event) -> str:
    parts = event.content.parts if event.content else None
    return "\n".join(part.text for part in parts or () if part.text and not part.thought)


class View:
    """Gemini's format, with what only the session's events can tell about one agent's request."""

    def __init__(self, events: list[Event], agent: str) -> None:
        self.events, self.agent = events, agent

    def read(self, messages: Iterable[Message]) -> Iterator[Part]:
        users = [event for event in self.events if event.author == "user"]
        ours = {text_in(event) for event in users if is_marked(event)}
        typed = {text_in(event) for event in users} - ours
        others = self._calls_of_others()
        for part in gemini.read(messages):
            if isinstance(part, Result):
                yield replace(part, ran=part.output != REJECTED)
            elif not isinstance(part, Prompt) or part.text in typed:
                yield part
            elif part.text.startswith(_RETOLD):
                yield from _retold(part, others)
            else:
                yield replace(part, ours=part.text in ours)

    def _calls_of_others(self) -> list[Call]:
        """An identity that was verified before a transfer is still verified after it."""
        calls: dict[str | None, Call] = {}
        for event in self.events:
            if event.author not in ("user", self.agent):
                for made in event.get_function_calls():
                    calls[made.id] = Call(made.id or "", made.name or "", made.args)
                for response in event.get_function_responses():
                    if response.id in calls:
                        call = calls[response.id]
                        call.result = Result(call.id, response.response or {})
        return [call for call in calls.values() if call.result and call.tool != "todo"]

    def defused(self, message: Message, edit: Edit) -> Message:
        return gemini.defused(message, edit)

    def place(self, messages: list[Message], at: int, text: str, role: str) -> None:
        gemini.place(messages, at, text, role)


def _retold(prompt: Prompt, others: list[Call]) -> Iterator[Part]:
    """The calls whose results this text quotes. Each is taken out of `others`."""
    yield replace(prompt, human=False)
    for call in list(others):
        output: Any = call.result.output if call.result else None
        if f"`{call.tool}` tool returned" in prompt.text and str(output) in prompt.text:
            others.remove(call)
            yield Call(call.id, call.tool, call.args)
            value = output["result"] if list(output) == ["result"] else output  # ADK wraps a value
            yield Result(call.id, value, False if output.get("error") else None, prompt.at)
