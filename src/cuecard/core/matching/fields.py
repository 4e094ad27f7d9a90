"""Every trigger field, declared once.

Loading, matching, `why`, `check`, the JSON Schema and the docs' table all follow from this list.
Fields are tested in its order, so the cheap ones come first.
"""

from __future__ import annotations

from cuecard.core.calls.tools import KINDS
from cuecard.core.events import EVENTS
from cuecard.core.losses.field import loses_work
from cuecard.core.matching import basics, content, lines, paths, project, values, wishes
from cuecard.core.testing import fields as testing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Literal

    from cuecard.core.matching.match import Match

    # How a field's value is written. `loading/forms.py` validates and compiles each form.
    Form = Literal[
        "choice",
        "choices",
        "flag",
        "globs",
        "lines",
        "losses",
        "regexes",
        "texts",
        "tools",
        "values",
        "words",
    ]

CALLS = ("after_tool", "before_tool")
WITH_FILES = (*CALLS, "signal")
ANY_EVENT = (*EVENTS, "signal")


class Field:
    """`test` is given the compiled value and a match, which it may narrow.

    Args:
        about: what the field picks out, `files` or `commands`, if it does.
        events: those that have what the field looks at.
        is_fact: it looks at the disk or git, so it is tested only when all else matches.
        only_excludes: it can rule an event out, but picks out nothing.
    """

    def __init__(
        self,
        name: str,
        form: Form,
        test: Callable[[Any, Match], bool],
        meaning: str,
        *,
        about: Literal["files", "commands", ""] = "",
        events: Sequence[str] = CALLS,
        choices: Sequence[str] = (),
        is_fact: bool = False,
        only_excludes: bool = False,
    ) -> None:
        self.name = name
        self.form = form
        self.test = test
        self.meaning = meaning
        self.about = about
        self.events = events
        self.choices = choices
        self.is_fact = is_fact
        self.only_excludes = only_excludes


