"""Our own parsers, against references and against noise."""

import fnmatch
import json
import shlex

import pytest
import regex
import tree_sitter
import tree_sitter_bash
from hypothesis import given
from hypothesis import strategies as st

from cuecard.calls import commands, files, shell
from cuecard.calls.outcome import read_outcome
from cuecard.calls.reading import call_event
from cuecard.core import globs
from cuecard.cpython import json_dumps, json_loads
from cuecard.evidence.transcripts import read_runs
from cuecard.follow import Call
from cuecard.loading.indexing import literals
from cuecard.loading.needles import needles

BASH = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
SHELL_NOISE = st.lists(
    st.sampled_from(
        [*"a \n\\'\"`$(){}<>|&;#=-", "<<", "bash -c ", "sed -i ", "sudo ", "cd ", "rm -r "]
    )
).map("".join)


@given(st.text("ab/*?[]!-", max_size=8), st.text("ab/[!", max_size=8))
def test_a_glob_means_what_it_means_to_fnmatch(glob, text):
    expected = fnmatch.fnmatchcase(text, glob)
    assert globs.any_match([glob], [text]) == expected
    assert not expected or all(run in text for run in literals(glob))


@given(st.text("a{},/*", max_size=30))
def test_any_glob_expands_and_keeps_its_literal_reading(glob):
    assert glob in globs.expand(glob)


def test_braces_nest():
    assert set(globs.expand("{a,{b,c}d}.{x}")) >= {"a.{x}", "bd.{x}", "cd.{x}"}


def programs_by_grammar(line):
    tree, found = BASH.parse(line.encode()), []
    todo = [tree.root_node]
    while todo:
        node = todo.pop()
        found += [node.text.decode()] * (node.type == "command_name")
        todo += node.children
    return None if tree.root_node.has_error else sorted(found)


def programs(line):
    builtins = (
        "for",
        "case",
        "[",
        "[[",
        "export",
        "local",
        "declare",
        "unset",
    )  # not commands there
    return sorted(
        c.source[0] for c in shell.split(line) if c.source and c.source[0] not in builtins
    )


WORDS = st.sampled_from(
    [
        "x",
        "'a; b'",
        '"c && d"',
        "e\\;f",
        "$(g h)",
        '"$(i "j")"',
        "> k",
        "2>&1",
        "${l:-m}",
        r"$'n\'; o'",
    ]
)
SIMPLE = st.builds(
    lambda env, name, words: " ".join([env + name, *words]),
    st.sampled_from(["", "A=1 "]),
    st.sampled_from(["p", "q"]),
    st.lists(WORDS, max_size=3),
)
LINES = st.recursive(
    SIMPLE,
    lambda inner: (
        st.builds("{}{}{}".format, inner, st.sampled_from([" && ", " || ", "; ", " | "]), inner)
        | inner.map("( {} )".format)
        | inner.map("if r; then {}; fi".format)
    ),
    max_leaves=5,
)


@given(LINES)
def test_command_lines_split_as_the_bash_grammar_splits_them(line):
    assert programs_by_grammar(line) in (programs(line), None)


def test_real_command_lines_split_as_the_bash_grammar_splits_them(shared):
    items = (
        item
        for path in shared.glob("transcripts/*/*")
        for run in read_runs(str(path), print)
        for item in run.entries
    )
    events = (
        call_event("after_tool", c.tool, c.args, {}, "", "") for c in items if isinstance(c, Call)
    )
    lines = {
        event.command
        for event in events
        if event.kind == "shell" and programs_by_grammar(event.command)
    }
    assert len(lines) > 200
    assert [line for line in lines if programs(line) != programs_by_grammar(line)] == []


@given(st.lists(st.text(), max_size=4))
def test_quoted_words_come_back_whole(words):
    assert [command.words for command in shell.split(shlex.join(["run", *words]))] == [
        ["run", *words]
    ]


@given(SHELL_NOISE)
def test_noise_is_some_command_line(line):
    spellings, parsed = commands.parse(line)
    assert all(spellings)
    assert all(file.path for file in files.files_of(parsed, line, "", ""))


@pytest.mark.parametrize(
    "unit", ["$(", "(", "`", '"$(', "bash -c ", "<<a ", "sudo ", "cd a;", "cat a;", ">a "]
)
def test_a_huge_or_deep_command_line_ends(unit):
    assert call_event("after_tool", "bash", {"command": unit * 500_000}, {}, "", "").spellings


@given(
    st.lists(
        st.sampled_from(
            ["*** Add File: ", "*** Move to: x", "--- a/", "+++ b/y", "+z", "\n", "/dev/null", "\t"]
        )
    ).map("".join)
)
def test_noise_is_some_patch(text):
    assert all(one.path and one.path in text for one in files.patched(text))


@given(
    st.lists(
        st.sampled_from([*"abAB|()?*+.^", "(?i)", "(?:", "(?!", "[ab]", "{2}", "{0,1}"]), max_size=8
    ).map("".join),
    st.text("abAB", max_size=6),
)
def test_the_prefilter_never_hides_a_match(pattern, text):
    try:
        found = regex.search(pattern, text)
    except regex.error:
        return
    wanted = needles(pattern)
    assert not found or not wanted or any(needle in text.casefold() for needle in wanted)


def test_the_prefilter_finds_literals():
    assert needles(r"(?i)\b(?:Eval|compile)\s*\(") == ["eval", "compile"]


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=8,
    )
)
def test_fast_json_is_json(value):
    assert json.loads(json_dumps(value)) == json_loads(json.dumps(value, indent=1)) == value


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Exit code 3\nbroken", False),
        ("text\n\nExit code: 0", True),
        ("Wall time: 1\nProcess exited with code -9\nOutput:", False),
        ('{"output":"x","metadata":{"exit_code":1}}', False),
        ("<returncode>0</returncode>", True),
        ("the exit code 3 means trouble", None),
    ],
)
def test_exit_statuses_in_output(output, expected):
    assert read_outcome(output) is expected
