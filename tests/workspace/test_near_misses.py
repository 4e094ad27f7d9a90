"""The recipes on calls that lie just inside or just outside what they are about."""

import os
import shutil

import pytest

from cuecard import Reminder
from tests.support import ROOT, names, write
from tests.workspace.conftest import commit, git, run, save, shell

PACK = ROOT / "examples" / "team-rules"


@pytest.fixture
def using(begin):
    """A session with one recipe, in a project that has these files."""

    def using(recipe, files=None):
        os.makedirs(".cuecard/reminders", exist_ok=True)
        shutil.copy(PACK / f"{recipe}.md", ".cuecard/reminders")
        commit(**(files or {}))
        return begin()

    return using


def stopped(session, lines):
    return [line for line in lines if session.before_tool("Bash", {"command": line})]


def replace(session, path, old, new):
    args = {"file_path": path, "old_string": old, "new_string": new}
    session.before_tool("Edit", args)
    with open(path) as file:
        write(path, file.read().replace(old, new, 1))
    return session.after_tool("Edit", args)


@pytest.mark.parametrize(
    ("recipe", "wrong", "fine"),
    [
        (
            "no-commit-on-main",
            [
                "cd db && git commit",
                "git -C ../other switch -c x && git commit",
                "cd db && git checkout migrations/1.sql && git commit",
                "git checkout . && git commit",
            ],
            [
                "git checkout rel.next && git commit",
                "git stash branch fix && git commit",
                "git checkout fix/node.js && git commit",
                "git commit --help",
                "git commit --dry-run",
                "git switch -c x && cd db && git commit",
                "git worktree add w -b x && cd w && git commit",
                "mkdir t && cd t && git init && git commit",
            ],
        ),
        (
            "pytest-through-uv",
            ["bash -c pytest", "uv run bash -c ls && pytest -x"],
            ["uv run bash -c pytest", "uv run --frozen sh -c 'cd api && timeout 9 pytest'"],
        ),
        ("no-skipped-hooks", ["git commit -anm x", "git am --no-verify"], ["git commit -uno"]),
        (
            "conventional-commits",
            ['git commit -m "use -m fix: x"', 'git commit -m "feat: a" && git commit -m b'],
            [
                'git commit -m "$(cat message.txt)"',
                "git commit -m $'feat: a\\n\\nb'",
                "git commit -m \"$(cat << 'EOF'\nfeat: a\nEOF\n)\"",
                "git commit -F - <<EOF\nfeat: a\nEOF",
                "cat message.txt | git commit -F -",
                'git commit --amend -m \\\n  "feat: a"',
                'git commit -m "feat: a" -m "Why."',
                "git commit -m \"Merge branch 'x'\"",
            ],
        ),
        (
            "old-migrations",
            [
                "git rm db/migrations/1.sql",
                "rm -rf db/m*/*",
                "mv db/migrations/1.sql x.sql",
                "sed -i s/a/b/ db/migrations/*.sql",
            ],
            [
                "rm db/migrations/*.bak",
                "mv x.sql db/migrations/2.sql",
                "cp new/*.sql db/migrations/",
            ],
        ),
    ],
)
def test_only_the_wrong_lines_are_stopped(using, recipe, wrong, fine):
    session = using(recipe, {"db/migrations/1.sql": "a"})
    assert stopped(session, wrong + fine) == wrong


@pytest.mark.parametrize(
    ("old", "new", "fires"),
    [
        ("string", "any", True),
        ("= 1", "= 2", False),  # beside an `any` that it does not touch
        ("nothing", "a: any", False),  # in a comment
    ],
)
def test_a_part_of_a_line_is_judged_with_the_rest_of_it(using, old, new, fires):
    session = using("no-added-any", {"a.ts": "let a: any = 1;\nlet b: string;\n// nothing\n"})
    assert bool(replace(session, "a.ts", old, new)) == fires


