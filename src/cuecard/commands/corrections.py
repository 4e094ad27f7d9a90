"""`cuecard learn --corrections`: list what the person keeps repeating."""

import shlex
from collections.abc import Callable
from pathlib import Path

import click

from cuecard.commands import prove
from cuecard.commands.learn_run import project_here
from cuecard.commands.output import emit, say
from cuecard.core.text import printable
from cuecard.learning import answers, briefing, corrections, memory
from cuecard.learning.passages import Prompt

_BY_FILE = "Save that JSON in a file, and run `cuecard learn --corrections --answer FILE`."


def list_corrections(
    sessions: tuple[Path, ...], ask: Callable[[str], str] | None, answer: str | None, as_json: bool
) -> None:
    """With neither `ask` nor the text of an `answer`, the brief is printed."""
    project = project_here()
    typed: list[Prompt] = []
    prove.Past(project, 0, sessions).proofs([], lambda one: typed.extend(corrections.typed_in(one)))
    if len({prompt.session for prompt in typed}) < corrections.FEWEST_SESSIONS:
        raise click.ClickException(
            "found fewer than two recorded sessions; name some with --history"
        )
    prompts, known = corrections.by_id(typed), [one.text for one in memory.passages(project)]
    if ask:
        answer = ask(corrections.brief(prompts, known, briefing.BY_REPLY))
    elif answer is None:
        say(corrections.brief(prompts, known, _BY_FILE))
        return
    found = corrections.repeated(answers.entries_in(answer, "the answer"), prompts)
    if as_json:
        emit(
            [
                {"rule": one, "dates": [prompt.date for prompt in said]}
                for one, said in found.items()
            ]
        )
        return
    for sentence, said in found.items():
        say(sentence)
        for prompt in said:
            say(f"  {prompt.date}  {printable(prompt.words, 110)}")
        say(f"  To keep it: cuecard remember -- {shlex.quote(sentence)}\n")
    if not found:
        say("Nothing was found that you said in two sessions or more.")
