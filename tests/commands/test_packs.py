import json
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from cuecard.packs import Origin
from tests.support import cli, cli_json, reminder, write

COPY = Path(".cuecard/reminders/rules")


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    return subprocess.check_output([*command, *arguments], text=True).strip()


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change")
    return git(folder, "rev-parse", "HEAD")


def tree(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def record():
    return json.loads((COPY / ".pack.json").read_text())


def notes(*arguments):
    report = cli_json(*arguments)
    return (report if "add" in arguments else report[0])["notes"]


@pytest.fixture
def pack(tmp_path):
    folder = tmp_path / "rules"
    for name in ("a", "b", "c", "d", "e"):
        reminder(name, folder=folder)
    write(folder / "README.md", "# Rules")
    git(folder, "init", "-qb", "main")
    commit(folder)
    return folder


@pytest.mark.parametrize("spelling", ["{}", "file://{}", "{}/.git"])
def test_add_copies_and_records(pack, spelling):
    source = spelling.format(pack)
    assert cli_json("add", source, "--dry-run")["added"] == [f"{name}.md" for name in "abcde"]
    assert not Path(".cuecard").exists()
    assert cli("add", source).exit_code == 0
    assert (record()["origin"], record()["commit"]) == (source, git(pack, "rev-parse", "HEAD"))
    assert cli_json("why", "--no-builtins", "--path", "x.py")["fired"] == list("abcde")
    assert cli_json("check") == []
    before = tree()
    assert "up to date" in cli("update").stdout
    assert "up to date" in cli("add", source).stdout
    assert tree() == before


def test_update_never_touches_what_the_user_changed(pack):
    cli("add", f"file://{pack}")
    write(COPY / "a.md", (COPY / "a.md").read_bytes().replace(b"\n", b"\r\n"))  # git's doing
    mine = [reminder(name, text="Mine.", folder=COPY) for name in ("b", "d", "new")]
    (COPY / "e.md").unlink()
    for name in ("a", "b", "e", "new", "sub"):
        reminder(name, text="Newer.", folder=pack)
    git(pack, "rm", "-q", "c.md", "d.md")
    head = commit(pack)

    (report,) = cli_json("update")
    kept = ["b.md", "d.md", "e.md", "new.md"]
    done = [report[key] for key in ("added", "updated", "removed", "kept", "commit")]
    assert done == [["sub.md"], ["a.md"], ["c.md"], kept, head]
    assert cli_json("update")[0]["kept"] == kept
    assert all("Mine." in path.read_text() for path in mine)
    assert "Newer." in (COPY / "a.md").read_text()
    assert not (COPY / "e.md").exists()


@pytest.mark.parametrize("origin_changes", [False, True])
def test_every_update_tells_of_an_edit_and_how_to_undo_it(pack, origin_changes):
    cli("add", pack)
    write(COPY / "a.md", (COPY / "a.md").read_bytes().replace(b"\n", b"\r\n"))  # no edit
    reminder("b", text="Mine.", folder=COPY)
    (COPY / "c.md").unlink()
    if origin_changes:
        reminder("b", text="Newer.", folder=pack)
    for arguments in (["update"], ["update", "rules/b.md"], ["add", pack]):
        edited, deleted = notes(*arguments)
        assert edited.endswith("delete it and run `cuecard update rules/b.md`")
        assert deleted.endswith("run `cuecard update rules/c.md`")
        assert "Mine." in (COPY / "b.md").read_text()
    assert "rules/b.md stays in force" in cli("update").stderr

    (COPY / "b.md").unlink()
    assert cli_json("update", "rules/b.md", "--dry-run")[0]["added"] == ["b.md"]
    assert not (COPY / "b.md").exists()
    assert notes("update", "rules/b.md") == [deleted]
    assert (COPY / "b.md").read_text() == (pack / "b.md").read_text()
    reminder("b", text="Newest.", folder=pack)
    assert cli_json("update")[0]["updated"] == ["b.md"]


def test_an_edited_file_that_the_origin_dropped_is_told_of_until_it_is_deleted(pack):
    cli("add", pack)
    mine = reminder("b", text="Mine.", folder=COPY)
    (pack / "b.md").unlink()
    for _ in range(2):
        assert ["has it no more" in note for note in notes("update")] == [True]
    done = cli("update", "rules/b.md")
    assert (done.exit_code, "the pack has no file 'b.md'" in done.stderr) == (1, True)
    mine.unlink()
    assert notes("update") == []


# The real command, which dies without a chance to tidy up just before its nth change on the disk.
DOOMED = """
import os, signal, sys
from cuecard.commands import cli

left = int(sys.argv.pop(1))

def count(event, arguments):
    global left
    writes = event == "open" and arguments[2] & os.O_WRONLY
    if (writes or event in ("os.rename", "os.remove")) and ".cuecard" in str(arguments[0]):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

sys.addaudithook(count)
cli()
"""


def killed_at_each_step(*arguments):
    """Yields after each kill, with the project put back as it was before the next."""
    shutil.copytree(".cuecard", "../saved")
    for step in count():
        command = [sys.executable, "-c", DOOMED, str(step), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True)
        if done.returncode == 0:
            assert step > 3
            return
        assert done.stderr == b""
        assert cli("check", "--strict").exit_code == 0
        yield
        shutil.rmtree(".cuecard")
        shutil.copytree("../saved", ".cuecard")


def loaded():
    return cli_json("why", "--no-builtins", "--path", "x.py")["fired"]


def test_a_killed_add_leaves_no_pack_and_can_be_run_again(pack):
    COPY.parent.mkdir(parents=True)
    for _ in killed_at_each_step("add", pack):
        assert (loaded(), cli_json("update")) == ([], [])
        assert cli("add", pack).exit_code == 0
        assert (loaded(), os.listdir(COPY.parent)) == (list("abcde"), ["rules"])


def test_a_killed_update_is_finished_although_the_origin_has_moved_on(pack, tmp_path):
    cli("add", pack)
    mine = reminder("e", text="Mine.", folder=COPY).read_text()
    first = shutil.copytree(pack, tmp_path / "first")

    def publish(text):
        for name in "aef":
            reminder(name, text=text, folder=pack)

    publish("Second.")
    (pack / "b.md").rename(pack / "moved.md")
    (pack / "c.md").unlink()
    for _ in killed_at_each_step("update"):
        publish("Third.")
        shutil.copy(first / "c.md", pack)
        assert cli_json("update")[0]["kept"] == ["e.md"]
        assert (loaded(), os.listdir(COPY.parent)) == (list("abcdef"), ["rules"])
        assert all("Third." in (COPY / name).read_text() for name in ("a.md", "f.md"))
        assert ((COPY / "e.md").read_text(), "pending" in record()) == (mine, False)
        publish("Second.")
        (pack / "c.md").unlink()


@pytest.mark.parametrize("ref", ["v1", "long", "short"])
def test_a_ref_and_a_folder_within(pack, ref):
    reminder("old", folder=pack / "python/.cuecard/reminders")
    first = commit(pack)
    git(pack, "tag", "v1")
    reminder("newer", folder=pack / "python/.cuecard/reminders")
    commit(pack)
    ref = {"long": first, "short": first[:8]}.get(ref, ref)
    report = cli_json("add", f"file://{pack}", "--ref", ref, "--path", "python")
    assert (report["name"], report["added"], report["commit"]) == ("python", ["old.md"], first)
    assert cli_json("update")[0]["added"] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "neither a folder nor a git URL"),
        ([""], "name a folder"),
        (["file://{pack}/missing"], "cannot fetch"),
        (["ext::touch ran"], "not allowed"),
        (["--", "--upload-pack=touch ran"], "neither a folder"),
        (["{pack}", "--ref", "--upload-pack=touch ran"], "not a branch"),
        (["{pack}", "--ref", "v9"], "v9"),
        (["{pack}", "--path", ".."], "lies outside the pack"),
        (["{pack}", "--path", ".git/refs"], "found no reminders"),
        (["{pack}", "--name", "../x"], "use letters"),
    ],
)
def test_a_bad_source_changes_nothing(pack, arguments, cause):
    before = tree()
    done = cli("add", *(word.format(pack=pack) for word in arguments))
    assert done.exit_code != 0
    assert cause in done.stderr
    assert tree() == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\nname: z\ntriggers: [{knd: edit}]\n---\nText", "z.md:3:"),
        ("---\nname: a\ntriggers: [{kind: edit}]\n---\nText", "a.md has the same name"),
        (b"---\n\xff", "z.md:2:"),
    ],
)
def test_a_bad_pack_changes_nothing(pack, text, cause):
    cli("add", pack)
    before = tree()
    reminder("b", text="Newer.", folder=pack)
    write(pack / "z.md", text)
    for done in (cli("update"), cli("add", pack, "--name", "again")):
        assert (done.exit_code, cause in done.stderr) == (1, True)
    assert tree() == before


