"""`cuecard plan` and `cuecard signal`: look at a running agent, and tell it something."""

import click

from cuecard.calls import todos as plans
from cuecard.commands import options
from cuecard.commands.output import counted, emit, say, tell
from cuecard.core.globs import any_match
from cuecard.session import Session
from cuecard.step import UNCLAIMED

ACTIVE_HOURS = 6


@click.command()
@click.option(
    "--clear", is_flag=True, help="Forget the plan, so that the agent is not sent back to it."
)
@options.stored_session("Use this session")
@options.as_json
def plan(clear: bool, session_id: str | None, store: str, namespace: str, as_json: bool) -> None:
    """Show or clear the agent's live plan.

    It uses this project's latest session that has a plan. Clearing leaves the host's own todo
    list alone, so the plan comes back if the agent writes it again.

    \b
    Examples:
      cuecard plan
      cuecard plan --clear
    """
    engine = options.open_engine(store=store, namespace=namespace)
    if session_id:
        sessions = [options.chosen_session(engine, session_id)]
    else:
        sessions = engine.recent_sessions(float("inf"), ended=True)
    session = next((session for session in sessions if session.plan), None)
    if clear and session:
        items = session.plan
        session.transact(lambda step: step.set_plan([]))  # this raises if the store fails
        tell(f"Cleared the plan of session {session.id} ({counted(len(items), 'item')}).")
    if as_json:
        emit({"session": session and session.id, "todos": session.plan if session else []})
    elif not session:
        tell("There is no plan.")
    elif not clear:
        tell(f"Session {session.id}")
        say(plans.lines(session.plan, limit=plans.MAX_CHARS * 4, escape=False))


@click.command()
@click.argument("name")
@click.argument("pairs", nargs=-1, metavar="[KEY=VALUE]...")
@options.stored_session("Send it to this session only")
@options.as_json
def signal(
    name: str,
    pairs: tuple[str, ...],
    session_id: str | None,
    store: str,
    namespace: str,
    as_json: bool,
) -> None:
    """Send a signal, such as "CI failed", to this project's running agents.

    A reminder with the trigger `signal: NAME` then fires, and can use each KEY as ${KEY}. An agent
    sees it with its next prompt or tool result. The command exits 1 if no agent would get it.

    \b
    Example:
      cuecard signal ci-failed job=lint
    """
    values = options.key_values(pairs)
    engine = options.open_engine(store=store, namespace=namespace)
    if session_id:
        sessions = [options.chosen_session(engine, session_id)]
    else:
        sessions = engine.recent_sessions(ACTIVE_HOURS * 3600)
        if not sessions:
            cause = f"this project has no open session from the last {ACTIVE_HOURS} hours"
            raise click.ClickException(f"nobody would get it: {cause}")
        is_ours = store == "shared" and not namespace  # a service has reminders of its own
        if is_ours and not any(_awaits(session, name) for session in sessions):
            cause = f"no reminder here fires on the signal '{name}'"
            raise click.ClickException(f"nobody would get it: {cause}")
    reached = [session.id for session in sessions if session.signal(name, **values)]
    if not reached:
        raise click.ClickException("nobody got it: the store could not be written")
    if as_json:
        emit({"sessions": reached})
    else:
        say(f"Sent to {', '.join(reached)}")


def _awaits(session: Session, name: str) -> bool:
    """The reminders of the subfolders that it has worked in count too."""
    book = session.engine.library.current(session.state().scopes)
    return any_match(list(book.signals), (name, UNCLAIMED))
