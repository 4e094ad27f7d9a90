"""Always run X as Y: through a launcher, with a flag, or with the project's package manager."""

import re

from cuecard.learning.drafts import BEFORE, Draft, before, slug
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Statement
from cuecard.learning.reading.terms import Kind, Term
from cuecard.learning.shapes.commands import Quoted, pattern_of, quoted
from cuecard.learning.shapes.occasions import occasions_of, timing_of
from cuecard.learning.vocabulary import STOCK, Fields, phrase, says, stock


def required_form(statement: Statement, document: Document) -> list[Draft]:
    if statement.says("optional"):
        return []
    draft = _flag(statement, document) or _command(statement) or _package_manager(statement)
    draft = draft or _own_call(statement, document) or _branch_prefix(statement, document)
    return [draft] if draft else []


def _draft(name: str, base: str, form: Fields, wrong: str, right: str, is_firm: bool) -> Draft:
    use = BEFORE | {"command": base}
    fires, silent = [BEFORE | {"command": wrong}], [BEFORE | {"command": right}]
    return Draft(name, [use | {"not": form}], fires, silent, shows_break=is_firm, occasions=[use])


def _is_firm(statement: Statement) -> bool:
    is_limited = statement.having("exception") or statement.says("hedge")
    return statement.says("insists") and not is_limited


def _asked_for(statement: Statement, kind: Kind) -> list[Term]:
    """The terms that closely follow "use", "run" or "pass"."""
    found = ((part, phrase("asks_for_term").match(part.text)) for part in statement.having("want"))
    return [term for part, start in found if start for term in part.terms(kind, start[0])]


def _flag(statement: Statement, document: Document) -> Draft | None:
    """For "always pass `--frozen`"."""
    flags = _asked_for(statement, "flag")
    if not flags or not statement.says("commands_it"):
        return None
    flag = re.split(r"[ =]", flags[0].text)[0]
    if task := _task_that_takes(flag, statement, document):
        wrong, form = " ".join(task), {"command": pattern_of([*task, flag])}
        name = slug(*task, "with", flag)
        is_firm = _is_firm(statement) and not statement.having("condition")
        return _draft(name, pattern_of(task), form, wrong, f"{wrong} {flag}", is_firm)
    calls = timing_of(statement, document).during  # as in "when running tests"
    if not calls:
        return None
    call, uses = calls[0], before(calls[0].triggers)
    triggers = [use | {"not": {"command_regex": rf" {flag}\b"}} for use in uses]
    silent = [BEFORE | {"command": f"{call.example['command']} {flag}"}]
    name = slug(call.name, "with", flag)
    return Draft(name, triggers, [BEFORE | call.example], silent, occasions=uses)


def _task_that_takes(flag: str, statement: Statement, document: Document) -> list[str]:
    """The command that the rule names, or else one that its section shows with the flag."""
    named = [term.text for term in statement.terms if term.kind == "command"]
    named += re.findall(r"\b(\w+) commands\b", statement.text)  # "with git commands"
    with_subcommand = [text for text in named if " " in text]
    programs = [text for text in named if " " not in text and document.runs(text)]
    shown = [
        line
        for other in document.under(statement.sentence.passage.heading)
        for line in (*(term.text for term in other.terms), *other.sentence.passage.script)
        if flag in line.replace("=", " ").split()[1:]
    ]
    command = next(filter(None, map(quoted, [*with_subcommand, *shown, *programs])), None)
    if not command:
        return []
    task = command.launcher.split()[:2] if flag in command.launcher else command.task
    if task == ["gh"] and (subject := re.search(r"\b(issue|PR)\b", statement.text)):
        return ["gh", subject[1].lower(), "view"]
    return task


