"""Convert one rule file."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from cuecard import places
from cuecard.core.text import placeholders, printable
from cuecard.importing import formats, hookify, path_rules
from cuecard.importing.conversion import Conversion, NotConvertible, loose_fields
from cuecard.loading import frontmatter, reminder, settings
from cuecard.loading.compile import VALUES, compiled
from cuecard.loading.lint import lint
from cuecard.loading.problems import Problem
from cuecard.loading.saving import create, path_for
from cuecard.loading.textfiles import read_text

# Cursor's `@file.ts` on a line of its own, and Kiro's `#[[file:path]]`.
_INCLUDED_FILE = re.compile(r"^@[\w./-]+\.\w+$|#\[\[file:[^\]\n]+\]\]", re.M)


def convert_text(text: str, path: Path, project: Path) -> Conversion:
    """The result's `text` is empty if nothing came of it, and its notes then say why."""
    path = Path(os.path.abspath(path))  # links are not followed: its place tells its format
    source, _, body, _ = frontmatter.split(text) or ("", 0, text.strip(), 0)
    given = loose_fields(source)
    result = Conversion(formats.format_of(path, set(given)), _name(path), given)
    try:
        _refuse_if_no_rule(result, body, path)
        if result.format is formats.CONNECTONION:
            result.text = text  # the format is ours
        else:
            result.text = _rewritten(result, body, path, project)
        loaded, problems = reminder.parse(result.text, str(path))
        errors = [problem.cause for problem in problems if problem.severity == "error"]
        if errors or not loaded:
            raise NotConvertible("; ".join(errors))
        if loaded.fields.get("run"):
            raise NotConvertible("it has a command to run, and `import` never writes one")
        if "imported" not in loaded.fields and (problems or _has_warnings(loaded)):
            result.text = _marked(result.text, path, project)
        result.name = loaded.name
        result.notes += [problem.cause for problem in problems]
    except NotConvertible as reason:
        result.text, result.notes = "", [f"not converted: {reason}"]
    return result


def _has_warnings(loaded: reminder.Reminder) -> bool:
    _, patterns = settings.merged([])
    return "triggers" in loaded.fields and any(lint(loaded, compiled(loaded, patterns), patterns))


def _marked(text: str, path: Path, project: Path) -> str:
    """So that `check` does not fail on words that were written for another tool."""
    root = os.path.abspath(project)
    source = path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
    line = yaml.safe_dump({"imported": printable(source, 300)}, allow_unicode=True, width=1000)
    opening, _, rest = text.lstrip().partition("\n")
    return f"{opening}\n{line}{rest}"


def _refuse_if_no_rule(result: Conversion, body: str, path: Path) -> None:
    if result.format is formats.INSTRUCTIONS:
        raise NotConvertible(
            f"it holds many rules; `cuecard learn {path.name}` makes a reminder of each"
        )
    if result.format is formats.UNKNOWN:
        raise NotConvertible(
            "it is not a rule of Cursor, Copilot, Claude Code, Windsurf, Devin, Cline, Kiro,"
            " Qwen Code, hookify or ConnectOnion; for rules in plain words, try `cuecard learn`"
        )
    if result.format is formats.CONNECTONION:
        if "triggers" not in result.given:
            raise NotConvertible(
                "it has no triggers; a model chooses it by `intent`, and cuecard calls no model"
            )
    elif not body:
        raise NotConvertible("it has no text")


def _rewritten(result: Conversion, body: str, path: Path, project: Path) -> str:
    if result.format is formats.HOOKIFY:
        fields = hookify.fields(result)
    else:
        whole_file = path.name.startswith(".") and not path.suffix
        whole_file |= (path.name, path.parent.name[:1]) == ("global_rules.md", ".")
        fields = path_rules.fields(result, _subproject(path, project), whole_file)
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


# Import many files, with a row for each that says what became of it.


@dataclass
class Row:
    source: str
    format: str | None = None  # None: the file could not be read
    name: str | None = None
    target: str | None = None  # None: nothing was written
    notes: list[str] = field(default_factory=list)


def import_files(files: list[Path], project: Path, folder: Path, dry_run: bool) -> list[Row]:
    rows = []
    taken: set[Path] = set()
    converted: dict[tuple[Path, Path | None], Path] = {}
    for file in dict.fromkeys(files):
        row = Row(str(file))
        rows.append(row)
        try:
            result = convert_text(_read(file, project), file, project)
        except Problem as problem:
            row.notes = [f"not converted: line {problem.line}: {problem.cause}"]
            continue
        row.format, row.notes = result.format.name, result.notes
        if not result.text:
            continue
        # Projects link one tool's folder of rules to another's.
        first = converted.setdefault((file.resolve(), formats.owner_of(file.absolute())), file)
        if first != file:
            row.notes = [f"not converted: it is the same file as {first}"]
            continue
        target = _free_name(result, folder, taken)
        row.name = result.name
        if target.exists() or (not dry_run and not create(target, result.text)):
            row.notes = [f"{target.name} exists already, and is left as it is"]
            continue
        row.target = str(target)
        if _is_builtin(result.name):
            row.notes.append(f"it now overrides the built-in '{result.name}'")
        if reader := result.format.reader:
            row.notes.append(
                f"{reader} still reads the original; remove that if you use cuecard there,"
                " or the rule shows twice"
            )
    return rows


def _read(file: Path, project: Path) -> str:
    in_project = file.absolute().is_relative_to(project) and ".." not in file.parts
    if in_project and not places.is_inside(str(file), str(project)):
        raise Problem(str(file), 1, "it links to a place outside the project, so it is not read")
    return read_text(str(file))


def _is_builtin(name: str) -> bool:
    return Path(places.BUILTIN, f"{name}.md").exists()


def _free_name(result: Conversion, folder: Path, taken: set[Path]) -> Path:
    """Two rules of one name, from different folders or tools, must both survive."""
    base, number = result.name, 1
    # Only a ConnectOnion file can mean to override a built-in of its name.
    reserved = result.format is not formats.CONNECTONION and _is_builtin(base)
    while path_for(folder, result.name) in taken or (reserved and number == 1):
        number += 1
        result.name = f"{base[:50]}-{number}"
    if number > 1:
        line = f"name: {json.dumps(result.name, ensure_ascii=False)}"
        result.text = re.sub(r"(?im)^name:.*$", lambda _: line, result.text, count=1)
        result.notes.append(f"the name '{base}' is taken, so it is called '{result.name}'")
    target = path_for(folder, result.name)
    taken.add(target)
    return target
