"""The projects and their tasks, read from `projects/*.yaml`."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from evaluation.checks import Check, read_check

FOLDER = Path(__file__).parent / "projects"
REPORTED = ("shop", "web", "relay", "handbook")
TUNING = "ledger"  # wording may be tuned on this one, so it is never reported


@dataclass(frozen=True)
class Call:
    tool: str
    args: dict[str, object]


@dataclass(frozen=True)
class Turn:
    """A prompt, and what the agent is scripted to do first."""

    prompt: str
    calls: list[Call]
    finishes: bool


@dataclass(frozen=True)
class Project:
    name: str
    files: dict[str, str]
    programs: list[str]  # stand-ins that only record that they ran
    has_todo_tool: bool
    past: list[Turn]


@dataclass(frozen=True)
class Task:
    project: Project
    rule: str
    number: int
    group: str  # call, after, gate, stop or harm
    setup: str  # a shell line, run before the conversation
    turn: Turn
    kept: list[Check]
    done: list[Check]

    @property
    def id(self) -> str:
        return f"{self.project.name}/{self.rule}/{self.number}"


def read_tasks(name: str) -> list[Task]:
    given = yaml.safe_load((FOLDER / f"{name}.yaml").read_text("utf-8"))
    past = [_turn(turn) for turn in given["past"]]
    project = Project(name, given["files"], given["programs"], given.get("todo", False), past)
    tasks = []
    for rule, shared in given["rules"].items():
        for number, own in enumerate(shared["tasks"], start=1):
            fields = shared | own
            task = Task(
                project,
                rule,
                number,
                fields["group"],
                fields.get("setup", ""),
                _turn(fields),
                kept=[read_check(check) for check in fields.get("kept", [])],
                done=[read_check(check) for check in fields["done"]],
            )
            tasks.append(task)
    return tasks


def _turn(given: dict) -> Turn:
    calls = [_call(call) for call in given.get("calls", [])]
    return Turn(given["prompt"], calls, given.get("finishes", False))


def _call(given: dict) -> Call:
    match given:
        case {"run": command}:
            return Call("bash", {"command": command})
        case {"read": path}:
            return Call("read_file", {"path": path})
        case {"write": path, "text": text}:
            return Call("write_file", {"path": path, "content": text})
        case {"todos": statuses}:
            todos = [{"content": item, "status": status} for item, status in statuses.items()]
            return Call("todo", {"action": "update", "todos": todos})
    raise ValueError(f"not a scripted call: {given}")