def _command(statement: Statement) -> Draft | None:
    """For "always use `uv run`", and "run the tests as `CI=1 pytest`"."""
    terms = _asked_for(statement, "command")
    if not terms and re.match(r"(?i)always `\d+`", statement.text):
        terms = statement.terms_in("command", "plain")
    wanted = quoted(terms[0].text) if terms else None
    insists = statement.says("commands_it")
    names_the_way = statement.says("names_the_way") and "` to " not in statement.text
    if not wanted or not (insists or names_the_way):
        return None
    is_firm = insists and _is_firm(statement)
    if programs := STOCK["launchers"].get(" ".join(wanted.words[:2])):
        launcher = " ".join(wanted.words[:2])
        wrong = programs.strip("{}").partition(",")[0]
        form, right = {"command": launcher}, f"{launcher} {wrong}"
        return _draft(slug("use", launcher), programs, form, wrong, right, is_firm)
    task = wanted.task
    bare = Quoted("", (), "", tuple(task))
    has_prefix = wanted.launcher.partition(" ")[0] not in ("", "npx") or wanted.variables
    is_a_path = "/" in wanted.words[0] and len(wanted.words) == 1  # such as `.venv/bin/python`
    is_own_copy = is_a_path and "use" in statement.text.lower()
    needs_flag = wanted.flags and (insists or statement.says("plain_use"))
    needs_flag = needs_flag and wanted.text == wanted.sample
    difference = wanted.beyond(bare)
    if not difference or not (has_prefix or is_own_copy or needs_flag):
        return None
    name = slug("use", wanted.launcher, *wanted.variables[:1], *task, *wanted.flags[:1])
    return _draft(name, pattern_of(task), difference, " ".join(task), wanted.sample, is_firm)


def _own_call(statement: Statement, document: Document) -> Draft | None:
    """A rule about commits, say, that shows `git commit` with a flag asks for that flag."""
    commands = (quoted(term.text) for term in statement.terms_in("command", "want"))
    wanted = next((command for command in commands if command and command.flags), None)
    if not wanted or not statement.says("commands_it") or statement.having("condition"):
        return None
    call, flag = " ".join(wanted.task), wanted.flags[0]
    triggers = [other.triggers for other in occasions_of(statement, document)]
    if [{"command": call}] not in triggers:
        return None
    form, right = {"command": f"{call} {flag}"}, f"{call} {flag}"
    return _draft(slug(call, "with", flag), call, form, call, right, _is_firm(statement))


def _branch_prefix(statement: Statement, document: Document) -> Draft | None:
    """ "Name branches `fix/<topic>` or `feat/<topic>`"."""
    terms = statement.terms_in("path", "want", "plain")
    prefixes = [found[0] for term in terms if (found := re.match(r"[a-z]+/", term.text))]
    if not prefixes or not any(call.name == "branch" for call in occasions_of(statement, document)):
        return None
    if statement.text.startswith("`") or "without" in statement.text or not statement.says("rule"):
        return None  # one entry of a list of prefixes, or one that is not wanted
    branch = stock("occasion", "branch")
    (use,) = before(branch.triggers)
    trigger = use | {"not": {"command_regex": " ['\"]?(" + "|".join(prefixes) + ")"}}
    silent = [BEFORE | {"command": f"git checkout -b {prefixes[0]}cache"}]
    fires, is_firm = [BEFORE | branch.example], _is_firm(statement)
    return Draft(
        "branch-with-prefix", [trigger], fires, silent, shows_break=is_firm, occasions=[use]
    )


def _package_manager(statement: Statement) -> Draft | None:
    """ "Always use pnpm" rules out the other package managers of its language."""
    named = [term.text for term in statement.terms if term.kind == "command"]
    if not named or not says("package_manager", statement.text):
        return None
    for family in STOCK["package_managers"].values():
        if named[0] in family and not any(t.split()[0] in set(family) - {named[0]} for t in named):
            others = [name for name in family if name != named[0]]
            wrong = BEFORE | {"command": "{" + ",".join(others) + "} {install,i,ci,add,run,test}"}
            right = BEFORE | {"command": named[0]}
            fires = [BEFORE | {"command": f"{others[0]} install"}]
            silent = [BEFORE | {"command": f"{named[0]} add left-pad"}]
            draft = Draft(f"use-{named[0]}", [wrong], fires, silent, occasions=[wrong, right])
            draft.shows_break = statement.says("insists")
            return draft
    return None
