"""Each template fires at its time and not in the nearest case. In any doubt, a passage is open."""

import pytest

from tests.learn.support import STOP, cues_at_last, edit, learned, read, sh
from tests.support import cli, write

COMMIT, PUSH, PULL_REQUEST = sh("git commit -m 'Fix it'"), sh("git push"), sh("gh pr create --fill")
LINT = sh("make lint")

SETTLED = [
    ("Never run `git clean -fd`.", sh("cd app && git clean -df"), sh("git clean -n")),
    ("NEVER run `npm publish`!", sh("npm publish"), sh("grep 'npm publish' README.md")),
    ("Don’t use `git stash` or `git reset`.", sh("git reset"), sh("git commit -m 'git stash'")),
    ("Do not use sed -i.", sh("sed -i s/a/b/ a"), sh("sed s/a/b/ a")),
    ("❌ **Don't push.**", PUSH, COMMIT),
    ("<rule>Never run `make nuke`.</rule>", sh("make nuke"), LINT),
    ("<rules>\n<rule>\nNever run `make nuke`.\n</rule>\n</rules>", sh("make nuke"), LINT),
    ("-\xa0Never\xa0run\xa0`make\xa0nuke`.\n-\xa0Be kind.", sh("make nuke"), LINT),
    ("# Shop\n\nIt sells.\n\n## Git rules\n\n1. Never force-push.", sh("git push -f"), PUSH),
    ("Use `pnpm`, not `npm`.", sh("npm install"), sh("pnpm install")),
    ("Use `uv add`, not `pip install`.", sh("python -m pip install x"), sh("uv pip list")),
    ("Always run `uv run pytest`.", sh("pytest -q"), sh("uv run pytest -q")),
    ("Always pass `--locked` to `cargo build`.", sh("cargo build"), sh("cargo build --locked")),
    ("Run `make lint` before committing.", [LINT, edit(), COMMIT], [edit(), LINT, COMMIT]),
    ("Run `make lint` before you commit.", [edit(), COMMIT], [edit(), sh("cd /tmp/x; git commit")]),
    ("Run `make lint` before you push.", [edit(), PUSH], [edit(), sh("make lint && git push")]),
    (
        "Run `make lint` before a commit, a push or a pull request.",
        [edit(), PULL_REQUEST],
        [edit("a.md"), PULL_REQUEST],
    ),
    (
        "Run `make fmt` and `make lint` before committing.",
        [edit(), LINT, COMMIT],
        [edit(), sh("make fmt lint"), COMMIT],
    ),
    ("Run `make lint` before finishing.", [edit(), STOP], [edit(), LINT, STOP]),
    ("If you change `api/`, run `make gen`.", edit("api/a.proto"), edit("app/a.py")),
    (
        "If you change `api/`, run `make gen`, or update `docs/api.md`.",
        [edit("api/a"), STOP],
        [edit("api/a"), edit("docs/api.md"), STOP],
    ),
    (
        "When you modify `cli.py`, update `docs/cli.md`.",
        [edit("cli.py"), STOP],
        [edit("docs/cli.md"), edit("cli.py"), STOP],
    ),
    ("Do not edit `gen/` by hand.", edit("gen/a.py"), edit("generic/a.py")),
    ("Never edit `api/client/`. It is generated.", edit("api/client/a"), read("api/client/a")),
    (
        "Read `docs/db.md` before changing `db/`.",
        edit("db/a.py"),
        [read("docs/db.md"), edit("db/a.py")],
    ),
    ("Never use `any`.", edit("a.ts", "let a: any"), edit("a.ts", "const a = 'pick: any'")),
    ("No `sleep()` in tests.", edit("tests/a.py", "time.sleep(1)"), edit("latest.py", "sleep(1)")),
    ("Never call `print()`.", edit("a.py", "print(1)"), edit("a.md", "print(1)")),
    ("Never call `print()`.", edit("a.py", "print(1)"), edit("a.py", "pprint(1)  # print(1)")),
    ("Never use `eval()`.", edit("a.py", "x = eval(y)"), edit("a.py", "model.eval()")),
    ("Never use `any`.", edit("a.ts", "let a: Record<string, any>"), edit("a.ts", "f(all, any)")),
    ("Use Conventional Commits.", COMMIT, sh("git commit -m 'fix(db): close it'")),
    ("No co-author trailers.", sh("git commit -m a -m 'Co-Authored-By: b'"), COMMIT),
    ("Don't commit unless asked.", COMMIT, PUSH),
]


@pytest.mark.parametrize(("text", "breaking", "keeping"), SETTLED)
def test_it_fires_where_the_rule_is_broken_and_not_where_it_is_kept(text, breaking, keeping):
    learned(text)
    assert cues_at_last(breaking)
    assert cues_at_last(keeping) == []
    assert cli("check", "--strict").exit_code == 0


