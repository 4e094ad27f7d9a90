"""`cuecard remember`."""

import sys
from pathlib import Path

import click

from cuecard.commands import options, prove
from cuecard.commands.learn_run import Run, project_here
from cuecard.commands.output import emit, say, table, tell
from cuecard.evidence.replay import Replay
from cuecard.evidence.why import occasions_of
from cuecard.learning import briefing, corrections, memory, sources
from cuecard.learning.catalog import Catalog
from cuecard.learning.passages import Passage, Prompt
from cuecard.learning.storage import LearnedFile
from cuecard.loading.compile import compiled
from cuecard.loading.shapes import suggestion

_AT_ONCE = 4  # sessions that may be running in one project


@click.command()
@click.argument("text", required=False)
@click.option("--share", is_flag=True, help="Put it into the project's instruction file instead.")
@click.option("--forget", metavar="NAME", help="Drop the sentence whose reminder has this name.")
@click.option(
    "--corrected",
    metavar="N",
    type=click.IntRange(1),
    help="The Nth last prompt of the latest session was the correction, to prove the reminder on.",
)
@click.option(
    "--prompt", "as_brief", is_flag=True, help="If no template settles it, print an agent's brief."
)
@click.option(
    "--answer",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Check, write and prove the agent's answer to that brief.",
)
@prove.history
@options.as_json
def remember(
    text: str | None,
    share: bool,
    forget: str | None,
    corrected: int | None,
    as_brief: bool,
    answer: str | None,
    sessions: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Remember a correction, for you in this project. With no TEXT, list what is remembered.

    A plain sentence gets its reminder at once. Any other is said once in each session, until your
    agent has found its moment.

    \b
    Examples:
      cuecard remember "Never run git stash."
      cuecard remember --forget no-git-stash
    """
    if sum(given is not None for given in (text, forget, answer)) > 1:
        raise click.UsageError("give one of a sentence, --forget and --answer")
    if (share or corrected or as_brief) and text is None:
        raise click.UsageError("give the sentence to remember")
    if text is not None:
        sentence = _keep(text, share, sessions, corrected)
        _settle(Run(sessions, private_only=not share), sentence, as_brief, as_json)
        return
    run = Run(sessions, private_only=True)
    if answer:
        run.begin(proves_all=False)
        settled = run.take_answer(answer)
        run.save(shared=not all(passage.source.is_private for passage in settled))
        _show(run.catalog, settled, as_json)
        sys.exit(run.failed)
    run.catalog.follow_changes()
    run.save()
    if forget:
        _forget(run.catalog, forget)
    else:
        _list(run.catalog, as_json)


def _keep(text: str, share: bool, sessions: tuple[Path, ...], corrected: int | None) -> str:
    """Returns the sentence as it is kept."""
    project = project_here()
    try:
        sentence = memory.as_sentence(text)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    if share:
        sources.append(project, sentence)
        memory.drop(project, sentence)
        return sentence
    correction = _at_hand(project, sessions, corrected) if corrected else None
    return memory.keep(project, sentence, correction)


def _at_hand(project: str, sessions: tuple[Path, ...], corrected: int) -> Prompt | None:
    """Of several agents' sessions, it is the one whose last turn speaks of remembering."""

    def is_asking(replay: Replay) -> bool:
        prompts = [at for at, row in enumerate(replay.rows) if row.kind == "prompt"] or [0]
        return any("remember" in row.text.lower() for row in replay.rows[prompts[-1] :])

    latest = prove.Past(project, 0, sessions).latest(_AT_ONCE)
    replay = max(latest, key=is_asking, default=None)
    prompts = list(corrections.typed_in(replay)) if replay else []
    if len(prompts) < corrected:
        tell("That prompt is in no recorded session, so the reminder cannot be proven on it.")
        return None
    return prompts[-corrected]


def _settle(run: Run, sentence: str, as_brief: bool, as_json: bool) -> None:
    catalog = run.catalog
    run.begin(proves_all=False)
    run.save()
    found = [one for one in catalog.passages.values() if one.text == sentence]
    passages = [one for one in found if one.source.is_private == run.private_only][-1:]
    unsettled = [one for one in passages if catalog.is_open(one) or catalog.lacks_a_moment(one)]
    if as_brief and unsettled:
        how = briefing.BY_FILE.format(command="remember")
        say(briefing.brief(catalog, unsettled, how, {}))
    else:
        _show(catalog, passages, as_json)


def _show(catalog: Catalog, passages: list[Passage], as_json: bool) -> None:
    rows = _rows(catalog, passages)
    if as_json:
        emit(rows)
    for row in rows if not as_json else ():
        where = "Remembered" if row["source"] == "remembered" else f"Added to {row['source']}"
        say(f"{where}{' as ' + row['name'] if row['name'] else ''}: {row['rule']}\n{row['when']}")


def _list(catalog: Catalog, as_json: bool) -> None:
    rows = _rows(catalog, [one for one in catalog.passages.values() if one.is_remembered])
    if as_json:
        emit(rows)
    elif rows:
        table(("Name", "Rule", "When"), [(row["name"], row["rule"], row["when"]) for row in rows])
    else:
        say("Nothing is remembered in this project.")


def _rows(catalog: Catalog, passages: list[Passage]) -> list[dict[str, str]]:
    rows = []
    for passage in passages:
        about = {"id": passage.id, "source": passage.source.name, "rule": passage.text}
        files = catalog.reminders_of(passage)
        rows += [about | {"name": one.name, "when": _when(catalog, passage, one)} for one in files]
        if not files:
            when = "Agents read it there. `cuecard learn` can find its moment."
            rows.append(about | {"name": "", "when": when})
    return rows


def _when(catalog: Catalog, passage: Passage, file: LearnedFile) -> str:
    if catalog.lacks_a_moment(passage):
        return (
            "It is said once in each session, until `cuecard learn --with HOST` finds its moment."
        )
    if not (file.reminder and file.reminder.enabled):
        return "It is switched off."
    rule = compiled(file.reminder, catalog.assembly.patterns)
    return f"It {'interrupts the agent' if rule.interrupts else 'is said'} {occasions_of(rule)}."


def _forget(catalog: Catalog, name: str) -> None:
    remembered = [one for one in catalog.passages.values() if one.is_remembered]
    by_name = {file.name: one for one in remembered for file in catalog.reminders_of(one)}
    if name not in by_name:
        hint = suggestion(name, by_name) or "; `cuecard remember` lists them"
        raise click.ClickException(f"nothing is remembered as '{name}'{hint}")
    for file in catalog.reminders_of(by_name[name]):
        catalog.remove(file)
    del catalog.own.entries[by_name[name].id]
    catalog.own.save()
    memory.drop(catalog.project, by_name[name].text)
    say(f"Forgot {name}: {by_name[name].text}")
