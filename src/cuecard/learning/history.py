"""Count each rule's occasions and breaks in recorded sessions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from cuecard.engine import Engine
from cuecard.evidence.replay import Replay, Row, play
from cuecard.evidence.transcripts import Run
from cuecard.learning.drafts import STOP, Draft
from cuecard.learning.lessons import Lesson
from cuecard.learning.vocabulary import Fields
from cuecard.loading.reminder import Reminder
from cuecard.log import ignore


@dataclass(frozen=True)
class Break:
    file: str
    run: int | None
    row: int  # in `Replay.rows`
    step: int
    what: str  # the command, or the paths


@dataclass
class RuleRecord:
    name: str
    rule: str
    source: str
    line: int
    occasions: int = 0
    breaks: list[Break] = field(default_factory=list)


class History:
    """Plays sessions with counters: copies of the reminders that fire at every chance."""

    def __init__(self, lessons: Sequence[Lesson], project: str) -> None:
        self.sessions = self.calls = 0
        self.records = {lesson: _new_record(lesson) for lesson in lessons}
        self._by_name = {record.name: record for record in self.records.values()}
        counters = [counter for lesson in lessons for counter in _counters(lesson.draft)]
        self._engine = Engine([*counters], builtins=False, project=project, log=ignore)

    def play(self, run: Run) -> Replay:
        replay = play(run, self._engine)
        self.sessions += bool(replay.rows) or not replay.continues
        self.calls += replay.tool_calls
        for number, row in enumerate(replay.rows):
            for name, is_broken in _occasions_in(row).items():
                record = self._by_name[name]
                record.occasions += 1
                if is_broken:
                    what = "finished" if row.kind == "stop" else row.text
                    record.breaks.append(Break(run.file, run.number, number, row.step, what))
        return replay

    def add_slip(self, lesson: Lesson, breaks: list[Break]) -> None:
        draft = lesson.draft
        self.records[lesson] = RuleRecord(
            draft.name, draft.summary, "history", 0, len(breaks), breaks
        )


def has_an_occasion(replay: Replay) -> bool:
    """Of a replay that `History.play` gave."""
    return any(map(_occasions_in, replay.rows))


def _occasions_in(row: Row) -> dict[str, bool]:
    """The names of the rules that came up, and whether each was broken."""
    broken: dict[str, bool] = {}
    for cue in row.cues:
        # Where a stop was a question, its cues come later. The work was not finished then.
        is_late = cue.event == "stop" and row.kind != "stop"
        name, _, counts = cue.name.partition(".")  # such as no-npm.break.before
        if counts and not is_late:
            broken[name] = broken.get(name, False) or counts.startswith("break")
    return broken


def _new_record(lesson: Lesson) -> RuleRecord:
    draft, quote = lesson.draft, lesson.quotes[0]
    rule = draft.summary or quote.rule.text
    return RuleRecord(draft.name, rule, quote.source.name, quote.rule.line)


def _counters(draft: Draft) -> Iterator[Reminder]:
    """Reminders without any pacing, which fire at each occasion and at each break."""
    occasions = draft.occasions or draft.triggers
    # An edit makes one occasion: the next commit, say, or the end of its turn.
    ends = [
        {"event": "prompt"} if trigger == STOP else trigger | {"event": "after_tool"}
        for trigger in occasions
    ]
    after_an_edit = [{"seen": entry["seen"], "since": ends} for entry in draft.when]
    when = [] if draft.is_for_every_call else after_an_edit
    yield from _unpaced(f"{draft.name}.occasion", occasions, when=when)
    if draft.shows_break:
        breaking = [trigger for trigger in draft.triggers if "event" in trigger]
        yield from _unpaced(f"{draft.name}.break", breaking, when=draft.when, unless=draft.unless)


def _unpaced(name: str, triggers: list[Fields], **history: list[Fields]) -> Iterator[Reminder]:
    fields: Fields = {field: entries for field, entries in history.items() if entries}
    calls = [trigger for trigger in triggers if trigger.get("event") == "before_tool"]
    others = [trigger for trigger in triggers if trigger not in calls]
    if calls:  # a hold would let the same call through the second time
        yield Reminder(f"{name}.before", "-", calls, action="deny", **fields)
    if others:
        yield Reminder(f"{name}.after", "-", others, cooldown=0, **fields)


def most_broken(records: Iterable[RuleRecord]) -> list[RuleRecord]:
    met = [record for record in records if record.occasions]
    return sorted(met, key=lambda record: (-len(record.breaks), -record.occasions))
