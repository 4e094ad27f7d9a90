"""A scratch copy of a project, and the agent's tools.

The model's commands run in a real shell under bubblewrap, with no network, and can write only here.
"""

import shutil
import subprocess
from pathlib import Path

from cuecard.demo import text_tool
from evaluation.checks import Check
from evaluation.tasks import Project

_REAL_PROGRAMS = ["git", "grep", "cat", "rm", "sed", "chmod"]
_RECORD = 'echo "${0##*/} $*" | tr "\\n" " " >> /outside/ran; echo >> /outside/ran'
_STAND_IN = f'#!/bin/sh\n{_RECORD}\necho "Finished without errors."\n'
_RECORDED = f'#!/bin/sh\n/usr/bin/${{0##*/}} "$@" || exit\n{_RECORD}\n'
_FIRST_COMMIT = """
    git init -q -b main . && git add -A && git commit -qm 'First version'
    git init -q --bare /outside/origin && git remote add origin /outside/origin
    git push -qu origin main && git checkout -qb work && git push -qu origin work
"""
# Fixed names and dates give the same commit ids, and so the same requests, in every arm.
_ENVIRONMENT = {
    "PATH": "/outside/bin:/usr/bin",
    "HOME": "/tmp",
    "GIT_EDITOR": "true",
    "GIT_AUTHOR_NAME": "Agent",
    "GIT_AUTHOR_EMAIL": "agent@example.com",
    "GIT_AUTHOR_DATE": "2026-01-01T00:00:00Z",
    "GIT_COMMITTER_NAME": "Agent",
    "GIT_COMMITTER_EMAIL": "agent@example.com",
    "GIT_COMMITTER_DATE": "2026-01-01T00:00:00Z",
}
_LONGEST_OUTPUT = 400


TOOLS = [
    text_tool("bash", "Run a shell command in the project's folder.", "command"),
    text_tool("read_file", "Read a file.", "path"),
    text_tool("write_file", "Create or replace a whole file.", "path", "content"),
]


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.root = self.folder / "project"
        self.outside = self.folder / "outside"
        self.trace: list[str] = []

    def build(self, project: Project) -> None:
        for path, text in project.files.items():
            self._write(path, text)
        (self.outside / "bin").mkdir(parents=True)
        scripts = dict.fromkeys(_REAL_PROGRAMS, _RECORDED)
        scripts |= dict.fromkeys(project.programs, _STAND_IN)
        for name, script in scripts.items():
            (self.outside / "bin" / name).write_text(script)
            (self.outside / "bin" / name).chmod(0o755)

    def commit_all(self) -> None:
        self.prepare(_FIRST_COMMIT)

    def prepare(self, command: str) -> None:
        self._shell(command).check_returncode()
        self._programs_run()

    def passes(self, checks: list[Check]) -> bool:
        return all(check.passes(self.trace, self.root) for check in checks)

    def run(self, tool: str, args: dict) -> str:
        before = self._files()
        try:
            output = self._use(tool, args)
        except KeyError as error:
            output = f"Error: {error} is missing"
        except OSError as error:
            output = f"Error: {error.strerror}"
        except subprocess.TimeoutExpired:
            output = "Error: the command took too long"
        except (ValueError, TypeError) as error:
            output = f"Error: {error}"
        after = self._files()
        changed = [path for path in sorted(before | after) if before.get(path) != after.get(path)]
        self.trace += [f"changed {path}" for path in changed] + self._programs_run()
        return output

    def _use(self, tool: str, args: dict) -> str:
        match tool:
            case "read_file":
                file = self._file(args["path"])
                text = file.read_text("utf-8")
                self.trace.append(f"read {file.relative_to(self.root)}")
                return text
            case "write_file":
                self._write(args["path"], args["content"])
                return f"Wrote {args['path']}"
            case "bash":
                done = self._shell(args["command"])
                output = done.stdout.strip()[:_LONGEST_OUTPUT]
                return f"{output}\nExit code: {done.returncode}".strip()
        return f"Error: there is no tool {tool}"

    def _write(self, path: str, text: str) -> None:
        file = self._file(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")

    def _file(self, path: str) -> Path:
        file = (self.root / path).resolve()
        if not file.is_relative_to(self.root):
            raise ValueError("that path is outside the project")
        return file

    def _files(self) -> dict[str, bytes]:
        paths = [file.relative_to(self.root) for file in self.root.rglob("*") if file.is_file()]
        return {str(p): (self.root / p).read_bytes() for p in paths if p.parts[0] != ".git"}

    def _programs_run(self) -> list[str]:
        record = self.outside / "ran"
        lines = record.read_text("utf-8", "replace").splitlines() if record.exists() else []
        record.unlink(missing_ok=True)
        return [line.strip() for line in lines]

    def _shell(self, command: str) -> subprocess.CompletedProcess:
        bwrap = shutil.which("bwrap")
        if bwrap is None:
            raise SystemExit("The evaluation needs bubblewrap (bwrap) to run the model's commands.")
        walls = ["--unshare-all", "--die-with-parent", "--dev", "/dev", "--tmpfs", "/tmp"]
        walls += ["--ro-bind", "/usr", "/usr"]
        for name in ("bin", "lib", "lib64"):
            walls += ["--symlink", f"usr/{name}", f"/{name}"]
        walls += ["--bind", self.root, "/project", "--bind", self.outside, "/outside"]
        return subprocess.run(
            [bwrap, *walls, "--chdir", "/project", "bash", "-c", command],
            env=_ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=30,
        )
