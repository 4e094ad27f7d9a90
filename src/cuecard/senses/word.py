"""The person's word: what their last prompt asks for, or turns down.

A reminder gives way to that, so in doubt a prompt has said nothing: a needless hold costs one call,
and a wrong release costs the person's work. Only digests are kept, as a prompt may hold a secret.
"""

from __future__ import annotations

from cuecard.core.rules import ANY_EVENT, field
from cuecard.core.text import digest
from cuecard.core.update import Sense, stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.matching import Match

MAX_KEPT = 32  # of each kind
_LONGEST_PROMPT = 4000  # a longer one is mostly a pasted log, whose commands nobody asks for
_ANYTHING = "anything"


@field("flag", about="commands")
def _requested(wanted: bool, match: Match) -> bool:
    """Whether the person's last prompt asks for this very command, in backticks."""
    asked = Word(match.update).requested
    is_line_asked = _key(match.event.command) in asked
    kept = []
    for command in match.commands:
        is_asked = is_line_asked or _key(command.text) in asked
        if is_asked == wanted:
            kept.append(command)
        if is_asked:
            match.explain(f"the person asked for `{command.text}`")
    return match.keep_commands(kept)


@field("flag", about="files")
def _requested_edit(wanted: bool, match: Match) -> bool:
    """Whether the person's last prompt asks for an edit of this very file, by its name."""
    asked = Word(match.update).requested_edits
    kept = []
    for file in match.files:
        is_asked = _is_named(asked, file.absolute or file.relative)
        if is_asked == wanted:
            kept.append(file)
        if is_asked:
            match.explain(f"the person asked for an edit of {file.relative}")
    return match.keep_files(kept)


@field("texts", events=ANY_EVENT)
def _declined(lines: Sequence[str], match: Match) -> bool:
    """A command that the person's last prompt says not to run, such as `make gen`."""
    # Who turns down `make` also turns down `make gen`.
    ways_to_say = [_ANYTHING]
    for line in lines:
        words = line.split()
        ways_to_say += [" ".join(words[:length]) for length in range(1, len(words) + 1)]
    turned_down = [said for said in ways_to_say if _key(said) in Word(match.update).declined]
    if turned_down:
        match.explain(f"the person said not to run {turned_down[0]}")
    return bool(turned_down)


class Word(Sense):
    fields = (_requested, _requested_edit, _declined)
    inherited = ("requested", "requested_edits", "declined", "given_up", "branches_given_up")

    requested: Sequence[int] = stored(())  # commands
    requested_edits: Sequence[int] = stored(())  # files
    declined: Sequence[int] = stored(())  # commands
    given_up: Sequence[int] = stored(())  # files and folders to delete
    branches_given_up: Sequence[int] = stored(())
    go_on = stored(False)  # with the plan
    halt = stored(False)
    plan_only = stored(False)  # and not yet the work

    def prompt(self, text: str) -> None:
        if self.update.setup.parent:
            return  # a model prompts a subagent, and cannot speak for the person
        from cuecard.data import phrases

        said = _Prompt(text)
        commands = [part for code in said.asks(phrases.RUN) for part in _commands_in(code)]
        declined = said.asks(phrases.DO_NOT_RUN)
        declined += ["tests"] if said.says(phrases.NO_TESTS) else []
        declined += [_ANYTHING] if said.says(phrases.RUN_NOTHING) else []
        # A prompt that says both of a command has said neither.
        self.requested = _keys([line for line in commands if line not in declined])
        self.declined = _keys([line for line in declined if line not in commands])
        self.requested_edits = _keys(list(map(_plain_name, said.asks(phrases.EDIT))))
        self.given_up = _keys(list(map(_plain_name, said.asks_only(phrases.DELETE))))
        self.branches_given_up = _keys(said.asks_only(phrases.DELETE_BRANCH))
        self.go_on, self.halt = said.says(phrases.GO_ON), said.says(phrases.HALT)
        self.plan_only = said.says(phrases.PLAN_ONLY)

    def gives_up(self, path: str) -> bool:
        """Whether the person asked to have this path deleted.

        They may have named only its end, unless that is a path of the project itself.
        """
        named = next((end for end in _ends(path) if _key(end) in self.given_up), "")
        return bool(named) and (named == path or not self.update.facts.changed_at(named))

    def gives_up_branch(self, name: str) -> bool:
        return _is_named(self.branches_given_up, name)


class _Prompt:
    """The sentences that stand for themselves. What follows a lead-in or a heading does not."""

    def __init__(self, text: str) -> None:
        from cuecard.senses.sentences import sentences

        text = text.strip()
        if text.count("`") == 2 and text[0] == text[-1] == "`":
            text = f"Run {text}"  # a command is all that it says
        self._text = text
        self._sentences: list[list[str]] = []
        follows_prose = False  # which leads in to a list, with a colon or without
        for sentence in sentences(text[:_LONGEST_PROMPT]):
            is_request = " ".join(sentence.words[:2]).lower() in ("can you", "could you")
            if sentence.end == ":" or (sentence.is_item and follows_prose):
                break
            follows_prose = not sentence.is_item
            if sentence.end != "?" or is_request:
                self._sentences.append(sentence.words)
            if any(word.endswith(":") for word in sentence.words):
                break
        if len(text) > _LONGEST_PROMPT:
            del self._sentences[-1:]  # it may go on

    def says(self, wanted: Sequence[str]) -> bool:
        return bool(self._found(wanted))

    def asks(self, wanted: Sequence[str]) -> list[str]:
        return [name for names in self._found(wanted) for name in names]

    def asks_only(self, wanted: Sequence[str]) -> list[str]:
        """Without a name that comes up again, as in "Delete `src`. But keep src/notes.py."."""
        return [name for name in self.asks(wanted) if self._text.count(_plain_name(name)) == 1]

    def _found(self, wanted: Sequence[str]) -> list[list[str]]:
        from cuecard.data.phrases import CLOSERS, OPENERS
        from cuecard.senses.sentences import find

        found = (find(wanted, words, OPENERS, CLOSERS) for words in self._sentences)
        return [names for names in found if names is not None]


def _commands_in(code: str) -> list[str]:
    """After a `cd`, a command means something only in its line."""
    from cuecard.calls.shell import split

    commands = split(code)
    if any(command.words[:1] == ["cd"] for command in commands):
        return [code]
    return [command.text for command in commands]


def _plain_name(path: str) -> str:
    return path.removeprefix("@").removeprefix("./").rstrip("/")


def _key(line: str) -> int:
    return digest(" ".join(line.split()))


def _keys(lines: list[str]) -> Sequence[int]:
    return [_key(line) for line in lines[:MAX_KEPT] if line] or ()


def _is_named(keys: Sequence[int], name: str) -> bool:
    return any(_key(end) in keys for end in _ends(name))


def _ends(path: str) -> list[str]:
    """The person may name only the end of a path: `old` for `docs/old`. The longest is first."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
