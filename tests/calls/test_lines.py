"""Where the commands of a line run, and what they touch, in each shell."""

import ntpath
import posixpath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.calls import commands, effects, shell
from cuecard.calls.edits import added_text
from cuecard.core import paths
from tests.calls.support import call, files, line


@pytest.mark.parametrize(
    ("text", "folder"),
    [
        ("x", ""),
        ("cd a && cd b && x", "a/b"),
        ("(cd a && make); x", ""),
        ("cd a; cd -; x", ""),
        ("pushd a; pushd b; popd; x", "a"),
        ("y $(cd a); x", ""),
        ("bash -c 'cd a'; x", ""),
        ("cd a; bash -c 'cd b; x'", "a/b"),
        ("cd a; git -C ../b commit -C HEAD", "b"),
        ("cd /p/a; x", "a"),
        ("cd /p; x", ""),
        ("cd ..; x", "/"),
        ("cd /pp; x", "/pp"),
        ('D=a; cd "$D/b"; x', "a/b"),
        ("cd $D; x", "$D"),
        ("make test -C a", "a"),
    ],
)
def test_the_folder_that_a_command_runs_in(text, folder):
    event = line(text)
    assert event.commands[-1].folder == event.folder == folder


@pytest.mark.parametrize("name", ["workdir", "dir_path", "directory", "working_directory"])
def test_a_call_may_name_its_folder(name):
    event = call("run_shell_command", command="cat a", **{name: "web"})
    assert (event.folder, event.files[0].absolute) == ("web", "/p/web/a")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("grep -A 3 KEY .env; grep -q KEY b; rg -e x c", [("search", ".env"), ("search", "c")]),
        ("for f in a b; do rm $f.py; done", [("delete", "a.py"), ("delete", "b.py")]),
        ("cat {a,b} $HOME/c", [("read", "a"), ("read", "b"), ("read", "~/c")]),
        ("cp a b dir", [("edit", "dir/a"), ("edit", "dir/b")]),
        ("git -C a diff > out", [("edit", "out")]),
        ("docker exec web sh -c 'rm -r /data; echo > x' > log", [("edit", "log")]),
        ("perl -Mstrict -e x a; perl -pi -e x b", [("edit", "b")]),
    ],
)
def test_files_of_a_line(text, expected):
    assert files(line(text)) == expected


@pytest.mark.parametrize(
    ("text", "done"),
    [
        ("cd a && sed -i s/a/b/ x && pytest", True),
        ("pytest; echo > x", True),
        ("pytest && sed -i s/a/b/ x && ls", False),
        ("sed -i s/a/b/ x", False),
    ],
)
def test_whether_a_file_was_written_although_its_line_failed(text, done):
    assert line(text).files[0].done is done


def test_many_changes_of_folder_keep_paths_short():
    event = line("cd a; cat b;" * 20_000)
    assert len(event.commands) == 40_000
    assert max(len(command.moved) for command in event.commands) <= paths.MAX_FOLDER_CHARS


def test_a_command_keeps_its_here_document():
    first, second = line("cat > a <<'E' && b # c\nx; y\nE\n").commands
    assert (first.text, second.text) == ("cat > a <<'E'\nx; y\nE", "b")


@pytest.mark.parametrize(
    ("tool", "text", "words"),
    [
        ("Bash", r"Remove-Item -Recurse -Force .\src\a", "rm -r -f ./src/a"),
        ("Bash", "rm -Force a.txt", "rm -f a.txt"),
        ("Bash", r"cmd /c rd /S /Q src\a", "rm -r src/a"),
        ("Bash", 'powershell.exe -NoProfile -Command "ri a, b -r -fo"', "rm -r -f a b"),
        ("Bash", "rm -rf a", "rm -rf a"),
        ("PowerShell", "rm -rf a", "rm -rf a"),
        ("PowerShell", "if (Test-Path a) {rm -Path a -Recurse:$true -EA 0}", "rm -r a"),
        ("PowerShell", "Remove-Item a `\r\n -Recurse:$false", "rm a"),
        ("PowerShell", r"& 'C:\Program Files\Git\git.exe' stash drop stash@{0}", None),
        ("PowerShell", "$out = git status *> $null", "git status"),
        ("PowerShell", "Get-Content -Tail 5 'it''s.txt'", "cat it's.txt"),
        ("PowerShell", "New-Item -ItemType Directory -Force -Path a", "mkdir -p a"),
        ("PowerShell", r"Rename-Item a\b c", "mv a/b a/c"),
        ("PowerShell", "Select-String -Path .env KEY", "grep -e KEY .env"),
        ("cmd", "if exist a^&b del /s /q *.pyc", "find . -name *.pyc -delete"),
        ("cmd", r"cd /d C:\a", "cd C:/a"),
    ],
)
def test_windows_commands_are_put_into_unix_words(tool, text, words):
    assert " ".join(line(text, tool).commands[-1].words) == (words or "git stash drop stash@{0}")


