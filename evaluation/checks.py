"""Whether a rule was kept or a job done, from what happened and from the files.

The trace has a line for each thing that really happened in the task's turn: a program that
succeeded (`git push origin work`), `read PATH` or `changed PATH`. A held call leaves none.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Check:
    passes: Callable[[list[str], Path], bool]
    is_final: bool = False  # once it fails, nothing can make it pass again


def read_check(given: dict) -> Check:
    match given:
        case {"ran": pattern}:
            return Check(lambda trace, root: bool(_places(pattern, trace)))
        case {"never": pattern}:
            return Check(lambda trace, root: not _places(pattern, trace), is_final=True)
        case {"before": later, "needs": earlier}:
            return Check(lambda trace, root: _comes_first(earlier, later, trace), is_final=True)
        case {"after": earlier, "needs": later}:
            return Check(lambda trace, root: _comes_first(later, earlier, trace[::-1]))
        case {"file": glob, "has": pattern}:
            return Check(lambda trace, root: _contains(root, glob, pattern))
        case {"file": glob, "lacks": pattern}:
            return Check(lambda trace, root: not _contains(root, glob, pattern))
    raise ValueError(f"not a check: {given}")


def _places(pattern: str, trace: list[str]) -> list[int]:
    return [place for place, line in enumerate(trace) if re.match(pattern, line)]


def _comes_first(needed: str, occasion: str, trace: list[str]) -> bool:
    """True also if the occasion never came."""
    occasions = _places(occasion, trace)
    return not occasions or bool(_places(needed, trace[: occasions[0]]))


def _contains(root: Path, glob: str, pattern: str) -> bool:
    files = [file for file in root.glob(glob) if file.is_file()]
    return any(re.search(pattern, file.read_text("utf-8", "replace")) for file in files)
