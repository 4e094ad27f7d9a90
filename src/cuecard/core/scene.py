"""All that one update of a session works on."""

from __future__ import annotations

from cuecard.core.events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from cuecard.core.calls.tools import OwnTool
    from cuecard.core.cues import Cue
    from cuecard.core.facts import Facts
    from cuecard.core.matching.judge import Judgement
    from cuecard.core.matching.rulebook import Rulebook
    from cuecard.core.matching.rules import Rule
    from cuecard.core.state import State


class Setup:
    """What stays the same for a session from one event to the next."""

    def __init__(
        self,
        id: str,
        project: str,
        cwd: str,
        *,
        todo_tool: bool = False,
        stacks: bool = False,
        context: Mapping[str, object] | None = None,
        kinds: Mapping[str, OwnTool] | None = None,
        human_part: Callable[[str], str] = str.strip,
    ) -> None:
        self.id = id
        self.project = project
        self.cwd = cwd
        self.parent = ""  # the id of a subagent's
        self.todo_tool = todo_tool
        self.stacks = stacks  # subfolders can add reminders
        self.context = context or {}
        self.kinds = kinds or {}
        self.human_part = human_part  # of a prompt whose author the host does not name
        inside = cwd[len(project) :] if cwd.startswith(project) else ""
        self.folder = inside.replace("\\", "/").strip("/")  # `cwd`, relative to the project


class Scene:
    """The rules, the state and the facts go in. The rest is what the update has to show."""

    silent = False  # remember what happens, but fire nothing
    explain = False  # judge every rule, and keep the judgements

    def __init__(self, book: Rulebook, state: State, facts: Facts, setup: Setup) -> None:
        self.book = book
        self.state = state
        self.facts = facts
        self.setup = setup
        self.watches_files = "file-changed" in book.signals and facts.now() > 0
        # A script may be the first to reach a subfolder whose reminders count its edits.
        self.follows_scripts = book.follows_scripts or setup.stacks
        self.seen: list[Event] = []  # the calls and the noticed edits that it has read
        self.records: list[dict[str, Any]] = []  # for the log
        self.delivered: list[Cue] = []
        self.judgements: list[Judgement] = []
        state.project = state.project or setup.project
        if setup.todo_tool:
            state.todo_tool = True

    def event(self, name: str, message: str = "") -> Event:
        """One that is no call, and so happens where the last call did."""
        event = Event(name, message)
        event.session, event.context = self.setup.id, self.setup.context
        event.folder = self.state.folder or self.setup.folder
        return event

    def record(self, kind: str, rule: Rule, **details: object) -> None:
        self.records.append({"kind": kind, "name": rule.name, "source": rule.source, **details})

    def rule_failed(self, rule: Rule, cause: str, error: Exception) -> None:
        """One rule's failure is reported, and the others go on."""
        culprit = rule.source if rule.source.lower().endswith(".md") else rule.name
        self.record("error", rule, text=f"{culprit}: {cause}", error=error)
