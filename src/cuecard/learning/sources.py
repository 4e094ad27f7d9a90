"""Find a project's instruction files, and the files that they import."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cuecard import places
from cuecard.data.files import BUILD_FOLDERS, DEPENDENCY_FOLDERS
from cuecard.learning.sight import Sight
from cuecard.loading.problems import Problem
from cuecard.loading.textfiles import read_text
from cuecard.log import ignore
from cuecard.workspace import Layout
from cuecard.workspace.git import Git

_NAMES = ("agents.md", "claude.md", "gemini.md")
# A file in one of these folders speaks for the folder above.
_TOOL_FOLDERS = {".github": ("copilot-instructions.md",), ".claude": ("claude.md",)}
_NOT_THE_PROJECTS = (*DEPENDENCY_FOLDERS, *BUILD_FOLDERS, "testdata", "fixtures")
_CODE = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_IMPORT = re.compile(r"(?<![\w/@])@([\w./-]*\w)")


@dataclass(frozen=True)
class Source:
    name: str  # as cues cite it: relative to the project, where it is inside
    folder: str  # where its rules apply, relative to the project; "" for everywhere
    text: str
    is_imported: bool = False  # by AGENTS.md or its kin, so it counts only while it is imported


def instruction_files(project: str, subfolders: bool = True) -> list[str]:
    """The paths of AGENTS.md and its kin, the project's top folder first."""
    found: list[str] = []
    for folder, inner, files in os.walk(project):
        paths = filter(_has_usual_name, (os.path.join(folder, name) for name in sorted(files)))
        found += [p for p in paths if os.path.isfile(p) and places.is_inside(p, project)]
        inner[:] = sorted(
            name
            for name in inner
            if name in _TOOL_FOLDERS or (subfolders and _belongs(os.path.join(folder, name)))
        )
    return _not_ignored(found, project)


def _belongs(folder: str) -> bool:
    name = os.path.basename(folder)
    is_another_checkout = os.path.exists(os.path.join(folder, ".git"))
    return not (name.startswith(".") or name in _NOT_THE_PROJECTS or is_another_checkout)


def _not_ignored(paths: list[str], project: str) -> list[str]:
    """Without the files in folders that git ignores. An ignored file itself is still read."""
    folders = {os.path.dirname(path) for path in paths} - {project}
    folders = {folder for folder in folders if os.path.basename(folder) not in _TOOL_FOLDERS}
    checkout = Layout().checkout(project)
    if not (folders and checkout):
        return paths
    question = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")
    answer = Git(report=ignore).ask(checkout, *question, given="\0".join(folders), may_fail=True)
    ignored = set((answer or "").split("\0"))
    return [path for path in paths if os.path.dirname(path) not in ignored]


def read_sources(
    paths: Iterable[str], project: str, warn: Callable[[Problem], None]
) -> list[Source]:
    """Each file once, however many links and imports lead to it."""
    project = os.path.realpath(project)
    queue = [(path, _folder_of(path, project), False) for path in paths]
    sources: list[Source] = []
    seen: set[str] = set()
    while queue:
        path, folder, is_imported = queue.pop(0)
        real = os.path.realpath(path)
        if real in seen:
            continue
        seen.add(real)
        try:
            text = read_text(path)
        except Problem as problem:
            warn(problem)
            continue
        sources.append(Source(_cited_name(real, project), folder, text, is_imported))
        is_usual = is_imported or _has_usual_name(path)
        imports = filter(os.path.isfile, _imports(text, real, project))
        queue[:0] = [(imported, folder, is_usual) for imported in imports]
    return sources


def may_miss_imports(sources: list[Source], project: str, sight: Sight) -> bool:
    """Whether an instruction file, or a file that these import, is out of sight."""
    paths = [*filter(_has_usual_name, sight.tracked())]
    for source in sources:
        paths += _imports(source.text, os.path.join(project, source.name), project)
    return any(map(sight.hides, paths))


def _has_usual_name(path: str) -> bool:
    folder, name = os.path.split(path)
    return name.lower() in _TOOL_FOLDERS.get(os.path.basename(folder), _NAMES)


def _cited_name(path: str, project: str) -> str:
    real = Path(os.path.realpath(path))
    if places.is_inside(path, project):
        return real.relative_to(os.path.realpath(project)).as_posix()
    return real.as_posix()


def _folder_of(path: str, project: str) -> str:
    folder, name = os.path.split(os.path.abspath(path))
    if os.path.basename(folder) in _TOOL_FOLDERS:
        folder = os.path.dirname(folder)
    elif name.lower() not in _NAMES:
        return ""
    if not places.is_inside(folder, project) or os.path.realpath(folder) == project:
        return ""
    return _cited_name(folder, project)


def _imports(text: str, importer: str, project: str) -> Iterator[str]:
    for name in _IMPORT.findall(_CODE.sub("", text)):
        path = os.path.join(os.path.dirname(importer), name)
        is_prose = os.path.splitext(name)[1].lower() in (".md", ".mdc", ".mdx", ".txt", "")
        if is_prose and places.is_inside(path, project):
            yield path
