"""What is a test run, and how it ended."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard import Engine
from cuecard.calls.reading import call_event
from cuecard.calls.tests import run_of

# Each runner's real output, piped and in a terminal, named RUNNER-RESULT.WHERE.
RECORDED = json.loads(Path(__file__).with_name("runner_output.json").read_text("utf-8"))
KNOWN = Engine([]).rulebook().settings.tests


def result(command, output="", ok=True, **args):
    event = call_event("after_tool", "Bash", {"command": command, **args}, {}, "/app", "/app")
    event.output, event.ok = output, ok
    run = run_of(event, KNOWN)
    return run and run.result


RUNS = """
pytest -q
uv run --with x pytest
python3.12 -m unittest discover
.venv/bin/pytest
poetry run tox
rtk pytest
rtk test pytest
doppler run -- pytest
pdm run test
pixi run test
hatch run test:cov
python -m tests.test_app
python tests/run.py
python -m doctest app.py
python smoke_test.py
python -u test_app.py
python -W ignore tests/runtests.py auth
python manage.py test shop
python -m django test
./manage.py test
bin/test x
script/test
./test.sh
bash scripts/run_tests.sh
sh -e ci/e2e.sh
docker compose exec -T web pytest
docker run --rm -v .:/app image npm test
npm test
npm t
npm run -s test
npm run test:unit -- --watch=false
npm --workspace api run unit-tests
pnpm --filter web test
pnpm -r test
yarn workspace api test
yarn workspaces foreach -A run test
yarn vitest run
nx affected -t test
npx nx run api:test
nx run-many --targets=lint,test
turbo run lint test
npx jest
node --experimental-strip-types --test
node app.test.js
bun test
deno task test
go test ./...
cargo test
cargo +nightly test
cargo nextest run
./mvnw -q verify
./gradlew :app:test
gradle testDebugUnitTest
bundle exec rspec
bin/rails test
ruby -Itest test/user_test.rb
vendor/bin/phpunit
php artisan test
composer test
dotnet test
make -j4 test
make -C api check
make lint test
mise run test:ci
cd a && CI=1 timeout 60 just test
"""
NO_RUNS = """
pytest --version
pytest --collect-only -q
python -m pytest --co
pytest --help
npx jest --listTests
cargo test --no-run
go test -c ./pkg
go test -list . ./...
make -n test
make checkout
make build
mvn verify -DskipTests
./gradlew build -x test
pip install pytest
pdm add pytest
pdm run python latest.py
npm install test-utils
npm run build:test
npm run testdata
pnpm add -D vitest
yarn add @playwright/test
cat pytest.ini
cat test_app.py
chmod +x run_tests.sh
bash -n run_tests.sh
python -m py_compile test_app.py
python -c "import test_app"
python tools/format.py tests/test_app.py
python setup_test_data.py
python latest.py
echo npm test
test -f a
/usr/bin/test -f a
which pytest
git commit -m "make test"
"""


@pytest.mark.parametrize("command", RUNS.strip().split("\n"))
def test_a_run(command):
    assert result(command) == "passed"


@pytest.mark.parametrize("command", NO_RUNS.strip().split("\n"))
def test_no_run(command):
    assert result(command) is None


@pytest.mark.parametrize("name", RECORDED)
def test_real_output_behind_a_pipe(name):
    found = result("make test 2>&1 | tail -n 80", RECORDED[name])
    assert name.partition(".")[0].endswith(found)


@pytest.mark.parametrize(
    "prefix", ["2026-01-05T10:00:00.1234567Z ", "[test] ", "api:test: ", "web-1  | "]
)
def test_real_output_in_the_log_of_ci_or_a_task_runner(prefix):
    for name, output in RECORDED.items():
        if name.endswith(("failed.piped", "passed.piped")):
            logged = "".join(prefix + line for line in output.splitlines(keepends=True))
            assert name.partition(".")[0].endswith(result("make test | cat", logged)), name


@pytest.mark.parametrize(
    "output",
    [
        "1 error in 0.46s",
        "!!!!! Interrupted: 1 error during collection !!!!!",
        "Segmentation fault (core dumped)",
        "[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0",
        "3 tests completed, 1 failed",
        "Failed!  - Failed:     1, Passed:     2, Skipped:     0",
        "FAILURES!\nTests: 2, Assertions: 2, Failures: 1.",
        "  1 failed\n    [chromium] a.spec.ts:3:5\n  2 passed (3.1s)",
        "Traceback (most recent call last):\n  File x\nAssertionError",
    ],
)
def test_other_failures(output):
    assert result("./run_tests.sh | tail", output) == "failed"


@pytest.mark.parametrize(
    ("command", "output", "ok", "expected"),
    [
        ("pytest", "", False, "failed"),
        ("pytest", "", None, "unknown"),
        ("pytest", "Command 'pytest' timed out after 60 seconds", False, "unknown"),
        ("GOOS=windows go test", "a.exe: exec format error\nFAIL\tapp 0.001s", False, "unknown"),
        ("ssh box pytest", "3 passed in 0.1s", True, "passed"),
        ("nix develop -c cargo test", "test result: FAILED. 1 failed", False, "failed"),
        ("gh run view 7 --job test", "3 passed in 0.1s", True, None),
        ("git commit -am fix", "3 passed in 0.1s\n[main 1a2b3c4] fix", True, "passed"),
        ("git commit -am 'Pass 3 tests'", "[main 1a2b3c4] Pass 3 tests", True, None),
        ("docker logs test", "3 passed in 0.1s", True, None),
        ("pytest | head -3", "collected 90 items", True, "unknown"),
        ("go test ./... | grep FAIL", "", False, "unknown"),
        ("pytest && git push", "3 passed in 0.1s\nerror: failed to push", False, "passed"),
        ("pytest --cov", "coverage is too low\n3 passed in 0.1s", False, "failed"),
        ("pytest", "The tool use was rejected", False, "unknown"),
        ("pytest", "sh: 1: git: not found\n3 passed in 0.1s", True, "passed"),
        ("./run_tests.sh", "sh: 1: tput: not found\nfine", True, "passed"),
        ("make ci", "ok  \tapp\t0.2s", True, "passed"),
        ("./ci.sh", "--- FAIL: TestA (0.00s)", False, "failed"),
        ("make lint && make test", "a.go:3: unused variable", False, None),
        ("make ci", "built", True, None),
        ("npm run build", "error: could not compile `app`", False, None),
        ("cat old.log", "1 failed in 0.1s", True, None),
    ],
)
def test_status_and_output_together(command, output, ok, expected):
    assert result(command, output, ok) == expected


def test_a_run_in_the_background_has_not_ended():
    assert result("pytest", "Running with id 4", run_in_background=True) == "unknown"


@given(st.text(max_size=40), st.text(max_size=80))
def test_any_text_is_read(rest, output):
    assert result(f"pytest; {rest}", output) in ("passed", "failed", "not-started", "unknown")


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("bun verify", "core:test: (pass) adds a row [0.06ms]\n...", "passed"),
        ("bun verify", "(pass) adds a row [0.06ms]\n(fail) drops a row [1.2ms]\n...", "failed"),
        ("pytest | tail", "Error: Failed to run pytest. Is it installed?", "not-started"),
    ],
)
def test_output_that_ends_before_a_summary(command, output, expected):
    assert result(command, output) == expected


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        (
            "Rscript -e 'devtools::test()' | tail",
            "[ FAIL 0 | WARN 1 | SKIP 0 | PASS 81 ]",
            "passed",
        ),
        ("Rscript tests/testthat.R | tail", "[ FAIL 2 | WARN 0 | SKIP 0 | PASS 9 ]", "failed"),
        ("Rscript -e 'devtools::document()'", "", None),
        ("julia --project -e 'using Pkg; Pkg.test()'", "", "passed"),
        ("npx -y jest@29", "", "passed"),
        ("git commit -m x", "> app@1.0.0 test\n> node all.js\n[main 1a2b] x", "unknown"),
        ("git commit -m 'All tests passed'", "[main 1a2b] All tests passed", None),
        ("./check.sh", "✓ All 52 schema tests passed!", "unknown"),
        ("cat notes.txt", "All tests passed", None),
    ],
)
def test_less_usual_runners(command, output, expected):
    assert result(command, output) == expected
