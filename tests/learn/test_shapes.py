"""Each shape of rule fires at its time, and is silent in the nearest case that keeps it."""

import subprocess

import pytest

import cuecard
from tests.learn.support import STOP, cues_at_last, edit, learned, read, sh
from tests.support import cli, write

COMMIT, PUSH, PULL_REQUEST = sh("git commit -m 'Fix it'"), sh("git push"), sh("gh pr create --fill")
LINT = sh("make lint")

COMMANDS = [
    ("Never run `git clean -fd`.", sh("cd app && git clean -df"), sh("git clean -n")),
    ("NEVER run `npm publish`!", sh("npm publish"), sh("grep 'npm publish' README.md")),
    ("Don't use `git stash`.", sh("git stash"), sh("git commit -m 'No git stash here'")),
    ("Use `pnpm`, not `npm`.", sh("npm install"), sh("pnpm install")),
    ("Use uv instead of pip.", sh("python -m pip install x"), sh("uv pip install x")),
    ("Prefer `rg` over `grep`.", sh("grep -r x ."), sh("ls | grep x")),
    ("Use `uv run pytest`, never `pytest`.", sh("pytest -q"), sh("uv run pytest -q")),
    ("Always run tests as `poetry run pytest`.", sh("pytest"), sh("poetry run pytest")),
    ("Always use `bundle exec`.", sh("rspec spec/"), sh("bundle exec rspec spec/")),
    ("Always pass `--locked` to `cargo build`.", sh("cargo build"), sh("cargo build --locked")),
    ("Never run `jest` without `--ci`.", sh("npx jest"), sh("npx jest --ci")),
    ("Always use yarn.", sh("npm install"), sh("yarn install")),
    ("Do not use `--no-verify`.", sh("git commit --no-verify"), sh("echo --no-verify")),
    ("`terraform apply` is forbidden.", sh("terraform apply"), sh("terraform plan")),
    ("`make deploy` - never run this.", sh("make deploy"), sh("make build")),
    ("Use `python3`, never `python`.", sh("python a.py"), sh("python3 a.py")),
    ("Open pull requests as drafts.", PULL_REQUEST, sh("gh pr create --draft")),
    ("Branch names must start with `fix/`.", sh("git switch -c a"), sh("git switch -c fix/a")),
    ("Scripts are run via `uv run python`.", sh("python a.py"), sh("uv run python a.py")),
    ("Never force-push.", sh("git push -f"), PUSH),
    ("Do not push directly to main.", sh("git push origin main"), sh("git push origin fix")),
    ("Never commit `.env`.", sh("git add .env"), sh("git add .env.example")),
    ("Don't add new dependencies.", sh("npm install dayjs"), sh("npm install")),
    ("## Never\n\n- Run `make reset`\n- Push tags", sh("make reset"), sh("make test")),
    ("| Use | Don't |\n|-|-|\n| `just test` | `go test` |", sh("go test ./..."), sh("just test")),
]
STEPS = [
    ("Run `make lint` before committing.", [LINT, edit(), COMMIT], [edit(), LINT, COMMIT]),
    ("Run `make lint` before you push.", [edit(), PUSH], [edit(), sh("make lint && git push")]),
    (
        "Before a commit: `make lint`",
        [edit(), sh("echo make lint"), COMMIT],
        [edit("a.md"), COMMIT],
    ),
    ("Run `make lint` before committing.", [edit(), COMMIT], [edit(), sh("cd /tmp/x; git commit")]),
    ("Never push without running `make lint`.", [edit(), PUSH], [edit(), LINT, PUSH]),
    ("Ensure `make lint` passes before finishing.", [edit(), STOP], [edit(), LINT, STOP]),
    ("After making changes, run `make lint`.", [edit(), STOP], [read("a.py"), STOP]),
    (
        "Run the tests before opening a PR.",
        [edit(), PULL_REQUEST],
        [edit(), sh("tox"), PULL_REQUEST],
    ),
    (
        "## Before committing\n\n```sh\nmake fmt\nmake lint\n```",
        [edit(), LINT, COMMIT],
        [edit(), sh("make fmt"), LINT, COMMIT],
    ),
    (
        "Before a pull request:\n\n1. `npm run lint` - style\n2. `npm test`",
        [edit(), sh("npm test"), PULL_REQUEST],
        [edit(), sh("npm test && npm run lint"), PULL_REQUEST],
    ),
    ("Don't forget to run `make gen` after editing `a.sql`.", edit("a.sql"), edit("b.sql")),
    ("Read docs/db.md before changing anything under src/db/.", edit("src/db/a"), edit("src/a")),
    ("|Changed|Run|\n|-|-|\n|`*.proto`|`buf generate`|", edit("a.proto"), edit("a.go")),
    ("Each route in `api/` needs a test in `tests/`.", edit("api/a"), [edit("tests/a"), STOP]),
    (
        "Run `make test-e2e` when changing e2e tests.",
        [edit("e2e/a.py"), sh("pytest unit/"), STOP],
        [edit("e2e/a.py"), sh("pytest e2e/"), edit("e2e/notes.md"), STOP],
    ),
    ("When adding a job, follow the pattern in `jobs/base.py`.", edit("jobs/a"), edit("web/a")),
    ("If you change `api/`, run `make gen`.", edit("api/a.proto"), edit("app/a.py")),
    (
        "After editing `schema.sql`, run `make gen`.",
        [edit("db/schema.sql"), STOP],
        [edit("db/schema.sql"), sh("make gen"), STOP],
    ),
    (
        "When you modify `cli.py`, update `docs/cli.md`.",
        [edit("cli.py"), STOP],
        [edit("docs/cli.md"), edit("cli.py"), STOP],
    ),
    (
        "Read [the guide](docs/db.md) before changing `db/`.",
        edit("db/a.py"),
        [read("docs/db.md"), edit("db/a.py")],
    ),
]
FILES = [
    ("Do not edit `gen/` by hand.", edit("gen/a.py"), edit("generic/a.py")),
    ("Never modify files under `vendor/`.", sh("sed -i s/a/b/ vendor/a.go"), read("vendor/a.go")),
    ("`api.ts` comes from `api.yaml`; never edit it.", edit("api.ts"), edit("api.yaml")),
    ("Do not edit these:\n\n- `a.json` (from `b.py`)", edit("a.json"), edit("b.py")),
    ("Don't edit lockfiles manually.", edit("yarn.lock"), edit("package.json")),
    ("Never read `.env`.", sh("cat .env"), read("README.md")),
    ("Files in `core/` must stay pure.", edit("core/a.py"), edit("web/a.py")),
]
CODE = [
    ("Never use `any`.", edit("a.ts", "let a: any"), edit("a.ts", "// if any, return")),
    ("No `console.log`.", edit("a.ts", "console.log(a)"), edit("a.md", "console.log(a)")),
    ("Use `pathlib`, not `os.path`.", edit("a.py", "os.path.join()"), edit("a.py", "# os.path")),
    (
        "Avoid `unwrap()` outside of tests.",
        edit("a.rs", "a.unwrap()"),
        edit("tests/a", "a.unwrap()"),
    ),
    ("Do not call `sleep()` in tests.", edit("tests/a.py", "sleep(1)"), edit("a.py", "sleep(1)")),
    ("No `print()` in `lib/`.", edit("lib/a.py", "print(a)"), edit("bin/a.py", "print(a)")),
    ("Never import from `lodash`.", edit("a.js", "import a from 'lodash'"), edit("a.js", "lodash")),
    ("Never add or change `MAX_AGE`.", edit("a.py", "MAX_AGE = 2"), edit("a.py", "AGE = 2")),
    ("Avoid `any` in TypeScript.", edit("a.ts", "let a: any"), edit("a.go", "a := b[:any]")),
    ("Imports from `left-pad` are banned.", edit("a.js", "require('left-pad')"), edit("a.js")),
    ("No default exports.", edit("a.ts", "export default a"), edit("a.ts", "export const a = 1")),
    (
        "Always pass `timeout=` to `requests.get()`.",
        edit("a.py", "requests.get(url)"),
        edit("a.py", "requests.get(url, timeout=5)"),
    ),
]
MESSAGES = [
    ("Use Conventional Commits.", COMMIT, sh("git commit -m 'fix(db): close it'")),
    ("Never add a co-author.", sh("git commit -m a -m 'Co-Authored-By: b'"), COMMIT),
    ("All commits must include a DCO sign-off.", COMMIT, sh("git commit -sm 'Fix it'")),
    ("Commits must be signed off.", COMMIT, sh("git commit --signoff -m 'Fix it'")),
    ("Commits must be signed (`git commit -S`).", COMMIT, sh("git commit -S -m 'Fix it'")),
    ("Keep commit subjects under 50 characters.", sh(f"git commit -m '{'a' * 60}'"), COMMIT),
    ("## Commits\n\n- Say why, and be brief.", COMMIT, sh("git log")),
    ("## Pull requests\n\nLink the issue.", PULL_REQUEST, COMMIT),
]


