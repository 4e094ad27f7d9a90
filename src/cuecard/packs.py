"""Packs of reminders: where they come from, what they hold, and their installed copies."""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from cuecard import places
from cuecard.core.text import decoded
from cuecard.engine import Engine
from cuecard.loading import reminder as reminders
from cuecard.loading import saving
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import Reminder
from cuecard.loading.shapes import suggestion
from cuecard.loading.sources import is_ignored
from cuecard.loading.textfiles import read_text
from cuecard.workspace.git_process import POINTERS, git_program
from cuecard.workspace.processes import ProgramError, output_of

# Where a pack comes from: a folder, or a git repository.

GIT_SECONDS = 120
# An origin may come from a cloned repository's record, and git's `ext::` runs a command.
_PROTOCOLS = "https:http:ssh:git:file"
_URL = re.compile(r"\w[\w+.-]*://|[\w.@-]{2,}:")  # also `git@host:path`, but not `C:\path`
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


class PackError(Exception):
    """The pack cannot be added or renewed. Nothing was changed."""


@dataclass(frozen=True)
class Origin:
    location: str  # a git URL, or a folder (if relative, to the project)
    ref: str = ""  # a branch, tag or commit
    path: str = ""  # the pack's folder within the location

    @classmethod
    def given(cls, source: str, ref: str, path: str) -> "Origin":
        if _URL.match(source) or not source:
            return cls(source, ref, path)
        folder, project = Path(source).expanduser().resolve(), _project().resolve()
        if folder.is_relative_to(project):  # so that it holds in every clone
            return cls("./" + folder.relative_to(project).as_posix(), ref, path)
        return cls(str(folder), ref, path)

    def public(self) -> "Origin":
        """Without a password or token, since the record is committed."""
        if self.location.startswith(("http://", "https://")):
            return replace(self, location=_CREDENTIALS.sub("", self.location, count=1))
        return self

    def default_name(self) -> str:
        parts = re.split(r"[/\\:]", f"{self.public().location}/{self.path}")
        telling = [part for part in parts if part not in ("", ".", ".git", ".cuecard", "reminders")]
        last = telling[-1].removesuffix(".git") if telling else ""
        return re.sub(r"[^\w.-]+", "-", last).strip(".-")[:60] or "pack"


def _project() -> Path:
    return Path(places.nearest_project("."))


@contextmanager
def _opened(origin: Origin) -> Iterator[tuple[Path, str | None]]:
    """A folder with the origin's files, and its commit if it has one."""
    if not origin.location or "\0" in origin.location + origin.ref + origin.path:
        raise PackError("name a folder or a git URL")
    source = origin.location
    if not _URL.match(source):
        folder = _project() / source
        if not folder.is_dir():
            raise PackError(f"{source} is neither a folder nor a git URL")
        bare = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
        if not bare and not origin.ref:
            yield folder, _commit_if_any(folder)
            return
        source = str(folder.resolve())
    with tempfile.TemporaryDirectory(prefix="cuecard-", ignore_cleanup_errors=True) as temporary:
        try:
            commit = _check_out(source, origin.ref, Path(temporary))
        except PackError as error:
            raise PackError(f"cannot fetch {origin.public().location}: {error}") from None
        yield Path(temporary), commit


def _check_out(url: str, ref: str, folder: Path) -> str:
    if not re.fullmatch(r"(\w[\w./+@-]*)?", ref):
        raise PackError(f"'{ref}' is not a branch, tag or commit")
    _git(folder, "init", "--quiet", "--template=")
    try:
        _git(folder, "fetch", "--quiet", "--depth=1", "--", url, ref or "HEAD")
        wanted = "FETCH_HEAD"
    except PackError as error:
        # A plain web server cannot send one commit alone, and no server takes a short commit id.
        if "shallow" not in str(error) and not re.fullmatch(r"[0-9a-f]{4,64}", ref):
            raise
        _git(folder, "fetch", "--quiet", "--update-head-ok", "--", url, "HEAD", "+refs/*:refs/*")
        wanted = ref or "FETCH_HEAD"
    _git(folder, "checkout", "--quiet", "--force", "--detach", wanted, "--")
    return _git(folder, "rev-parse", "HEAD")


def _commit_if_any(folder: Path) -> str | None:
    try:
        return _git(folder, "rev-parse", "--verify", "HEAD")
    except PackError:
        return None


def _git(folder: Path, *arguments: str) -> str:
    env = {name: value for name, value in os.environ.items() if name not in POINTERS}
    env |= {"GIT_ALLOW_PROTOCOL": _PROTOCOLS, "GIT_LFS_SKIP_SMUDGE": "1", "LC_ALL": "C"}
    if not sys.stdin.isatty():
        env["GIT_TERMINAL_PROMPT"] = "0"  # a mistyped address looks like a private repository
    command = [git_program(), "-C", str(folder), "-c", f"core.hooksPath={os.devnull}", *arguments]
    try:
        return decoded(output_of(command, env, b"", GIT_SECONDS, may_prompt=True)).strip()
    except TimeoutError:
        raise PackError(f"git did not finish in {GIT_SECONDS} seconds") from None
    except OSError:
        raise PackError("git is not installed, or cannot be started") from None
    except ProgramError as error:
        first_line = str(error).partition("\n")[0].removeprefix("fatal: ")
        raise PackError(_CREDENTIALS.sub("", first_line) or f"git {arguments[0]} failed") from None