@pytest.mark.parametrize("spelling", ["{}", "file://{}"])
def test_links_and_odd_names_are_passed_over(pack, tmp_path, spelling):
    secret = reminder("secret", folder=tmp_path / "private")
    (pack / "link.md").symlink_to(secret)
    (pack / "folder").symlink_to(secret.parent)
    for name in ("x\\..\\up.md", "nul.md", "\x1b[2J.md", os.fsdecode(b"\xff.md"), ".pack.json"):
        write(pack / name, secret.read_text())
    commit(pack)
    done = cli("add", spelling.format(pack))
    assert (done.exit_code, done.stderr.count("is skipped")) == (0, 6)
    assert "\x1b" not in done.output
    assert sorted(os.listdir(COPY)) == [".pack.json", *(f"{name}.md" for name in "abcde")]


def test_a_shipped_record_or_link_reaches_nothing_outside_the_pack(pack, tmp_path):
    cli("add", pack)
    outside = write(tmp_path / "outside/a.md", (COPY / "a.md").read_text())
    checksum = record()["files"]["a.md"]
    named = dict.fromkeys([str(outside), "../../../../outside/a.md", "sub/a.md", "\0"], checksum)
    write(COPY / ".pack.json", json.dumps(record() | {"files": record()["files"] | named}))
    (COPY / "sub").symlink_to(outside.parent)
    reminder("new", folder=pack / "sub")
    before = tree(outside.parent)
    assert cli("update").exit_code == 0
    assert tree(outside.parent) == before


