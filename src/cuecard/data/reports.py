"""What test runners print. `calls/reports.py` reads it."""

# What CI logs, task runners and compose put before each line: `[test] `, `api:test: `, `web-1 | `.
PREFIX = r"\d{4}-\d\d-\d\dT[\d:.]+Z |\[[\w:@/ -]+\] |[\w@/.-]+[: ]test[\w:-]*: |[\w.-]+ +\| "
_SOME = r"[1-9]\d*"
_PYTEST = r"(?:=+ )?(?:\d+ [a-z ]+, )*"
_PYTEST_END = r"(?:, \d+ [a-z ]+)*(?: in [\d.]+ ?s.*| =+|$)"
# (language, a line that says "failed", a line that says "passed"). No language: many print it.
SUMMARIES = (
    (
        "python",
        rf"{_PYTEST}{_SOME} (?:failed|errors?)(?:, \d+ [a-z ]+)* in [\d.]+ ?s"
        r"|(?:FAILED|ERROR) \S+\.py(?:::| - |$)|\S+\.py::.* (?:FAILED|ERROR)\b"
        r"|FAILED \((?:failures|errors)=|ImportError while loading conftest"
        r"|!+ Interrupted: \d+ errors? during collection|INTERNALERROR> |[\w.-]+: FAIL code \d"
        rf"|=+ tests finished: .*\b{_SOME} (?:failed|exceptions)|evaluation failed :\(",
        rf"{_PYTEST}{_SOME} passed(?:, \d+ [a-z ]+)* in [\d.]+ ?s|Ran {_SOME} tests? in [\d.]+s"
        rf"|=+ tests finished: {_SOME} passed",
    ),
    (
        "go",
        r"--- FAIL: |FAIL\s+\S+\s+(?:[\d.]+s|\[\w+ failed\])",
        r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])",
    ),
    (
        "rust",
        rf"test result: FAILED|error: test failed|Summary \[.*\b{_SOME} failed",
        rf"test result: ok\. {_SOME} passed|Summary \[.*\b{_SOME} passed",
    ),
    (
        "javascript",
        rf"(?:Tests|Test Suites|Test Files):?\s+{_SOME} failed|{_SOME} failing$|[#ℹ] fail {_SOME}$"
        rf"|{_SOME} fail$|✖ failing tests:|FAIL\s+\S+\.[cm]?[jt]sx?\b|Errors\s+{_SOME} errors?$"
        r"|\(fail\) ",
        rf"Tests:?\s+(?:\d+ \w+, )*{_SOME} passed|{_SOME} passing \(|[#ℹ] pass {_SOME}$"
        rf"|{_SOME} pass$|\(pass\) .* \[[\d.]+m?s\]$",
    ),
    (
        "ruby",
        rf"\d+ (?:examples?|runs|tests), .*\b{_SOME} (?:failures?|errors?)\b|Failed examples:$",
        rf"{_SOME} (?:examples?|runs), .*\b0 failures",
    ),
    (
        "java",
        rf"Tests run: \d+, .*(?:Failures|Errors): {_SOME}"
        rf"|\d+ tests? completed, {_SOME} failed|.*There are test failures"
        r"|Failed to execute goal .*surefire",
        rf"Tests run: {_SOME}, Failures: 0, Errors: 0",
    ),
    (
        "swift",  # XCTest also reports, with no tests, where all use Swift Testing
        r"\S+ +Test run with .* failed after ",
        rf"\S+ +Test run with {_SOME} tests? .*passed after ",
    ),
    ("php", r"(?:FAILURES|ERRORS)!$", rf"OK \({_SOME} tests?"),
    (
        "dotnet",
        r"Failed! +- Failed:|Test Run Failed\.",
        r"Passed! +- Failed:|Test Run Successful\.",
    ),
    (
        "c",
        rf"\d+% tests passed, {_SOME} tests failed|The following tests FAILED",
        r"100% tests passed",
    ),
    ("", rf"\[ FAIL {_SOME} \| WARN ", rf"\[ FAIL 0 \| WARN .* PASS {_SOME} \]"),  # R
    (
        "",
        rf"{_PYTEST}{_SOME} (?:tests? )?failed{_PYTEST_END}|FAIL$|not ok \d+ (?!.*# TODO)"
        rf"|FAILED \| \d+ passed|Executed \d+ tests?, with {_SOME} failure"
        r"|.*Some tests failed\.$",
        rf"{_PYTEST}{_SOME} (?:tests? )?passed(?:{_PYTEST_END}| \([\d.]+m?s\))"
        rf"|{_SOME} tests?, 0 failures",
    ),
)
# The runner has found no test, which most runners call a success.
NO_TESTS = (
    r"(?m)\[no tests to run\]|\[no test files\]|^test result: ok\. 0 passed|^Summary \[.*\b0 passed"
    r"|^0 passing \(|^[#ℹ] (?:tests|pass) 0$|^0 pass$|^0 (?:examples|runs|tests), |^Tests run: 0,"
    r"|^Ran 0 tests "
    r"|^No tests? (?:files |were )?(?:found|executed|to run|matches|is av)"
    r"|^=* ?(?:\d+ (?:deselected|skipped|warnings?),? )+in |no tests ran in |^Executed 0 tests"
    r"|^Tests:?\s+(?:no tests|(\d+) skipped(?:, \1 total| \(\1\)))"
)
# These runners print such a line for each package, also when others have tests.
EACH_PACKAGE = r"\[no test|test result: "
# The runner itself never got as far as a test.
NO_RUNNER = (
    r"(?m)No module named '?(?:pytest|nose2?|tox|nox|coverage)'?$|: (?:command )?not found$"
    r"|command not found: |is not recognized as |Failed to spawn: |[Mm]issing script: "
    r"|Command \"[^\"]+\" not found|No rule to make target [`']?(?:test|check)"
    r"|ERROR: (?:file or directory )?not found: |error: unrecognized arguments: "
    r"|can't open file '|Error: no test specified|Is it installed\?"
    r"|^\S*sh: (?:line \d+: )?\S+: (?:No such file or directory|Permission denied)$"
    r"|\bcd:(?:\d+:)? .*(?:[Nn]o such file or directory|can't cd to)"
)
# The run was cut short from outside, which says nothing of the tests.
STOPPED = (
    r"(?i)\b(?:was|user) (?:rejected|denied|declined|cancell?ed|interrupted)|aborted by user"
    r"|(?:rejected|denied|interrupted) by\b|permission .* denied|command timed out"
    r"|tool call errored|timed out after \d+ seconds</exception>|^Command .* timed out after"
)
# A runner that is not known seems to have spoken, or a package manager has started its `test`.
TALK_OF_TESTS = (
    r"(?im)^\W*(?:all )?(?:\d+(?:/\d+)? )?(?:\w+ )?tests? (?:have )?(?:passed|succeeded|failed)\b"
    r"|^> \S+@\S* test\b"
)
# A failure of the tests only where tests were asked for: `make build` prints the same.
BUILD_FAILED = r"error: could not compile|\bBUILD FAIL(?:URE|ED)\b|COMPILATION ERROR"
CRASH = r"^AssertionError\b|^[\w.]+Error: |^make.*: \*\*\* .*Error \d|Segmentation fault"
# `GOOS=windows go test` shows that the tests compile. They cannot run here.
OTHER_MACHINE = "exec format error"
# A filter that finds no line fails, although the tests before it may have passed.
FILTERS = ("grep", "egrep", "rg")
