"""`cuecard why`."""

from typing import Any

import click

from cuecard.commands import options
from cuecard.commands.options import MakeEngine
from cuecard.commands.output import emit, say, table
from cuecard.core.events import EVENTS, KINDS
from cuecard.core.facts import REPO_STATES
from cuecard.evidence.examples import Sample
from cuecard.evidence.why import describe, explain
from cuecard.session import path_of


@click.command()
@click.argument("name", required=False)
@click.option("--tool", help="The tool's name, such as Bash or apply_patch.")
@click.option(
    "--kind",
    type=click.Choice(KINDS),
    help="What the call does. Without --tool, every tool of this kind is tried.",
)
@click.option("--path", help="The file that the call names.")
@click.option("--command", help="The command line.")
@click.option("--content", help="The text being written.")
@click.option("--old", help="The text that an edit replaces.")
@click.option("--output", help="What the tool returned.")
@click.option(
    "--outcome",
    type=click.Choice(["ok", "error", "unknown"]),
    help="How the call ended. Default: ok.",
)
@click.option(
    "--arg",
    "pairs",
    multiple=True,
    metavar="KEY=VALUE",
    help="Another argument of the call, or a value of the signal.",
)
@click.option(
    "--context", multiple=True, metavar="KEY=VALUE", help="A value of the session's context."
)
@click.option(
    "--event",
    type=click.Choice(EVENTS),
    help="The event to try. Default: both before_tool and after_tool.",
)
@click.option("--message", help="The prompt, or the final answer.")
@click.option("--skill", help="The skill that is used.")
@click.option(
    "--repo",
    type=click.Choice(REPO_STATES),
    multiple=True,
    help="Assume that the checkout is in this state, and in no other. Default: as it is.",
)
@click.option("--signal", help="A signal's name.")
@options.stored_session("Take this session's history and cooldowns into account")
@options.reads_reminders
@options.as_json
def why(
    name: str | None,
    make_engine: MakeEngine,
    as_json: bool,
    session_id: str | None,
    store: str,
    namespace: str,
    pairs: tuple[str, ...],
    context: tuple[str, ...],
    **described: Any,
) -> None:
    """Explain which reminders a call would fire, and why the others would stay silent.

    Describe the call with the options below. Nothing is run or stored. Give a reminder's NAME to
    hear about that one only. With a NAME and no call, it says what the reminder is waiting for.

    \b
    Examples:
      cuecard why --kind edit --path src/app.py
      cuecard why destructive-command --command "git push --force" --session last
    """
    fields = {key: value for key, value in described.items() if value not in (None, ())}
    if not (fields or name):
        raise click.UsageError(
            "name a reminder, or describe a call, such as --kind edit --path src/app.py"
        )
    engine, stored = make_engine(store=store, namespace=namespace), None
    if session_id:
        _, stored = engine.runtime.locate(path_of(options.chosen_session(engine, session_id)))
    answers = []
    if fields:
        fields |= {"args": options.key_values(pairs), "context": options.key_values(context)}
        events = [fields.pop("event")] if "event" in fields else ["before_tool", "after_tool"]
        answers = explain(engine, [Sample(event=event, **fields) for event in events], stored)
    if name:
        options.check_known(name, engine)
        answers = [answer for answer in answers if answer.name == name] or describe(engine, name)

    fired = [answer for answer in answers if answer.fires]
    silent = [answer for answer in answers if not answer.fires]
    if as_json:
        skipped = [
            {"name": one.name, "reason": f"{one.field}: {one.reason}" if one.field else one.reason}
            for one in silent
        ]
        emit({"fired": [answer.name for answer in fired], "skipped": skipped})
    elif name:
        for answer in answers:
            say(f"{answer.name} {'fires' if answer.fires else 'is silent'}: {answer}")
    else:
        # Near misses first: a reminder for another event is rarely the one in question.
        silent.sort(key=lambda answer: answer.field == "event")
        rows = [(one.name, "fires" if one.fires else "silent", str(one)) for one in fired + silent]
        table(("Reminder", "", "Reason"), rows)