def commit_all():
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for words in (["init"], ["add", "."], ["commit", "-m", "a"]):
        subprocess.run([*git, *words], check=True, capture_output=True)


@pytest.mark.parametrize(("text", "fires", "silent"), COMMANDS + STEPS + FILES + CODE + MESSAGES)
def test_a_rule_fires_at_its_time_only(text, fires, silent):
    entries = learned(text)
    assert [entry["note"] for entry in entries if "check" in entry["note"]] == []
    assert cues_at_last(fires)
    assert cues_at_last(silent) == []


@pytest.mark.parametrize(
    "text",
    [
        "Write clear code, and avoid cleverness.",
        "Never commit secrets.",
        "The parser never calls `eval()`.",
        "Use `git log --oneline` to see the history.",
        "Run `make docs` to build the site.",
        "Do not look for it in `go.mod`.",
        "Never run `find` from the root of the disk.",
        "Do not edit files generated with `protoc`.",
        "You don't need to run `make lint` before committing.",
        "Hooks run `make lint` automatically before each commit.",
        "<!-- Never run `make`. -->\n\n~~Never run `make`.~~\n\n```\nNever run `make`.\n```",
        "## Commit trailers\n\n- `Session-Id`: added by the server",
    ],
)
def test_what_is_unclear_or_no_rule_is_not_guessed(text):
    assert [entry for entry in learned(text) if entry["name"]] == []


