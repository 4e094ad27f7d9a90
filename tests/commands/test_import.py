import csv
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard import Engine
from cuecard.importing.convert import convert_text
from cuecard.loading.reminder import parse
from tests.support import cli, cli_json, names, write


def fired(*described):
    return cli_json("why", "--no-builtins", *described)["fired"]


def test_real_rules(shared):
    with open(shared / "rules/expected.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) > 30
    for row in rows:
        shutil.rmtree(".cuecard", ignore_errors=True)
        (result,) = cli_json("import", shared / "rules" / row["file"])
        assert result["format"] == row["format"]
        assert result["target"] or result["notes"]
        assert cli("check", "--strict").exit_code == 0
        for column, expected in (("must_match", True), ("must_not_match", False)):
            if value := row[column]:
                assert bool(fired("--command" if " " in value else "--path", value)) == expected, (
                    row
                )


@pytest.mark.parametrize(
    ("globs", "inside", "outside"),
    [
        ("src/*.py", "src/a.py", "src/deep/a.py"),
        ("src/*.py", "src/a.py", "lib/src/a.py"),
        ("test_*.py", "a/test_b.py", "test_a/b.py"),
        ('"**/*.{ts,tsx}, !**/gen/**"', "a.tsx", "x/gen/a.ts"),
        ("\n  - 'docs/' # all of it\n  - x", "docs/a/b", "mydocs/a"),
        ("[a/@(b|c)/?.go]", "a/c/d.go", "a/c/dd.go"),
        ("{src,lib}/**/x/*.rs", "lib/x/a.rs", "lib/x/y/a.rs"),
        ("**.py", "a/b.py", "a/b.pyc"),
    ],
)
def test_globs_keep_their_own_meaning(globs, inside, outside, project):
    write(".cursor/rules/r.mdc", f"---\r\nGlobs: {globs}\r\n---\r\nText".encode("utf-16"))
    cli("import")
    session = Engine(builtins=False).session()
    calls = (("Read", outside), ("Read", f"{project}/{inside}"), ("Edit", inside))
    assert [bool(session.after_tool(tool, {"path": path})) for tool, path in calls] == [
        False,
        True,
        False,
    ]


def test_hookify_conditions_all_hold_and_ignore_case():
    conditions = [
        ("file_path", "ends_with", ".ts"),
        ("file_path", "not_contains", "test"),
        ("new_text", "regex_match", r"\bany\b"),
        ("new_text", "contains", "a.b"),
    ]
    listed = "".join(
        f"  - field: {f}\n    operator: {o}\n    pattern: {p}\n" for f, o, p in conditions
    )
    write(
        ".claude/hookify.r.local.md",
        f"---\nname: r\nevent: file\naction: block\nconditions:\n{listed}---\nText",
    )
    cli("import")
    cases = {
        ("x.ts", "a.b: ANY"): ["r"],
        ("x.ts", "axb: any"): [],
        ("test/x.ts", "a.b: any"): [],
        ("x.js", "a.b: any"): [],
    }
    assert {case: fired("--path", case[0], "--content", case[1]) for case in cases} == cases


def test_nothing_is_dropped_silently_or_overwritten():
    originals = {
        write(".cursor/rules/style.mdc", "---\nglobs: *.py\nauthor: me\n---\nOne"): "shows twice",
        write(
            ".github/instructions/style.instructions.md", "---\napplyTo: '**'\n---\nTwo"
        ): "called 'style-2'",
        write(".claude/rules/plan.md", "Three"): "always on",
        write(
            "web/.cursor/rules/manual.mdc", "---\ndescription: x\n---\nFour"
        ): "not converted: it names no paths",
    }
    before = [path.read_bytes() for path in originals]
    assert cli("import", "--dry-run").exit_code == 0
    assert not Path(".cuecard").exists()
    notes = cli("import").stderr
    assert all(note in notes for note in (*originals.values(), "'author' has no counterpart"))
    assert sorted(path.name for path in Path(".cuecard/reminders").iterdir()) == [
        "plan-2.md",
        "style-2.md",
        "style.md",
    ]
    mine = write(".cuecard/reminders/style.md", "Edited")
    assert "exists already" in cli("import").stderr
    assert (mine.read_text(), [path.read_bytes() for path in originals]) == ("Edited", before)


@pytest.mark.parametrize(
    ("path", "front", "text", "tip"),
    [
        (".qwen/rules/r.md", "paths: src/**", "NEVER push.\nALWAYS test!!", "this shouts"),
        (".claude/rules/r.md", "", "Do not show the user a stack trace.", "hide something"),
        (".claude/rules/r.md", "", "Write to ${OUT_DIR}.", "not a known value"),
        (".claude/rules/r.md", "", "A long rule. " * 1000 + "End.", "the text is cut"),
        (".claude/hookify.r.local.md", "pattern: x\ntool_matcher: Bassh", "Text", "no known tool"),
        ("r.md", "name: r\nowner: me\ntriggers: [{kind: edit}]", "Text", "unknown key 'owner'"),
    ],
    ids=lambda value: value[:20],
)
def test_the_result_passes_a_strict_check_in_the_authors_words(path, front, text, tip):
    cli("import", write(path, f"---\n{front}\n---\n{text}\n"))
    target = Path(".cuecard/reminders/r.md")
    assert target.read_text().endswith(f"\n---\n{text}\n")
    done = cli("check", "--strict")
    assert (done.exit_code, done.stdout.count(tip)) == (0, 1)
    write(target, target.read_text().replace(f"imported: {path}\n", ""))
    done = cli("check", "--strict")
    assert (done.exit_code, tip in done.stdout) == (1, True)


def test_an_error_in_an_imported_reminder_is_still_one():
    cli("import", write(".claude/rules/r.md", "Text"))
    target = Path(".cuecard/reminders/r.md")
    write(target, target.read_text().replace("once:", "priority: high\nonce:"))
    assert cli("check").exit_code == 1


HOMES = {
    "cursor": ".cursor/rules",
    "copilot": ".github/instructions",
    "claude-rules": ".claude/rules",
    "windsurf": ".windsurf/rules",
    "cline": ".clinerules",
    "kiro": ".kiro/steering",
    "devin": ".devin/rules",
    "qwen": ".qwen/rules",
}
FILES = ["a.ts", "src/a.ts", "src/api/v1/b.ts", "web/src/a.ts", "web/c.py", "app/[id]/p.py"]


def applies_to(path, front, files=FILES):
    """The files that fire the converted rule, or "always", or None if it is not converted."""
    result = convert_text(f"---\n{front}\n---\nText" if front else "Text", Path(path), Path())
    if not result.text:
        return None
    engine = Engine(parse(result.text, path)[0], builtins=False)
    if engine.session("start").start():
        return "always"
    # The folders above the project have no say, whatever they are called.
    reads = {file: {"path": str(Path(file).absolute())} for file in files}
    return [file for file in files if engine.session(file).after_tool("Read", reads[file])]


@pytest.mark.parametrize(
    ("format", "front", "expected"),
    [
        ("claude-rules", "paths: src/api", ["src/api/v1/b.ts"]),
        ("claude-rules", "paths: src/**", ["src/a.ts", "src/api/v1/b.ts", "web/src/a.ts"]),
        ("claude-rules", "paths: '{web/src,api}/**, proj*'", ["src/api/v1/b.ts", "web/src/a.ts"]),
        ("claude-rules", "paths: ['*.ts', '!a.ts']", ["src/api/v1/b.ts"]),
        ("claude-rules", "paths: ['/src/**', '!src/api/**']", ["src/a.ts", "src/api/v1/b.ts"]),
        ("claude-rules", r"paths: app/\[id\]", ["app/[id]/p.py"]),
        ("claude-rules", "paths: '**'", "always"),
        ("claude-rules", "paths: []", "always"),
        ("claude-rules", "globs: '*.py'", "always"),
        ("cline", "paths:\n  - '*.ts'\n  - src/*", ["a.ts", "src/a.ts"]),
        ("cline", "paths: []", None),
        ("cline", "paths: src/**", "always"),
        ("cline", "globs: ['*.py']", "always"),
        ("cline", "", "always"),
        ("copilot", "applyTo: src/*.ts", ["src/a.ts", "web/src/a.ts"]),
        ("copilot", "applyTo: '**'", "always"),
        ("copilot", "description: x", None),
        ("cursor", "globs: **/*.ts, !src/*", ["a.ts", "src/api/v1/b.ts", "web/src/a.ts"]),
        ("cursor", "globs: *.py\nalwaysApply: true", "always"),
        ("cursor", "paths: src/**", None),
        ("cursor", "", None),
        ("windsurf", "trigger: glob\nglobs: *.py, src/*", ["src/a.ts", *FILES[-2:]]),
        ("windsurf", "trigger: always_on\nglobs: *.py", "always"),
        ("windsurf", "trigger: model_decision\nglobs: *.py", None),
        ("windsurf", "trigger: manual\nglobs: *.py", None),
        ("windsurf", "", None),
        ("kiro", "inclusion: fileMatch\nfileMatchPattern: ['web/**/*']", FILES[3:5]),
        ("kiro", "inclusion: manual\nfileMatchPattern: '*.py'", None),
        ("kiro", "inclusion: auto\ndescription: x", None),
        ("kiro", "", "always"),
        ("devin", "trigger: glob\nglobs:\n  - '*.py'", FILES[-2:]),
        ("devin", "globs: ['src/*']", ["src/a.ts"]),
        ("devin", "trigger: always_on", "always"),
        ("devin", "trigger: agent\nglobs: ['*.py']", None),
        ("devin", "description: x", None),
        ("devin", "", None),
        ("qwen", "paths:\n  - '*.ts'\n  - src/*", ["a.ts", "src/a.ts"]),
        ("qwen", "paths: src/**", ["src/a.ts", "src/api/v1/b.ts"]),
        ("qwen", "paths: []", "always"),
        ("qwen", "globs: '*.py'", "always"),
        ("qwen", "", "always"),
    ],
)
def test_each_tools_modes_and_globs(format, front, expected):
    assert applies_to(f"{HOMES[format]}/r.md", front) == expected


@pytest.mark.parametrize("tool", [".devin", ".windsurf"])
def test_a_tools_one_file_of_global_rules_is_always_on(tool):
    assert applies_to(f"{tool}/global_rules.md", "") == "always"
    assert applies_to(f"{tool}/rules/global_rules.md", "") is None


def test_a_subprojects_rules_are_about_its_files():
    assert applies_to("web/.cursor/rules/r.mdc", "alwaysApply: true") == FILES[3:5]
    assert applies_to("web/.claude/rules/r.md", "paths: '*.ts'") == ["web/src/a.ts"]


SEGMENTS = st.lists(
    st.sampled_from(["a", "b", "*", "**", "?.x", "*.x", "[!a]"]), min_size=1, max_size=3
)
LINES = st.builds(
    lambda sign, segments, end: sign + "/".join(segments) + end,
    st.sampled_from(["", "", "/", "!"]),
    SEGMENTS.filter(lambda segments: segments[-1] != "**"),
    st.sampled_from(["", "", "/"]),
)


@given(st.lists(LINES, min_size=1, max_size=3))
def test_claude_codes_paths_match_as_git_does(lines):
    files = ["c.x", "cc.x", "a/c.x", "a/b/c.x", "b/a", "b/b/a/c", "c/a/b", "c/b/d.x/e"]
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", "\n".join(lines))
    ignored = subprocess.run(["git", "check-ignore", *files], capture_output=True, text=True)
    found = applies_to(".claude/rules/r.md", f"paths: {lines!r}", files)
    assert (found or []) == ignored.stdout.split()


def test_the_place_tells_the_format_and_other_files_are_no_rules():
    front = "---\npaths: [a]\nglobs: a\n---\nText"
    expected = {f"{home}/{format}.md": format for format, home in HOMES.items()}
    expected |= {"apps/web/.cline/rules/deep.txt": "cline", ".windsurfrules": "windsurf"}
    others = [".clinerules/workflows/w.md", ".claude/skills/s/SKILL.md", ".kiro/specs/s.md"]
    others += [".devin/workflows/w.md", ".qwen/commands/c.md"]
    for path in (*expected, *others, "node_modules/x/.cursor/rules/theirs.mdc"):
        write(path, front)
    rows = cli_json("import")
    assert {str(Path(r["source"]).relative_to(Path.cwd())): r["format"] for r in rows} == expected
    assert [row["format"] for row in cli_json("import", *others)] == ["unknown"] * 5


@pytest.mark.parametrize(
    ("name", "text", "note"),
    [
        ("CLAUDE.md", "- Never push.", "`cuecard learn CLAUDE.md`"),
        (".roo/rules/a.md", "Text", "not a rule of"),
        ("a.md", "---\nname: a\ntriggers: [{kind: edit}]\n'run': ls\n---\nText", "never writes"),
        ("a.md", "---\nname: a\ntriggers: [{kind: edit}]\npriority: x\n---\nText", "priority"),
        ("hookify.a.local.md", "---\nevent: stop\npattern: .*\n---\nText", "only warns the person"),
    ],
)
def test_what_is_not_converted_says_why(name, text, note):
    assert note in cli("import", write(name, text)).stderr
    assert not Path(".cuecard").exists()


def test_a_hookify_block_is_refused_every_time_and_a_warning_never():
    for action in ("block", "warn"):
        front = f"name: {action}\nevent: file\nfield: file_path\npattern: /gen/\naction: {action}"
        write(f".claude/hookify.{action}.local.md", f"---\n{front}\n---\nText")
    cli("import")
    session, call = Engine(builtins=False).session(), ("Edit", {"path": "gen/a"})
    assert [names(session.before_tool(*call)) for _ in range(2)] == [["block"]] * 2
    assert names(session.after_tool(*call)) == ["warn"]


def test_a_linked_folder_gives_no_second_copy():
    write(".claude/rules/a.md", "Text")
    Path(".clinerules").symlink_to(".claude/rules")
    assert [row["name"] for row in cli_json("import")] == ["a", None]


PIECES = [
    "globs:",
    "paths:",
    "applyTo:",
    "trigger: glob\n",
    "inclusion: fileMatch\nfileMatchPattern:",
    "event: ",
    "bash",
    "stop",
    "pattern:",
    "conditions:",
    "name:",
    "triggers:",
    "\n",
    "\n  - ",
    "field: ",
    "transcript",
    "operator: contains",
    *" ,*/{}[]()!@?\\'\"a",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=20).map("".join),
    st.sampled_from([*(f"{home}/a.md" for home in HOMES.values()), "hookify.a.md", "a.md"]),
)
def test_noise_gives_a_valid_reminder_or_a_reason(noise, name):
    result = convert_text(f"---\n{noise}\n---\nText", Path(name), Path())
    assert parse(result.text, name)[0] if result.text else result.notes
