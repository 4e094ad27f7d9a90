"""What holds for any input to the readers behind `learn` and `remember`."""

import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cuecard import Engine
from cuecard.evidence.schemas import read_tools
from cuecard.learning import quoting
from cuecard.learning.answers import entries_in
from cuecard.learning.passages import Source, passages_of
from cuecard.learning.storage import Entry, Storage
from cuecard.loading.problems import Problem
from tests.support import cli, cli_json, write

slow = settings(max_examples=max(20, settings().max_examples // 5))  # these run whole commands
AWKWARD = ["\0", "\ud800", "\u2028", "\x85", "\ufeff", "\r", "\n", "é", '"', "\\", "../", "a.md"]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=3), max_size=3).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)


def passages(text):
    return passages_of(Source("AGENTS.md", "", text))


# Passages. Each `W` becomes a word of its own.

BLOCKS = [
    *("W W.", "W:", "W\nW", "**W**", "# W", "### W", "W\n===", "---", "<rules>", "</rules>"),
    *("- W", "1. W", "  - W", "-", "> W", "> - W", ">", "    W", "\tW", "```\nW\n```", "```"),
    *("| W | W |\n|-|-|\n| W | W |", "| W |\n|-|", "<!-- x -->", "<!-- x --> W", "W\u2028W"),
]
documents = st.lists(
    st.tuples(st.sampled_from(BLOCKS), st.sampled_from(["\n", "\n\n"])), max_size=8
)


def numbered(blocks):
    first, *rest = "".join(map("".join, blocks)).split("W")
    return first + "".join(f"w{number}w{piece}" for number, piece in enumerate(rest))


def words(*texts):
    return set(re.findall(r"w\d+w", " ".join(texts)))


@given(documents.map(numbered))
@example("| w0w |\n|-|\n")
def test_every_word_is_listed_and_each_passage_is_at_its_lines(text):
    found, lines = passages(text), text.split("\n")
    listed = (part for one in found for part in (one.text, *one.headings, *one.leads, *one.code))
    assert words(*listed) == words(text)
    for one in found:
        assert words(one.text, *one.code) <= words(*lines[one.line - 1 : one.last_line])


@given(documents.map(numbered))
def test_a_passage_keeps_its_id_when_it_moves_down(text):
    moved = passages(f"Hats.\n\n# Shop\n\n{text}".replace("\n", " \n"))
    before = [one.id for one in passages(f"# Shop\n\n{text}")]
    assert [one.id for one in moved[1:]] == before


# Answers

noise = st.lists(st.sampled_from([*'{}[]",: \n', "```", '{"', '"passages"', "So"])).map("".join)
entries = st.lists(st.dictionaries(st.sampled_from(["id", "skip"]), values), min_size=1, max_size=3)


@given(noise, entries, noise, st.sampled_from([None, 2]))
def test_an_answer_is_found_among_any_words(before, sent, after, indent):
    answer = json.dumps({"passages": sent}, indent=indent)
    assert entries_in(before + answer + after, "a") == json.loads(answer)["passages"]


@given(entries, st.data())
def test_no_part_of_an_answer_that_was_cut_off_is_taken(sent, data):
    answer = json.dumps({"passages": sent}, indent=1)
    with pytest.raises(Problem, match="not JSON"):
        entries_in(answer[: data.draw(st.integers(0, len(answer) - 1))], "a")


SENTENCES = [
    "Never run `a. b`.",
    "**Unless** it is late!",
    "See _it_ first.",
    "不要推送。",
    "Go on?",
]


@given(st.permutations(SENTENCES), st.integers(0, 70), st.integers(1, 70))
def test_any_excerpt_is_refused_or_widened_to_whole_sentences(sentences, start, length):
    (passage,) = passages(" ".join(sentences))
    excerpt = passage.text[start : start + length]
    try:
        ((_, quoted),), _ = quoting.split(f"> {excerpt}", passage, [])
    except ValueError:
        assert not any(one in excerpt for one in SENTENCES[:3])
        return
    runs = {" ".join(sentences[first:end]) for end in range(6) for first in range(end)}
    assert quoted in {run.replace("。 ", "。") for run in runs}
    assert all(one in quoted for one in sentences if one in excerpt)


# The record

names = st.text('aé"\\/\n\r\x85\u2028\ufeff', min_size=1, max_size=4) | st.just("\udcff")
settled = st.builds(
    Entry, names, st.sampled_from(["", "agent"]), names, st.lists(names, max_size=2)
)


@given(st.dictionaries(names, settled, min_size=1, max_size=3), st.randoms())
def test_a_record_opens_whole_however_a_merge_repeats_and_orders_its_lines(entries, chance):
    shutil.rmtree("kept", ignore_errors=True)
    storage = Storage(Path("kept"))
    storage.entries = entries
    storage.save()
    lines = storage.record.read_bytes().split(b"\n") * 2
    chance.shuffle(lines)
    storage.record.write_bytes(b"\r\n".join(lines))
    assert Storage(Path("kept")).entries == entries


