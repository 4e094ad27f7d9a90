"""Commands that examine reminders."""

import sys
from typing import Any

import click

from cuecard.commands import options
from cuecard.commands.options import MakeEngine
from cuecard.commands.output import emit, say, short, tell
from cuecard.commands.tables import table
from cuecard.core.calls.tools import KINDS
from cuecard.core.events import EVENTS
from cuecard.runtime import KEY


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True))
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@options.reads_reminders
@options.as_json
def check(paths: tuple[str, ...], strict: bool, make_engine: MakeEngine, as_json: bool) -> None:
    """Validate reminders and settings, and run their examples. Exits 1 on an error.

    \b
    Examples:
      cuecard check
      cuecard check drafts/new-rule.md --strict
    """
    from cuecard.commands.check.report import examine

    report = examine(make_engine(*paths, log=options.ignore))
    problems = report.problems
    if as_json:
        keys = ("file", "line", "severity", "cause")
        emit([{key: getattr(problem, key) for key in keys} for problem in problems])
    else:
        for problem in [*problems, *report.tips]:
            say(short(str(problem)))
    errors = sum(problem.severity == "error" for problem in problems)
    warnings = len(problems) - errors
    tell(f"Reminders loaded: {report.loaded}. Errors: {errors}. Warnings: {warnings}.")
    sys.exit(bool(errors or (strict and problems)))


@click.command()
@click.argument("name", required=False)
@click.option("--tool", help="The tool's name on any host.")
@click.option(
    "--kind", type=click.Choice(KINDS), help="Alone, it stands for every tool of that kind."
)
@click.option("--path", help="The file that the call names.")
@click.option("--command", help="The command line.")
@click.option("--content", help="The text being written.")
@click.option("--old", help="The text that it replaces.")
@click.option("--output", help="What the tool returned.")
@click.option(
    "--outcome", type=click.Choice(["ok", "error", "unknown"]), help="How it ended. Default: ok."
)
@click.option(
    "--arg",
    "pairs",
    multiple=True,
    metavar="KEY=VALUE",
    help="Another argument, or a signal's value.",
)
@click.option("--context", multiple=True, metavar="KEY=VALUE", help="A value of the context.")
@click.option("--event", type=click.Choice(EVENTS), help="Default: before and after the call.")
@click.option("--message", help="The prompt, or the final answer.")
@click.option("--signal", help="A signal's name.")
@options.session
@options.store
@options.reads_reminders
@options.as_json
def why(
    name: str | None,
    make_engine: MakeEngine,
    as_json: bool,
    session_id: str | None,
    store: str,
    pairs: tuple[str, ...],
    context: tuple[str, ...],
    **described: Any,
) -> None:
    """Say what a call fires, and why each other reminder stays silent.

    With NAME, speak of that reminder alone; without a call, say what it waits for. With --session
    (an id, or `last`), that session's history and cooldowns count too.

    \b
    Examples:
      cuecard why --kind edit --path src/app.py
      cuecard why destructive-command --command "git push --force" --session last
    """
    from cuecard.commands.check.samples import Sample
    from cuecard.commands.check.why import describe, explain

    fields = {key: value for key, value in described.items() if value is not None}
    if not (fields or name):
        raise click.UsageError("describe a call, such as --kind edit --path src/app.py")
    engine, stored = make_engine(store=store), None
    if session_id:
        stored = engine.store.get(KEY + options.chosen_session(engine, session_id).id)
    answers = []
    if fields:
        fields |= {"args": options.key_values(pairs), "context": options.key_values(context)}
        events = [fields.pop("event")] if "event" in fields else ["before_tool", "after_tool"]
        answers = explain(engine, [Sample(event=event, **fields) for event in events], stored)
    if name:
        answers = [answer for answer in answers if answer.name == name] or describe(engine, name)

    fired = [answer for answer in answers if answer.fires]
    silent = [answer for answer in answers if not answer.fires]
    if as_json:
        skipped = [{"name": answer.name, "reason": answer.reason} for answer in silent]
        emit({"fired": [answer.name for answer in fired], "skipped": skipped})
    elif name:
        for answer in answers:
            say(f"{answer.name} {'fires' if answer.fires else 'is silent'}: {answer.reason}")
    else:
        # Near misses first: a reminder for another event is rarely the one in question.
        silent.sort(key=lambda answer: answer.reason.startswith("event:"))
        rows = [
            (one.name, "fires" if one.fires else "silent", one.reason) for one in fired + silent
        ]
        table(("Reminder", "", "Reason"), rows)
