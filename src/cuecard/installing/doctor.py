"""Check the real wiring, by running the installed command on a sample payload."""

import importlib.util
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from cuecard import clis
from cuecard.clis.lines import imports_from_working_folder
from cuecard.clis.setup import TIMEOUT_SECONDS, Setup
from cuecard.engine import Engine
from cuecard.installing.wiring import InstalledHook, Wiring, own_program
from cuecard.loading.problems import Problem
from cuecard.places import is_switched_off
from cuecard.workspace import Layout
from cuecard.workspace.git import Git

_PROOF = "cuecard is wired in"
_PROBE = f"---\nname: probe\ntriggers: [{{path_pattern: probe.txt}}]\n---\n{_PROOF}\n"


@dataclass
class Finding:
    subject: str
    level: str  # ok, warning or error
    text: str
    fix: str = ""


def examine(engine: Engine, project: str, names: list[str]) -> Iterator[Finding]:
    """`project` is where `install` writes. With no host named, all that have cuecard are tried."""
    findings: list[Finding] = []
    for name in names or clis.NAMES:
        try:
            findings += _host(clis.setup_of(name), project, named=bool(names))
        except Problem as unreadable:
            findings.append(Finding(name, "error", str(unreadable), "repair that file"))
    if not findings:
        yield Finding("hosts", "error", "cuecard is not installed in any host", "cuecard install")
    yield from findings
    if is_switched_off():
        yield Finding("hosts", "warning", "CUECARD_OFF silences every hook", "unset CUECARD_OFF")
    for problem in engine.problems:
        fix = "edit that file, then run `cuecard check`"
        yield Finding("reminders", problem.severity, str(problem), fix)
    yield Finding("reminders", "ok", f"{len(engine.rulebook().rules())} are switched on")
    yield _store(engine)
    yield from _git(project)


def _git(project: str) -> Iterator[Finding]:
    checkout = Layout().checkout(project)
    if checkout is None:
        return
    problems: list[str] = []
    Git(problems.append).status(checkout)
    if not problems:
        return
    problem, fix = problems[-1], "make `git status` work here"
    if "dubious ownership" in problem or "unsafe repository" in problem:
        allow = ("git", "config", "--global", "--add", "safe.directory", checkout.root)
        fix = f"if you trust this folder, run {shlex.join(allow)}"
    yield Finding("git", "error", problem, fix)


def _store(engine: Engine) -> Finding:
    try:
        engine.store.update("doctor", lambda old: ({}, None))
        engine.store.delete("doctor")
    except Exception as error:
        fix = "set CUECARD_HOME to a folder that you can write to"
        return Finding("store", "error", str(error), fix)
    return Finding("store", "ok", "it can be written")


def _host(host: Setup, project: str, named: bool) -> Iterator[Finding]:
    name = host.name
    # In a home folder, the project's settings are the user's.
    wirings = list({w.folder.path: w for w in (Wiring(host, project), Wiring(host, None))}.values())
    installed = [wiring for wiring in wirings if wiring.hooks()]
    if host.has_plugin(project):
        yield _plugin(wirings[-1])
        if installed:
            text = "it has both the plugin and hooks: an event counts once, but starts both"
            yield Finding(name, "warning", text, f"for speed, {host.plugin_removal}")
    elif not installed:
        if named:
            yield Finding(
                name, "error", "cuecard is not in its settings", f"cuecard install {name}"
            )
        return
    if len(installed) > 1:
        text = "it is installed both in the project and for you, so each event starts two hooks"
        yield Finding(name, "warning", text, f"cuecard uninstall {name} --user")
    for wiring in installed:
        reinstall = f"cuecard install {name}" + ("" if wiring.project else " --user")
        yield from _hooks(wiring, reinstall)
        yield from _todo_tool(wiring, reinstall)
    for switch in host.off_switches:
        if any(wiring.folder.has(switch) for wiring in wirings):
            fix = f"remove {'.'.join(map(str, switch.key))} from its settings"
            yield Finding(name, "error", "all hooks are switched off", fix)
    if installed and not host.is_trusted(project):
        yield Finding(
            name, "warning", "this project does not seem to be trusted there yet", host.next_step
        )


def _plugin(users: Wiring) -> Finding:
    """The host keeps the plugin's files, so this tries the command that they name."""
    words = ["cuecard", "hook", "--host", users.host.name]
    hook = InstalledHook("", "", (), shlex.join(words), words)
    found = _try(users, hook, "install cuecard again")
    return replace(found, text=f"as a plugin, {found.text}")


