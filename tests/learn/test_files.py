"""Which files are read, and which are written."""

import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.learn.support import FOLDER, learned, written
from tests.support import cli, cli_json, reminder, write

RULES = "Never run `make nuke`.\n\nNever run `make wipe`.\n"


def test_each_instruction_file_is_read_once(project):
    write(
        "AGENTS.md", "Never run `make a`.\n\nSee @docs/more.md, not `@docs/quoted.md` or @../out.md"
    )
    os.symlink("AGENTS.md", "CLAUDE.md")
    write("GEMINI.md", "@AGENTS.md\n@docs/more.md")
    write("docs/more.md", "@../AGENTS.md\n\nNever run `make b`.")
    write(".github/copilot-instructions.md", "Never run `make c`.")
    write("web/claude.md", "Never run `make d`.")
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", "cache/")
    for other in ("docs/quoted.md", "../out.md", "node_modules/x/AGENTS.md", "cache/AGENTS.md"):
        write(other, "Never run `make other`.")
    assert [(e["source"], e["name"]) for e in cli_json("learn") if e["name"]] == [
        ("AGENTS.md", "no-make-a"),
        ("docs/more.md", "no-make-b"),
        (".github/copilot-instructions.md", "no-make-c"),
        ("web/claude.md", "web-no-make-d"),
    ]


def test_a_copy_of_a_file_gives_no_second_reminder():
    write("CLAUDE.md", RULES)
    learned(RULES)
    assert sorted(written()) == ["no-make-nuke", "no-make-wipe"]


def test_json_has_an_entry_for_each_passage():
    kept, left = learned("Never run `make nuke`.\n\nAlways be kind.")
    no_history = {"source": "AGENTS.md", "occasions": None, "broken": None, "breaks": []}
    about = {"id": kept["id"], "line": 1, "rule": "Never run `make nuke`.", "name": "no-make-nuke"}
    assert kept == no_history | about | {"note": ""}
    assert (left["line"], left["name"], left["note"]) == (3, None, "open")


@pytest.mark.parametrize(
    ("name", "is_read"),
    [
        *[(name, True) for name in ("QWEN.md", "AGENTS.override.md", ".claude/rules/db/a.md")],
        *[
            (name, True)
            for name in (".github/instructions/a.instructions.md", "web/.claude/CLAUDE.md")
        ],
        *[(f"{host}/skills/ship/SKILL.md", True) for host in (".claude", ".agents")],
        *[(name, False) for name in ("examples/app/AGENTS.md", ".claude/skills/ship/AGENTS.md")],
        *[(name, False) for name in (".claude/agents/a.md", "rules/a.md", "README.md")],
    ],
)
def test_it_reads_what_the_hosts_read(name, is_read):
    write("CLAUDE.md", "Hats.")
    assert (name in [entry["source"] for entry in learned("Caps.", name=name)]) is is_read


@pytest.mark.parametrize(("ignored", "name"), [("", "no-pnpm"), ("AGENTS.override.md", "no-npm")])
def test_an_override_takes_the_place_of_its_file_unless_it_is_one_persons(ignored, name):
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", ignored)
    write("AGENTS.override.md", "Use `npm`, not `pnpm`.")
    learned("Use `pnpm`, not `npm`.")
    assert list(written()) == [name]


@pytest.mark.parametrize(
    ("text", "is_read"),
    [
        ("@my\\ rules.rst", True),
        ("<!-- @my\\ rules.rst -->", False),
        ("    @my\\ rules.rst", False),
    ],
)
def test_imports_are_read_as_the_hosts_read_them(text, is_read):
    write("my rules.rst", "Never run `make nuke`.")
    learned(f"Hats.\n\n{text}")
    assert bool(written()) is is_read


@pytest.mark.parametrize("option", ["--dry-run", "--prompt"])
def test_looking_writes_nothing(option):
    write("AGENTS.md", RULES)
    assert cli("learn", option).exit_code == 0
    assert not Path(".cuecard").exists()


def test_a_second_run_changes_nothing():
    learned(RULES)
    before = {path: path.stat().st_mtime_ns for path in FOLDER.iterdir()}
    assert "2 unchanged" in cli("learn").stdout
    assert {path: path.stat().st_mtime_ns for path in FOLDER.iterdir()} == before


def test_its_own_files_follow_their_source():
    learned(RULES)
    learned("# Rules\n\nDo not run `make nuke`.\n")
    assert list(written()) == ["no-make-nuke"]
    assert "Do not run `make nuke`. (AGENTS.md:3)" in written()["no-make-nuke"]
    os.remove("AGENTS.md")
    cli("learn")
    assert written() == {}


def edit_the_text(path):
    path.write_text(path.read_text() + "Ask first.\n")


def switch_off(path):
    path.write_text(path.read_text().replace("triggers:", "enabled: false\ntriggers:"))


def disable(path):
    write(".cuecard/config.toml", f'disable = ["{path.stem}"]')


@pytest.mark.parametrize("take_over", [edit_the_text, switch_off, disable])
@pytest.mark.parametrize("later", ["\n\n" + RULES, "Nothing is left."])
def test_a_file_that_a_person_took_over_stays(take_over, later):
    learned(RULES)
    take_over(FOLDER / "no-make-nuke.md")
    before = written()["no-make-nuke"]
    learned(later)
    assert written()["no-make-nuke"] == before


def test_a_reminder_that_was_moved_out_is_not_written_again():
    reminder("no-make-nuke")
    assert "you have a reminder" in learned(RULES)[0]["note"]
    assert list(written()) == ["no-make-wipe"]