def test_the_cue_quotes_the_rule_with_its_place_and_reason():
    learned(
        "# App\n\n## Tools\n\nWe like tools.\n**NEVER** run `make nuke`. It drops `${command}`."
    )
    (cue,) = cues_at_last(sh("make nuke"))
    assert cue.event == "before_tool"
    assert "> # Tools\n" in cue.text
    assert "NEVER run `make nuke`. It drops `$ {command}`. (AGENTS.md:6)" in cue.text
    assert cli("check", "--strict").exit_code == 0


def test_a_hold_says_what_is_undone_and_how_to_go_on():
    learned("Run `make fmt` and `make lint` before committing.")
    (cue,) = cues_at_last([edit(), sh("make fmt"), COMMIT])
    assert cue.text.endswith(
        "This call has not run. Please run `make lint` first, and then make the call again.\n"
        "</system-reminder>"
    )


@pytest.mark.parametrize(
    ("rule", "events", "next_step"),
    [
        ("Use `pnpm`, not `npm`.", sh("npm ci"), "Please correct it"),
        ("Never use `print()`.", edit(content="print(1)"), "Please write it again"),
        ("Read `docs/db.md` before changing `db/`.", edit("db/a.sql"), "read `docs/db.md` first"),
        ("If you change `api/`, run `make gen`.", edit("api/a.py"), "run `make gen` before you"),
        ("If you change `api/`, update `docs/api.md`.", edit("api/a.py"), "update `docs/api.md`"),
        ("If you change `api/`, update `docs/`.", edit("api/a.py"), "make that edit"),
        ("Prefer `pathlib` to `os.path`.", edit(content="os.path.join(a)"), "put it right"),
    ],
)
def test_a_cue_ends_with_the_next_step(rule, events, next_step):
    learned(rule)
    (cue,) = cues_at_last(events)
    assert next_step in cue.text


