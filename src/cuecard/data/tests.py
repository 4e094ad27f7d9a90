"""Test runners: their options, and the words in their output that are worth a closer look."""

PASSED, FAILED, NOT_STARTED, UNKNOWN = "passed", "failed", "not-started", "unknown"  # of a run

TEST_WORDS = frozenset(("test", "tests", "runtests", "runtest", "unittest", "unittests", "e2e"))
# `build:test` and `setup-tests.sh` prepare for tests, and run none.
OTHER_JOBS = frozenset(
    "build setup install clean lint fmt format gen generate create update fix add list data"
    " fixtures deps typecheck".split()
)
# With one of these a runner describes, lists or compiles, and runs nothing.
RUNS_NOTHING = frozenset(
    "--version --help -h --collect-only --collectonly --co --fixtures --markers --setup-plan"
    " --list --listTests --list-tests -list --showConfig --show-only --no-run --dry-run --init"
    " --notest -DskipTests -DskipTests=true -Dmaven.test.skip -Dmaven.test.skip=true"
    " --clearCache -run=^$".split()
)
RUNS_NOTHING_IN = {
    "pytest": ("-V",),
    "make": ("-n", "--just-print"),
    "go": ("-c", "^$"),
    "tox": ("-l", "-a", "list"),
    "nox": ("-l",),
    "ctest": ("-N",),
    "vitest": ("list",),
    "cargo": ("list",),
}
SHOW_OLD_RUNS = frozenset("git gh glab curl wget sed awk find sort".split())
WHOLE_SUITE = (".", "./...", "test/", "tests/", "manage.py")
NARROWING = ("-k", "-run", "-t", "-g", "--grep", "--testNamePattern", "--tests", "--lf")

# Only an output with a clue is searched with the regexes of `reports.py`.
TROUBLE_CLUES = (
    *("fail", "error", "exception", "not ", "no ", "missing", "deselected", "denied"),
    *("can't", "fault", "skipped"),
    *("ran 0 ", " 0 pass", "\n0 ", "tests 0", "run: 0", " 0 tests"),
)
GOOD_SIGNS = (" passed", " passing", "ok  \t", "OK\n", "\nOK", "Successful")
SUMMARY_CLUES = (
    *("pass", "Pass", "PASS", "fail", "Fail", "FAIL", "ok ", "OK", "error", "ERROR"),
    *("succeeded", " test\n"),
)
