"""A pack's copy in a project: its record, and bringing the files up to date."""

import json
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from cuecard import places
from cuecard.commands.packs.origins import Origin, PackError
from cuecard.loading.problems import Problem
from cuecard.loading.textfiles import read_text

# It is kept with the files, so that deleting the folder removes the whole pack.
RECORD = ".pack.json"
FORMAT = 1
_NOT_OURS = "not ours"  # in place of a checksum: a link, a folder or an unreadable file


@dataclass
class Record:
    origin: Origin
    commit: str | None = None
    files: dict[str, str] = field(default_factory=dict)  # the checksum of each, as it was copied


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # changed both here and in the origin


def read_record(folder: Path) -> Record:
    path = folder / RECORD
    try:
        document = json.loads(read_text(str(path)))
        if document["format"] != FORMAT:
            raise PackError(f"{path} was written by a newer cuecard; upgrade cuecard")
        origin = Origin(*(str(document[key]) for key in ("origin", "ref", "path")))
        return Record(origin, document["commit"], {**document["files"]})
    except json.JSONDecodeError as error:
        raise PackError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (LookupError, TypeError, RecursionError):
        raise PackError(
            f"{path}:1: this is not a pack's record; delete the pack's folder and add it again"
        ) from None


def compare(folder: Path, record: Record, texts: dict[str, str]) -> Changes:
    """What it takes to bring the folder to `texts`. A file that was edited or deleted stays so."""
    changes = Changes()
    for name in sorted({*record.files, *texts}):
        copied, present = record.files.get(name), _checksum_on_disk(folder, name)
        wanted = _checksum(texts[name]) if name in texts else None
        if wanted in (copied, present):
            continue
        if present != copied or present == _NOT_OURS:
            changes.kept.append(name)
        elif present is None:
            changes.added.append(name)
        elif wanted is None:
            changes.removed.append(name)
        else:
            changes.updated.append(name)
    return changes


def apply(folder: Path, record: Record, texts: dict[str, str], changes: Changes) -> None:
    """The record is written last, so a run that is cut short is finished by the next."""
    for name in changes.removed:
        (folder / name).unlink()
    for name in (*changes.added, *changes.updated):
        _write(folder / name, texts[name])
    checksums = {name: _checksum(text) for name, text in texts.items() if name not in changes.kept}
    checksums |= {name: record.files[name] for name in changes.kept if name in record.files}
    origin = record.origin.public()
    document = {
        "format": FORMAT,
        "origin": origin.location,
        "ref": origin.ref,
        "path": origin.path,
        "commit": record.commit,
        "files": dict(sorted(checksums.items())),
    }
    _write(folder / RECORD, json.dumps(document, indent=2) + "\n")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    places.write_atomically(str(path), text.encode(), mode=0o666)


def _checksum(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]


def _checksum_on_disk(folder: Path, name: str) -> str | None:
    """Of the text and not the bytes, since git may have changed the line ends."""
    path = folder.resolve() / name
    try:
        # A cloned repository's record can name any path, and its folder can hold links.
        if path.resolve() != path or not path.is_relative_to(folder.resolve()):
            return _NOT_OURS
        return _checksum(read_text(str(path))) if path.exists() else None
    except (Problem, OSError, ValueError, RuntimeError):
        return _NOT_OURS
