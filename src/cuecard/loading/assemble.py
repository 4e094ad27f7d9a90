"""Read the surveyed files, and settle which reminders are in force."""

from dataclasses import dataclass
from typing import Any

from cuecard.core.rules import Rulebook
from cuecard.loading import demotion, personal
from cuecard.loading import settings as settings_files
from cuecard.loading.broken import Trigger, by_tool, is_broken, last_good, stand_in, unguarded_calls
from cuecard.loading.compiled_files import CompiledFile, Compiler, Memo
from cuecard.loading.forms import Patterns
from cuecard.loading.indexing import rulebook
from cuecard.loading.problems import Problem, Unreadable
from cuecard.loading.reminder import Reminder
from cuecard.loading.sources import Entry, Layers, Sources
from cuecard.loading.textfiles import read_text
from cuecard.settings import REFUSAL, Settings

PLAN_REMINDERS = ("plan", "plan-open")
_ABOUT_THE_PLAN = ("plan-done", "no-plan")  # besides those that show it
_KEPT = "until this is mended, the version that last loaded stays in force"
_REFUSED = "until this is mended, the calls that it could concern are refused"
_DISABLED = "listed under disable in the settings"
_MUTED_EVERYWHERE = f"muted in every project, {_DISABLED}"


@dataclass(slots=True)
class Listed:
    file: CompiledFile
    layer: str  # built-in, user, personal, project or given
    off: str = ""  # why it is not in force

    @property
    def reminder(self) -> Reminder:
        assert self.file.reminder, "an assembly from the disk cache has no reminders"
        return self.file.reminder

    @property
    def is_worth_showing(self) -> bool:
        """One that was switched off by name is shown as off. These others would be clutter."""
        return not self.off.startswith(("overridden", "the built-ins"))


@dataclass
class Assembly:
    book: Rulebook
    listed: list[Listed]
    patterns: Patterns
    problems: list[Problem]
    settings_files: list[str]  # those without mistakes
    memo: Memo
    out_of_time: bool  # some files are not compiled yet
    keeps_earlier: bool  # a broken file's last good version is in force

    @property
    def is_final(self) -> bool:
        """Whether the same files would give the same again."""
        return not self.out_of_time and not any(isinstance(p, Unreadable) for p in self.problems)

    def mentions(self, name: str) -> list[tuple[str, int]]:
        """The settings files and lines that quote a name."""
        return [
            (path, number)
            for path in self.settings_files
            for number, line in enumerate(read_text(path).split("\n"), 1)
            if f'"{name}"' in line or f"'{name}'" in line
        ]


