"""Which skill is used: by a host's tool for that, by reading its file, or by the person."""

from __future__ import annotations

from cuecard.core.globs import any_match
from cuecard.core.rules import CALLS, field
from cuecard.core.update import Sense
from cuecard.data.tools import SKILL_NAMES, SKILL_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Event, File
    from cuecard.core.matching import Match


@field("globs", events=(*CALLS, "prompt"))
def _skill(globs: Sequence[str], match: Match) -> bool:
    """A glob for the name of a skill that is used, whatever the host calls that."""

    def is_wanted(name: str, plugins: Sequence[str]) -> bool:
        """Only a glob with a colon speaks of a plugin."""
        plain = [glob for glob in globs if ":" not in glob]
        qualified = [glob for glob in globs if ":" in glob]
        return any_match(plain, (name,)) or any_match(qualified, [f"{p}:{name}" for p in plugins])

    def is_its_file(file: File) -> bool:
        """A plugin is one of the folders above its skills."""
        *folders, name = (file.absolute or file.relative).split("/")
        is_skill = file.kind == "read" and name == "SKILL.md" and bool(folders)
        return is_skill and is_wanted(folders[-1], folders[:-1])

    if called := _called(match.event):
        *plugins, name = called.split(":")
        return is_wanted(name, plugins)
    return match.keep_files([file for file in match.files if is_its_file(file)])


def _called(event: Event) -> str:
    if event.name == "prompt":
        text = event.message.lstrip()
        if text.startswith("<command-"):  # as Claude Code records it
            text = text.partition("<command-name>")[2].partition("<")[0]
        text = text[1:] if text.startswith(("/", "$")) else ""
    elif event.names[0] in SKILL_TOOLS:
        values = [event.args.get(name) for name in SKILL_NAMES]
        text = next((value for value in values if isinstance(value, str)), "").removeprefix("/")
    else:
        return ""
    word = text.split(None, 1)[0] if text[:1].strip() else ""
    return "" if "/" in word else word  # a prompt may begin with a path


class Skills(Sense):
    fields = (_skill,)
