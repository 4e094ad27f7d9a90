"""How often the learned reminders would have spoken in recorded sessions."""

from collections.abc import Sequence

from cuecard.engine import Engine
from cuecard.evidence.replay import play
from cuecard.evidence.transcripts import Run
from cuecard.learning.lessons import Lesson
from cuecard.learning.writing import fields_of
from cuecard.loading.reminder import Reminder
from cuecard.log import ignore

_MOST_CUES, _MOST_HOLDS = 8, 2  # in 100 calls, of all learned reminders together
_FEWEST_TO_JUDGE = 10  # a reminder that fired less often is never called noisy
# What each lesson cost. A cost that two of them share counts once.
_Costs = dict[Lesson, list[object]]


class Noise:
    def __init__(self, lessons: Sequence[Lesson], project: str) -> None:
        self._lessons = {lesson.draft.name: lesson for lesson in lessons}
        self._cues: _Costs = {lesson: [] for lesson in lessons}
        self._holds: _Costs = {lesson: [] for lesson in lessons}  # with the send-backs
        written = [Reminder(lesson.draft.name, "-", **fields_of(lesson)) for lesson in lessons]
        self._engine = Engine([*written], builtins=False, project=project, log=ignore)

    def play(self, run: Run) -> None:
        for number, row in enumerate(play(run, self._engine).rows):
            place = run.file, run.number, number
            for cue in row.cues:
                if lesson := self._lessons.get(cue.name):
                    self._cues[lesson].append((place, cue.name, cue.event))
                    if cue.event in ("before_tool", "stop"):
                        self._holds[lesson].append(place)  # several rules for a call cost one hold

    def leave_out_noisy(self, calls: int) -> None:
        _leave_out_loudest(self._holds, _MOST_HOLDS, calls)
        _leave_out_loudest(self._cues, _MOST_CUES, calls)


def _leave_out_loudest(costs: _Costs, most_in_100: int, calls: int) -> None:
    """One by one, until all the others together are quiet enough."""
    for loudest in sorted(costs, key=lambda lesson: -len(costs[lesson])):
        total = len({cost for lesson in costs if not lesson.left_out for cost in costs[lesson]})
        count = len(costs[loudest])
        if total * 100 <= most_in_100 * calls or count < _FEWEST_TO_JUDGE:
            return
        if not loudest.left_out:
            loudest.left_out = f"too noisy: it would have fired {count} times in {calls} calls"