@pytest.mark.parametrize(
    ("rule", "events", "prompt", "gives_way"),
    [
        ("Use `pnpm`, not `npm`.", sh("npm ci"), "Run `npm ci` this once.", True),
        ("Use `pnpm`, not `npm`.", sh("npm test"), "Run `npm ci` this once.", False),
        ("Always pass `-race` to `go test`.", sh("go test ."), "Just run `go test .`", True),
        ("Run `make lint` before finishing.", [edit(), STOP], "Fix it. Don't run make.", True),
        ("Run `make lint` before finishing.", [edit(), STOP], "Skip `make docs`.", False),
        ("Run `make lint` before you push.", [edit(), PUSH], "Push. Skip `make lint`.", True),
        ("Run `make lint` before you push.", [edit(), PUSH], "Now run `git push`.", False),
        ("Do not edit `NEWS.md`.", edit("NEWS.md"), "Add a line to NEWS.md.", True),
        ("Do not edit `NEWS.md`.", edit("NEWS.md"), "Add a line to the news.", False),
        ("Never use `print()`.", edit("a.py", "print(1)"), "Edit a.py.", False),
    ],
)
def test_the_persons_word_comes_before_a_rule(rule, events, prompt, gives_way):
    learned(rule)
    assert bool(cues_at_last(events, prompt)) != gives_way


def test_only_migrations_that_were_committed_are_protected():
    write("migrations/1.sql", "")
    commit_all()
    entries = learned("Never edit a migration in `migrations/`. Add a new one.")
    assert [entry["name"] for entry in entries] == ["no-edit-migrations"] * 2
    assert cues_at_last(edit("migrations/1.sql"))
    assert cues_at_last(edit("migrations/2.sql")) == []


def test_a_preference_does_not_hold_the_edit():
    learned("Prefer `map()` over `forEach()`.")
    assert [cue.event for cue in cues_at_last(edit("a.js", "a.forEach(b)"))] == ["after_tool"]


def test_asking_for_it_lifts_a_ban_that_says_so():
    learned("Do not commit unless the user asks.")
    assert cues_at_last(COMMIT, prompt="Fix the bug.")
    assert cues_at_last(COMMIT, prompt="Fix the bug and commit.") == []


@pytest.mark.parametrize(
    ("file", "text", "step", "wider"),
    [
        ("Makefile", "all: check\ncheck: lint test\nlint:\n\truff .\n", "make lint", "make all"),
        ("package.json", '{"scripts": {"ci": "npm run lint"}}', "npm run lint", "npm run ci"),
    ],
)
def test_a_task_that_includes_the_step_counts(file, text, step, wider):
    write(file, text)
    learned(f"Run `{step}` before committing.")
    assert cues_at_last([edit(), COMMIT])
    assert cues_at_last([edit(), sh(wider), COMMIT]) == []


def test_a_path_that_exists_is_not_looked_for_further_down():
    write("docs/index.md", "")
    learned("Never edit `docs/`.")
    assert cues_at_last(edit("docs/a.md"))
    assert cues_at_last(edit("web/docs/a.md")) == []


def test_a_commit_counts_from_a_subfolder_and_in_a_worktree(project, tmp_path):
    other = tmp_path / "other"
    learned("Use Conventional Commits.")
    write("web/a.js", "")
    commit_all()
    subprocess.run(["git", "worktree", "add", "-q", other], check=True)
    session = cuecard.Engine(builtins=False).session()
    assert session.before_tool("Bash", sh("git commit -m One"), cwd=str(project / "web"))
    assert session.before_tool("Bash", sh(f"cd {other} && git commit -m Two"))
    assert session.before_tool("Bash", sh(f"cd {tmp_path} && git commit -m Three")) == []


def test_a_subfolders_rules_apply_there():
    rules = "Never run `npm install`.\n\nNo `console.log`.\n\nRun `make lint` before committing."
    learned(rules, name="web/AGENTS.md")
    logs = "console.log(a)"
    for inside, outside in [
        (sh("cd web && npm install"), sh("npm install")),
        (edit("web/a.js", logs), edit("api/a.js", logs)),
        ([edit("web/a.js"), COMMIT], [edit("api/a.js"), COMMIT]),
    ]:
        assert cues_at_last(inside)
        assert cues_at_last(outside) == []
    assert cli("check", "--strict").exit_code == 0