def test_syntax_sees_code_that_an_edit_completes(using):
    session = using("no-print-in-library", {"src/a.py": "def f():\n    print(1)\n    log(2)\n"})
    assert replace(session, "src/a.py", "(1)", "(3)") == []
    assert names(replace(session, "src/a.py", "log", "print")) == ["no-print-in-library"]


def test_in_a_whole_file_a_second_copy_is_new_and_an_indented_line_is_not(using):
    session = using("no-print-in-library", {"src/a.py": "print(1)\n"})
    assert save(session, "src/a.py", "if a:\n    print(1)\n") == []
    assert save(session, "src/a.py", "if a:\n    print(1)\n    print(1)\n")


def test_a_dry_run_is_no_edit(using):
    session = using("no-added-any")
    args = {"path": "a.ts", "edits": [{"oldText": "a", "newText": "let a: any"}]}
    assert session.after_tool("mcp__filesystem__edit_file", {**args, "dryRun": True}) == []
    assert session.after_tool("mcp__filesystem__edit_file", args)


@pytest.mark.parametrize(
    ("output", "expected"),
    [("1 failed in 0.1s", []), ("make: *** [client] Error 1", ["regenerate-client"])],
)
def test_failing_tests_show_that_the_command_before_them_worked(using, output, expected):
    session = using("regenerate-client")
    save(session, "api/openapi.yaml", "a")
    session.after_tool("Bash", {"command": "make client && pytest"}, output, False)
    assert names(session.stop("Done.")) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["sh gen.sh", "git stash -q", "git stash pop"],
        ["sh move.sh"],
        ["cd ../sibling && sh gen.sh && cd - && ls"],
    ],
)
def test_a_script_s_edit_is_noticed(using, lines):
    write("../old.yaml", "b")
    os.utime("../old.yaml", (1e9, 1e9))
    scripts = {"gen.sh": "echo b >> api/openapi.yaml", "move.sh": "mv ../old.yaml api/openapi.yaml"}
    session = using("regenerate-client", {"api/openapi.yaml": "a\n", **scripts})
    git("worktree add -q ../sibling")
    for line in lines:
        run(session, line)
    assert names(session.stop("Done.")) == ["regenerate-client"]


def test_a_script_s_edit_that_was_undone_does_not_count(using):
    files = {"api/openapi.yaml": "a\n", "gen.sh": "echo b >> api/openapi.yaml"}
    session = using("regenerate-client", files)
    run(session, "sh gen.sh")
    run(session, "git checkout .")
    assert session.stop("Done.") == []


def test_a_renamed_file_is_no_large_change(using):
    session = using("small-changes", {"a.py": "".join(f"{n}\n" for n in range(400))})
    git("mv a.py b.py")
    assert stopped(session, ["git commit"]) == []
    shell("seq 301 >> b.py")
    assert "301 lines" in session.before_tool("Bash", {"command": "git commit"})[0].text


def test_a_check_is_not_run_on_files_that_are_gone(begin):
    edit = {"kind": "edit", "path_pattern": "*.py"}
    check = {"run": "cat ${files}", "when": [{"seen": edit}]}
    session = begin(Reminder("readable", "${output}", triggers=[edit, {"event": "stop"}], **check))
    assert run(session, "echo > try.py && rm try.py") == []
    assert run(session, "for n in $(seq 2); do echo > $n.py; done") == []
    save(session, "kept.py", "")
    assert run(session, "sed -i s/a/b/ *.py") == []
    assert session.stop("Done.") == []


def test_a_glob_reads_the_files_that_it_finds(using):
    session = using("read-billing-docs", {"docs/billing.md": "a", "docs/other.txt": "b"})
    run(session, "cat docs/*.txt")
    assert names(save(session, "billing/a.py", "")) == ["read-billing-docs"]
    run(session, "cd docs && cat *.md")
    assert save(session, "billing/b.py", "") == []


def test_a_tool_that_moves_a_file_deletes_its_old_path(using):
    session = using("old-migrations", {"db/migrations/1.sql": "a"})
    args = {"source": "db/migrations/1.sql", "destination": "old.sql"}
    assert names(session.before_tool("mcp__filesystem__move_file", args)) == ["old-migrations"]
