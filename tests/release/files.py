"""A release's files as one JSON document, with stand-ins for the folders of the machine."""

import json
import os
import subprocess
import sys
import zipfile
from hashlib import sha256
from pathlib import Path
from zlib import crc32

from tests.conftest import missing, program
from tests.support import ROOT, reminder, write

HERE = Path(__file__).parent
RELEASES = sorted(HERE.glob("v[0-9]*"))
RELEASED = ("603276a", "e8d3a9b")  # the commits of the earlier releases


def checkout_of(commit, folder, *paths):
    archive = folder.with_suffix(".zip")
    command = [program("git"), "archive", "-o", archive, commit, *paths]
    if subprocess.run(command, cwd=ROOT, capture_output=True).returncode:
        missing(f"the commit {commit}")
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder)
    return folder


def having(name):
    return [release for release in RELEASES if (release / name).exists()]


def _folders():
    """The stand-in of each folder. Tests and the recorder both run in the project."""
    return {
        "/the-project": Path.cwd(),
        "/the-home": Path.home(),
        "/the-state": Path(os.environ["CUECARD_HOME"]),
        "/the-programs": Path(sys.executable).parent,
    }


def _stand_ins():
    found = {name: folder.as_posix() for name, folder in _folders().items()}
    # Trust, receipts and personal files are named by a digest of a path, as part of their format.
    found["trust/DIGEST"] = f"trust/{_digest(Path.cwd().resolve())[:32]}"
    key = os.fsencode(Path.cwd().resolve() / ".git")
    found["projects/DIGEST"] = f"projects/{crc32(key):08x}{crc32(key[::-1]):08x}"
    for label, base in (("PROJECT", Path.cwd()), ("HOME", Path.home())):
        for name in ".claude .codex .gemini .qwen .github .copilot .cursor .opencode".split():
            found[f"DIGEST-{label}{name}"] = _digest(base / name)[:24]
    found["DIGEST-HOME.config-opencode"] = _digest(Path.home() / ".config" / "opencode")[:24]
    return found


def _digest(path):
    return sha256(os.fsencode(path)).hexdigest()


def portable(text):
    for stand_in, real in _stand_ins().items():
        text = text.replace(real, stand_in)
    return text


def local(text):
    for stand_in, real in _stand_ins().items():
        text = text.replace(stand_in, real)
    return text


def moved(files, convert):
    """The same files with other folders: `convert` is `portable` or `local`.

    `install` seals a plugin in its last line, and each settings file in its receipt. Where the
    sealed text names a folder, the seal changes with it.
    """
    originals = {convert(path): "\n".join(lines) for path, lines in files.items()}
    texts = {path: convert(text) for path, text in originals.items()}
    for sealed_part in (_without_last_line, str):
        for path, original in originals.items():
            old, new = _seal(sealed_part(original)), _seal(sealed_part(texts[path]))
            texts = {name: text.replace(old, new) for name, text in texts.items()}
    return {path: text.split("\n") for path, text in texts.items()}


def _without_last_line(text):
    return "".join(text.splitlines(keepends=True)[:-1])


def _seal(text):
    return sha256(text.encode()).hexdigest()[:24]


def present(*folders):
    """The lines of each file in these folders, by its path."""
    paths = sorted(path for folder in folders for path in Path(folder).absolute().rglob("*"))
    return {
        path.as_posix(): path.read_bytes().decode().split("\n")
        for path in paths
        if path.is_file() and ".git" not in path.parts
    }


def put_back(files):
    for path, lines in files.items():
        write(path, "\n".join(lines))


def save(path, document):
    write(path, portable(json.dumps(document, indent=1, ensure_ascii=False)) + "\n")


def load(path):
    return json.loads(local(path.read_text("utf-8")))


def hold_every_hard_reset():
    """As the built-in did in the first two releases. Today it would ask git what is at stake."""
    reminder("destructive-command", "triggers: [{event: before_tool, command: git reset --hard}]")
