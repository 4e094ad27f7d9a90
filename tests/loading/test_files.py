import os

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from cuecard import Engine, Reminder, places, render
from cuecard.loading import frontmatter, settings
from cuecard.loading.compile import compiled
from cuecard.loading.fields import json_schema
from cuecard.loading.reminder import parse
from tests.support import names, reminder, write

CLEAN = '---\nname: r\ntriggers:\n  - tool: write_file\n    path_pattern: "*.py"\n---\n'
CLEAN += "Café 注意 🙂\nLine two\n"
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be without a mark": CLEAN.encode("utf-16-be"),
    "blank first line": "\n \n" + CLEAN,
    "spaces after the dashes": CLEAN.replace("---", "--- "),
    "capitals": CLEAN.replace("name", "Name")
    .replace("triggers", "TRIGGERS")
    .replace("path_p", "Path-P"),
    "unquoted": CLEAN.replace('"', ""),
    "unquoted list": CLEAN.replace('"*.py"', "[*.js, **/*.py]"),
    "one trigger": CLEAN.replace("  - ", "    "),
    "keys of its own": CLEAN.replace("name: r", "name: r\nauthor: me\nnote: a --- b"),
}


def edit(engine):
    return engine.session().after_tool("write_file", {"path": "a.py"})


@pytest.mark.parametrize("variant", SAVED)
def test_a_file_as_people_save_it(make_engine, variant):
    write("rules/R.MD", SAVED[variant])
    assert (
        render(edit(make_engine("rules", builtins=False)))
        == "<system-reminder>\nCafé 注意 🙂\nLine two\n</system-reminder>"
    )


def test_three_dashes_in_a_pattern(make_engine):
    reminder("r", "triggers:\n  - content_regex: '(?m)^---$'")
    assert (
        make_engine(builtins=False)
        .session()
        .after_tool("Write", {"path": "a", "content": "x\n---\n"})
    )


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(20)
)


@pytest.mark.parametrize(
    ("front", "line", "cause"),
    [
        ("triggers:\n  - tools: write_file", 4, "unknown key 'tools'; did you mean 'tool'?"),
        ("trigers: [{tool: a}]", 3, "did you mean 'triggers'?"),
        ("triggers: [{}]\ncooldwon: 3", 4, "did you mean 'cooldown'?"),
        ("triggers: [{}]\npath_pattern: a", 4, "belongs in an entry under 'triggers'"),
        ("triggers:\n  - path: a", 4, "did you mean 'path_pattern' or"),
        ("triggers: [{}]\nunless: {seen: {}, kind: edit}", 4, "belongs under 'seen' or 'since'"),
        ("triggers:\n  - path_pattern: {a,b}/*.py", 4, "starts with { in quotes"),
        ("triggers:\n  - path_pattern: !*.py", 4, "starts with ! in quotes"),
        ("triggers: [{}]\ndescription: Note: this", 4, "holds `: ` in quotes"),
        ("triggers:\n\t- tool: a", 4, "indent with spaces"),
        ("triggers:\n  - path_regex: '*.py'", 4, "write `.*` for any text"),
        ("triggers:\n  - command: --force", 4, "write `* --force`"),
        ("triggers:", 3, "triggers must be a mapping"),
        ("triggers: []", 3, "triggers is empty"),
        ("description: x", 2, "'triggers' is missing"),
        ("triggers:\n  - tool:", 4, "tool is empty"),
        ("triggers:\n  - kind: edits", 4, "did you mean 'edit'?"),
        ("triggers:\n  - output_regex: '('", 4, "not a valid regex"),
        ('triggers:\n  - output_regex: "\\d"', 4, "single quotes"),
        ("triggers:\n  - output_regex: '((a{999}){999}){999}'", 4, "the limit"),
        ("triggers: [{}]\ncooldown: -1", 4, "whole number"),
        ("triggers: [{}]\nwhen: [{times: 2}]", 4, "'seen' is missing"),
        ("triggers: [{tool: a}\nonce: true", 4, "not valid YAML"),
        ("triggers:\n  - path_pattern: '" + "{a,b}" * 40 + "'", 4, "more than 1,024 patterns"),
        (BOMB, 7, "past its limit"),
        ("triggers: " + "[" * 100 + "]" * 100, 3, "past its limit"),
        ("triggers: [{}]\n# " + "x" * 300_000, 1, "256 KiB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_broken_file_is_reported_and_the_others_work(front, line, cause):
    bad = reminder("bad", front).resolve()
    reminder("good")
    engine = Engine(builtins=False)
    (problem,) = engine.problems
    assert str(problem).startswith(f"{bad}:{line}: ")
    assert cause in problem.cause
    assert names(edit(engine)) == ["good"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "missing"),
        ("---\nname: a\n", "no closing"),
        (CLEAN.split("Café")[0], "no text"),
        (CLEAN[:-15].encode("latin-1", "ignore"), ":7: this is not valid utf-8"),
    ],
)
def test_files_that_are_no_reminder(content, cause):
    write("rules/a.md", content)
    assert cause in str(Engine("rules").problems[0])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("[tools.load]\nkind = 'read'\n[tools.save]\nkind = 'x'", 4),
        ("# plan = true\ndisable = ['plan']\nplan = 3", 3),
        ("gate = true\n[tools]\na = {kind = 'read'}\n'b' = {kind = 'x'}", 4),
        ("gate = true\nkinds.write = ['a']", 2),
    ],
)
def test_a_wrong_setting_is_reported_at_its_own_line(text, line):
    _, (problem,) = settings.read(str(write("config.toml", text)), from_project=True)
    assert problem.line == line


