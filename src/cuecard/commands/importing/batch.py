"""Import many files, with a row for each that says what became of it."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from cuecard import places
from cuecard.commands.importing import formats
from cuecard.commands.importing.conversion import Conversion
from cuecard.commands.importing.convert import convert_text
from cuecard.loading.problems import Problem
from cuecard.loading.saving import create, path_for
from cuecard.loading.textfiles import read_text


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
