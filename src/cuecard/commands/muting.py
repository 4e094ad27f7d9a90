"""`cuecard mute` and `cuecard unmute`."""

import os
import tomllib

import click
import tomlkit

from cuecard import places
from cuecard.commands import options
from cuecard.commands.output import say
from cuecard.engine import Engine
from cuecard.installing.settings_file import SettingsFile
from cuecard.loading import personal
from cuecard.loading.problems import Problem
from cuecard.log import ignore
from cuecard.places import short

_session = options.stored_session("Only in this session")
_project = click.option(
    "--project", is_flag=True, help="Only in this project, with all its worktrees."
)


@click.command()
@click.argument("name")
@_project
@_session
def mute(name: str, project: bool, session_id: str | None, store: str, namespace: str) -> None:
    """Silence a reminder: everywhere, in this project or in one session.

    With no option, its name is added to `disable` in your own config.toml, so it is silent in
    every project. --project is for you alone too, and changes no file of the project. Running
    agents stop getting it at once.

    \b
    Examples:
      cuecard mute test-reminder
      cuecard mute test-reminder --project
      cuecard mute test-reminder --session last
    """
    engine = _engine(project, session_id, store, namespace)
    if store == "shared" and not namespace:  # a service has reminders of its own
        options.check_known(name, engine)
    if session_id:
        session = options.chosen_session(engine, session_id)
        _check_stored(session.mute(name))
        say(f"{name} is muted in session {session.id}.")
    elif project:
        _set_in_project(name, engine.project, muted=True)
        say(f"{name} is muted in this project ({engine.project}), for you alone.")
    else:
        _set_everywhere(name, muted=True)
        say(f"{name} is muted in every project, by `disable` in {short(_own_settings())}.")


@click.command()
@click.argument("name")
@_project
@_session
def unmute(name: str, project: bool, session_id: str | None, store: str, namespace: str) -> None:
    """Let a muted reminder fire again.

    With no option, it undoes both `mute` and this project's `mute --project`.

    \b
    Examples:
      cuecard unmute test-reminder
      cuecard unmute test-reminder --session last
    """
    engine = _engine(project, session_id, store, namespace)
    if session_id:
        session = options.chosen_session(engine, session_id)
        if name in session.state().muted:
            _check_stored(session.unmute(name))
            say(f"{name} is no longer muted in session {session.id}.")
        else:
            say(f"{name} was not muted in session {session.id}.")
    else:
        here = _set_in_project(name, engine.project, muted=False)
        everywhere = not project and _set_everywhere(name, muted=False)
        if here:
            say(f"{name} is no longer muted in this project.")
        if everywhere:
            say(f"{name} is no longer muted in your settings.")
        if not (here or everywhere):
            options.check_known(name, engine)
            say(f"{name} was not muted in {'this project' if project else 'your settings'}.")
    _say_if_still_off(name)
    if not session_id:
        for session in options.open_engine(store=store).recent_sessions(float("inf")):
            if name in session.state().muted:
                say(
                    f"It is still muted in one session. To undo that, add `--session {session.id}`."
                )


def _engine(project: bool, session_id: str | None, store: str, namespace: str) -> Engine:
    if project and session_id:
        raise click.UsageError("give either --project or --session")
    if not session_id and store != "shared":
        raise click.UsageError("--store needs --session")
    if not session_id and namespace:
        raise click.UsageError("--namespace needs --session")
    return options.open_engine(store=store if session_id else None, namespace=namespace)


def _check_stored(stored: bool) -> None:
    if not stored:
        raise click.ClickException("nothing was changed: the store could not be written")


def _set_in_project(name: str, project: str, muted: bool) -> bool:
    """Whether that changed anything."""
    path = os.path.join(personal.folder_of(project), personal.MUTED)
    if changes := (name in personal.read(path)) != muted:
        personal.put(path, name, muted or None)
    return changes


def _own_settings() -> str:
    return os.path.join(places.user_folder(), "config.toml")


def _set_everywhere(name: str, muted: bool) -> bool:
    """By the user's `disable`. Whether that changed anything."""
    settings = SettingsFile(_own_settings())
    value = settings.get(("disable",))
    names = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(one, str) for one in names):
        raise Problem(settings.path, 1, "`disable` must be a list of names; nothing was changed")
    if changes := (name in names) != muted:
        _save(settings, [*names, name] if muted else [one for one in names if one != name])
    return changes


def _save(settings: SettingsFile, disabled: list[str]) -> None:
    settings.check_writable()
    if not disabled:
        settings.remove(("disable",))
        settings.text = "" if settings.empty else settings.text
    elif edited := _edited_in_place(settings.text, disabled):
        settings.text = edited
    else:
        settings.put(("disable",), disabled)
    settings.save()


def _edited_in_place(text: str, disabled: list[str]) -> str | None:
    """The text with the `disable` list changed name by name, which keeps the comments in it."""
    document = tomlkit.parse(text)
    names = document.get("disable")
    if not isinstance(names, list):
        return None
    for index in reversed(range(len(names))):
        if names[index] not in disabled:
            del names[index]
    names.extend([name for name in disabled if name not in names])
    edited = tomlkit.dumps(document)
    is_only_change = tomllib.loads(edited) == tomllib.loads(text) | {"disable": disabled}
    return edited if is_only_change else None


def _say_if_still_off(name: str) -> None:
    engine = options.open_engine(log=ignore)
    versions = [listed for listed in engine.library.listed() if listed.reminder.name == name]
    if versions and all(listed.off for listed in versions):
        mentions = engine.library.assembly().mentions(name)
        where = "".join(f" ({short(path)}:{line})" for path, line in mentions)
        say(f"It is still off: {versions[-1].off}{where}.")
