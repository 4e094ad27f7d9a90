"""How a test run ended, read from what the runner printed.

This module imports `re`, so it is only imported after a command that may have run tests.
"""

import re
from collections.abc import Sequence

from cuecard.core.events import Command
from cuecard.data import reports
from cuecard.data.tests import FAILED, NOT_STARTED, PASSED, UNKNOWN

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
        bare = (re.sub(f"^(?:{reports.PREFIX})+ *", "", line) for line in lines)
        self._summaries = "\n".join(dict.fromkeys((*lines, *bare)))  # also without a prefix
        self.said, self.language = self._summary()

    def _summary(self) -> tuple[str, str]:
        """`failed`, `passed` or nothing, and the language of the runner that said so."""
        for language, failure, _ in reports.SUMMARIES:
            if re.search(f"(?m)^(?:{failure})", self._summaries):
                return FAILED, language
        for language, _, success in reports.SUMMARIES:
            if re.search(f"(?m)^(?:{success})", self._summaries):
                return PASSED, language
        return "", ""

    def talks_of_tests(self) -> bool:
        return bool(re.search(reports.TALK_OF_TESTS, self.text))

    def result(self, ok: bool | None, later: Sequence[Command], may_be_unreached: bool) -> str:
        """For a command that is known to run tests. `later` are those after it in its line.

        Empty if it `may_be_unreached`, and the line seems to have ended before it.
        """
        if self.said == PASSED and ok is False and not later:
            return FAILED  # such as too little coverage, or a second suite that crashed
        if self.said == FAILED and reports.OTHER_MACHINE in self.text:
            return UNKNOWN
        return self.said or self._without_summary(ok, later, may_be_unreached)

    def _without_summary(
        self, ok: bool | None, later: Sequence[Command], may_be_unreached: bool
    ) -> str:
        text, last_line = self.text, self.text.rstrip().rpartition("\n")[2]
        status_is_good = ok and not later
        is_filtered = any(command.program in reports.FILTERS for command in later)
        if re.search(reports.STOPPED, text[:1000]):
            return UNKNOWN
        if re.search(reports.NO_TESTS, self._summaries):
            # A pipe may have cut off the summaries of other packages.
            is_cut = is_filtered or any(command.program in ("head", "tail") for command in later)
            return UNKNOWN if is_cut and re.search(reports.EACH_PACKAGE, text) else NOT_STARTED
        # A script that ended well may have shrugged off an error, unless that came last.
        if re.search(reports.NO_RUNNER, last_line if status_is_good else text):
            return NOT_STARTED
        if status_is_good:
            return PASSED
        if ok is not False:
            crashed = re.search(reports.BUILD_FAILED, text) or re.search(reports.CRASH, last_line)
            return FAILED if crashed else UNKNOWN
        if text and may_be_unreached:
            return ""
        return UNKNOWN if is_filtered else FAILED
