"""What `install` puts into one host's settings, and `uninstall` takes out."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuecard.clis.lines import AS_MODULE, calls_hook, is_cuecard, own_words
from cuecard.clis.setup import APPEND, RESIDENT_SERVER, SKILLS, Key, Setting, Setup
from cuecard.core.text import secure_digest
from cuecard.installing.folder import SettingsFolder
from cuecard.loading.problems import Problem
from cuecard.log import ignore
from cuecard.workspace import Layout
from cuecard.workspace.git import Git

_PLUGINS_COMMAND = re.compile(r"^const COMMAND = (\[.*\])", re.M)
# The last line of a file that is wholly ours, around the digest of the rest.
_CODE_SEAL = ("// Unchanged since it was installed, if this still matches: ", "")
SKILL_SEAL = ("<!-- `cuecard install` wrote this file. It is unchanged if this matches: ", " -->")


@dataclass(frozen=True)
class InstalledHook:
    event: str
    file: str
    key: Key  # of the hook's object in the file
    line: str
    words: list[str] | None  # None if a person wrote the line, in a form that `install` does not
    is_resident: bool = False


def _sealed(text: str, seal: tuple[str, str]) -> str:
    return f"{text}{secure_digest(text).join(seal)}\n" if text else ""


def own_program() -> list[str]:
    """With forward slashes, which every shell on Windows takes too."""
    python = Path(sys.executable)
    script = python.with_name("cuecard.exe" if os.name == "nt" else "cuecard")
    return [script.as_posix()] if script.exists() else [python.as_posix(), *AS_MODULE]


class Wiring:
    """One host's settings, in a project or (without one) for the user.

    With no receipt, as on a teammate's machine, uninstalling removes the hooks and the MCP server.
    A command that a person wrote is never changed. `notes` tells the person of such things.
    """

    def __init__(self, host: Setup, project: str | None) -> None:
        self.host, self.project = host, project
        self.folder = SettingsFolder(host.settings_folder(project), project)
        # A project's settings are shared, so they name no path.
        self.program = ["cuecard"] if project else own_program()
        self.notes: list[str] = []
        self._is_script = host.plugin(self.program) is not None
        self.installing = False

    # Reading

    def hooks(self) -> list[InstalledHook]:
        if not self._is_script:
            files = filter(None, (self.host.hooks_file, self.host.resident_file))
            return [hook for file in files for hook in self._hooks_in(file)]
        found = _PLUGINS_COMMAND.search(self.folder.file(self.host.hooks_file).text)
        line = shlex.join(re.findall(r'"([^"]*)"', found[1])) if found else ""
        if not line:
            return []
        file, words = self.host.hooks_file, own_words(line)
        return [InstalledHook(event, file, (), line, words) for event in self.host.events]

    def _hooks_in(self, file: str) -> Iterator[InstalledHook]:
        for event, key, hook in _all_hooks(self.folder.settings(file).get(("hooks",))):
            is_resident = hook.get("server") in (RESIDENT_SERVER, self.host.resident_name)
            command = str(hook.get("command") or hook.get("bash"))
            line = self._resident_line() if is_resident else command
            if is_resident or calls_hook(line):
                yield InstalledHook(event, file, key, line, own_words(line), is_resident)

    def misplaced_hooks(self) -> list[InstalledHook]:
        """Resident hooks in a file that other hosts read, as an earlier release wrote them."""
        return [hook for hook in self.hooks() if hook.file != self._file_for(hook.is_resident)]

    def _file_for(self, is_resident: bool) -> str:
        return (is_resident and self.host.resident_file) or self.host.hooks_file

    def _resident_line(self) -> str:
        """A hook whose server has gone is still ours, to repair or remove."""
        return shlex.join(self.server_words(self._resident_settings())) or "cuecard hook --resident"

    def _server(self, *arguments: str) -> dict[str, Any]:
        return {"command": self.program[0], "args": [*self.program[1:], *arguments]}

    def mcp_settings(self) -> list[Setting]:
        return self.host.mcp_todo(self._server("mcp"), user=not self.project)

    def _resident_settings(self, *arguments: str) -> list[Setting]:
        return self.host.resident_server(self._server(*arguments), user=not self.project)

    def lacks_resident_server(self) -> bool:
        called = any(hook.is_resident for hook in self.hooks())
        return called and not self.server_words(self._resident_settings())

    def ignored_files(self) -> list[str]:
        """The project's files that the hooks need, and that git would leave out of a commit."""
        checkout = Layout().checkout(self.project) if self.project else None
        if checkout is None:
            return []
        hooks = self.hooks()
        names = {hook.file for hook in hooks}
        if any(hook.is_resident for hook in hooks):
            names |= {setting.file for setting in self._resident_settings()}
        paths = sorted(self.folder.file(name).path for name in names)
        question = ("ls-files", "--others", "--ignored", "--exclude-standard", "--")
        git = Git(report=ignore)  # `doctor` says what is wrong with git
        return [path for path in paths if git.ask(checkout, *question, os.path.realpath(path))]

    def server_words(self, settings: list[Setting]) -> list[str]:
        """The command of the MCP server that these settings name, whoever wrote it."""
        server = self.folder.settings(settings[0].file).get(settings[0].key) if settings else None
        if not isinstance(server, dict):
            return []
        arguments = server.get("args")
        words = [server.get("command"), *(arguments if isinstance(arguments, list) else ())]
        launcher = ["env"] if "env" in server else []  # `install` sets no variables
        return launcher + [str(word) for word in words]

    def _is_own_server(self, settings: list[Setting]) -> bool:
        words = self.server_words(settings)
        if words[-1:] == ["mcp"]:
            return is_cuecard(words[:-1])
        return own_words(shlex.join(words)) is not None

    # Editing

    def install(self, todo: str, resident: bool = False) -> None:
        """`todo` chooses the todo tool: the `host`'s own, ours over `mcp`, or `none`."""
        self.installing = True
        if todo == "mcp" and not self.mcp_settings():
            self.notes.append("its own todo tool cannot be replaced, so it stays")
            todo = "host"
        if resident and not self._is_script and not self._resident_settings():
            why = "cannot keep a process running"
            if self.host.resident_server({}, user=True):
                why = "keeps a process only with --user"
            self.notes.append(f"it {why}, so --resident is ignored")
            resident = False
        self._write_skills()
        arguments = ["hook", "--host", self.host.name] + ([] if todo == "none" else ["--todo-tool"])
        staying = ["--resident"] if resident else []
        if plugin := self.host.plugin([*self.program, *arguments, *staying]):
            self._write_whole(self.host.hooks_file, plugin, _CODE_SEAL)
        else:
            self._edit_settings(arguments, todo, resident)

    def _edit_settings(self, arguments: list[str], todo: str, resident: bool) -> None:
        was_resident = any(hook.is_resident and hook.words for hook in self.hooks())
        self._remove_former_server()
        choice = f"{todo} resident" if resident else todo
        if self.folder.receipt.choice != choice:
            self.folder.undo_settings(but=self.host.required)
        self.folder.receipt.choice = choice
        for setting in self.host.required:
            if self.folder.settings(setting.file).get(setting.key) is None:
                self.folder.set(setting)
        self._add_hooks([*self.program, *arguments], resident)
        if resident:
            self._add_server(self._resident_settings(*arguments, "--resident"))
        elif was_resident:
            self._remove_server(self._resident_settings())
        if todo == "mcp":
            self._add_server(self.mcp_settings())
        elif todo == "host" and self.host.own_todo:
            self.folder.set(self.host.own_todo)

    def _leave(self, thing: str) -> None:
        self.notes.append(f"left {thing} as it is")

    def _add_server(self, settings: list[Setting]) -> None:
        if self.server_words(settings) and not self._is_own_server(settings):
            self._leave(f"your own MCP server named {settings[0].key[-1]}")
            settings = settings[1:]
        for setting in settings:
            self.folder.set(setting)

    def _remove_server(self, settings: list[Setting]) -> None:
        if self._is_own_server(settings):
            self.folder.remove(settings[0].file, settings[0].key)
            for setting in settings[1:]:
                self.folder.unset(setting)

    def _remove_former_server(self) -> None:
        """Its file is read only if hooks still call it, since that file may be broken or busy."""
        if self.misplaced_hooks():
            self._remove_server(self.host.former_resident_server(user=not self.project))

    def _add_hooks(self, words: list[str], resident: bool) -> None:
        host = self.host
        wanted = {event: resident and host.resident_hook(event) for event in host.events}
        for hook in reversed(self.hooks()):  # so that a removal moves none of the others
            file, resident_hook = self.folder.settings(hook.file), wanted.get(hook.event)
            # In a project, even a path to cuecard is somebody's choice: `install` writes none.
            if not hook.words or (self.project and hook.words[0] != "cuecard"):
                self._leave(f"your own hook `{hook.line}`")
            elif hook.file != self._file_for(bool(resident_hook)):
                self._remove_hook(hook)
            elif hook.is_resident or resident_hook:
                file.put(hook.key, resident_hook or host.hook(hook.event, words))
            else:  # the rest of it, such as a longer timeout, stays
                for field, line in host.commands(words).items():
                    file.put((*hook.key, field), line)
        present = {hook.event for hook in self.hooks()}
        for event, resident_hook in wanted.items():
            if event not in present:
                entry = resident_hook or host.hook(event, words)
                entry = {"hooks": [entry]} if host.groups_hooks else entry
                name = self._file_for(bool(resident_hook))
                self.folder.put(Setting(name, ("hooks", event, APPEND), entry))

    def _write_skills(self) -> None:
        """The hooks work without them, so a skill that cannot be written stops nothing."""
        for source in sorted(SKILLS.glob("*/SKILL.md")):
            name = self.host.skill_prefix + source.parent.name
            text = source.read_text("utf-8") if self.installing else ""
            text = text.replace(f"name: {source.parent.name}", f"name: {name}", 1)
            if text and any(Path(self.folder.path).glob(f"commands/{name}.*")):
                self._leave(f"your own command /{name}, which a skill would hide,")
                continue
            try:
                self._write_whole(f"skills/{name}/SKILL.md", text, SKILL_SEAL)
            except Problem as problem:
                self._leave(problem.file)

    def _write_whole(self, name: str, text: str, seal: tuple[str, str]) -> None:
        """An empty text removes it. A file that a person has edited stays."""
        file = self.folder.file(name)
        present = file.text.replace("\r\n", "\n")  # git may have changed the line ends
        if present == _sealed(present.rpartition(seal[0])[0], seal):
            file.text = _sealed(text, seal)
        else:
            self._leave(f"{file.path}, which is not as cuecard writes it,")

    def uninstall(self) -> None:
        self.folder.restore_texts()
        self._write_skills()
        if self.host.has_plugin(self.project):
            self._leave(f"the plugin (to remove it, {self.host.plugin_removal})")
        if self._is_script:
            self._write_whole(self.host.hooks_file, "", _CODE_SEAL)
            return
        self._remove_former_server()
        self._remove_hooks()
        others_remain = self.folder.settings(self.host.hooks_file).get(("hooks",))
        self.folder.undo_settings(but=self.host.required if others_remain else ())
        self._remove_server(self.mcp_settings()[:1])  # the rest may be the person's own choice
        self._remove_server(self._resident_settings())

    def _remove_hooks(self) -> None:
        file = self.folder.settings(self.host.hooks_file)
        present = self.hooks()
        for hook in reversed(present):
            if hook.words:
                self._remove_hook(hook)
            else:
                self._leave(f"your own hook `{hook.line}`")
        bare = {setting.key[0]: setting.value for setting in self.host.required}
        if present and bare and file.get(()) == bare and not self.folder.receipt.choice:
            file.text = ""  # a teammate's install made the file

    def _remove_hook(self, hook: InstalledHook) -> None:
        group, in_group = hook.key[:3], len(hook.key) > 3
        alone = in_group and len(self.folder.settings(hook.file).get(hook.key[:-1])) == 1
        self.folder.remove(hook.file, group if alone else hook.key)

    def save(self) -> None:
        self.folder.save(keep_receipt=self.installing)


def _all_hooks(hooks: object) -> Iterator[tuple[str, Key, dict[str, Any]]]:
    """An event's list holds hooks, or groups of hooks."""
    for event, entries in hooks.items() if isinstance(hooks, dict) else ():
        for number, entry in _objects(entries):
            yield event, ("hooks", event, number), entry
            for position, hook in _objects(entry.get("hooks")):
                yield event, ("hooks", event, number, "hooks", position), hook


def _objects(values: object) -> list[tuple[int, dict[str, Any]]]:
    numbered = enumerate(values) if isinstance(values, list) else ()
    return [(number, value) for number, value in numbered if isinstance(value, dict)]
