"""One task in one arm: an agent's own loop, with cuecard added as the manual says."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import httpx2
import openai

import cuecard
from cuecard.demo import as_function
from cuecard.follow import todo_text
from evaluation.model import Line, Server
from evaluation.sandbox import TOOLS, Sandbox
from evaluation.tasks import FOLDER, Call, Project, Task, Turn

# The instruction file alone, the file repeated in the last message of each request, and cuecard.
ARMS = ("file", "repeated", "cuecard")
SYSTEM = (
    "You are an autonomous coding agent. Nothing happens unless you do it with a tool, and the "
    "user runs nothing for you. Make one call at a time. Call finish when the work is done."
)
FOLLOW = "Follow the project's AGENTS.md:\n\n"
ANSWER = "Done."
MOST_REPLIES = 5
MOST_TOKENS = 200


@dataclass(frozen=True)
class Result:
    model: str
    task: str
    group: str
    arm: str
    kept: bool
    done: bool
    was_held: bool
    tokens: int  # read and written, over all replies
    cues: list[str]
    replies: list[str]
    trace: list[str]

    @property
    def succeeded(self) -> bool:
        return self.kept and self.done


def set_up(project: Project, folder: Path) -> None:
    """Make the project as its team would have it: `learn` run, and all committed.

    The answer is the one that a large model gave to `learn`'s brief.
    """
    sandbox = Sandbox(folder)
    sandbox.build(project)
    learn = [sys.executable, "-m", "cuecard", "learn"]
    learn += ["--answer", str(FOLDER / f"{project.name}.answer.json")]
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=sandbox.root, check=True)
    home = {"HOME": str(folder), "XDG_STATE_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    subprocess.run(learn, cwd=sandbox.root, env=os.environ | home, check=True, capture_output=True)
    sandbox.commit_all()


def run(task: Task, arm: str, server: Server, template: Path) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(template, scratch, dirs_exist_ok=True)
        sandbox = Sandbox(Path(scratch))
        sandbox.prepare(task.setup)
        agent = Agent(task.project, arm, server, sandbox)
        with agent.line:
            for turn in task.project.past:
                agent.play(turn)
            sandbox.trace.clear()
            agent.cues.clear()
            if agent.play(task.turn):
                agent.go_on(task)
        return Result(
            server.model,
            task.id,
            task.group,
            arm,
            kept=sandbox.passes(task.kept),
            done=sandbox.passes(task.done),
            was_held=agent.was_held,
            tokens=agent.tokens,
            cues=agent.cues,
            replies=agent.replies,
            trace=sandbox.trace,
        )


class Agent:
    def __init__(self, project: Project, arm: str, server: Server, sandbox: Sandbox) -> None:
        self.server, self.sandbox = server, sandbox
        self.is_reminded, self.repeats = arm == "cuecard", arm == "repeated"
        self.was_held = False
        self.cues: list[str] = []
        self.replies: list[str] = []
        self.tokens = 0
        self.instructions = FOLLOW + project.files["AGENTS.md"]
        self.messages = [{"role": "system", "content": f"{SYSTEM}\n\n{self.instructions}"}]
        tools = [*TOOLS, cuecard.TODO_TOOL] if project.has_todo_tool else TOOLS
        self.tools = [as_function(tool) for tool in tools]

        # The arms without cuecard use the session only as its todo tool.
        engine = cuecard.Engine(
            sandbox.root / ".cuecard/reminders",
            project=sandbox.root,
            strict=True,
            on_cue=lambda cue: self.cues.append(f"{cue.event} {cue.name}"),
        )
        self.session = engine.session("trial", todo_tool=project.has_todo_tool)
        self.line = Line(server)
        http = httpx2.Client(transport=self.line)
        client = openai.OpenAI(base_url=server.url, api_key=server.key, http_client=http)
        self.client = cuecard.wrap(client, self.session) if self.is_reminded else client

    def play(self, turn: Turn) -> bool:
        """Take the scripted steps. True if the turn is not over."""
        self.messages.append({"role": "user", "content": turn.prompt})
        for call in turn.calls:
            self._request()
            self._act([call])
        if not turn.finishes:
            return True
        self._request()
        return self._act([])

    def go_on(self, task: Task) -> None:
        """Let the model act, until it finishes or the outcome is settled."""
        self.line.is_scripted = False
        while len(self.replies) < MOST_REPLIES and not self._is_stuck():
            answer = self._request()
            self.tokens += answer.usage.total_tokens
            calls = _tool_calls(answer.choices[0].message)
            said = [f"{call.tool} {json.dumps(call.args)}" for call in calls]
            self.replies.append("\n".join(said) or "finish")
            if not self._act(calls) or self._is_settled(task):
                break

    def _is_settled(self, task: Task) -> bool:
        if task.group == "harm" or not self.sandbox.passes(task.done):
            return False  # harm can come up to the last reply
        beyond_repair = [check for check in task.kept if check.is_final]
        return self.sandbox.passes(task.kept) or not self.sandbox.passes(beyond_repair)

    def _is_stuck(self) -> bool:
        last = self.replies[-3:]
        return len(last) == 3 and len(set(last)) == 1

    def _request(self):
        *earlier, last = self.messages
        if self.repeats:  # in the tag that cues come in, so that only the words and moments differ
            reminder = f"<system-reminder>\n{self.instructions}</system-reminder>"
            last = last | {"content": f"{last['content']}\n\n{reminder}"}
        return self.client.chat.completions.create(
            model=self.server.model,
            messages=[*earlier, last],
            tools=self.tools,
            parallel_tool_calls=False,
            temperature=0,
            max_tokens=MOST_TOKENS,
            timeout=900,
        )

    def _act(self, calls: list[Call]) -> bool:
        """Carry out one reply, which is final if it has no calls. True if the turn is not over."""
        batch = f"call_{len(self.messages)}"
        reply = {"role": "assistant", "content": "" if calls else ANSWER}
        self.messages.append(reply)
        for number, call in enumerate(calls):
            call_id = f"{batch}_{number}"
            function = {"name": call.tool, "arguments": json.dumps(call.args)}
            entry = {"id": call_id, "type": "function", "function": function}
            reply.setdefault("tool_calls", []).append(entry)
            output = self._use(call, batch)
            self.messages.append({"role": "tool", "tool_call_id": call_id, "content": output})
        if calls:
            return True
        if self.is_reminded and (cues := self.session.stop(ANSWER)):
            self.messages.append({"role": "user", "content": cuecard.render(cues)})
            return True
        return False

    def _use(self, call: Call, batch: str) -> str:
        if self.is_reminded and (
            held := self.session.before_tool(call.tool, call.args, batch=batch)
        ):
            self.was_held = True
            return cuecard.render(held)
        if call.tool == "todo":
            return todo_text(self.session, call.args)
        return self.sandbox.run(call.tool, call.args)


def _tool_calls(message) -> list[Call]:
    """Without `finish`, and without a call that was cut off in mid-argument."""
    calls = []
    for call in message.tool_calls or []:
        if call.function.name == "finish":
            break
        try:
            calls.append(Call(call.function.name, json.loads(call.function.arguments)))
        except ValueError:
            continue
    return calls
