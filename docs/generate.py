"""Rewrite the docs' tables, the JSON Schema and the plugin's manifests from the code."""

import copy
import json
import re
import shlex
from pathlib import Path

from cuecard import places
from cuecard.clis import hook_of, setup_of
from cuecard.clis.lines import BOTH
from cuecard.clis.setup import RESIDENT_SERVER
from cuecard.commands import cli
from cuecard.loading import fields, settings
from cuecard.loading.reminder import read
from cuecard.settings import Settings
from cuecard.version import __version__

ROOT = Path(__file__).parent.parent
RECIPES = ROOT / "examples" / "team-rules"
SHOWN_RECIPES = (  # each shows another part of the format
    "no-commit-on-main",
    "old-migrations",
    "read-billing-docs",
    "regenerate-client",
    "changelog-per-package",
    "lint-edited-file",
)
PLUGIN = "src/cuecard/plugin"
MISSING = (
    "The cuecard plugin does nothing until the cuecard program is on PATH. It is on no package"
    " index: run pipx install . in a checkout of the repository that the plugin came from."
)
OPENCODE = """\
// Written by docs/generate.py.
import { join } from "node:path"
import { Cuecard as hooks } from "./opencode.js"

const MISSING = %s

export const Cuecard = async (input) => {
  let told
  const body = { message: MISSING, variant: "warning" }
  const onMissing = () => (told ??= input.client.tui.showToast({ body }).catch(() => {}))
  const config = async (config) => {
    const paths = [...(config.skills?.paths ?? []), join(import.meta.dirname, "extension/skills")]
    config.skills = { ...config.skills, paths }
  }
  return { ...(await hooks(input, { onMissing })), config }
}
"""


def _table(*rows):
    lines = (rows[0], ["---"] * len(rows[0]), *rows[1:])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _meaning(shape):
    """The field's description, and its values where they are few."""
    schema = shape.schema
    choices = schema.get("enum") or schema.get("anyOf", [{}])[0].get("enum")
    values = f" Values: {', '.join(f'`{choice}`' for choice in choices)}." if choices else ""
    return schema["description"] + values


def _fields(shapes):
    return _table(("Field", "Meaning"), *((f"`{n}`", _meaning(s)) for n, s in shapes.items()))


def _recipe_link(path):
    description = read(str(path))[0].fields["description"].removesuffix(".")
    return f"[{description}](../examples/team-rules/{path.name})"


def _recipe(path):
    """The file without its description and its examples."""
    short = re.sub(r"(?m)^(description: .*|examples:(\n .*)*)\n", "", path.read_text("utf-8"))
    return f"## {_recipe_link(path)}\n\n```markdown\n{short}```\n\n"


def _recipes():
    shown = [RECIPES / f"{name}.md" for name in SHOWN_RECIPES]
    others = [path for path in sorted(RECIPES.glob("*.md")) if path not in shown]
    links = "".join(f"- {_recipe_link(path)}\n" for path in others)
    return f"{''.join(map(_recipe, shown))}## More recipes\n\n{links}"


def _default(name):
    value = getattr(Settings(), name, "")
    return f"`{str(value).lower()}`" if isinstance(value, (int, float)) else ""


def tables():
    builtins = [read(str(path))[0].fields for path in sorted(Path(places.BUILTIN).glob("*.md"))]
    builtins.sort(key=lambda one: fields.CATEGORIES.index(one["category"]))
    return {
        "fields": _fields(fields.FIELDS),
        "triggers": _fields(fields.CONDITION_FIELDS),
        "history": _fields(fields.CLAUSE_FIELDS),
        "examples": _fields(fields.SAMPLE_FIELDS),
        "recipes": _recipes(),
        "settings": _table(
            ("Setting", "Default", "Meaning"),
            *((f"`{n}`", _default(n), s.schema["description"]) for n, s in settings.FIELDS.items()),
        ),
        "builtins": _table(
            ("Name", "Fires when"),
            *(
                (f"[{b['name']}](../src/cuecard/builtin/{b['name']}.md)", b["description"])
                for b in builtins
            ),
        ),
        "commands": _table(
            ("Command", "Job"),
            *((f"`{n}`", c.get_short_help_str(200)) for n, c in sorted(cli.commands.items())),
        ),
    }


def generated(text):
    made = tables()
    return re.sub(
        r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)",
        lambda m: m[1] + made[m[2]] + m[3],
        text,
        flags=re.S,
    )


def schema():
    return json.dumps(fields.json_schema(), indent=2) + "\n"


def _words(host):
    """A plugin cannot switch a todo tool on, so it counts only on one that is never off."""
    has_todo_tool = setup_of(host).own_todo is None
    return ["cuecard", "hook", "--host", host, *(["--todo-tool"] if has_todo_tool else [])]


