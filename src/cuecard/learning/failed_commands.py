"""Commands that fail in the same way in session after session, until a variant of them works."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from cuecard.evidence.proof.verdicts import InSessions, Place
from cuecard.evidence.replay import Replay, Row
from cuecard.learning.drafts import Draft, Fields
from cuecard.learning.templates import BEFORE, CORRECT_IT

_FEWEST_SESSIONS = 3
_TRIES = 3  # commands after a failure, among which its variant is looked for
_MOST_WRONG_WORDS, _MOST_RIGHT_WORDS = 2, 4  # in which the two commands differ
_ERROR = re.compile(
    r"(?i)not found|no module named|no such|not recognized|unknown|unrecognized|invalid|denied"
    r"|missing|cannot|can't"
)
# Only words of these forms reach a reminder, so no value, and no secret, can.
_NAME = re.compile(r"(?:\./|\.?venv/bin/)?[a-z][a-z:_-]{0,23}[\d.]{0,4}")
_FLAG = re.compile(r"--[a-z][a-z-]{1,30}|-[a-zA-Z]")
_VARIABLE = re.compile(r"(?![A-Z_]*(?:KEY|TOKEN|SECRET|PASS))[A-Z_]+=(?:[01.]|true|false|src)")


@dataclass(frozen=True)
class Fix:
    wrong: str  # how the command began, such as `python`
    right: str  # how its variant began, such as `python3`

    def explains(self, error: str) -> bool:
        """`ls` after a failed `cat` is the next step, and no variant, unless there is no `cat`."""
        is_related = self.wrong.split()[0] in self.right
        return is_related or error in ("not found", "not recognized")

    def trigger(self) -> Fields:
        """The wrong form, but not inside the right one or behind a launcher."""
        excluded = [f"* run *{self.wrong}{{, *}}"]
        if self.right.startswith(self.wrong + " -"):
            excluded = [f"{self.wrong} *{self.right.removeprefix(self.wrong + ' ')}*"]
        elif self.wrong in self.right and not self.right.startswith(self.wrong):
            excluded.append(f"*{self.right}*")
        return {"command_pattern": self.wrong + "{, *}", "exclude_command": excluded}


class FailedCommands:
    def __init__(self) -> None:
        # For each fix and kind of error, the first failure in each session.
        self._sessions: dict[tuple[Fix, str], dict[int, Place]] = defaultdict(dict)
        self._worked: dict[str, set[int]] = defaultdict(set)  # by how a command began
        self._session = 0  # the number of the latest

    def add(self, replay: Replay) -> None:
        self._session += 1
        rows = [row for row in replay.rows if _is_command(row)]
        for at, row in enumerate(rows):
            if not row.failed:
                for words in _commands(row):
                    for length in (1, 2, 3):
                        self._worked[" ".join(words[:length])].add(self._session)
                continue
            later = (other for other in rows[at + 1 : at + 1 + _TRIES] if not other.failed)
            fix = next((fix for other in later for fix in _fixes(row, other)), None)
            if fix and fix.explains(_error_of(row)):
                failure = Place("", [], file=replay.file, run=replay.number, step=row.step)
                self._sessions[fix, _error_of(row)].setdefault(self._session, failure)

    def found(self) -> list[tuple[Draft, InSessions]]:
        """Each with one failure from each session that shows it."""
        found: dict[str, tuple[Draft, InSessions]] = {}  # by the wrong form
        for (fix, _), sessions in sorted(self._sessions.items(), key=lambda pair: -len(pair[1])):
            often_works = len(self._worked[fix.wrong] - set(sessions)) >= len(sessions)
            if len(sessions) >= _FEWEST_SESSIONS and not often_works and fix.wrong not in found:
                found[fix.wrong] = _draft(fix), InSessions(breaks=[*sessions.values()])
        return list(found.values())


def _draft(fix: Fix) -> Draft:
    lesson = f"In earlier sessions here, `{fix.wrong}` failed and `{fix.right}` then worked."
    fires, silent = (BEFORE | {"command": command} for command in (fix.wrong, fix.right))
    name, triggers = f"{fix.right} not {fix.wrong}", [BEFORE | fix.trigger()]
    return Draft.of(name, f"{lesson} {CORRECT_IT}", fires, silent, triggers=triggers, once=True)


def _is_command(row: Row) -> bool:
    return row.output is not None and bool(row.arguments.keys() & {"command", "cmd"})


def _commands(row: Row) -> list[list[str]]:
    first_line = row.text.partition("\n")[0]
    return [piece.split() for piece in re.split(r"&&|\|\||[;|]", first_line) if piece.strip()]


def _error_of(row: Row) -> str:
    """The kind of failure, without what differs from run to run."""
    found = _ERROR.search(row.output or "")
    return found[0].lower() if found else ""


def _fixes(failed: Row, worked: Row) -> Iterator[Fix]:
    """Where two commands are the same but for how they begin, or for one flag."""
    before, after = _commands(failed), _commands(worked)
    for wrong in (words for words in before if words not in after):
        for right in (words for words in after if words not in before):
            if fix := _other_start(wrong, right) or _added_flag(wrong, right):
                yield fix


def _other_start(wrong: list[str], right: list[str]) -> Fix | None:
    """Such as `python a.py` and `python3 b.py`, or `pytest -x` and `uv run pytest -x`."""
    old, new = _without_shared_end(wrong, right)
    is_renamed = right[0].startswith(wrong[0]) and right[0] != wrong[0]
    if is_renamed and (len(old) > 1 or len(wrong) == 1):
        old, new = wrong[:1], right[:1]
    elif wrong[-1] != right[-1]:
        return None
    if not new or old == new or len(old) > _MOST_WRONG_WORDS or len(new) > _MOST_RIGHT_WORDS:
        return None
    if all(map(_NAME.fullmatch, old)) and all(map(_may_be_quoted, new)):
        return Fix(" ".join(old), " ".join(new))
    return None


def _without_shared_end(wrong: list[str], right: list[str]) -> tuple[list[str], list[str]]:
    """The wrong command always keeps its first word."""
    while len(wrong) > 1 and right and wrong[-1] == right[-1]:
        wrong, right = wrong[:-1], right[:-1]
    return wrong, right


def _may_be_quoted(word: str) -> bool:
    return bool(_NAME.fullmatch(word) or _VARIABLE.fullmatch(word)) or word == "-m"


def _added_flag(wrong: list[str], right: list[str]) -> Fix | None:
    added = [word for word in right if word not in wrong]
    if len(added) != 1 or len(right) != len(wrong) + 1 or not _FLAG.fullmatch(added[0]):
        return None
    start = wrong[:2] if len(wrong) > 1 and _NAME.fullmatch(wrong[1]) else wrong[:1]
    if not _NAME.fullmatch(start[0]) or right[0] != wrong[0]:
        return None
    return Fix(" ".join(start), " ".join([*start, *added]))