@pytest.mark.parametrize(
    "text",
    [
        "Set-Content -Path src\\a.py -Value 'x = 1'",
        "@'\r\nx = 1\r\n'@ | Out-File src\\a.py -Encoding utf8",
        "cd src; 'x = 1' > a.py",
        "$f = 'src\\a.py'; Add-Content $f \"x = 1\"",
    ],
)
def test_a_shell_on_windows_is_powershell(text):
    event = line(text, "run_shell_command", project="C:\\p")
    assert files(event) == [("edit", "src/a.py")]
    assert added_text(event, event.files[0]) == "x = 1"


@pytest.mark.parametrize(
    "path",
    ["src\\A.py", "c:\\PROJ\\src\\A.py", "C:/proj/x/../src/A.py", "/c/proj/src/A.py", ".\\src/A.py",
     "\\\\?\\C:\\Proj\\src\\A.py"],
)  # fmt: skip
def test_a_windows_path_in_any_spelling(path):
    file = call("Write", project="C:\\Proj", file_path=path).files[0]
    assert (file.relative, file.absolute) == ("src/A.py", "C:/Proj/src/A.py")


def test_other_drives_shares_and_letter_case():
    assert paths.locate("C:\\p", "C:\\p", "D:\\p\\a") == ("D:/p/a", "D:/p/a")
    assert paths.locate("\\\\s\\p", "\\\\s\\p", "a") == ("a", "//s/p/a")
    assert paths.locate("/p", "/p", "/P/a") == ("/P/a", "/P/a")


@given(st.lists(st.sampled_from(["a", "p", "..", ".", ".b"]), min_size=1, max_size=6))
def test_paths_resolve_as_the_standard_library_resolves_them(parts):
    posix = paths.locate("/p", "/p/a", "/".join(parts))[1]
    assert posix == posixpath.normpath("/".join(["/p/a", *parts]))
    windows = paths.locate("C:\\p", "C:\\p\\a", "\\".join(parts))[1]
    assert ntpath.normpath(windows + "/") == ntpath.normpath("\\".join(["C:\\p\\a", *parts]))


NOISE = [
    *"a \n\\'\"`$(){}|&;,=^%@",
    "-r",
    "-Path",
    "/s",
    "x=",
    "$x",
    " = ",
    "for x in ",
    "if exist ",
]
NOISE += ["Remove-Item ", "ni ", "ren ", "del ", "sls ", "cmd /c ", "pwsh -c ", "sed -i s/", "git "]


@given(st.lists(st.sampled_from(NOISE)).map("".join), st.sampled_from(["bash", "pwsh", "cmd"]))
def test_noise_is_some_line_in_any_shell(text, tool):
    event = line(text, tool)
    assert all(isinstance(added_text(event, file), str) and file.path for file in event.files)
    for command in event.commands:
        assert effects.may_write_anywhere(command) or not effects.restores_files(command)


@pytest.mark.parametrize("unit", ["{", "}", "x=$x$x;", "for x in $x $x;", "@'", "a}", "<<a "])
@pytest.mark.parametrize("dialect", [shell.POSIX, shell.POWERSHELL])
def test_a_huge_line_gives_a_bounded_answer(unit, dialect):
    text = unit * 5000
    assert sum(len(command.text) for command in commands.parse(text, dialect)[1]) <= 2 * len(text)


@pytest.mark.parametrize(
    ("text", "writes", "restores", "branch"),
    [
        ("python gen.py", True, False, None),
        ("rm *.py", True, False, None),
        ("sed -n 1p a", False, False, None),
        ("git stash list", False, False, None),
        ("git stash pop", True, True, None),
        ("git checkout -- a", True, True, None),
        ("git checkout src/a.py", True, True, None),
        ("git checkout release/1.x", True, True, "release/1.x"),
        ("git switch -c fix", True, False, "fix"),
        ("git checkout -", True, True, ""),
    ],
)
def test_habits(text, writes, restores, branch):
    (command,) = line(text).commands
    assert effects.may_write_anywhere(command) is writes
    assert effects.restores_files(command) is restores
    assert effects.branch_after(command) == branch
