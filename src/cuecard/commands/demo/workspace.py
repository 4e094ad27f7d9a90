"""The demo agent's tools. They work on one scratch folder."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from cuecard.core.plan.todo import TODO_TOOL
from cuecard.follow.courier import todo_text
from cuecard.session import Session


def text_tool(name: str, description: str, *arguments: str) -> dict[str, Any]:
    """The schema of a tool whose arguments are all required texts."""
    properties = {argument: {"type": "string"} for argument in arguments}
    schema = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"name": name, "description": description, "input_schema": schema}


def as_function(tool: dict[str, Any]) -> dict[str, Any]:
    """The same tool, as OpenAI's chat API takes it."""
    function = {"name": tool["name"], "description": tool["description"]}
    return {"type": "function", "function": function | {"parameters": tool["input_schema"]}}


TOOLS = [
    as_function(text_tool("read_file", "Read a file.", "path")),
    as_function(text_tool("write_file", "Write a whole file.", "path", "content")),
    as_function(text_tool("run_tests", "Run the project's tests.")),
    as_function(TODO_TOOL),
]


class Workspace:
    def __init__(self, folder: Path, session: Session) -> None:
        self.folder, self.session = folder.resolve(), session

    def run(self, tool: str, args: dict[str, Any]) -> str:
        try:
            match tool:
                case "read_file":
                    return self._file(args["path"]).read_text("utf-8")
                case "write_file":
                    return self.write(args["path"], args["content"])
                case "run_tests":
                    return self._tests()
                case "todo":
                    return todo_text(self.session, args)
            return f"Error: there is no tool {tool}"
        except KeyError as error:
            return f"Error: {error} is missing"
        except OSError as error:
            return f"Error: {error.strerror}"
        except (ValueError, TypeError, subprocess.TimeoutExpired) as error:
            return f"Error: {error}"

    def write(self, path: str, content: str) -> str:
        file = self._file(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, "utf-8")
        return f"Wrote {path}"

    def _file(self, path: str) -> Path:
        file = (self.folder / path).resolve()
        if not file.is_relative_to(self.folder):
            raise ValueError("that path is outside the project")
        return file

    def _tests(self) -> str:
        # The tests may be a model's code, so they get no secrets from the environment.
        environment = {
            name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ
        }
        command = [sys.executable, "-B", "-m", "unittest"]
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=20
        )
        return f"{done.stderr.strip().splitlines()[-1]}\nExit code: {done.returncode}"
