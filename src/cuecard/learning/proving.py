"""Hold each draft to what `cuecard check --strict` asks, before it is written or counted."""

from collections.abc import Iterable

from cuecard.evidence.examples import failed_examples
from cuecard.learning.lessons import Lesson
from cuecard.learning.writing import file_text
from cuecard.loading.assemble import Assembly
from cuecard.loading.compile import compiled
from cuecard.loading.lint import lint
from cuecard.loading.reminder import parse


def leave_out_failing(lessons: Iterable[Lesson], assembly: Assembly, project: str) -> None:
    for lesson in lessons:
        if cause := _first_problem(lesson, assembly, project):
            lesson.left_out = f"its draft did not pass `check`: {cause}"


def _first_problem(lesson: Lesson, assembly: Assembly, project: str) -> str:
    reminder, problems = parse(file_text(lesson), lesson.draft.name)
    if reminder and not problems:
        problems += lint(reminder, compiled(reminder, assembly.patterns), assembly.patterns)
        problems += failed_examples(reminder, assembly, project)
    return problems[0].cause if problems else ""
