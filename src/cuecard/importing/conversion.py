"""What the importers share."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

from cuecard.importing.formats import Format

Given = dict[str, str]  # a rule's front matter: keys in lower case, and their raw text
Fields = dict[str, Any]  # a reminder's front matter, or one of its triggers


class NotConvertible(Exception):
    """Converting the rule would change when it applies."""


@dataclass
class Conversion:
    format: Format
    name: str
    given: Given
    text: str = ""  # the reminder file
    notes: list[str] = field(default_factory=list)  # whatever did not carry over as it was

    def leave_out(self, known: Container[str]) -> None:
        unknown = [key for key, value in self.given.items() if value and key not in known]
        self.notes += [f"'{key}' has no counterpart, and is left out" for key in unknown]


def loose_fields(source: str) -> Given:
    """These formats only resemble YAML: `globs: *.py` is the usual spelling."""
    fields: dict[str, list[str]] = {}
    current: list[str] = []
    for line in source.split("\n"):
        if found := re.match(r"([A-Za-z][\w-]*)[ \t]*:(.*)", line):
            current = fields[found[1].lower()] = [found[2].strip()]
        elif not line.lstrip().startswith("#"):
            current.append(line)
    return {key: "\n".join(lines).strip() for key, lines in fields.items()}


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def flag(text: str) -> str:
    return unquoted(text.partition(" #")[0]).lower()


def listed(raw: str) -> list[str]:
    """Globs from a YAML list or from text with commas, quoted or not."""
    # Take out list dashes, comments and the mark of a block of text.
    lines = [re.sub(r"^\s*- |\s+#.*|^[>|]-?$", "", line) for line in raw.split("\n")]
    text = ",".join(lines).strip(" ,")
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    parts, depth = [""], 0
    for char in text:
        depth += {"{": 1, "}": -1}.get(char, 0)
        if char == "," and depth <= 0:  # a comma in braces belongs to the glob
            parts.append("")
        else:
            parts[-1] += char
    globs = (part.strip(" \t'\"").replace("\\\\", "\\") for part in parts)
    return [glob for glob in globs if glob not in ("", "null", "~")]