# Read a pack. Only valid reminder files are taken from it, and no link is followed.

MAX_FILES = 2000
_USUAL_FOLDERS = (".cuecard/reminders", "reminders")
# A project is checked out on every system, so a name must be legal on all of them.
_UNPORTABLE = re.compile(r'[\\:*?"<>|]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)


@dataclass
class PackFile:
    text: str
    reminder: Reminder


def _read_pack(checkout: Path, path: str, notes: list[str]) -> dict[str, PackFile]:
    """The reminders, by their path in the pack. What is skipped is added to `notes`."""
    root = checkout / path
    folder = next((root / name for name in _USUAL_FOLDERS if (root / name).is_dir()), root)
    if not places.is_inside(str(folder), str(checkout)):
        raise PackError("the folder of reminders lies outside the pack")
    if not folder.is_dir():
        raise PackError(f"the pack has no folder '{path}'")
    if (root / places.PROJECT_SETTINGS).exists():
        notes.append(f"{places.PROJECT_SETTINGS} is not copied: a pack cannot change your settings")
    files: dict[str, PackFile] = {}
    errors: list[Problem] = []
    for name in _markdown_files(folder, "", notes):
        try:
            text = read_text(str(folder / name))
        except Problem as problem:
            errors.append(Problem(name, problem.line, problem.cause))
            continue
        if folder == root and not text.lstrip().startswith("---"):
            notes.append(f"{name} is skipped: it has no front matter")
            continue
        reminder, problems = reminders.parse(text, name)
        errors += [problem for problem in problems if problem.severity == "error"]
        if reminder:
            files[name] = PackFile(text, reminder)
        if len(files) + len(errors) > MAX_FILES:
            raise PackError(f"the pack has too many files: the limit is {MAX_FILES:,}")
    errors += _clashes(files)
    if errors:
        raise PackError("\n  ".join(["the pack has mistakes:", *map(str, errors[:20])]))
    if not files:
        raise PackError("\n  ".join(["found no reminders in the pack", *notes[:20]]))
    return files


def _markdown_files(folder: Path, prefix: str, notes: list[str]) -> Iterator[str]:
    if prefix.count("/") > 20:
        raise PackError(f"the pack's folders are nested too deeply: {prefix}")
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        name = prefix + entry.name
        if is_ignored(entry.name) or entry.name == "node_modules":
            continue
        if entry.is_symlink():
            notes.append(f"{name!r} is skipped: it is a link")
        elif not entry.is_dir() and not name.lower().endswith(".md"):
            continue
        elif not _is_portable(entry.name):
            notes.append(f"{name!r} is skipped: some operating systems do not allow its name")
        elif entry.is_dir():
            yield from _markdown_files(Path(entry.path), name + "/", notes)
        elif entry.is_file():
            yield name


def _is_portable(name: str) -> bool:
    # The length leaves room for a temporary file's suffix.
    return name.isprintable() and len(name.encode()) <= 200 and not _UNPORTABLE.search(name)


def _clashes(files: dict[str, PackFile]) -> Iterator[Problem]:
    by_path: dict[str, str] = {}
    by_name: dict[str, str] = {}
    for path, file in files.items():
        other = by_path.setdefault(unicodedata.normalize("NFC", path).casefold(), path)
        if other != path:
            yield Problem(path, 1, f"on some systems this is the same file as {other}")
        other = by_name.setdefault(file.reminder.name, path)
        if other != path:
            yield Problem(path, file.reminder.line("name"), f"{other} has the same name")


# A pack's copy in a project: its record, and bringing the files up to date.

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
class Report:
    name: str
    origin: str
    commit: str | None
    notes: list[str]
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
        files = {**document["files"]}
        # A run was cut short. What it got done is the pack's text, and no edit.
        for name, checksum in {**document.get("pending", {})}.items():
            if _checksum_on_disk(folder, name) == checksum:
                files[name] = checksum
        return Record(origin, document["commit"], {n: c for n, c in files.items() if c})
    except json.JSONDecodeError as error:
        raise PackError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (LookupError, TypeError, RecursionError):
        raise PackError(
            f"{path}:1: this is not a pack's record; delete the pack's folder and add it again"
        ) from None


def record_for(folder: Path, origin: Origin) -> Record:
    """Adding a pack again renews it, perhaps from another branch or tag."""
    if not os.path.lexists(folder):
        return Record(origin)
    if (folder / RECORD).is_file() and not folder.is_symlink():
        record = read_record(folder)
        if (record.origin.location, record.origin.path) == (origin.public().location, origin.path):
            return Record(origin, files=record.files)
    advice = "move it away, or choose another name with --name"
    raise PackError(f"{places.short(str(folder))} exists already; {advice}")


def renew(
    engine: Engine, folder: Path, record: Record, dry_run: bool, back: Sequence[str] = ()
) -> Report:
    """Bring a pack's folder up to date. `back` names deleted files that are wanted again."""
    notes: list[str] = []
    with _opened(record.origin) as (checkout, commit):
        files = _read_pack(checkout, record.origin.path, notes)
    files = _without_taken_names(engine, files, folder, record, notes)
    texts = {path: file.text for path, file in files.items()}
    for path in back:
        if path not in texts:
            raise PackError(f"the pack has no file '{path}'{suggestion(path, texts)}")
        if not os.path.lexists(folder / path):
            record.files.pop(path, None)
    report = Report(folder.name, record.origin.public().location, commit, notes)
    _compare(folder, record, texts, report)
    if not dry_run:
        _apply(folder, replace(record, commit=commit), texts, report)
    if any(files[path].reminder.fields.get("run") for path in (*report.added, *report.updated)):
        notes.append("it has commands to run; new ones stay off until you run `cuecard trust`")
    return report


def _without_taken_names(
    engine: Engine, files: dict[str, PackFile], folder: Path, record: Record, notes: list[str]
) -> dict[str, PackFile]:
    """The project's own reminders win over a pack's."""
    scope = str(folder.parent) + os.sep
    others = {
        item.reminder.name: item
        for item in engine.library.listed()
        if item.layer != "project" or item.reminder.source.startswith(scope)
        if not Path(item.reminder.source).is_relative_to(folder)
    }
    free = {}
    for path, file in files.items():
        name = file.reminder.name
        other = others.get(name)
        if other and other.layer == "project":
            owner = places.short(other.reminder.source)
            notes.append(f"{path} is skipped: {owner} already has the name '{name}'")
            continue
        if other and path not in record.files:
            notes.append(f"{path} overrides the {other.layer} reminder '{name}'")
        free[path] = file
    if not free and not record.files:
        raise PackError(
            "\n  ".join(["this project already has all of the pack's reminders", *notes[:20]])
        )
    return free


def _compare(folder: Path, record: Record, texts: dict[str, str], report: Report) -> None:
    """Note what it takes to bring the folder to `texts`. An edited or deleted file stays so."""
    for name in sorted({*record.files, *texts}):
        copied, present = record.files.get(name), _checksum_on_disk(folder, name)
        wanted = _checksum(texts[name]) if name in texts else None
        if present not in (copied, wanted):
            report.notes.append(_about_own_change(f"{folder.name}/{name}", present, wanted))
        if wanted in (copied, present):
            continue
        if present != copied or present == _NOT_OURS:
            report.kept.append(name)
        elif present is None:
            report.added.append(name)
        elif wanted is None:
            report.removed.append(name)
        else:
            report.updated.append(name)


def _about_own_change(path: str, present: str | None, wanted: str | None) -> str:
    if wanted is None:
        return f"your edited {path} stays in force; the pack has it no more, so you may delete it"
    command = f"`cuecard update {shlex.quote(path)}`"
    if present is None:
        return f"{path} stays deleted; to get it back, run {command}"
    return f"your edited {path} stays in force; for the pack's text, delete it and run {command}"


def _apply(folder: Path, record: Record, texts: dict[str, str], report: Report) -> None:
    """A run that is cut short can be finished by the next.

    So a new pack is written in a hidden folder, from which nothing loads, and moves as a whole.
    In an update, the record first says what is about to change.
    """
    is_new = not folder.exists()
    target = folder.with_name(f".{folder.name}.partial") if is_new else folder
    written = [*report.updated, *report.added]  # an update may free a reminder's name
    checksums = {name: _checksum(text) for name, text in texts.items() if name not in report.kept}
    checksums |= {name: record.files[name] for name in report.kept if name in record.files}
    pending = {name: checksums.get(name) for name in (*report.removed, *written)}
    if is_new:
        shutil.rmtree(target, ignore_errors=True)
    elif pending:
        saving.save(folder / RECORD, _record_text(record, pending=pending))
    for name in report.removed:
        (target / name).unlink()
    for name in written:
        saving.save(target / name, texts[name])
    saving.save(target / RECORD, _record_text(replace(record, files=checksums)))
    if is_new:
        target.rename(folder)


def _record_text(record: Record, **more: object) -> str:
    origin = record.origin.public()
    document = {
        "format": FORMAT,
        "origin": origin.location,
        "ref": origin.ref,
        "path": origin.path,
        "commit": record.commit,
        "files": dict(sorted(record.files.items())),
    }
    return json.dumps(document | more, indent=2) + "\n"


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