OPEN = [
    "Never skip `make lint`.",
    "Run `NODE_ENV=production make build` before committing.",
    "## Benchmarks\n\nRun them with `make bench` rather than calling pytest directly.",
    "## When you change a route in `api/`\n\n- Run `make docs` before finishing.",
    "When you change a route in `api/`:\n\n- Run `make docs` after changes",
    "No global `request` — import it from our client",
    "Give translation keys telling names: `save_draft` not `label`",
    "Pull requests must target the `develop` branch, not `main`",
    "No `console.*`",
    "Do not use the `delete_account` tool.",
    "Use `thiserror`, not `derive_more`.",
    "Never use `go`.",
    "Never run `tests/e2e`.",
    "Never run `make <target>`.",
    "Never edit `MAX_AGE`.",
    "Never use git for backups.",
    "❌ Use `npm`, not `pnpm`.",
    "~~Never run `make nuke`.~~",
    "> Never run `make nuke`.",
    "Never run `make nuke`. Except in CI.",
    "- Never run `make nuke`.\n- Unless the database is empty.",
    "- Never run `make nuke`.\n  - on the shared server",
    "Never run `make nuke`.\n\n```sh\nmake nuke DB=test\n```",
    "Never run `pytest`.\n\nThe tests run with `uv run pytest`.",
    "These apply only to the old branch.\n\n- Never run `make nuke`.",
    "以下规则仅适用于发布。\n\n- Never run `make nuke`.",
    "# While releasing\n\nNever run `make nuke`.",
    "## Outdated advice\n\nNever run `make nuke`.",
    "Bad examples\n\n- Never run `make nuke`.",
    '<important if="you work on billing">\n\nNever run `make nuke`.\n\n</important>',
    "<example>Never run `make nuke`.</example>",
    "---\npaths: [web/*]\n---\nNever run `make nuke`.",
    "| Myth |\n|-|\n| Never run `make nuke`. |",
    "Never run `make nuke`.\n\n## Old rules\n\nNever run `make nuke`.",
    "## Commits\n\n- Keep them small.",
    "## Rules\n\nThese apply only when reviewing.\n\n### Git\n\n- Don't push.",
    "**Release branches.**\n\n- Don't push.",
    "- Don't push.\n- This applies only to the release branch.",
    "## 🚫\n\n- Run `make clean` before committing.",
    "Never modify `this.state` directly.",
    "```\nmake test\n```",
    "不要运行 `make nuke`。",
]


@pytest.mark.parametrize("text", OPEN)
def test_what_could_be_misread_is_open(text):
    entries = learned(text)
    assert entries
    assert {(entry["name"], entry["note"]) for entry in entries} == {(None, "open")}


def test_one_reminder_says_which_steps_are_missing():
    learned("Run `make fmt`, `make lint` and `make test` before committing.")
    (cue,) = cues_at_last([edit(), LINT, COMMIT])
    assert "Please run `make fmt`, `make test` first" in cue.text


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("Never run `make nuke`.", sh("cd web && make nuke"), sh("make nuke")),
        ("Do not edit `gen/`.", edit("web/gen/a"), edit("gen/a")),
        ("Never use `any`.", edit("web/a.ts", "let a: any"), edit("a.ts", "let a: any")),
        ("Run `make lint` before committing.", [edit("web/a"), COMMIT], [edit("a"), COMMIT]),
    ],
)
def test_a_subfolders_rule_applies_there(text, inside, outside):
    learned(text, name="web/AGENTS.md")
    assert cues_at_last(inside)
    assert cues_at_last(outside) == []


def test_a_folder_is_the_top_one_if_there_is_one():
    write("docs/a.md", "")
    learned("Do not edit `docs/`. Do not edit `gen/`.")
    assert cues_at_last(edit("web/gen/a"))
    assert cues_at_last(edit("web/docs/a")) == []


@pytest.mark.parametrize(
    ("text", "prompt", "events"),
    [
        ("Never run `npm publish`.", "This once, run `npm publish`.", sh("npm publish")),
        ("Do not edit `NEWS.md`.", "Edit NEWS.md.", edit("NEWS.md")),
        ("Run `make lint` before finishing.", "Don't run make.", [edit(), STOP]),
        ("Don't commit unless asked.", "Fix it and commit.", COMMIT),
    ],
)
def test_the_persons_word_comes_first(text, prompt, events):
    learned(text)
    assert cues_at_last(events)
    assert cues_at_last(events, prompt) == []


@pytest.mark.parametrize(
    ("name", "importer", "is_settled"),
    [
        (".claude/rules/git.md", "", True),
        (".claude/rules/benchmarks.md", "", False),
        (".claude/skills/git/SKILL.md", "", False),
        ("docs/git.md", "# Shop\n\n@docs/git.md", True),
        ("docs/git.md", "## When you release\n\n@docs/git.md", False),
    ],
)
def test_a_files_name_and_its_importer_may_narrow_it(name, importer, is_settled):
    write("AGENTS.md", importer)
    assert any(entry["name"] for entry in learned("Don't push.", name=name)) is is_settled
