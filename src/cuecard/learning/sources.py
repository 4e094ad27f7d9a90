"""Find the instruction files that the hosts read, and the files that those import."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from cuecard import places
from cuecard.clis.recording import home
from cuecard.core.paths import is_under
from cuecard.data.files import BUILD_FOLDERS, DEPENDENCY_FOLDERS
from cuecard.installing.wiring import SKILL_SEAL
from cuecard.learning import narrowing
from cuecard.learning.passages import CODE_SPAN, Passage, Source, passages_of
from cuecard.loading import saving
from cuecard.loading.problems import Problem
from cuecard.loading.textfiles import read_text
from cuecard.log import ignore
from cuecard.workspace.git import Git
from cuecard.workspace.layout import Layout

_HOSTS_FOLDERS = ".agents .claude .codex .cursor .gemini .github .opencode .qwen".split()
_USUAL = re.compile(
    r"""(?ix) (?P<folder> (?:[^./][^/]*/)* )  # where its rules apply
    (?: (?:agents|agents\.override|claude|claude\.local|gemini|qwen)
      | \.claude/claude | \.github/copilot-instructions | \.qwen/qwen\.local
      | (?:\.claude/rules|\.github/instructions)/(?P<topic>.+)
      | \.\w+/skills/[^/]+/(?P<skill>skill)
    )\.md"""
)
_NOT_THE_PROJECTS = (*DEPENDENCY_FOLDERS, *BUILD_FOLDERS, "testdata", "fixtures", "examples")
_IMPORT = re.compile(r"(?<![\w/@])@((?:[\w./-]|\\ )*\w)")
_PROSE = (".md", ".mdc", ".mdx", ".rst", ".txt", "")
_TRACKED = ("ls-files", "-z")


def instruction_files(project: str, subfolders: bool = True) -> list[str]:
    """The top folder's come first, and skills last."""
    found: list[str] = []
    for folder, inner, files in os.walk(project):
        paths = (os.path.join(folder, name) for name in sorted(files))
        usual = (path for path in paths if _usual(path, project))
        found += [
            path for path in usual if os.path.isfile(path) and places.is_inside(path, project)
        ]
        inner[:] = sorted(
            name
            for name in inner
            if name in _HOSTS_FOLDERS or (subfolders and _belongs(os.path.join(folder, name)))
        )
    found = [path for path in found if not _is_cuecards(path)]
    homes = {path: os.path.join(project, _folder_of(path, project)) for path in found}
    ignored = _ignored([*found, *homes.values()], project)
    found = [path for path in found if homes[path] not in ignored]
    # An override that is one person's leaves the team's file in force for the team.
    shared = {path.lower() for path in found if path not in ignored}
    found = [path for path in found if f"{path[:-3].lower()}.override.md" not in shared]
    return sorted(found, key=lambda path: os.path.basename(path).lower() == "skill.md")


def own_files() -> list[str]:
    """The person's instructions for all their projects."""
    paths = (
        home("CLAUDE_CONFIG_DIR", ".claude") / "CLAUDE.md",
        home("CODEX_HOME", ".codex") / "AGENTS.md",
        home("GEMINI_CLI_HOME", "") / ".gemini/GEMINI.md",
        home("COPILOT_HOME", ".copilot") / "copilot-instructions.md",
        home("QWEN_HOME", ".qwen") / "QWEN.md",
        home("XDG_CONFIG_HOME", ".config") / "opencode/AGENTS.md",
    )
    return [str(path) for path in paths if path.is_file()]


def read_sources(
    paths: list[str], project: str, tools: Mapping[str, str]
) -> tuple[list[Source], list[Problem]]:
    """Each file once, however many links and imports lead to it. The team's come first.

    `tools` has each policy's list of tools, which also holds for what the policy imports.
    """
    ignored = _ignored(paths, project)

    def is_private(path: str) -> bool:
        is_local = path.lower().endswith(".local.md")
        return is_local or path in ignored or not places.is_inside(path, project)

    def unread(path: str) -> Source:
        return Source("", _folder_of(path, project), "", is_private(path), _scope_of(path, project))

    queue = [(path, unread(path)) for path in paths]
    sources: dict[str, Source] = {}
    problems: dict[str, Problem] = {}
    while queue:
        queue.sort(key=lambda entry: entry[1].is_private)
        path, source = queue.pop(0)
        name = cited_name(path, project)
        if name in sources or name in problems:
            continue
        try:
            text = read_text(path)
        except Problem as problem:
            problems[name] = problem
            continue
        source = replace(source, name=name, text=text, tools=tools.get(name, source.tools))
        sources[name] = source
        imported = {one: at for one, at in _imports(source, project) if os.path.isfile(one)}
        ignored |= _ignored(list(imported), project)
        for one, at in reversed(imported.items()):
            around = tuple(narrowing.above(at))
            private = source.is_private or is_private(one)
            queue.insert(0, (one, replace(source, is_private=private, above=around)))
    # A link that the team shares may lead to a file that it does not.
    real = {os.path.join(project, name): name for name in sources}
    for path in _ignored(list(real), project):
        sources[real[path]] = replace(sources[real[path]], is_private=True)
    return list(sources.values()), list(problems.values())


