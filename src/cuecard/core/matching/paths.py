"""The trigger fields about a call's files."""

from __future__ import annotations

from cuecard.core.calls.paths import is_outside
from cuecard.core.matching import regexes
from cuecard.core.matching.globs import captures, plausible
from cuecard.core.matching.match import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import File
    from cuecard.core.matching.match import Binding, Match


def kind(kinds: Sequence[str], match: Match) -> bool:
    """A shell call is also an edit of the files that it writes, and so on."""
    event = match.event
    if event.kind in kinds and not (event.noticed or (event.family == "move" and event.files)):
        return True
    return match.keep_files([file for file in match.files if file.kind in kinds])


def pattern(globs: Sequence[str], match: Match) -> bool:
    kept = [file for file in match.files if binding_of(globs, file, match.scope) is not None]
    return match.keep_files(kept)


def exclude(globs: Sequence[str], match: Match) -> bool:
    if not match.files:
        return True
    kept = [file for file in match.files if binding_of(globs, file, match.scope) is None]
    return match.keep_files(kept)


def regex(patterns: Sequence[regexes.Regex], match: Match) -> bool:
    def is_found(file: File) -> bool:
        return any(regexes.find(patterns, form) is not None for form in _forms(file, match.scope))

    return match.keep_files([file for file in match.files if is_found(file)])


def committed(wanted: bool, match: Match) -> bool:
    facts = match.scene.facts
    return match.keep_files([f for f in match.files if known(facts.committed(f)) == wanted])


def binding_of(globs: Sequence[str], file: File, scope: str) -> Binding | None:
    """What the names stand for in the first glob that matches a file, or None if none does."""
    forms = _forms(file, scope)
    relative = forms[0] if scope else file.relative
    for glob in plausible(globs, "\n".join(forms)):
        # `./` starts at the project's root, so that the folders above it may be called anything.
        if glob.startswith("./*/") or (glob.startswith("./") and not is_outside(relative)):
            binding = captures(glob[2:], relative)
            if binding is not None:
                return binding
        for form in forms:
            binding = captures(glob, form)
            if binding is not None:
                return binding
    return None


def _forms(file: File, scope: str) -> Sequence[str]:
    """The spellings of a file's path, the one relative to the rule's folder first."""
    if scope:
        return (file.relative.removeprefix(f"{scope}/"),)
    return file.forms if file.forms[0] == file.relative else (file.relative, *file.forms)