def _hooks(wiring: Wiring, reinstall: str) -> Iterator[Finding]:
    host, hooks = wiring.host, wiring.hooks()
    if missing := sorted(set(host.events) - {hook.event for hook in hooks}):
        yield Finding(host.name, "error", f"there is no hook for {', '.join(missing)}", reinstall)
    for path in wiring.ignored_files():
        text = f"git ignores {path}, so no teammate gets these hooks"
        yield Finding(
            host.name, "warning", text, f"to share it, run git add -f {shlex.quote(path)}"
        )
    lines = [hook.line for hook in hooks] + [shlex.join(wiring.server_words(wiring.mcp_settings()))]
    if any(map(imports_from_working_folder, lines)):
        text = "`python -m cuecard` would run a cuecard.py in any folder that you open"
        yield Finding(
            host.name, "error", text, f"{reinstall}, or put -P before -m in your own line"
        )
    if wiring.misplaced_hooks():
        text = "its resident hooks are in a file that other hosts read, and may then drop whole"
        yield Finding(
            host.name, "error", text, reinstall + ("" if wiring.project else " --resident")
        )
    elif wiring.lacks_resident_server():
        text = "its hooks call a resident process that is not in its settings"
        yield Finding(host.name, "error", text, f"{reinstall} --resident")
    for hook in {hook.line: hook for hook in hooks}.values():
        if hook.words and hook.line.endswith("|| true"):
            text = "the hook's line fails in PowerShell, where a host may then refuse every call"
            yield Finding(host.name, "warning", text, reinstall)
        yield _try(wiring, hook, reinstall)


def _todo_tool(wiring: Wiring, reinstall: str) -> Iterator[Finding]:
    name, switch = wiring.host.name, wiring.host.own_todo
    ours = bool(wiring.server_words(wiring.mcp_settings()))
    theirs = bool(switch and wiring.folder.has(switch))
    if ours and theirs:
        yield Finding(name, "warning", "the agent has two todo tools", f"{reinstall} --todo mcp")
    if switch and not ours and not theirs:
        yield Finding(name, "warning", "the agent may have no todo tool", reinstall)
    if ours and not importlib.util.find_spec("mcp"):
        yield Finding(name, "error", "the MCP server cannot start", "install cuecard[mcp]")


def _try(wiring: Wiring, hook: InstalledHook, reinstall: str) -> Finding:
    name = wiring.host.name
    program = hook.words[: hook.words.index("hook")] if hook.words else None
    # A repository's settings are someone else's text: run nothing from them but ourselves.
    if wiring.project and program not in (["cuecard"], own_program()):
        text = f"this hook was not tested, since it is not the usual command: {hook.line}"
        return Finding(name, "warning", text, f"if it is not yours, delete it and run {reinstall}")
    if program == ["cuecard"] and not shutil.which("cuecard"):
        fix = f"add {os.path.dirname(own_program()[0])} to PATH, or use `cuecard install --user`"
        return Finding(name, "error", "`cuecard` is not on PATH, so the hook does nothing", fix)
    try:
        done = _run_on_sample(wiring.host, hook)
    except OSError as error:
        return Finding(name, "error", f"the hook cannot start: {error}", reinstall)
    except subprocess.TimeoutExpired:
        text = f"the hook took more than {TIMEOUT_SECONDS} seconds"
        return Finding(name, "error", text, reinstall)
    if _PROOF in done.stdout:
        return Finding(name, "ok", "the installed hook answered a sample call")
    said = (done.stderr or done.stdout).strip()[-300:] or "nothing"
    text = f"the hook gave no reminder for a sample call; it said {said}"
    return Finding(name, "error", text, reinstall)


def _run_on_sample(host: Setup, hook: InstalledHook) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as scratch:
        home, project = Path(scratch, "home"), Path(scratch, "project")
        (home / "reminders").mkdir(parents=True)
        (home / "reminders/probe.md").write_text(_PROBE)
        project.mkdir()
        # Hosts name the project in a variable, which would lead the hook back to the real one.
        env = {name: value for name, value in os.environ.items() if "PROJECT_DIR" not in name}
        return subprocess.run(
            hook.words or hook.line,  # the bare command, since its line hides any failure
            shell=not hook.words,
            input=json.dumps(host.sample_edit(str(project), "probe.txt")),
            capture_output=True,
            text=True,
            errors="replace",
            cwd=project,
            env=env | {"CUECARD_HOME": str(home), "CUECARD_OFF": ""},
            timeout=TIMEOUT_SECONDS,
        )