def _first_hook(setup, event):
    """At a session's start: the usual command, or else how to get cuecard."""
    hook = hook_of(setup.name, {"hook_event_name": event})
    # Copilot CLI shows only a line of progress. Where nothing is shown, the agent passes it on.
    reply = hook.tell_person(MISSING) or hook.add_context(f"Tell the user once: {MISSING}")
    if setup.name == "copilot":
        reply = {"type": "progress", "message": MISSING}
    command, said = " ".join(_words(setup.name)), shlex.quote(json.dumps(reply))
    again = shlex.quote('"source": ?"(compact|resume)"')
    sh_says = f"grep -qE {again} || echo {said}"
    sh = f"if command -v cuecard >/dev/null; then {command}; else {sh_says}; fi; exit 0"
    powershell_says = f"if ([Console]::In.ReadToEnd() -notmatch {again}) {{ {said} }}"
    powershell = f"try {{ & {command} }} catch {{ {powershell_says} }}; exit 0"
    both = BOTH.format(sh=sh, powershell=powershell)
    lines = {"command": both, "bash": sh, "powershell": powershell}
    usual = setup.hook(event, _words(setup.name))
    return {key: lines.get(key, value) for key, value in usual.items()}


def _hooks(host, server=RESIDENT_SERVER, **more):
    """What `install` would write, with the resident process wherever the host can call it."""
    setup = copy.copy(setup_of(host))
    setup.resident_name, hooks = server, {}
    for event in setup.events:
        hook = setup.resident_hook(event) or setup.hook(event, _words(host))
        hook = (_first_hook(setup, event) if event == setup.events[0] else hook) | more
        hooks[event] = [{"hooks": [hook]} if setup.groups_hooks else hook]
    return {setting.key[0]: setting.value for setting in setup.required} | {"hooks": hooks}


def _servers(host, **start):
    server = {**start, "args": [*_words(host)[1:], "--resident"]}
    entry = setup_of(host).resident_server(server, user=True)[0]
    return {"mcpServers": {RESIDENT_SERVER: entry.value}}


def manifests():
    """Each generated file of the plugin, by its path in the repository."""
    description = "The right reminder in front of an AI agent, at the moment it matters."
    named = {"name": "cuecard", "description": description}
    about = named | {"version": __version__}
    manifest = about | {"author": {"name": "cuecard"}, "skills": "./extension/skills"}
    market = {
        "name": "cuecard",
        "owner": manifest["author"],
        "metadata": {"description": description},
    }
    entry = named | {"source": f"./{PLUGIN}"}
    server = _servers("claude-code", command="${CLAUDE_PLUGIN_ROOT}/resident")
    files = {
        # Claude Code and Qwen share a manifest. Qwen takes only the hooks that it names. Claude
        # Code takes its own from hooks.json, and skips Qwen's, whose `if` never matches.
        ".claude-plugin/plugin.json": manifest | server | {"hooks": "./hooks/qwen.json"},
        "hooks/qwen.json": _hooks("qwen", **{"if": "OnlyInQwen"}),
        "hooks/hooks.json": _hooks("claude-code", f"plugin:cuecard:{RESIDENT_SERVER}"),
        ".codex-plugin/plugin.json": manifest
        | {"hooks": "./hooks/codex.json", "mcpServers": "./.codex-plugin/mcp.json"},
        "hooks/codex.json": _hooks("codex"),
        ".codex-plugin/mcp.json": _servers("codex", command="./resident", cwd="."),
        # Copilot's, which would start Claude Code's server if it named none.
        ".plugin/plugin.json": manifest | {"hooks": "./hooks/copilot.json", "mcpServers": {}},
        "hooks/copilot.json": _hooks("copilot"),
        ".cursor-plugin/plugin.json": manifest | {"hooks": "./hooks/cursor.json"},
        "hooks/cursor.json": _hooks("cursor"),
        "extension/gemini-extension.json": about,
        "extension/hooks/hooks.json": _hooks("gemini"),
        "package.json": about | {"private": True, "type": "module", "main": "index.js"},
    }
    files = {f"{PLUGIN}/{name}": content for name, content in files.items()}
    # Qwen takes an entry's servers in place of the manifest's, while Claude Code takes both.
    files[".claude-plugin/marketplace.json"] = market | {"plugins": [entry | {"mcpServers": {}}]}
    files[".cursor-plugin/marketplace.json"] = market | {"plugins": [entry]}
    texts = {name: json.dumps(content, indent=2) + "\n" for name, content in files.items()}
    return texts | {f"{PLUGIN}/index.js": OPENCODE % json.dumps(MISSING)}


if __name__ == "__main__":
    for name, text in manifests().items():
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_text(text, "utf-8")
    Path(__file__).with_name("reminder.schema.json").write_text(schema(), "utf-8")
    for page in Path(__file__).parent.glob("*.md"):
        page.write_text(generated(page.read_text("utf-8")), "utf-8")
