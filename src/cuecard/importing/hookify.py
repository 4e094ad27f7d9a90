"""hookify rules: regexes that ignore case, and conditions that must all hold."""

import glob
import re
from dataclasses import dataclass

from cuecard.importing.conversion import Conversion, Fields, Given, NotConvertible, flag, unquoted

_KEYS = ("name", "enabled", "event", "pattern", "field", "conditions", "action", "tool_matcher")
# Each event, and the field that a rule with only a `pattern` tests.
_EVENTS = {
    "bash": "command",
    "file": "new_text",
    "prompt": "user_prompt",
    "stop": "reason",
    "all": "content",
}
_KINDS = {"bash": "shell", "file": "edit"}
_REGEX_FIELDS = {
    "command": "command_regex",
    "file_path": "path_regex",
    **dict.fromkeys(("new_text", "new_string", "content"), "content_regex"),
    **dict.fromkeys(("user_prompt", "prompt", "reason"), "message_regex"),
}
# The operators that take plain text.
_AS_REGEX = {
    "contains": "{}",
    "equals": r"\A{}\Z",
    "starts_with": r"\A{}",
    "ends_with": r"{}\Z",
    "not_contains": r"\A(?![\s\S]*{})",
}
_AS_GLOB = {"contains": "*{}*", "equals": "{}", "starts_with": "{}*", "ends_with": "*{}"}
# A value ends with its line, or at the next key of a condition that is written on one line.
_KEY = "field|operator|pattern"
_PAIR = re.compile(rf"\b({_KEY}):[ \t]*(.*?)(?=,\s*(?:{_KEY}):|$)", re.M)


@dataclass
class _Condition:
    field: str
    operator: str
    raw: str  # the pattern, with its quotes

    @property
    def pattern(self) -> str:
        return unquoted(self.raw)

    @property
    def glob(self) -> str:
        return re.sub(r"[{}]", r"[\g<0>]", glob.escape(self.pattern))


def fields(result: Conversion) -> Fields:
    given = result.given
    result.name = unquoted(given.get("name", "")) or result.name
    result.leave_out(known=_KEYS)
    event = flag(given.get("event", "all"))
    if event not in _EVENTS:
        raise NotConvertible(f"hookify has no event '{event}'")
    conditions = _conditions(given, event)
    if event == "all":
        event = _implied_event(conditions)
    reminder, trigger = _timing(event, flag(given.get("action", "")) == "block", result.notes)
    for condition in conditions:
        _add(condition, reminder, trigger, result.notes)
    tools = unquoted(given.get("tool_matcher", ""))
    if tools not in ("", "*"):
        trigger["tool"] = tools.split("|")
    if flag(given.get("enabled", "")) == "false":
        reminder["enabled"] = False
    return {**reminder, "cooldown": 0, "triggers": [trigger]}


def _conditions(given: Given, event: str) -> list[_Condition]:
    found = []
    for item in re.split(r"(?m)^\s*-(?=\s)", given.get("conditions", ""))[1:]:
        keys = dict(_PAIR.findall(re.sub(r"^\s*\{(.*)\}\s*$", r"\1", item)))
        operator = flag(keys.get("operator", "regex_match"))
        if operator != "regex_match" and operator not in _AS_REGEX:
            raise NotConvertible(f"hookify has no operator '{operator}'")
        found.append(_Condition(flag(keys.get("field", "")), operator, keys.get("pattern", "")))
    if found:
        return found
    if not given.get("pattern"):
        raise NotConvertible("it has no pattern and no conditions, so it never fired")
    field = flag(given.get("field", "")) or _EVENTS[event]
    return [_Condition(field, "regex_match", given["pattern"])]


def _implied_event(conditions: list[_Condition]) -> str:
    tested = {condition.field for condition in conditions}
    if tested & {"user_prompt", "prompt"}:
        return "prompt"
    return "stop" if "reason" in tested else "all"


def _timing(event: str, blocks: bool, notes: list[str]) -> tuple[Fields, Fields]:
    """The reminder's and the trigger's fields that say when it comes, and what it does then."""
    if event == "stop":
        if not blocks:
            raise NotConvertible(
                "it only warns the person, while a reminder would keep the agent from stopping"
            )
        notes.append("it now sends the stop back at most three times for each prompt")
        return {"even_if_asking": True}, {"event": "stop"}
    if event == "prompt":
        if blocks:
            notes.append("it adds its text to the prompt, and cannot block it")
        return {}, {"event": "prompt"}
    kind = {"kind": _KINDS[event]} if event in _KINDS else {}
    if blocks:
        return {"action": "deny"}, {"event": "before_tool", **kind}
    return {}, {"outcome": "any", **kind}


def _add(condition: _Condition, reminder: Fields, trigger: Fields, notes: list[str]) -> None:
    if condition.field == "transcript":
        notes.append("its test of the transcript now looks only at the commands that were run")
        # hookify's own example writes `not_contains` with `a|b`, and means either.
        is_regex = condition.operator == "regex_match" or "|" in condition.pattern
        regex = condition.pattern if is_regex else re.escape(condition.pattern)
        key = "unless" if condition.operator == "not_contains" else "when"
        reminder.setdefault(key, []).append({"seen": {"command_regex": regex, "outcome": "any"}})
    elif (condition.field, condition.operator) == ("file_path", "not_contains"):
        trigger.setdefault("exclude_path", []).append(f"*{condition.glob}*")
    elif condition.field in _REGEX_FIELDS:
        name, regex = _REGEX_FIELDS[condition.field], _regex(condition, notes)
        if name in trigger:  # both must hold, where a list would mean either
            regex = rf"\A(?=[\s\S]*?(?:{trigger[name]}))(?=[\s\S]*?(?:{regex}))"
        trigger[name] = regex
    else:
        argument = "old_string" if condition.field == "old_text" else condition.field
        arguments = trigger.setdefault("args", {})
        if condition.operator not in _AS_GLOB or argument in arguments:
            raise NotConvertible(f"{condition.operator} on '{condition.field}' has no counterpart")
        arguments[argument] = _AS_GLOB[condition.operator].format(condition.glob)


def _regex(condition: _Condition, notes: list[str]) -> str:
    is_regex = condition.operator == "regex_match"
    pattern = condition.pattern.removeprefix("(?i)") if is_regex else re.escape(condition.pattern)
    if condition.field == "file_path" and re.match(r"/[\w\\]", pattern):
        pattern = "(?:^|/)" + pattern[1:]  # hookify sees only absolute paths
    if not is_regex:
        return _AS_REGEX[condition.operator].format(pattern)
    if condition.raw.startswith('"') and "\\\\" in pattern:
        notes.append(
            "hookify reads its doubled backslashes as two, and YAML as one; the reminder takes both"
        )
        pattern += "|" + pattern.replace("\\\\", "\\")
    return f"(?i:{pattern})"