fields = {key: values | st.lists(texts, max_size=2) for key in ("files", "tools", "skip", "was")}
lines = (
    values
    | st.fixed_dictionaries({"format": st.just(1)}, optional=fields)
    | st.fixed_dictionaries({"id": texts, "source": texts}, optional=fields)
)


@slow
@given(lines)
@example({"format": 1, "files": ["\0"]})
@example({"id": "a", "source": "\ud800/AGENTS.md"})
def test_any_line_in_the_record_is_taken_or_named_and_loses_nothing(line):
    write("AGENTS.md", "Hats.")
    (passage,) = passages("Hats.")
    known = {"id": passage.id, "source": "AGENTS.md", "by": "agent", "skip": "No call."}
    text = f"{json.dumps(known)}\n{json.dumps(line)}\n"
    record = write(".cuecard/learned.jsonl", text)
    result = cli("learn", "--json")
    if result.exit_code:
        assert ("learned.jsonl:2: " in result.stderr, record.read_text()) == (True, text)
    else:
        assert [entry["note"] for entry in cli_json("learn")] == ["No call."]


# Remembered sentences

MARKUP = [
    "Mind hats",
    "---",
    "# ",
    "> ",
    "- ",
    "`",
    "${x}",
    ": ",
    "<!--",
    "</b>",
    "checksum 00000000]",
]


@slow
@given(st.lists(st.sampled_from(MARKUP) | texts, min_size=1, max_size=5).map("".join))
def test_any_sentence_is_refused_or_is_said_until_it_is_forgotten(home, text):
    shutil.rmtree(home, ignore_errors=True)
    visible = "".join(char for char in text if char.isprintable() or char in "\u200c\u200d")
    visible = visible.replace(" ", "")
    assert cli("remember", "--", text).exit_code == (0 if visible else 2)
    for row in cli_json("remember"):
        (cue,) = Engine(builtins=False, strict=True).session().start()
        assert row["rule"].replace(" ", "") == visible
        assert f"\n> {row['rule']} (" in cue.text
        assert cli("remember", f"--forget={row['name']}").exit_code == 0
    assert (cli_json("remember"), list(home.rglob("*.md"))) == ([], [])


PROMPT = {"date": "2026-01-01", "file": "a", "run": None, "step": 1, "words": "No.", "before": []}


@slow
@given(texts, values | st.dictionaries(st.sampled_from([*PROMPT]), values).map(PROMPT.__or__))
@example("", PROMPT | {"file": None})
def test_whatever_is_stored_as_remembered_is_read_or_named(home, sentence, kept):
    shutil.rmtree(home, ignore_errors=True)
    cli("remember", "Mind hats.")
    (path,) = home.rglob("remembered.json")
    write(path, json.dumps({"format": 1, "entries": {"Mind hats.": kept, f"A{sentence}": {}}}))
    result = cli("learn", "--prompt")
    assert "| Mind hats." in result.stdout or "remembered.json:1: it is damaged" in result.stderr


# Tools

arguments = st.recursive(
    st.none(),
    lambda inner: st.dictionaries(st.sampled_from("abc"), inner | st.tuples(inner), min_size=1),
    max_leaves=5,
).filter(bool)


def schema_of(value, definitions, chance):
    """In any of the ways in which a generator may write it. A tuple stands for a list."""
    if value is None:
        return {"type": "string"}
    if isinstance(value, tuple):
        return {"type": "array", "items": schema_of(value[0], definitions, chance)}
    inner = {name: schema_of(one, definitions, chance) for name, one in value.items()}
    definitions[name := f"d{len(definitions)}"] = plain = {"type": "object", "properties": inner}
    reference = {"$ref": f"#/$defs/{name}"}
    return chance.choice([plain, reference, {"anyOf": [reference, {"type": "null"}]}])


def dotted(value):
    if isinstance(value, tuple):
        return dotted(value[0])
    below = [f"{name}.{rest}" for name, one in (value or {}).items() for rest in dotted(one)]
    return [*(value or {}), *below]


@given(arguments, st.sampled_from(["parameters", "input_schema", "inputSchema"]), st.randoms())
def test_a_tool_has_the_arguments_of_its_schema_and_no_others(value, key, chance):
    definitions = {}
    schema = schema_of(value, definitions, chance) | {"$defs": definitions}
    (tool,) = read_tools(str(write("tools.json", json.dumps([{"name": "t", key: schema}]))))
    for name in dotted(value):
        assert not tool.lacks(name)
        assert all(
            tool.lacks(f"{name}.{one}") for one in "abc" if f"{name}.{one}" not in dotted(value)
        )
