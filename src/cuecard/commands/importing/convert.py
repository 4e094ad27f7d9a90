"""Convert one rule file."""

import os
import re
from pathlib import Path

import yaml

from cuecard.commands.importing import formats, hookify, path_rules
from cuecard.commands.importing.conversion import Conversion, Given, NotConvertible, loose_fields
from cuecard.core.cues import VALUES
from cuecard.core.text import placeholders
from cuecard.loading import frontmatter, reminder

# Cursor's `@file.ts` on a line of its own, and Kiro's `#[[file:path]]`.
_INCLUDED_FILE = re.compile(r"^@[\w./-]+\.\w+$|#\[\[file:[^\]\n]+\]\]", re.M)


def convert_text(text: str, path: Path, project: Path) -> Conversion:
    """The result's `text` is empty if nothing came of it, and its notes then say why."""
    path = Path(os.path.abspath(path))  # links are not followed: its place tells its format
    source, _, body, _ = frontmatter.split(text) or ("", 0, text.strip(), 0)
    given = loose_fields(source)
    result = Conversion(formats.format_of(path, set(given)), _name(path))
    try:
        _refuse_if_no_rule(result, given, body, path)
        if result.format is formats.CONNECTONION:
            result.text = text  # the format is ours
        else:
            result.text = _rewritten(result, given, body, path, project)
        loaded, problems = reminder.parse(result.text, str(path))
        if not loaded:
            raise NotConvertible("; ".join(problem.cause for problem in problems))
        if loaded.fields.get("run"):
            raise NotConvertible("it has a command to run, and `import` never writes one")
        result.name = loaded.name
        result.notes += [problem.cause for problem in problems]
    except NotConvertible as reason:
        result.text, result.notes = "", [f"not converted: {reason}"]
    return result


def _refuse_if_no_rule(result: Conversion, given: Given, body: str, path: Path) -> None:
    if result.format is formats.INSTRUCTIONS:
        raise NotConvertible(
            f"it holds many rules; `cuecard learn {path.name}` makes a reminder of each"
        )
    if result.format is formats.UNKNOWN:
        raise NotConvertible(
            "it is not a rule of Cursor, Copilot, Claude Code, Windsurf, Cline, Kiro, hookify or"
            " ConnectOnion; for rules in plain words, try `cuecard learn`"
        )
    if result.format is formats.CONNECTONION:
        if "triggers" not in given:
            raise NotConvertible(
                "it has no triggers; a model chooses it by `intent`, and cuecard calls no model"
            )
    elif not body:
        raise NotConvertible("it has no text")


def _rewritten(result: Conversion, given: Given, body: str, path: Path, project: Path) -> str:
    if result.format is formats.HOOKIFY:
        fields = hookify.fields(result, given)
    else:
        whole_file = path.name.startswith(".") and not path.suffix
        fields = path_rules.fields(result, given, _subproject(path, project), whole_file)
    for name in placeholders(body):
        if name in VALUES:
            result.notes.append(f"${{{name}}} in its text will be filled in")
    for reference in _INCLUDED_FILE.findall(body):
        result.notes.append(f"{reference} is kept as plain text: that file is not included")
    fields = {"name": result.name, **fields}
    head = yaml.safe_dump(
        fields, sort_keys=False, allow_unicode=True, width=1000, default_flow_style=None
    )
    return f"---\n{head}---\n{body}\n"


def _name(path: Path) -> str:
    stem = path.parent.name if path.name == "RULE.md" else path.name
    name = re.sub(r"(?i)^hookify\.|^\.|(\.instructions|\.local)?\.(mdc?|txt)$", "", stem)
    return name or "imported"


def _subproject(path: Path, project: Path) -> str:
    """Rules in `web/.cursor/rules` are about the files under `web/`."""
    owner = formats.owner_of(path)
    if owner is None or not owner.resolve().is_relative_to(project.resolve()):
        return ""
    return "/".join(owner.resolve().relative_to(project.resolve()).parts)