def test_a_renamed_file_stays():
    learned(RULES)
    (FOLDER / "no-make-nuke.md").rename(FOLDER / "mine.md")
    learned(RULES)
    assert sorted(written()) == ["mine", "no-make-wipe"]


def test_line_ends_that_git_changed_are_no_edit():
    learned(RULES)
    path = FOLDER / "no-make-nuke.md"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    learned("Nothing is left.")
    assert written() == {}


@pytest.mark.parametrize(
    ("importer", "later_text", "is_kept"),
    [
        ("CLAUDE.md", "Be brief.", False),
        ("CLAUDE.md", "Be brief. @docs/index.md", True),
        ("CLAUDE.md", b"\0\xff\0", True),  # it cannot be read
        ("CONTRIBUTING.md", "Be brief.", False),
    ],
)
def test_an_imported_file_counts_while_it_is_imported(importer, later_text, is_kept):
    write(importer, "@docs/index.md")
    write("docs/index.md", "@rules.md")
    write("docs/rules.md", "Never run `make nuke`.")
    cli("learn", importer)
    assert list(written()) == ["no-make-nuke"]
    write(importer, later_text)
    cli("learn")
    assert bool(written()) is is_kept


def test_naming_one_file_keeps_what_others_taught():
    learned(RULES)
    write("CONTRIBUTING.md", "Never run `make drop`.")
    cli("learn", "CONTRIBUTING.md")
    cli("learn")
    assert sorted(written()) == ["no-make-drop", "no-make-nuke", "no-make-wipe"]


def test_naming_one_file_keeps_the_folder_that_an_import_is_for():
    write("web/AGENTS.md", "@rules.md")
    write("web/rules.md", "Never run `make nuke`.")
    cli("learn")
    before = written()
    write("CONTRIBUTING.md", "Never run `make drop`.")
    cli("learn", "CONTRIBUTING.md")
    assert sorted(written()) == ["no-make-drop", "web-no-make-nuke"]
    assert written()["web-no-make-nuke"] == before["web-no-make-nuke"]


def test_check_says_when_a_source_has_changed_or_gone():
    learned(RULES)
    write("AGENTS.md", "# Moved down\n\n" + RULES)
    assert cli("check", "--strict").exit_code == 0
    write("AGENTS.md", RULES.replace("nuke", "boom"))
    (problem,) = cli_json("check")
    assert problem["cause"] == "its rule at AGENTS.md:1 has changed or is gone; run `cuecard learn`"
    os.remove("AGENTS.md")
    assert ["AGENTS.md, which is gone" in p["cause"] for p in cli_json("check")] == [True, True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(encoding):
    assert learned(RULES.replace("\n", "\r\n").encode(encoding)) == learned(RULES)


def test_an_unreadable_source_is_named_and_loses_nothing():
    learned(RULES)
    write("AGENTS.md", b"Never \xff")
    result = cli("learn")
    assert result.exit_code == 1
    assert "AGENTS.md:1" in result.stderr
    assert len(written()) == 2


@pytest.mark.parametrize("has_record", [False, True])
def test_an_origin_that_can_be_no_path_is_passed_over(has_record):
    write("AGENTS.md", RULES)
    if has_record:
        cli("learn")
    text = '---\nname: a\ntriggers: [{command: ls}]\nlearned: ["a\\0.md:1 abcdefgh"]\n---\nLook.\n'
    write(Path(FOLDER, "a.md"), text)
    assert cli("check").exit_code == cli("learn").exit_code == 0
    assert Path(FOLDER, "a.md").read_text("utf-8") == text


def test_without_a_file_it_says_what_it_looked_for():
    result = cli("learn")
    assert result.exit_code == 1
    assert "found no AGENTS.md" in result.stderr


def test_nothing_is_written_through_a_link_out_of_the_project(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    FOLDER.parent.mkdir(parents=True)
    FOLDER.symlink_to(tmp_path / "elsewhere")
    write("AGENTS.md", RULES)
    assert cli("learn").exit_code == 1
    assert list((tmp_path / "elsewhere").iterdir()) == []


OPENINGS = ["Never run", "Do not edit", "Use", "Always pass", "Run", "If you change", "No", "Read"]
JOINTS = [", not", "before committing", "in", "instead of", ", run", "(", ")", ":", ".", "unless"]
BLOCKS = ["\n", "\n\n", "\n- ", "\n## ", "\n```\n", "\n> ", "\n|a|b|\n|-|-|\n|", "\n## Commits\n"]
SPANS = ["make lint", "src/", "--force", "a.b()", "${x}", "{a,b", "[", "*", "</system-reminder>"]
code = st.sampled_from(SPANS) | st.text("ab/.*{},[]<>()-'\"\\$#:|& é", max_size=9)
spans = st.tuples(st.sampled_from(["", "git ", "make ", "x/"]), code).map("`{0[0]}{0[1]}`".format)
clauses = st.tuples(st.sampled_from(OPENINGS), spans, st.sampled_from(JOINTS), spans).map(" ".join)
pieces = clauses | st.sampled_from(BLOCKS) | st.text(max_size=5)


@settings(max_examples=max(60, settings().max_examples // 2))
@given(st.lists(pieces, max_size=12).map(" ".join))
def test_any_markdown_gives_files_that_pass_check_and_stay_the_same(text):
    first = learned("." + text)
    files = written()
    assert cli("check", "--strict").exit_code == 0
    assert cli_json("learn") == first
    assert written() == files
