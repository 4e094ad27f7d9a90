"""Of the files that git could not bring back, which are someone's work?"""

from __future__ import annotations

from cuecard.core.calls.paths import is_under
from cuecard.core.losses import disposable, origins
from cuecard.core.losses.discards import IGNORED, OUT_OF_REACH, UNTRACKED
from cuecard.core.matching.globs import any_match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.losses.discards import Discard
    from cuecard.core.losses.earlier import Earlier
    from cuecard.core.scene import Scene

MAX_NAMED = 5


class Work:
    """Judges files as they will be once the earlier commands of a line have run."""

    def __init__(self, scene: Scene, earlier: Earlier, disposable_globs: Sequence[str]) -> None:
        self.scene, self.earlier = scene, earlier
        self._disposable_globs = disposable_globs

    def taken_at(self, target: str, discard: Discard, is_moved: bool) -> list[str] | None:
        """The first few files of work that a discard takes. None if git cannot be asked.

        `is_moved`: the line has moved the target to where it is discarded, so that is no copy.
        """
        facts = self.scene.facts
        unsaved = facts.unsaved(target, self.is_disposable)
        if unsaved is None:
            return None
        ignored = [path for path, letters in unsaved.items() if letters == IGNORED]
        of_tools = disposable.folders_of_tools(ignored)
        lost = []
        for path, letters in unsaved.items():
            if not discard.reaches(target, path, letters):
                continue
            if not is_moved and self.earlier.keeps_file(path, letters, discard):
                continue
            if discard.spares_new_folders and facts.in_untracked_folder(path):
                continue
            if letters == IGNORED and any(is_under(path, folder) for folder in of_tools):
                continue
            if self._is_work(path, letters, discard):
                lost.append(path)
            if len(lost) > MAX_NAMED:
                break
        return lost

    def is_scratch(self, path: str) -> bool:
        return origins.is_new(self.earlier.made, path) or self.is_disposable(path)

    def is_disposable(self, path: str) -> bool:
        return disposable.is_listed(path, self._disposable_globs, self.scene.setup.project)

    def is_disposable_branch(self, name: str) -> bool:
        return any_match(self._disposable_globs, (f"branch {name}",))

    def _is_work(self, path: str, letters: str, discard: Discard) -> bool:
        scene, made = self.scene, self.earlier.made
        if disposable.is_lock_file(path):
            return False
        is_built = letters == IGNORED and disposable.seems_built(
            path, by_name=discard.what == "files", by_pattern=bool(discard.names)
        )
        if is_built and path not in made:
            return False
        if origins.is_changed_by_others(scene, path):
            return path in made or not self.is_disposable(path)
        if is_built:
            return False
        is_tracked = letters not in (UNTRACKED, IGNORED, OUT_OF_REACH)
        if is_tracked and path not in made and origins.is_rewritten_when_clean(scene, path):
            return False
        if letters in (UNTRACKED, IGNORED) or "A" in letters:  # it is in no commit at all
            if self.is_scratch(path):
                return False
            return path in made or not origins.is_by_script(scene, path)
        origin = origins.origin_of(made, path)
        if origin is None:
            return not origins.is_new(made, path)
        return self._held_work_before(path, origin.earlier_text)

    def _held_work_before(self, path: str, earlier_text: int) -> bool:
        """Whether someone had changed a file before the agent did, and no commit has that."""
        if earlier_text == origins.UNKNOWN_TEXT:
            return False
        facts, file = self.scene.facts, origins.file_at(self.scene, path)
        if earlier_text == origins.text_digest(facts.committed_text(file)):
            return False
        return not facts.committed_since(file, self.scene.state.began)
