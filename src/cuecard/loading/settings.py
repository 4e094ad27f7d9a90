"""Settings: `config.toml` of the user and of the project, and those given in code."""

import functools
import os
import re
import tomllib
from typing import Any

from cuecard import data
from cuecard.calls.tools import OTHER
from cuecard.core.events import KINDS
from cuecard.loading.forms import GLOBS, Patterns, globs
from cuecard.loading.frontmatter import Path
from cuecard.loading.problems import Problem
from cuecard.loading.shapes import BOOLEAN, TEXT, Findings, choice, number, record, some, table
from cuecard.loading.textfiles import read_text
from cuecard.settings import OwnTool, Settings

_OWN_KINDS = (*KINDS, OTHER)
FIELDS = {
    "builtins": BOOLEAN.about(
        "Use the built-in reminders. `plan` and `plan-open` stay on either way."
    ),
    "disable": some(TEXT, may_be_empty=True).about("Names of reminders to switch off."),
    "plan": BOOLEAN.about("`false`: no plan text, and no send-back for an open plan."),
    "gate": BOOLEAN.about("`false`: never send a stop back."),
    "stale_after": number(int, 0, 100_000).about(
        "Show the plan again after this many tool calls without an update. The wait doubles each"
        " time. 0 means never."
    ),
    "context_low": number(float, 0, 1).about(
        "Raise the signal `context-low` once this share of the context is used."
    ),
    "test_command": GLOBS.about("The project's test command, for `@tests` and `${test_command}`."),
    "patterns": table(GLOBS).about(
        "Globs to add to a named set such as `@generated`, or to a new set."
    ),
    "kinds": record(dict.fromkeys(_OWN_KINDS, some(TEXT))).about(
        "Your own tools' names, by kind. The kind `other` means none of the usual ones."
    ),
    "tools": table(
        record({"kind": choice(*_OWN_KINDS), "path": some(TEXT), "content": some(TEXT)})
    ).about("For one of your own tools: its `kind`, and its `path` and `content` arguments."),
    "notify": BOOLEAN.about("Show the person one line for each cue."),
    "keep_copies": BOOLEAN.about(
        "`false`: keep no copies of your uncommitted files. No later settings undo that."
    ),
    "holdout": number(float, 0, 1).about(
        "The share of sessions in which a reminder with `expect` is withheld, for `cuecard stats`."
    ),
    "project_reminders": BOOLEAN.about(
        "`false`: ignore projects' reminders and settings. Only your own settings can set it."
    ),
    "store": TEXT.about("The hooks' store, as a URL. Only your own settings can set it."),
}
_SHAPE = record(FIELDS)
_ADDED_UP = ("disable", "patterns", "test_command", "kinds", "tools")
_USER_ONLY = ("store", "project_reminders")


def read(path: str, from_project: bool) -> tuple[dict[str, Any], list[Problem]]:
    """The valid settings in a file, and what is wrong with the others."""
    try:
        text = read_text(path)
        parsed = tomllib.loads(text)
    except Problem as problem:
        return {}, [problem]
    except (ValueError, RecursionError) as error:
        return {}, [_not_toml(path, str(error))]
    findings = Findings()
    clean = _SHAPE.read(parsed, (), findings)
    for name in _USER_ONLY:
        if from_project and name in clean:
            advice = "only the user's own settings may set it, so move it to that config.toml"
            findings.add((name,), f"'{name}' is ignored: {advice}")
    broken = {one.key.replace("_", "") for one in findings.found}
    valid = {name: value for name, value in clean.items() if name.replace("_", "") not in broken}
    return valid, [Problem(path, _line(text, one.at), _no_url(one.cause)) for one in findings.found]


def _no_url(cause: str) -> str:
    """A cause may quote a key, and a store's URL that ends up as a key has its password."""
    return re.sub(r"(?s)(?::/|/:).*", "…", cause)


def _not_toml(path: str, complaint: str) -> Problem:
    line = re.search(r"at line (\d+)", complaint)
    cause = f"not valid TOML: {_no_url(complaint)}"
    if complaint.startswith("Invalid value"):
        cause += "; write true, false, a number, or text in quotes"
    return Problem(path, int(line[1]) if line else 1, cause)


def _line(text: str, at: Path) -> int:
    """Where a key is. `tomllib` does not say, so each of its parts is looked for after the last."""
    position = 0
    for key in at:
        name = re.escape(str(key))
        in_header = rf"[ \t]*\[[^#\n]*?\b{name}\b"
        as_key = rf"""[^#\n]*?(?<![\w-]){name}["' \t]*[=.]"""
        start_of_line = text.rfind("\n", 0, position) + 1
        if found := re.compile(f"(?im)^(?:{in_header}|{as_key})").search(text, start_of_line):
            position = found.end()
    return text.count("\n", 0, position) + 1


def given(overrides: dict[str, object]) -> dict[str, Any]:
    findings = Findings()
    clean: dict[str, Any] = _SHAPE.read(overrides, (), findings)
    if findings.found:
        raise ValueError(f"settings: {_no_url(str(findings))}")
    return clean


@functools.cache
def builtin_patterns() -> Patterns:
    with open(os.path.join(os.path.dirname(data.__file__), "patterns.toml"), "rb") as file:
        return tomllib.load(file)


def merged(layers: list[dict[str, Any]]) -> tuple[Settings, Patterns]:
    """Later layers override single values and add to lists."""
    values: dict[str, Any] = {}
    disable: list[str] = []
    tools: dict[str, OwnTool] = {}
    patterns = dict(builtin_patterns())
    for layer in layers:
        values |= {name: value for name, value in layer.items() if name not in _ADDED_UP}
        disable += layer.get("disable", [])
        for name, more in layer.get("patterns", {}).items():
            patterns[name] = patterns.get(name, []) + more
        for line in layer.get("test_command", ()):
            patterns["tests"] = [*patterns["tests"], line, f"{line} *"]
        for kind, names in layer.get("kinds", {}).items():
            tools |= {name.lower(): OwnTool(kind) for name in names}
        for name, tool in layer.get("tools", {}).items():
            tools[name.lower()] = _own_tool(tool, tools.get(name.lower()))
    values["tests"] = globs(["@tests"], patterns)
    values["secrets"] = globs(["@secrets"], patterns)
    # The built-in set goes by names such as `build`, under which there may well be work.
    added = patterns["disposable"][len(builtin_patterns()["disposable"]) :]
    values["disposable"] = [glob.removeprefix("./") for glob in globs(added, patterns)]
    values["keep_copies"] = all(layer.get("keep_copies", True) for layer in layers)
    commands = [line for layer in layers for line in layer.get("test_command", ())[:1]]
    if commands and "*" not in commands[-1]:
        values["test_command"] = commands[-1]
    return Settings(**values, disable=disable, kinds=tools), patterns


def _own_tool(given: dict[str, Any], listed: OwnTool | None) -> OwnTool:
    """Without a kind of its own or from `kinds`, a tool that takes content edits."""
    guess = "edit" if "content" in given else "read"
    kind = given.get("kind") or (listed.kind if listed else guess)
    return OwnTool(kind, tuple(given.get("path", ())), tuple(given.get("content", ())))
