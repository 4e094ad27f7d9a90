"""A service's tools, from the list that its model is given, and what a reminder misnames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cuecard.calls.reading import call_event
from cuecard.calls.todos import TODO_TOOL
from cuecard.core.globs import any_match
from cuecard.core.text import placeholders, printable, text_of
from cuecard.evidence.jsonfiles import document
from cuecard.follow.history import Message, record, records
from cuecard.loading.compile import FIELDS
from cuecard.loading.forms import Patterns, compile_value
from cuecard.loading.frontmatter import Path
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import Reminder
from cuecard.loading.shapes import suggestion
from cuecard.loading.textfiles import read_text

MAX_BYTES = 4 * 1024 * 1024
_ARGUMENTS = ("parameters", "input_schema", "inputSchema")  # OpenAI's, Anthropic's and MCP's
_Fault = tuple[Path, str]


@dataclass
class Tool:
    name: str
    description: str
    arguments: Message  # a JSON Schema; empty if the list gives none
    result: Message  # likewise

    def lacks(self, dotted: str) -> str:
        """Why no call has this argument, or nothing. What a schema leaves open may be there."""
        schemas = self._choices([self.arguments])
        if any(dotted in record(one.get("properties")) for one in schemas):
            return ""
        for name in dotted.split("."):
            if any(map(_is_open, schemas)) or name == "*":
                return ""
            fields = [record(one.get("properties")) for one in schemas]
            if inner := [one[name] for one in fields if name in one]:
                schemas = self._choices(inner)
            elif not (any(map(_is_list, schemas)) and (name.isdecimal() or name == "length")):
                hint = suggestion(name, (key for one in fields for key in one))
                return f"'{self.name}' has no argument '{printable(dotted, 100)}'{hint}"
        return ""

    def _choices(self, schemas: list[Any]) -> list[Message]:
        """All that a value may be. A dotted name also looks into a list's entries."""
        found: dict[int, Message] = {}
        while schemas:
            schema = record(schemas.pop())
            if id(schema) not in found:  # a schema may refer to itself
                found[id(schema)] = schema
                schemas += self._inner(schema)
        return list(found.values())

    def _inner(self, schema: Message) -> list[Message]:
        inner = [one for key in ("anyOf", "oneOf", "allOf") for one in records(schema.get(key))]
        if "$ref" in schema:
            target = self.arguments
            for key in text_of(schema["$ref"]).split("/")[1:]:
                target = record(target.get(key))
            inner.append(target)
        return [*inner, record(schema.get("items"))] if _is_list(schema) else inner


def _types(schema: Message) -> list[str]:
    return text_of(schema.get("type")).split()


def _is_list(schema: Message) -> bool:
    return "array" in _types(schema)


def _is_open(schema: Message) -> bool:
    if schema.get("additionalProperties", False) is not False or "patternProperties" in schema:
        return True
    says_more = not schema.keys().isdisjoint(("properties", "$ref", "anyOf", "oneOf", "allOf"))
    return not says_more and "object" in (_types(schema) or ["object"])


def read_tools(path: str) -> list[Tool]:
    """A list in the form of OpenAI, Anthropic or MCP, bare or under `tools`. Raises `Problem`."""
    listed = document(read_text(path, MAX_BYTES), path)
    for key in ("result", "tools"):
        listed = record(listed).get(key, listed)
    if not (isinstance(listed, list) and listed):
        raise Problem(path, 1, "not a list of tools in the form of OpenAI, Anthropic or MCP")
    tools = []
    for number, entry in enumerate(map(record, listed), 1):
        kind = text_of(entry.get("type"))
        entry = record(entry.get(kind)) or entry
        # A tool that the provider runs, such as its web search, has only a type.
        name = text_of(entry.get("name")) or (kind if kind != "function" else "")
        if not name:
            raise Problem(path, 1, f"tool {number} of the list has no `name`")
        arguments = next((record(entry[key]) for key in _ARGUMENTS if key in entry), {})
        result = record(entry.get("outputSchema") or entry.get("output_schema"))
        tools.append(Tool(name, text_of(entry.get("description")), arguments, result))
    return tools


