"""Whether the agent stops to wait: for work in the background, or for the person.

A command may be a server that never ends, so it counts only in the turn in which it began. Another
agent always reports back, and the person may well chat until then. It still counts for only a few
turns, since its report can be missed.
"""

from __future__ import annotations

from cuecard.core.text import digest, text_of
from cuecard.core.update import Sense, append, stored
from cuecard.data import tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Event
    from cuecard.core.rules import Rule

    Job = tuple[str, int]  # a digest of its name, and the last turn in which it counts

MAX_JOBS = 50
TURNS_FOR_AN_AGENT = 2  # after the one in which it began
_CLOSING_MARKUP = "*_\"')]»”’"
_JUDGED = 20_000  # characters at the end of an answer


class Waiting(Sense):
    jobs: Sequence[Job] = stored(())
    asked = stored(False)  # the last call put a question to the person

    @staticmethod
    def is_needed_by(rule: Rule) -> bool:
        return rule.judges_stops

    def prompt(self, text: str) -> None:
        self.asked = False

    def notice(self, text: str) -> None:
        """It does not say which job has ended, so that is taken to be the oldest."""
        pending = self._pending()
        if pending and text.lstrip().startswith(tools.JOB_ENDED) and tools.JOB_GOES_ON not in text:
            self.jobs = [job for job in self.jobs if job is not pending[0]]

    def after_tool(self, event: Event) -> None:
        """What a command prints is no sign of a job: it may show any file."""
        self.asked = event.family == "ask"
        if event.ok is False or event.kind not in ("shell", ""):
            return
        is_asked_for = any(event.args.get(flag) is True for flag in tools.BACKGROUND_FLAGS)
        if _starts_an_agent(event) or (is_asked_for and event.family == "agent"):
            self._add(event.tool, TURNS_FOR_AN_AGENT)
        elif is_asked_for or event.tool in tools.WATCHING_TOOLS:
            self._add(event.command, 0)

    def reason_to_stop(self, event: Event) -> str:
        told = self.update.background
        is_waiting = self._pending() if told is None else told
        return "background work is pending" if is_waiting else ""

    def asks_person(self, event: Event) -> bool:
        return self.asked or asks(event.message)

    # For a host that tells of its jobs

    def job_began(self, name: str) -> None:
        if all(key != _key(name) for key, _ in self._pending()):
            self._add(name, 0)

    def job_ended(self, name: str) -> None:
        self.jobs = [job for job in self.jobs if job[0] != _key(name)]

    def is_waiting_for(self, running: Sequence[str]) -> bool:
        """Whether one of the jobs that still run began in this turn."""
        for name in running:
            if all(key != _key(name) for key, _ in self.jobs):
                self._add(name, 0)
        return any(key in map(_key, running) for key, _ in self._pending())

    def _add(self, name: str, more_turns: int) -> None:
        self.jobs = append(self.jobs, (_key(name), self.state.turn + more_turns), MAX_JOBS)

    def _pending(self) -> list[Job]:
        return [job for job in self.jobs if job[1] >= self.state.turn]


def _key(name: str) -> str:
    return f"{digest(name[:200]):x}"  # hosts cut a long command short in their list


def _starts_an_agent(event: Event) -> bool:
    if event.family == "agent":
        return text_of(event.output).lstrip().startswith(tools.AGENT_STARTED)
    if event.tool == tools.MESSAGE_TOOL:
        return any(sign in text_of(event.output)[:200] for sign in tools.MESSAGE_TO_AGENT)
    return False


def asks(answer: str) -> bool:
    """Whether an answer ends on a question, or says that it waits.

    Options or a closing line may follow a question. Waiting is often said first, before a report.
    """
    outside_code = answer[-_JUDGED:].replace("\r", "").split("```")[::2]
    paragraphs = [part.strip() for part in "".join(outside_code).split("\n\n") if part.strip()]
    prose = [paragraph for paragraph in paragraphs if not _is_list(paragraph)]
    ending = _lines(prose[-2:] + paragraphs[-2:])
    if any(map(_is_question, ending)):
        return True
    return any(_waits(line) for line in ending + _lines(prose[:2]))


def _lines(paragraphs: list[str]) -> list[str]:
    """Without headings and code."""
    lines = "\n".join(dict.fromkeys(paragraphs)).split("\n")
    return [_without_code(line) for line in lines if not line.startswith("#")]


def _is_list(paragraph: str) -> bool:
    if paragraph.startswith(("- ", "* ", "• ", "|")):
        return True
    marker = paragraph.lstrip("*").partition(" ")[0]
    return len(marker) < 4 and marker.endswith((".", ")"))


def _without_code(line: str) -> str:
    return "".join(line.split("`")[::2]).strip()


def _is_question(line: str) -> bool:
    from cuecard.data.phrases import QUESTION_ENDINGS, QUESTION_MARKS

    if any(mark in line for mark in QUESTION_MARKS):
        return True
    for word in line.split():
        if word.rstrip(_CLOSING_MARKUP).endswith("?"):
            return True
        if "?" in word and not word.isascii() and "://" not in word:
            return True  # a script without spaces
    is_greek = line.endswith(";") and any("α" <= char <= "ω" for char in line)
    return is_greek or line.rstrip("。.!！ ").endswith(tuple(QUESTION_ENDINGS))


def _waits(line: str) -> bool:
    from cuecard.data import phrases
    from cuecard.senses.sentences import find, sentences

    if any(phrase in line.lower() for phrase in phrases.WAITING_ELSEWHERE):
        return True
    for sentence in sentences(line):
        words = sentence.words
        for at, before in enumerate([",", *words[:-1]]):
            is_clause = before.endswith((",", ";", ":")) or before in phrases.JOINERS
            if is_clause and find(phrases.WAITING, words[at:], phrases.SUBJECTS) is not None:
                return True
    return False
