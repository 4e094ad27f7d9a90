"""The files and the new text in a patch: a unified diff, or the `*** Begin Patch` format."""

from __future__ import annotations

_NEW_FILE = "*** Add File"
_HEADERS = (_NEW_FILE, "*** Update File", "*** Delete File", "*** Move to")


class Change:
    """What a patch does to one file."""

    def __init__(self, path: str, is_new: bool) -> None:
        self.path, self.is_new = path, is_new
        self.added: list[str] = []
        self.removed: list[str] = []


def changes(patch: str) -> list[Change]:
    found: list[Change] = []
    before = ""
    for line in patch.split("\n"):
        header, _, path = line.partition(": ")
        if header in _HEADERS:
            found.append(Change(path.strip(), is_new=header == _NEW_FILE))
        elif line.startswith("+++ ") and before.startswith("--- "):
            old, new = _diff_path(before, "a/"), _diff_path(line, "b/")
            found.append(Change(new or old, is_new=not old))
        elif line.startswith("+") and found:
            found[-1].added.append(line[1:])
        elif line.startswith("-") and found:
            found[-1].removed.append(line[1:])
        before = line
    return [change for change in found if change.path]


def _diff_path(header: str, prefix: str) -> str:
    path = header[4:].partition("\t")[0].strip().strip('"')
    return "" if path == "/dev/null" else path.removeprefix(prefix)
