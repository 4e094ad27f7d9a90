"""Small validators that report every problem at once, and describe themselves as JSON Schema."""

import difflib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cuecard.loading.frontmatter import Path

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Finding(NamedTuple):
    at: Path
    cause: str
    severity: str  # `error` or `warning`

    @property
    def key(self) -> str:
        """The top-level key that it is about. Empty if it is about the whole."""
        return plain_key(self.at[0]) if self.at else ""


@dataclass
class Findings:
    found: list[Finding] = field(default_factory=list)
    pattern_size: int = 0  # of all patterns so far, written out; see `forms.py`

    def add(self, at: Path, cause: str, severity: str = "error") -> None:
        self.found.append(Finding(at, cause, severity))

    def __str__(self) -> str:
        return "; ".join(finding.cause for finding in self.found)


@dataclass(frozen=True)
class Shape:
    """`convert` returns the clean value, or raises `ValueError` with what the value must be."""

    convert: Callable[[Any, Path, Findings], Any]
    schema: dict[str, Any]

    def read(self, value: Any, at: Path, findings: Findings) -> Any:
        try:
            return self.convert(value, at, findings)
        except ValueError as error:
            keys = [part for part in at if isinstance(part, str)]
            subject = keys[-1] if keys else "the front matter"
            findings.add(at, f"{subject} {error}")
            return None

    def about(self, description: str) -> "Shape":
        return Shape(self.convert, {"description": description, **self.schema})

    def defined_as(self, name: str) -> "Shape":
        """The same shape, with its schema kept under `$defs`."""
        return Shape(self.convert, {"$ref": f"#/$defs/{name}"})

    def checked(self, check: Callable[[Any], object]) -> "Shape":
        def convert(value: Any, at: Path, findings: Findings) -> Any:
            clean = self.convert(value, at, findings)
            check(clean)
            return clean

        return Shape(convert, self.schema)


def suggestion(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    close = difflib.get_close_matches(word[:80].lower(), list(choices), 1, cutoff)
    return f"; did you mean '{close[0]}'?" if close else ""


def _text(value: Any, *_: object) -> str:
    if isinstance(value, (str, int, float)) and value != "":
        return str(value).lower() if isinstance(value, bool) else str(value)
    if value in (None, ""):
        raise ValueError("is empty; give it a value, or remove it")
    raise ValueError("must be text; put it in quotes if it starts with `{` or `[`, or holds `: `")


def _boolean(value: Any, *_: object) -> bool:
    if isinstance(value, (str, bool)) and str(value).lower() in _BOOLEANS:
        return _BOOLEANS[str(value).lower()]
    raise ValueError("must be true or false")


TEXT = Shape(_text, {"type": ["string", "number", "boolean"]})
BOOLEAN = Shape(_boolean, {"type": "boolean"})
ANYTHING = Shape(lambda value, *_: value, {})


def number(kind: type[int] | type[float], low: float, high: float) -> Shape:
    noun, json_type = ("whole number", "integer") if kind is int else ("number", "number")

    def convert(value: Any, *_: object) -> float:
        try:
            clean = kind(_text(value))
        except ValueError:
            clean = None
        if clean is None or not low <= clean <= high:
            raise ValueError(f"must be a {noun} from {low:,} to {high:,}")
        return clean

    return Shape(convert, {"type": json_type, "minimum": low, "maximum": high})


def choice(*choices: str) -> Shape:
    spelt = {name.replace("-", "_"): name for name in choices}

    def convert(value: Any, *_: object) -> str:
        word = _text(value)
        if clean := spelt.get(word.lower().replace("-", "_")):
            return clean
        hint = suggestion(word, choices)
        raise ValueError(f"'{word[:40]}' is not one of {', '.join(choices)}{hint}")

    return Shape(convert, {"enum": list(choices)})


def some(item: Shape, may_be_empty: bool = False) -> Shape:
    """One item or a list of them, always read as a list."""

    def convert(value: Any, at: Path, findings: Findings) -> list[Any]:
        if not isinstance(value, (list, tuple)):
            return [item.convert(value, at, findings)]
        if not value and not may_be_empty:
            raise ValueError("is empty; list at least one entry")
        return [item.read(one, (*at, n), findings) for n, one in enumerate(value)]

    many = {"type": "array", "items": item.schema, "minItems": int(not may_be_empty)}
    return Shape(convert, {"anyOf": [item.schema, many]})


def table(entry: Shape) -> Shape:
    """A mapping whose keys are the user's own."""

    def convert(value: Any, at: Path, findings: Findings) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise ValueError("must be a mapping that gives a value for each name")
        return {str(key): entry.read(one, (*at, key), findings) for key, one in value.items()}

    return Shape(convert, {"type": "object", "additionalProperties": entry.schema})


def plain_key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")


def record(
    fields: dict[str, Shape],
    required: tuple[str, ...] = (),
    unknown: Callable[[str], tuple[str, str] | None] = lambda key: None,
    example: str = "",
) -> Shape:
    """A mapping of known keys. `unknown` may give another key's cause and severity."""
    spelt = {name.replace("_", ""): name for name in fields}
    advice = f"such as `{example}`" if example else f"with keys such as {', '.join([*fields][:3])}"

    def convert(value: Any, at: Path, findings: Findings) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise ValueError(f"must be a mapping, {advice}")
        clean = {}
        for key, one in value.items():
            if name := spelt.get(plain_key(key).replace("_", "")):
                clean[name] = fields[name].read(one, (*at, key), findings)
            else:
                usual = f"unknown key '{str(key)[:60]}'{_keys_like(str(key), fields)}", "error"
                cause, severity = unknown(plain_key(key)) or usual
                findings.add((*at, key), cause, severity)
        for name in required:
            if name not in clean:
                findings.add(at, f"'{name}' is missing; add a line `{name}: …`")
        return clean

    properties = {name: shape.schema for name, shape in fields.items()}
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return Shape(convert, {**schema, "required": list(required)} if required else schema)


def _keys_like(key: str, names: Iterable[str]) -> str:
    """Advice for an unknown key: the one that was misspelt, those that hold it, or all."""
    if hint := suggestion(key, names):
        return hint
    if longer := [f"'{name}'" for name in names if plain_key(key) in name.split("_")]:
        return f"; did you mean {' or '.join(longer)}?"
    return f"; the keys are {', '.join(names)}"
