"""The core knows no feature, and each sense owns what it declares."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from cuecard import core, senses
from cuecard.core.update import State, stored
from cuecard.places import BUILTIN


def stored_keys(sense):
    attributes = {name: value for kind in sense.__mro__ for name, value in vars(kind).items()}
    return [name for name, value in attributes.items() if isinstance(value, type(stored(0)))]


def test_no_two_owners_share_a_key_a_field_or_a_signal():
    every = [senses.named(name) for name in senses.NAMES]
    keys = [*vars(State), *(key for sense in every for key in stored_keys(sense))]
    fields = [field.name for sense in every for field in sense.fields]
    assert len(keys) > 50
    for names in (keys, fields, senses.signals(), senses.values()):
        assert max(Counter(names).values()) == 1
    for sense in every:
        assert set(sense.inherited) <= set(stored_keys(sense))


def test_the_core_names_no_built_in_and_nothing_of_a_sense():
    source = "".join(path.read_text("utf-8") for path in Path(core.__path__[0]).glob("*.py"))
    names = [path.stem for path in Path(BUILTIN).glob("*.md")] + senses.signals()
    for sense in map(senses.named, senses.NAMES[1:]):  # the first has the format's own fields
        names += [field.name for field in sense.fields] + stored_keys(sense)
    # One is also a kind of call, and the other a slot of `Uncommitted`.
    assert {name for name in names if f'"{name}"' in source} == {"plan", "committed"}


LOADED = """
import sys, cuecard
engine = cuecard.Engine("rules", builtins=False, settings={"plan": False}, cache=True)
engine.session().after_tool("go")
print(*sorted(name.split(".")[2] for name in sys.modules if name.startswith("cuecard.senses.")))
"""


@pytest.mark.parametrize(
    ("trigger", "loaded"),
    [
        ("{tool: go}", "basics plan"),
        ("{signal: loop}", "loop plan"),
        ("{tool: other, branch: a}", "plan"),
    ],
)
def test_a_sense_is_loaded_only_if_the_event_needs_it(trigger, loaded):
    Path("rules").mkdir()
    Path("rules/r.md").write_text(f"---\nname: r\ntriggers: [{trigger}]\n---\nMind it.\n")
    subprocess.run([sys.executable, "-c", LOADED], check=True, capture_output=True)  # it compiles
    assert subprocess.check_output([sys.executable, "-c", LOADED], text=True).strip() == loaded