def append(project: str, sentence: str) -> None:
    """Add a rule to the team's instruction file, under a heading that does not narrow it."""
    found, problems = read_sources(instruction_files(project, subfolders=False), project, {})
    if problems:
        raise problems[0]
    shared = [
        one for one in found if not (one.is_private or one.above) and has_usual_name(one.name)
    ]
    source = shared[0] if shared else Source("AGENTS.md", "", "")
    path, passages = saving.folder_to_write(project, Path(source.name)), passages_of(source)
    if not shared and (path.exists() or _ignored([str(path)], project)):
        raise Problem(str(path), 1, "it is not shared through git, so nothing was added")
    if sentence in [passage.text for passage in passages]:
        return
    is_plain = passages and passages[-1].is_item and not narrowing.above(passages[-1])
    heading = "" if is_plain else "\n## Rules\n\n"
    text = f"{source.text.rstrip()}\n{heading}- {sentence}\n".lstrip("\n")
    if sentence not in [passage.text for passage in passages_of(replace(source, text=text))]:
        cause = "Markdown would not read the sentence as a list item here; add it by hand"
        raise Problem(str(path), text.count("\n"), cause)
    saving.save(path, text)


class MissingFiles:
    """Tells a file that was deleted from one that is only out of sight."""

    def __init__(self, project: str) -> None:
        self._project, self._layout, self._git = project, Layout(), Git(report=ignore)
        self._checkout = self._layout.checkout(project)
        self.is_hidden = cache(self._is_hidden)

    def _is_hidden(self, name: str) -> bool:
        """Whether a file that cannot be found may still be there for others.

        It may be outside a sparse checkout, in a submodule that is not initialised, or in a folder
        that is closed to us. If git cannot say, it may be.
        """
        folder, base = os.path.split(os.path.join(self._project, name))
        try:
            os.stat(os.path.join(folder, base))
            return False
        except PermissionError:
            return True
        except (OSError, ValueError):
            checkout = self._layout.checkout(folder)
        if not (checkout and os.path.exists(f"{checkout.git_folder}/HEAD")):
            return False
        if self._git.ask(checkout, *_TRACKED) is None:
            return True
        path = f"{self._layout.real(folder)}/{base}".removeprefix(f"{checkout.root}/")
        submodules = self._git.all_submodules(checkout)
        return path in self._git.skipped(checkout) or any(is_under(path, one) for one in submodules)

    def may_exist(self, name: str) -> bool:
        return os.path.exists(os.path.join(self._project, name)) or self.is_hidden(name)

    def hide_part_of(self, folder: str) -> bool:
        """Whether a sparse checkout leaves out some of a folder's files."""
        if not (checkout := self._checkout):
            return False
        inside = f"{self._layout.real(self._project)}/{folder}/"
        paths = (f"{checkout.root}/{path}" for path in self._git.skipped(checkout))
        return any(path.startswith(inside) and not os.path.exists(path) for path in paths)

    def hide_an_import(self, sources: list[Source]) -> bool:
        """Whether an instruction file, or a file that these import, is out of sight."""
        paths = [path for source in sources for path, _ in _imports(source, self._project)]
        if checkout := self._checkout:
            names = (self._git.ask(checkout, *_TRACKED) or "").split("\0")
            tracked = (f"{checkout.root}/{name}" for name in names)
            paths += [path for path in tracked if _usual(path, self._layout.real(self._project))]
        return any(map(self.is_hidden, paths))


def has_usual_name(name: str) -> bool:
    return bool(_USUAL.fullmatch(name))


def cited_name(path: str, project: str) -> str:
    real = Path(os.path.realpath(path))
    if places.is_inside(path, project):
        return real.relative_to(os.path.realpath(project)).as_posix()
    return real.as_posix()


def _usual(path: str, project: str) -> re.Match[str] | None:
    return _USUAL.fullmatch(path.removeprefix(os.path.join(project, "")).replace(os.sep, "/"))


def _folder_of(path: str, project: str) -> str:
    usual = _usual(path, project) if places.is_inside(path, project) else None
    return usual["folder"].rstrip("/") if usual else ""


def _scope_of(path: str, project: str) -> tuple[str, ...]:
    """A skill, or one of a folder of rules, may hold only for what its name says."""
    usual = _usual(path, project)
    if usual and usual["skill"]:
        return (f"the skill {Path(path).parent.name}",)
    topic = usual["topic"] if usual else None
    return (topic,) if topic and not narrowing.says_nothing(topic) else ()


def _is_cuecards(path: str) -> bool:
    """The skills that `install` brings say how to use cuecard, and are no rules of the project."""
    try:
        return os.path.basename(path) == "SKILL.md" and SKILL_SEAL[0] in read_text(path)
    except Problem:
        return False  # it is reported when it is read


def _belongs(folder: str) -> bool:
    name = os.path.basename(folder)
    is_another_checkout = os.path.exists(os.path.join(folder, ".git"))
    return not (name.startswith(".") or name.lower() in _NOT_THE_PROJECTS or is_another_checkout)


def _ignored(paths: list[str], project: str) -> set[str]:
    """Those that git ignores. One path that it cannot judge would fail the whole question."""
    layout = Layout()
    checkout = layout.checkout(project)
    if not checkout:
        return set()
    real = {}
    for path in paths:
        folder, name = os.path.split(path)
        if name and (around := layout.checkout(folder)) and around.root == checkout.root:
            real[f"{layout.real(folder)}/{name}"] = path
    if not real:
        return set()
    question = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")
    answer = Git(report=ignore).ask(checkout, *question, given="\0".join(real), may_fail=True)
    return {real[path] for path in (answer or "").split("\0") if path in real}


def _imports(source: Source, project: str) -> Iterator[tuple[str, Passage]]:
    """A file from a clone must not bring in one from outside it, which the agent would be sent."""
    folder = os.path.dirname(os.path.join(project, source.name))
    fence = project if places.is_inside(folder, project) else folder
    for passage in passages_of(source) if "@" in source.text else ():
        for name in _IMPORT.findall(CODE_SPAN.sub("", passage.text)):
            path = os.path.normpath(os.path.join(folder, name.replace("\\ ", " ")))
            if os.path.splitext(name)[1].lower() in _PROSE and places.is_inside(path, fence):
                yield path, passage