_DECLARED = (
    Field(
        "signal",
        "globs",
        basics.signal,
        "A signal's name, built in or your own.",
        events=("signal",),
    ),
    Field(
        "tool",
        "tools",
        basics.tool,
        "The tool's name, or a glob. Hosts' names for the same tool match each other.",
    ),
    Field(
        "kind",
        "choices",
        paths.kind,
        "What the call does, whatever its tool is called.",
        choices=KINDS,
    ),
    Field(
        "path_pattern",
        "globs",
        paths.pattern,
        "A glob for the file's path.",
        about="files",
        events=WITH_FILES,
    ),
    Field(
        "exclude_path",
        "globs",
        paths.exclude,
        "A glob for paths that do not count.",
        about="files",
        events=WITH_FILES,
        only_excludes=True,
    ),
    Field(
        "path_regex",
        "regexes",
        paths.regex,
        "A regex that is found in the path.",
        about="files",
        events=WITH_FILES,
    ),
    Field(
        "command",
        "words",
        lines.words,
        "A command's words and flags, in any order and spelling, such as `git push --force`.",
        about="commands",
    ),
    Field(
        "command_pattern",
        "globs",
        lines.pattern,
        "A glob for the whole command line, or for one command in it.",
        about="commands",
    ),
    Field(
        "exclude_command",
        "globs",
        lines.exclude,
        "A glob for commands that keep the trigger from matching.",
        about="commands",
        only_excludes=True,
    ),
    Field(
        "folder",
        "globs",
        lines.folder,
        "A glob for the folder that the command runs in. The project's root is `.`.",
    ),
    Field(
        "requested",
        "flag",
        wishes.requested,
        "Whether the person's last prompt asks for this very command, in backticks.",
        about="commands",
    ),
    Field(
        "requested_edit",
        "flag",
        wishes.requested_edit,
        "Whether the person's last prompt asks for an edit of this very file, by its name.",
        about="files",
    ),
    Field(
        "declined",
        "texts",
        wishes.declined,
        "A command that the person's last prompt says not to run, such as `make gen`.",
        events=ANY_EVENT,
    ),
    Field(
        "tests",
        "choices",
        testing.tests,
        "The call runs tests, with this result. `ran` is any result but `not-started`. In `when`"
        " and `unless`, runs for different languages are kept apart.",
        about="commands",
        choices=("ran", "passed", "failed", "unknown", "not-started"),
    ),
    Field(
        "outcome",
        "choice",
        basics.outcome,
        "How the call ended. The default is `ok`, or with `tests` it is `any`.",
        events=("after_tool",),
        choices=("ok", "error", "any"),
    ),
    Field(
        "plan",
        "choices",
        basics.plan,
        "The plan's state. `unused` means that there is none, although the agent has a todo tool.",
        events=ANY_EVENT,
        choices=("open", "done", "none", "unused"),
    ),
    Field(
        "context",
        "values",
        values.context,
        "Values that your program gave the session, such as `{tier: free}`.",
        events=ANY_EVENT,
    ),
    Field(
        "args",
        "values",
        values.args,
        "The call's arguments, or a signal's values, such as `{amount: \">500\"}`.",
        events=WITH_FILES,
    ),
    Field(
        "result",
        "values",
        values.result,
        "Values in the tool's result, a structure or JSON text, such as `{customer.vip: true}`.",
        events=("after_tool",),
    ),
    Field(
        "command_regex",
        "regexes",
        lines.regex,
        "A regex that is found in the command line.",
        about="commands",
    ),
    Field(
        "message_regex",
        "regexes",
        basics.message,
        "A regex that is found in the prompt, or in the final answer.",
        events=("prompt", "stop"),
    ),
    Field(
        "output_regex",
        "regexes",
        values.output_regex,
        "A regex that is found in the tool's output.",
        events=("after_tool",),
    ),
    Field(
        "content_regex",
        "regexes",
        content.written_regex,
        "A regex that is found in the text being written, also in lines that were there before.",
        about="files",
    ),
    Field(
        "branch",
        "globs",
        project.branch,
        "A glob for the branch that is checked out.",
        events=ANY_EVENT,
        is_fact=True,
    ),
    Field(
        "substantial",
        "flag",
        testing.substantial,
        "Whether the edit can change what the project does. A throwaway script, a comment and a"
        " formatter's work cannot.",
        about="files",
        is_fact=True,
    ),
    Field(
        "test_suite",
        "choices",
        testing.test_suite,
        "Whether the project has tests for the file, or for the files that `when` saw.",
        events=ANY_EVENT,
        choices=("found", "missing", "unknown"),
        is_fact=True,
    ),
    Field(
        "adds_key",
        "flag",
        content.adds_key,
        "Whether the edit adds an API key or a private key that looks real, and not made up.",
        about="files",
        is_fact=True,
    ),
    Field(
        "exists",
        "globs",
        project.exists,
        "A glob that some file of the project matches.",
        events=ANY_EVENT,
        is_fact=True,
    ),
    Field(
        "added_regex",
        "regexes",
        content.added_regex,
        "A regex that is found in the lines that the edit adds, and not in those that it keeps.",
        about="files",
        is_fact=True,
    ),
    Field(
        "committed",
        "flag",
        paths.committed,
        "Whether the file is in the last commit.",
        about="files",
        events=WITH_FILES,
        is_fact=True,
    ),
    Field(
        "syntax",
        "texts",
        content.syntax,
        "An ast-grep pattern that is found in added code, such as `print($$$)`.",
        about="files",
        is_fact=True,
    ),
    Field(
        "changed_lines",
        "lines",
        project.changed_lines,
        'The size of the uncommitted change, such as `">300"`. Generated files do not count.',
        events=ANY_EVENT,
        is_fact=True,
    ),
    Field(
        "loses_work",
        "losses",
        loses_work,
        "Whether the call discards work that git cannot bring back and the agent did not make.",
        about="commands",
        events=("before_tool",),
        is_fact=True,
    ),
)
FIELDS = {field.name: field for field in _DECLARED}