def misnamed(reminder: Reminder, tools: Sequence[Tool], patterns: Patterns) -> Iterator[Problem]:
    """Each tool and argument that a reminder names, and the tools lack."""
    names = _Names([*tools, Tool(TODO_TOOL["name"], "", {}, {})], patterns)
    for at, trigger in _triggers(reminder.fields):
        for where, cause in names.in_trigger(trigger, at, [*tools]):
            yield Problem(reminder.source, reminder.line(*where), cause)

    triggers = reminder.fields.get("triggers", ())
    if any("signal" in trigger for trigger in triggers):
        return  # its `args` are the signal's values
    globs = [glob for trigger in triggers for glob in trigger.get("tool", ["*"])]
    fired_by = [tool for tool in names.called(globs) if tool in tools]
    for number, line in enumerate(reminder.text.split("\n"), reminder.text_line):
        for source, _, name in (one.partition(".") for one in placeholders(line)):
            if source == "args" and (cause := _all_lack(fired_by, name)):
                yield Problem(reminder.source, number, cause)


def _triggers(fields: Message) -> Iterator[tuple[Path, Message]]:
    """With the examples' events, which name a tool and its arguments in the same way."""
    lists: dict[Path, list[Message]] = {
        (key,): fields.get(key, []) for key in ("triggers", "expect")
    }
    for key in ("when", "unless"):
        for number, clause in enumerate(fields.get(key, ())):
            lists |= {(key, number, part): clause.get(part, []) for part in ("seen", "since")}
    for expected, examples in fields.get("examples", {}).items():
        lists |= {("examples", expected, number): one for number, one in enumerate(examples)}
    for at, triggers in lists.items():
        yield from (((*at, number), trigger) for number, trigger in enumerate(triggers))


class _Names:
    def __init__(self, tools: Sequence[Tool], patterns: Patterns) -> None:
        self.tools, self.patterns = tools, patterns
        self._names = [call_event("before_tool", tool.name, {}, {}, "", "").names for tool in tools]

    def called(self, globs: Sequence[str]) -> list[Tool]:
        """A host puts `mcp__server__` before the names in a server's own list."""
        bare = [glob.split("__", 2)[-1] for glob in globs if glob.startswith("mcp__")]
        wanted = compile_value(FIELDS["tool"], [*globs, *bare], self.patterns)
        pairs = zip(self.tools, self._names, strict=True)
        return [tool for tool, names in pairs if any_match(wanted, names)]

    def in_trigger(self, trigger: Message, at: Path, around: list[Tool]) -> Iterator[_Fault]:
        """Each tool that it lists must have its arguments, or the trigger never matches that."""
        if "signal" in trigger:
            return
        given = trigger.get("tool", [])
        globs = [given] if isinstance(given, str) else given
        for number, glob in enumerate(globs):
            if not self.called([glob]):
                hint = suggestion(glob, (tool.name for tool in self.tools))
                yield (*at, "tool", number), f"there is no tool '{printable(glob, 100)}'{hint}"
        for tools in [self.called([glob]) for glob in globs] or [around]:
            for name in _dotted(trigger.get("args", {})):
                if cause := _all_lack(tools, name):
                    yield (*at, "args", name), cause
        for number, inner in enumerate(trigger.get("not", ())):
            own = self.called(globs) if globs else around
            yield from self.in_trigger(inner, (*at, "not", number), own)


def _dotted(value: object) -> list[str]:
    """The names in a trigger's `args`, or in an example's, which may nest."""
    if isinstance(value, list):
        return list(dict.fromkeys(name for entry in value for name in _dotted(entry)))
    return [
        name
        for key, inner in record(value).items()
        for name in [f"{key}.{rest}" for rest in _dotted(inner)] or [key]
    ]


def _all_lack(tools: Sequence[Tool], name: str) -> str:
    causes = [tool.lacks(name) for tool in tools]
    # The longest is one with a suggestion.
    return max(causes, key=len) if causes and all(causes) else ""
