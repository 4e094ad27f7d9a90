"""One line for each thing that a program may rely on. It needs an empty project and home."""

import importlib
import json
import os
import pkgutil

import click

import cuecard
from cuecard import follow, senses
from cuecard.commands import cli as group
from cuecard.loading import fields, settings
from cuecard.loading.compile import VALUES
from cuecard.log import FileLog
from cuecard.stores.testing import StoreContract
from tests.commands.test_replay import SESSION
from tests.release.members import arguments, exported_classes, members
from tests.support import answer, cli, cli_json, hook, reminder, todos, write

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # it would fetch this from the web

ADAPTERS = (
    "pydantic_ai langchain openai_agents claude_agent_sdk strands google_adk agent_framework"
    " connectonion litellm amplifier.hook amplifier.tool"
).split()
CALLABLES = [
    *(f"cuecard:{name}" for name in ("Engine", "Reminder", "ToolResult", "render", "wrap")),
    "cuecard.log:FileLog",
    "cuecard.stores:open_store",
    *(
        f"cuecard.follow.formats.{name}:{function}"
        for name in ("anthropic", "chat", "responses", "gemini")
        for function in ("read", "defused", "place")
    ),
]
ADAPTERS_CALLABLES = [
    *(f"openai_agents:Cuecard.{name}" for name in ("run", "run_sync", "run_streamed")),
    "google_adk:Runner.run_async",
]
# Programs do not call these, or their arguments are a framework's.
NOT_CALLED = ("Due", "Format", "HeldCall", "Options", "Runner", "Store", "StoreError")


def surface():
    return python() | adapters() | commands() | reminder_files() | json_keys()


def python():
    found = {f"name {name}" for name in cuecard.__all__ if getattr(cuecard, name)}
    found |= exported_classes() | {f"option {name}" for name in follow.Options.__annotations__}
    found |= {f"cue {name}" for name in dir(cuecard.Cue) if not name.startswith("_")}
    for path in CALLABLES:
        found |= arguments(path, pkgutil.resolve_name(path))
    found |= exports("cuecard.follow") | exports("cuecard.stores")
    found |= members("cuecard:Session.aio", cuecard.Engine().session().aio)
    for name in ("Courier", "Follower"):
        found |= members(f"cuecard.follow:{name}", getattr(follow, name)(None, "host", {}))
    for instance in (follow.Due(), follow.Verdict()):
        found |= members(f"cuecard.follow:{type(instance).__name__}", instance)
    for path in ("cuecard.follow:Format", "cuecard.stores:Store"):
        found |= protocol(path)
    found.add(f"name cuecard.stores.testing:{StoreContract.__name__}")
    return found | keys(cuecard.TODO_TOOL, "todo tool")


def exports(module):
    found = set()
    for name in importlib.import_module(module).__all__:
        path = f"{module}:{name}"
        value = pkgutil.resolve_name(path)
        found.add(f"name {path}")
        is_ours = getattr(value, "__module__", "").startswith("cuecard")
        if is_ours and callable(value) and name not in NOT_CALLED:
            found |= arguments(path, value)
    return found


def protocol(path):
    """Others implement it, so one more member would break them too."""
    kind = pkgutil.resolve_name(path)
    names = {*dir(kind), *kind.__annotations__}
    public = sorted(name for name in names if not name.startswith("_"))
    return members(path, kind, kind) | {f"protocol {path} {' '.join(public)}"}


def adapters():
    from cuecard.hosts.amplifier.hook import HOOK_KEYS

    found = {f"amplifier {key}" for key in HOOK_KEYS}
    for name in ADAPTERS:
        found |= exports(f"cuecard.hosts.{name}")
    for name in ADAPTERS_CALLABLES:
        path = f"cuecard.hosts.{name}"
        found |= arguments(path, pkgutil.resolve_name(path))
    return found


def all_commands():
    context = click.Context(group)
    return {name: group.get_command(context, name) for name in group.list_commands(context)}


def commands():
    found = set()
    for name, command in all_commands().items():
        found.add(f"command {name} -")
        for parameter in command.params:
            found |= {f"command {name} {flag}" for flag in parameter.opts}
            choices = getattr(parameter.type, "choices", ())
            found |= {f"choice {name} {parameter.opts[0]} {choice}" for choice in choices}
    return found


def reminder_files():
    tables = {
        "field": fields.FIELDS,
        "trigger": fields.CONDITION_FIELDS,
        "example": fields.SAMPLE_FIELDS,
        "setting": settings.FIELDS,
        "signal": senses.signals(),
        "placeholder": VALUES,
        "builtin": [rule.name for rule in cuecard.Engine([]).rulebook().rules()],
    }
    found = {f"{label} {name}" for label, table in tables.items() for name in table}
    return found | field_values(json.loads(cli("schema").stdout), "")


def field_values(schema, field):
    """The words that each field of the schema allows."""
    if isinstance(schema, list):
        return {line for part in schema for line in field_values(part, field)}
    if not isinstance(schema, dict):
        return set()
    found = {f"value {field} {word}" for word in schema.get("enum", ())}
    for name, part in schema.get("properties", {}).items():
        found |= field_values(part, name)
    others = [part for key, part in schema.items() if key != "properties"]
    return found | field_values(others, field)


def keys(value, prefix):
    if isinstance(value, list):
        return {prefix}.union(*(keys(item, prefix) for item in value))
    if isinstance(value, dict):
        return {prefix}.union(*(keys(inner, f"{prefix}.{name}") for name, inner in value.items()))
    return {prefix}


def json_keys():
    """Of every command that has `--json`, in a project that gives each something to say."""
    reminder("wide", "triggers: [{event: before_tool}]")
    reminder("packed", folder="../pack")
    write("AGENTS.md", "- Never run `make`.\n")
    hook("codex", "PostToolUse", tool_name="Edit", tool_input={"path": "a.py"})
    hook("codex", "PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    answer(["--host", "codex"], b"no JSON")
    cuecard.Engine(store="shared").session("s1").set_plan(todos("pending"))
    reminder("tried", "expect: {tool: Glob}\ntriggers: [{tool: Grep}]")
    engine = cuecard.Engine(settings={"holdout": 0.5}, log=FileLog())
    for number in range(80):  # enough on each side for an effect
        engine.session(f"trial-{number}").after_tool("Grep")
    call = {"function": {"name": "bash", "arguments": {"command": "make"}}}
    broken = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": "ok"}]
    given = {
        "add": ["../pack"],
        "import": [write("a.mdc", "x")],
        "learn": ["--dry-run", "--history", write("broken.json", json.dumps(broken))],
        "replay": [write("s.jsonl", SESSION)],
        "signal": ["x"],
        "why": ["--path", "a.py"],
    }
    found = set()
    for name, command in sorted(all_commands().items()):
        if name == "log":
            found |= keys(json_lines("log", "--all", "--json", "-n", 100), "json log")
        elif any("--json" in parameter.opts for parameter in command.params):
            found |= keys(cli_json(name, *given.get(name, ())), f"json {name}")
    return found | keys(json_lines("stats", "--export"), "json stats --export")


def json_lines(*words):
    return [json.loads(line) for line in cli(*words).stdout.splitlines()]