def test_a_pipe_a_loop_and_a_dead_link_among_the_reminders():
    folder = reminder("good").parent
    os.mkfifo(folder / "pipe.md")
    (folder / "again").symlink_to(".")
    (folder / "self.md").symlink_to("self.md")
    engine = Engine(builtins=False)
    assert sorted(os.path.basename(problem.file) for problem in engine.problems) == [
        "pipe.md",
        "self.md",
    ]
    assert names(edit(engine)) == ["good"]


def test_too_many_files_are_refused_unread():
    os.mkdir("rules")
    for n in range(20_001):
        os.close(os.open(f"rules/{n}.md", os.O_CREAT))
    assert ["20,000" in problem.cause for problem in Engine("rules").problems] == [True]


def test_a_catastrophic_regex_is_cut_off(make_engine, errors):
    reminder("slow", "triggers: [{output_regex: '^(a|aa)+\\1$'}]")
    reminder("good")
    assert names(make_engine(builtins=False).session().after_tool("Edit", {}, "a" * 200 + "b")) == [
        "good"
    ]
    assert "slow.md: a regex ran past its deadline" in errors.pop()


def test_a_bad_reminder_in_python_raises():
    with pytest.raises(ValueError, match="did you mean 'tool'"):
        Reminder("r", "x", {"tol": "a"})


PIECES = [
    "name: r\n",
    "triggers:",
    "when:",
    "examples:",
    "expect:",
    "seen:",
    "tool:",
    "args:",
    "fires:",
    "<<:",
    "\n",
    "\n  ",
    " ",
    "- ",
    *"[]{},'\"*&!|>#?\t\0a1",
    "&a ",
    "*a",
    "---\n",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_noise_gives_a_rule_or_a_problem(noise):
    for front in (noise, f"name: r\ntriggers: [{{}}]\n{noise}"):
        loaded, problems = parse(f"---\n{front}\n---\nText", "f.md")
        assert problems or loaded
        assert all(1 <= problem.line <= front.count("\n") + 5 for problem in problems)
        assert not (loaded and loaded.enabled) or compiled(loaded, {}).triggers


def test_the_schema_agrees_with_the_validation():
    import jsonschema  # wine cannot load it

    validator = jsonschema.Draft202012Validator(json_schema())
    for entry in os.scandir(places.BUILTIN):
        with open(entry, encoding="utf-8") as file:
            validator.validate(yaml.safe_load(frontmatter.split(file.read())[0]))
    for bad in (
        {"name": "a"},
        {"name": "a", "triggers": [{"tools": "x"}]},
        {"name": "a", "triggers": []},
    ):
        assert not validator.is_valid(bad)
        assert parse(f"---\n{yaml.dump(bad)}---\nText", "f.md")[0] is None
