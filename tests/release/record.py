"""Record a release: `python -m tests.release.record tests/release/v4`. Do it once.

It uses the cuecard that Python finds, as a person or a program would, and keeps what that stores.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import openai

import cuecard
from cuecard.log import FileLog
from tests.learn.support import RULE, card
from tests.providers.server import Provider
from tests.release import files
from tests.release.surface import surface
from tests.support import PROGRAM, ROOT, hook_process, payload, reminder, todos, write

HOSTS = ["claude-code", "codex", "gemini", "copilot", "qwen", "opencode", "cursor"]
INSTALLS = [[host, *flags] for host in HOSTS for flags in ([], ["--user"])]
INSTALLS += [[host, "--todo", "mcp"] for host in (*HOSTS[:3], "qwen", "cursor")]
INSTALLS += [[host, "--resident"] for host in ("codex", "opencode")]
INSTALLS += [["claude-code", "--user", "--resident"]]
OWN_SETTINGS = {
    "claude-code": (".claude/settings.json", '{\n  "model": "mine"\n}\n'),
    "codex": (".codex/config.toml", '# Mine\nmodel = "mine"\n'),
    "gemini": (".gemini/settings.json", '{\n  "theme": "mine"\n}\n'),
    "qwen": (".qwen/settings.json", '{\n  "theme": "mine"\n}\n'),
}
API_PAGES = ("python", "services")
NAMED_BY_CHANCE = ("member cuecard:Event ran",)  # the docs mean another thing of that name


@contextmanager
def empty_project():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "project/.git").mkdir(parents=True)
        os.environ.update(HOME=str(folder / "user"), CUECARD_HOME=str(folder / "state"))
        os.chdir(folder / "project")
        yield folder / "state"
        os.chdir(ROOT)


def command(*words):
    return subprocess.run([*PROGRAM, *words], check=True, capture_output=True, text=True).stdout


def record_surface(target):
    pages = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in API_PAGES)
    named = set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`.*?`", pages, re.S))))
    lines = {line for line in surface() if is_promised(line, named)}
    write(target / "surface.txt", "".join(f"{line}\n" for line in sorted(lines)))


def is_promised(line, named):
    """A member, or an optional keyword, is public only if the docs name it."""
    kind, subject, *rest = line.split()
    if line in NAMED_BY_CHANCE:
        return False
    if kind in ("member", "cue"):
        return (rest or [subject])[0] in named
    if kind in ("argument", "required"):
        method = subject.partition(":")[2].partition(".")[2]
        is_unnamed_keyword = rest[1:3] == ["keyword-only", "="] and rest[0] not in named
        return (not method or method in named) and not is_unnamed_keyword
    return True


def record_state(target, state):
    """What `test_stored.py` goes on from."""
    shutil.copytree(files.HERE / "v1/project", ".cuecard")
    write("tests/test_a.py", "")
    files.hold_every_hard_reset()
    engine = cuecard.Engine(store="shared", log=FileLog())
    session = engine.session(target.name)
    session.prompt("Go")
    session.set_plan(todos("completed", "in_progress"))
    session.after_tool("Edit", {"path": "a.sql"})
    session.after_tool("Edit", {"path": "a.py"})
    assert session.before_tool("Bash", {"command": "git reset --hard"})
    session.signal("ci", job="lint")

    edit = {"tool_name": "Edit", "tool_input": {"file_path": "c.sql"}}
    plan = {"tool_name": "TodoWrite", "tool_input": {"todos": todos("pending")}}
    for fields in (edit, plan, edit | {"agent_id": "helper"}):
        hook_process(payload("PostToolUse", "hooked", **fields), "--host", "claude-code")
    files.save(target / "hooked.json", edit)

    history = [{"role": "user", "content": "Go"}, *call("1", "Edit", path="b.sql")]
    requests = converse(engine.session("loop"), history[:1], history)
    files.save(target / "request.json", {"history": history, "request": requests[-1]})
    record_newer_state(target, engine, history)
    engine.store.close()

    shutil.copytree(".cuecard", target / "project")
    log = (state / "log.jsonl").read_text("utf-8")
    package = Path(cuecard.__file__).parent.parent.as_posix()
    write(target / "log.jsonl", files.portable(log).replace(package, "/site-packages"))
    with closing(sqlite3.connect(state / "state.db")) as db:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        lines = [*db.iterdump(), f"PRAGMA user_version = {version};"]
    write(target / "state.sql", files.portable("\n".join(lines)) + "\n")


def record_newer_state(target, engine, history):
    files.save(target / "snapshot.json", engine.session(target.name).snapshot())
    left = history + call("2", "todo", action="create", todos=todos("pending"))
    edited = [{"role": "user", "content": "Do something else"}]
    requests = converse(engine.session("branches"), history[:1], history, left, edited)
    files.save(target / "branches.json", {"history": left, "request": requests[2], "edit": edited})

    tenant = cuecard.Engine(store=engine.store, namespace="acme").session("chat")
    tenant.set_plan(todos("pending"))
    tenant.mute("plan")
    assert tenant.after_tool("Edit", {"path": "d.sql"}, deliver=False) == []


def call(id, tool, **args):
    made = {"id": id, "function": {"name": tool, "arguments": json.dumps(args)}}
    result = {"role": "tool", "tool_call_id": id, "content": "ok"}
    return [{"role": "assistant", "tool_calls": [made]}, result]


def converse(session, *histories):
    """The messages that a wrapped client sends for each history."""
    with Provider() as provider:
        provider.append_only = False
        client = cuecard.wrap(openai.OpenAI(base_url=provider.url + "/v1", api_key="k"), session)
        for history in histories:
            client.chat.completions.create(model="m", messages=history)
        return [request.body["messages"] for request in provider.main.requests]


def record_install(target, state, words):
    if words[0] in OWN_SETTINGS:
        name, text = OWN_SETTINGS[words[0]]
        write((Path.home() if "--user" in words else Path.cwd()) / name, text)
    before = files.present(".", Path.home())
    command("install", *words)
    after = files.present(".", Path.home(), state / "installed")
    after = files.moved(after, files.portable)
    name = "-".join(word.lstrip("-") for word in words)
    files.save(target / f"installs/{name}.json", {"words": words, "before": before, "after": after})


def record_trust(target, state):
    write("check.sh", "echo Not tidy; exit 1\n")
    reminder("checked", "run: sh check.sh\ntriggers: [{tool: Grep}]", "It says: ${output}")
    command("trust", "--yes")
    files.save(target / "trust.json", files.present(".", state / "trust"))


def record_pack(target):
    for name in ("renewed", "edited", "dropped"):
        reminder(name, folder=Path.home() / "pack")
    command("add", Path.home() / "pack")
    files.save(target / "pack.json", files.present(".", Path.home()))


def record_learned(target):
    rules = ("Never run `git clean`.", "Run `make lint` before you commit.", "Never edit `gen/`.")
    write("AGENTS.md", "".join(f"- {rule}\n" for rule in rules))
    command("learn")
    files.save(target / "learned.json", files.present("."))


def record_answered(target):
    write("AGENTS.md", f"- {RULE}\n- We like short names.\n")
    rule, taste = (entry["id"] for entry in json.loads(command("learn", "--json")))
    entries = [{"id": rule, "reminders": [card()]}, {"id": taste, "skip": "Taste."}]
    command("learn", "--answer", write("../answer.json", json.dumps({"passages": entries})))
    files.save(target / "answered.json", files.present("."))


def record_personal(target, state):
    """A sentence with a moment, one without, a mute, and a reminder overridden twice."""
    for sentence in ("Never run `git stash`.", "Ask before a large change."):
        command("remember", sentence)
    command("mute", "security-warning", "--project")
    stash = {"tool_name": "Bash", "tool_input": {"command": "git stash"}}
    for session in "aabb":
        hook_process(payload("PreToolUse", session, **stash), "--host", "claude-code")
    files.save(target / "personal.json", files.present(state / "projects"))


def record_copies(target):
    command("copy")
    files.save(target / "copied.json", files.present(".cuecard"))


def main(target):
    target.mkdir()
    with empty_project():
        record_surface(target)
    with empty_project() as state:
        record_state(target, state)
    for words in INSTALLS:
        with empty_project() as state:
            record_install(target, state, words)
    for record in (record_trust, record_personal):
        with empty_project() as state:
            record(target, state)
    for record in (record_pack, record_learned, record_answered, record_copies):
        with empty_project():
            record(target)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