def assemble(
    sources: Sources,
    layers: Layers,
    scope: str = "",
    memo: Memo | None = None,
    fail_closed: bool = False,
    running: Rulebook | None = None,
    seconds: float | None = None,
) -> Assembly:
    """`layers` is the survey of a scope, and `memo` that of an earlier assembly.

    `running` is the book in force until now, whose rules stay where their files no longer load.
    `seconds` limits the time for compiling.
    """
    problems: list[Problem] = []
    by_name = dict(layers)
    # Mutes stay out of `disable`, by which `learn` decides what to write for the whole team.
    muted = dict.fromkeys(_personal(by_name["mute settings"], problems), "muted in this project")
    overridden = _personal(by_name["override settings"], problems)
    settings, patterns, sound_files = _settings(by_name, sources.overrides, problems, muted)
    compiler = Compiler(scope, patterns, memo, seconds)
    listed: list[Listed] = []
    unguarded: list[Trigger] = []
    keeps_earlier = False
    for layer, entries in layers:
        if layer.endswith("settings") or (layer == "project" and not settings.project_reminders):
            continue
        if layer == "built-in":
            files = [compiler.built_in(entry) for entry in entries]
        else:
            trusted = layer == "user" and sources.trusts_user
            files = [compiler.file(entry, trusted) for entry in entries]
        problems += _problems_in(files)
        for file in files:
            versions = [file] if file.name else []
            if is_broken(file):
                if earlier := last_good(file.source, running):
                    keeps_earlier, versions = True, list(map(CompiledFile.of, earlier))
                    problems.append(Problem(file.source, 1, _KEPT))
                if fail_closed and (calls := unguarded_calls(file.source, earlier)):
                    unguarded += calls
                    problems.append(Problem(file.source, 1, _REFUSED))
            listed += [Listed(version, layer) for version in versions]
    defined = sources.defined if not scope else []
    in_code = [Listed(compiler.reminder(one, one.in_code), "given") for one in defined]
    listed += in_code
    problems += [problem for item in in_code for problem in item.file.problems]

    winners = {item.file.name: item for item in listed}
    for item in listed:
        item.off = _why_off(item, winners[item.file.name], settings, muted)
    in_force = [item.file.summary for item in listed if item.file.summary and not item.off]
    in_force = [demotion.applied(summary, overridden) for summary in in_force]
    if fail_closed:
        for item in in_code:
            if not (item.off or item.reminder.fields.get("shadow")) and is_broken(item.file):
                unguarded += by_tool(item.reminder.fields["triggers"])
                problems.append(Problem(item.file.source, 1, f"{item.file.name}: {_REFUSED}"))
        words = winners[REFUSAL].file.reminder if REFUSAL in winners else None
        in_force = [summary for summary in in_force if summary.name != REFUSAL]
        in_force.append(stand_in(unguarded, words, scope))
    replaces = [*winners, *settings.disable] if scope else []
    book = rulebook(in_force, settings, scope, replaces, sources.discovers)
    return Assembly(
        book,
        listed,
        patterns,
        problems,
        sound_files,
        compiler.memo,
        compiler.out_of_time,
        keeps_earlier,
    )


def _personal(entries: list[Entry], problems: list[Problem]) -> dict[str, Any]:
    for path, complaint, *_ in entries:
        try:
            if complaint:
                raise Problem(path, 1, complaint)
            return personal.read(path)
        except Problem as problem:
            problems.append(problem)
    return {}


def _settings(
    layers: dict[str, list[Entry]],
    overrides: dict[str, object],
    problems: list[Problem],
    muted: dict[str, str],
) -> tuple[Settings, Patterns, list[str]]:
    """Adds to `problems`, and to `muted`, which says where the person has muted each name."""
    given = settings_files.given(overrides)
    found: list[dict[str, Any]] = []
    sound_files = []
    for layer in ("user settings", "project settings"):
        from_project = layer == "project settings"
        so_far = {name: value for earlier in (*found, given) for name, value in earlier.items()}
        if from_project and not so_far.get("project_reminders", True):
            break
        for path, complaint, *_ in layers[layer]:
            if complaint:
                problems.append(Problem(path, 1, complaint))
                continue
            valid, wrong = settings_files.read(path, from_project)
            found.append(valid)
            problems += wrong
            if not from_project:
                muted |= dict.fromkeys(valid.get("disable", ()), _MUTED_EVERYWHERE)
            if not wrong:
                sound_files.append(path)
    settings, patterns = settings_files.merged([*found, given])
    return settings, patterns, sound_files


def _problems_in(files: list[CompiledFile]) -> list[Problem]:
    """Those of each file in a layer, and the names that two of them share."""
    problems: list[Problem] = []
    sources: dict[str, str] = {}
    for file in files:
        problems += file.problems
        if file.name and file.name in sources:
            other = sources[file.name]
            cause = f"the name '{file.name}' is also used by {other}; this file wins, so rename one"
            problems.append(Problem(file.source, file.name_line, cause))
        sources[file.name] = file.source
    return problems


def _why_off(item: Listed, winner: Listed, settings: Settings, muted: dict[str, str]) -> str:
    name = item.file.name
    if item is not winner:
        return f"overridden by {winner.file.source}"
    if item.file.summary is None:
        return "enabled: false"
    if name in muted or (name in settings.disable and item.layer != "personal"):
        return muted.get(name, _DISABLED)
    if not settings.plan and (name in _ABOUT_THE_PLAN or item.file.shows_plan):
        return "plan = false in the settings"
    if item.layer == "built-in" and not settings.builtins and name not in PLAN_REMINDERS:
        return "the built-ins are off"
    return ""
