"""How a test run ended, read from what the runner printed.

This module imports `re`, so it is only imported after a command that may have run tests.
"""

from __future__ import annotations

import re

from cuecard.data import tests

_EDGE = 20_000  # characters read at each end of the output
_LINE = 400
_COLOURS = r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\(B"


class Report:
    """What a runner printed. A pipe hides the exit status, and some hosts never pass it on.

    Only whole summary lines count, so that a test which prints "3 failed logins" is no failure.
    """

    def __init__(self, output: str) -> None:
        if len(output) > 2 * _EDGE:
            output = f"{output[:_EDGE]}\n{output[-_EDGE:]}"
        lines = [line.strip()[:_LINE] for line in re.sub(_COLOURS, "", output).splitlines()]
        self.text = "\n".join(lines)
        bare = (re.sub(f"^(?:{tests.PREFIX})+ *", "", line) for line in lines)
        self._summaries = "\n".join(dict.fromkeys((*lines, *bare)))  # also without a prefix

    def summary(self) -> tuple[str, str]:
        """`failed`, `passed` or nothing, and the language of the runner that said so."""
        for language, failure, _ in tests.SUMMARIES:
            if re.search(f"(?m)^(?:{failure})", self._summaries):
                return "failed", language
        for language, _, success in tests.SUMMARIES:
            if re.search(f"(?m)^(?:{success})", self._summaries):
                return "passed", language
        return "", ""

    def talks_of_tests(self) -> bool:
        return bool(re.search(tests.TALK_OF_TESTS, self.text))

    def found_no_tests(self) -> bool:
        return bool(re.search(tests.NO_TESTS, self._summaries))

    def has_summary_for_each_package(self) -> bool:
        return bool(re.search(tests.EACH_PACKAGE, self.text))

    def never_started(self, status_is_good: bool) -> bool:
        """A script that ended well may have shrugged off an error, unless that came last."""
        return bool(
            re.search(tests.NOT_STARTED, self._last_line() if status_is_good else self.text)
        )

    def was_stopped(self) -> bool:
        return bool(re.search(tests.STOPPED, self.text[:1000]))

    def is_for_another_machine(self) -> bool:
        """`GOOS=windows go test` shows that the tests compile. They cannot run here."""
        return "exec format error" in self.text

    def crashed(self) -> bool:
        """Whether the build failed, or a script with no summary stopped at a failed assertion."""
        return bool(
            re.search(tests.BUILD_FAILED, self.text) or re.search(tests.CRASH, self._last_line())
        )

    def _last_line(self) -> str:
        return self.text.rstrip().rpartition("\n")[2]
