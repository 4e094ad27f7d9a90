"""How a test run ended, read from what the runner printed.

A pipe hides the exit status, and some hosts never pass it on. Only whole summary lines count, so
that a test which prints "3 failed logins" is no failure. This module imports `re`, so it is only
imported after a command that may have run tests.
"""

from __future__ import annotations

import re

_EDGE = 20_000  # characters read at each end of the output
_LINE = 400
_COLOURS = r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\(B"
# What CI logs, task runners and compose put before each line: `[test] `, `api:test: `, `web-1 | `.
_PREFIX = r"\d{4}-\d\d-\d\dT[\d:.]+Z |\[[\w:@/ -]+\] |[\w@/.-]+[: ]test[\w:-]*: |[\w.-]+ +\| "
_SOME = r"[1-9]\d*"
_PYTEST = r"(?:=+ )?(?:\d+ [a-z ]+, )*"
_PYTEST_END = r"(?:, \d+ [a-z ]+)*(?: in [\d.]+ ?s.*| =+|$)"

# (language, a line that says "failed", a line that says "passed"). No language: many print it.
_SUMMARIES = (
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
        r"ok\s+\S+\s+(?:[\d.]+s|\(cached)",
    ),
    (
        "rust",
        rf"test result: FAILED|error: test failed|Summary \[.*\b{_SOME} failed",
        r"test result: ok\.|Summary \[.* passed",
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
# The runner itself never got as far as a test.
_NOT_STARTED = (
    r"(?m)No module named '?(?:pytest|nose2?|tox|nox|coverage)'?$|: (?:command )?not found$"
    r"|command not found: |is not recognized as |Failed to spawn: |[Mm]issing script: "
    r"|Command \"[^\"]+\" not found|No rule to make target [`']?(?:test|check)"
    r"|no tests ran in |ERROR: (?:file or directory )?not found: |error: unrecognized arguments: "
    r"|^Ran 0 tests in |^No tests? (?:files )?found|^=* ?\d+ deselected(?:, \d+ warnings?)? in "
    r"|can't open file '|Error: no test specified|Is it installed\?"
    r"|^\S*sh: (?:line \d+: )?\S+: (?:No such file or directory|Permission denied)$"
)
# The run was cut short from outside, which says nothing of the tests.
_STOPPED = (
    r"(?i)\b(?:was|user) (?:rejected|denied|declined|cancell?ed|interrupted)|aborted by user"
    r"|(?:rejected|denied|interrupted) by\b|permission .* denied|command timed out"
    r"|tool call errored|timed out after \d+ seconds</exception>|^Command .* timed out after"
)
# A runner that is not known seems to have spoken, or a package manager has started its `test`.
_TALK_OF_TESTS = (
    r"(?im)^\W*(?:all )?(?:\d+(?:/\d+)? )?(?:\w+ )?tests? (?:have )?(?:passed|succeeded|failed)\b"
    r"|^> \S+@\S* test\b"
)
# A failure of the tests only where tests were asked for: `make build` prints the same.
_BUILD_FAILED = r"error: could not compile|\bBUILD FAIL(?:URE|ED)\b|COMPILATION ERROR"
_CRASH = r"^AssertionError\b|^[\w.]+Error: |^make.*: \*\*\* .*Error \d|Segmentation fault"


class Report:
    """What a runner printed."""

    def __init__(self, output: str) -> None:
        if len(output) > 2 * _EDGE:
            output = f"{output[:_EDGE]}\n{output[-_EDGE:]}"
        self.lines = [line.strip()[:_LINE] for line in re.sub(_COLOURS, "", output).splitlines()]
        self.text = "\n".join(self.lines)

    def summary(self) -> tuple[str, str]:
        """`failed`, `passed` or nothing, and the language of the runner that said so."""
        bare = (re.sub(f"^(?:{_PREFIX})+ *", "", line) for line in self.lines)
        text = "\n".join(dict.fromkeys((*self.lines, *bare)))
        for language, failure, _ in _SUMMARIES:
            if re.search(f"(?m)^(?:{failure})", text):
                return "failed", language
        for language, _, success in _SUMMARIES:
            if re.search(f"(?m)^(?:{success})", text):
                return "passed", language
        return "", ""

    def talks_of_tests(self) -> bool:
        return bool(re.search(_TALK_OF_TESTS, self.text))

    def never_started(self, status_is_good: bool) -> bool:
        """A script that ended well may have shrugged off an error, unless that came last."""
        return bool(re.search(_NOT_STARTED, self._last_line() if status_is_good else self.text))

    def was_stopped(self) -> bool:
        return bool(re.search(_STOPPED, self.text[:1000]))

    def is_for_another_machine(self) -> bool:
        """`GOOS=windows go test` shows that the tests compile. They cannot run here."""
        return "exec format error" in self.text

    def crashed(self) -> bool:
        """Whether the build failed, or a script with no summary stopped at a failed assertion."""
        return bool(re.search(_BUILD_FAILED, self.text) or re.search(_CRASH, self._last_line()))

    def _last_line(self) -> str:
        return self.text.rstrip().rpartition("\n")[2]
