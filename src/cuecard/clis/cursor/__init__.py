"""Cursor's payloads, from its own hook file or from Claude Code's settings."""

import os

from cuecard import places
from cuecard.clis.base import EventName, Fields, Hook, at, json_in, tables, text
from cuecard.core.paths import is_outside, locate
from cuecard.core.text import text_of

EVENTS: dict[str, EventName] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "postToolUseFailure": "after_tool",
    "preCompact": "compact",
    "stop": "stop",
    "sessionEnd": "end",
}


class CursorHook(Hook):
    """A subagent has a conversation of its own, and nothing in its payloads names its parent."""

    events = EVENTS
    echoes_send_backs = True
    reports_todo_calls = False
    _root = ""  # in the view of a root other than the first

    def is_sender(self) -> bool:
        return "conversation_id" in self.payload

    def event(self) -> EventName:
        if self.field("failure_type") == "permission_denied":
            return ""  # it never ran
        event = super().event()
        cut_short = self.field("status") in ("aborted", "error")
        return "interrupt" if event == "stop" and cut_short else event

    def session_id(self) -> str:
        id = self.field("conversation_id") or self.field("session_id")
        return f"{id}-{self.checksum(self._root)}" if self._root else id

    def cwd(self) -> str | None:
        """A user's hook starts in `~/.cursor`, and `cwd` is often empty."""
        given = text(self.arguments(), "working_directory") or self.field("cwd")
        return given or self._first_root()

    def project(self) -> str | None:
        return self._root or self._first_root()

    def views(self) -> list[Hook]:
        """Each project among the roots has a session. The first one's also has the plan."""
        roots = self._roots()
        if len(roots) < 2:
            return [self]
        views = {places.outermost_project(roots[0]): CursorHook(self.payload)}
        for root in filter(os.path.isdir, roots[1:]):
            view = CursorHook(self.payload)
            view._root = root
            views.setdefault(places.outermost_project(root), view)
        if self.event() not in ("before_tool", "after_tool"):
            return list(views.values())
        concerned = self._concerned(list(views))
        # The answer may speak of a command, such as a test run, and every project judges that.
        all_hear = self.event() == "after_tool" and self.tool() == "Shell" and self.outcome()[1]
        for project, view in views.items():
            view.overhears = project not in concerned
        return [view for view in views.values() if all_hear or not view.overhears]

    def _concerned(self, projects: list[str]) -> set[str]:
        """Those that hold a call's files and commands. The first stands in for anywhere else."""
        from cuecard.calls.reading import call_event

        call = call_event("before_tool", self.tool(), self.arguments(), {}, "", self.cwd() or "")
        paths = [file.absolute for file in call.files]
        paths += [command.folder for command in call.commands if command.program != "cd"]
        if not paths and call.kind != "plan":
            return set(projects)  # such as a web search, which any may have a rule about
        concerned = set()
        for path in filter(is_outside, paths):
            around = [one for one in projects if not is_outside(locate(one, one, path)[0])]
            if around:
                concerned.add(max(around, key=len))
        return concerned or {projects[0]}

    def _first_root(self) -> str | None:
        known = (*self._roots(), os.environ.get("CURSOR_PROJECT_DIR"), self.field("cwd"))
        return next(filter(None, known), None)

    def _roots(self) -> list[str]:
        given = self.payload.get("workspace_roots")
        roots = filter(None, map(text_of, given)) if isinstance(given, list) else ()
        # On Windows: /c:/project
        return [root[1:] if root[0] == "/" and root[2:3] == ":" else root for root in roots]

    def tool(self) -> str:
        tool = super().tool()
        return "mcp__cuecard__todo" if tool == "MCP:todo" else tool

    def outcome(self) -> tuple[object, bool | None]:
        if self.field("hook_event_name") == "postToolUseFailure":
            return self.field("error_message"), False
        output = json_in(self.payload.get("tool_output"))  # earlier versions send plain text
        if self.tool() != "Shell":
            return output, not at(output, "isError")
        if not isinstance(status := at(output, "exitCode"), int):
            return output, None
        return text_of([at(output, key) for key in ("output", "stdout", "stderr")]), status == 0

    def answer(self) -> str:
        blocks = tables(self.last_record('"role"', '"assistant"'), "message", "content")
        return "\n".join(text(block, "text") for block in blocks).replace("[REDACTED]", "")

    def is_continued(self) -> bool:
        return bool(self.payload.get("loop_count"))

    def mode(self) -> str:
        return self.field("composer_mode")

    def carries_text(self) -> bool:
        return self.event() != "compact"

    def add_context(self, words: str) -> Fields:
        go_on = {"continue": True} if self.event() == "prompt" else {}
        return {**go_on, "additional_context": words}

    def hold(self, words: str) -> Fields:
        # The documentation gives the model the second; some versions give it only the first.
        return {"permission": "deny", "user_message": words, "agent_message": words}

    def send_back(self, words: str) -> Fields:
        return {"followup_message": words}

    def tell_person(self, words: str) -> Fields:
        return {}


HOOK = CursorHook
