"""Rewrite the docs' tables and the JSON Schema from the code and the built-in files."""

import json
import re
from pathlib import Path

from cuecard import places
from cuecard.commands import cli
from cuecard.loading import fields, settings
from cuecard.loading.reminder import read
from cuecard.settings import Settings

RECIPES = Path(__file__).parent.parent / "examples" / "team-rules"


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


def _recipe(path):
    """The file without its description and its examples."""
    description = read(str(path))[0].fields["description"].removesuffix(".")
    short = re.sub(r"(?m)^(description: .*|examples:(\n .*)*)\n", "", path.read_text("utf-8"))
    link = f"../examples/team-rules/{path.name}"
    return f"## [{description}]({link})\n\n```markdown\n{short}```\n\n"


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
        "recipes": "".join(map(_recipe, sorted(RECIPES.glob("*.md")))),
        "settings": _table(
            ("Setting", "Default", "Meaning"),
            *((f"`{n}`", _default(n), s.schema["description"]) for n, s in settings.FIELDS.items()),
        ),
        "builtins": _table(
            ("Category", "Name", "Fires when"),
            *(
                (
                    b["category"],
                    f"[{b['name']}](../src/cuecard/builtin/{b['name']}.md)",
                    b["description"],
                )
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


if __name__ == "__main__":
    Path(__file__).with_name("reminder.schema.json").write_text(schema(), "utf-8")
    for page in Path(__file__).parent.glob("*.md"):
        page.write_text(generated(page.read_text("utf-8")), "utf-8")