@pytest.mark.parametrize("damage", ["{", "[]", '{"format": 1}', '{"format": 2}'])
def test_a_damaged_record_does_not_stop_other_packs(pack, tmp_path, damage):
    cli("add", pack)
    cli("add", reminder("z", folder=tmp_path / "second").parent)
    write(COPY / ".pack.json", damage)
    done = cli("update")
    assert (done.exit_code, ".pack.json" in done.stderr, "second" in done.stdout) == (1, True, True)


def test_the_projects_own_reminders_and_folders_win(pack):
    reminder("a", text="Mine.")
    reminder("loop", folder=pack)
    report = cli_json("add", pack)
    assert "a.md" not in report["added"]
    assert "loop.md overrides the built-in reminder 'loop'" in report["notes"]
    assert cli_json("check") == []
    reminder("x", folder=".cuecard/reminders/own")
    assert "exists already" in cli("add", pack, "--name", "own").stderr


def test_a_folder_in_the_project_is_recorded_from_its_root(monkeypatch):
    reminder("a", folder="tools/rules")
    with monkeypatch.context() as moved:
        moved.chdir("tools")
        cli("add", "rules")
    assert (record()["origin"], cli("update").exit_code) == ("./tools/rules", 0)


def test_a_token_is_not_recorded():
    assert Origin("https://me:t@ken@host/a.git").public().location == "https://host/a.git"
    assert Origin("ssh://git@host/a.git").public().location == "ssh://git@host/a.git"


@pytest.mark.skipif(not hasattr(os, "getpgrp"), reason="needs process groups")
def test_git_stays_where_it_can_ask_for_a_password(tmp_path, monkeypatch):
    ssh = write(tmp_path / "ssh.py", "import os, sys; sys.exit(f'group {os.getpgrp()}')")
    monkeypatch.setenv("GIT_SSH_COMMAND", f"{sys.executable} {ssh}")
    assert f"group {os.getpgrp()}" in cli("add", "git@example.invalid:rules.git").stderr
