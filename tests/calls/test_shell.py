"""How a line falls into commands and words, and what stands behind a launcher."""

import pytest

from cuecard.calls import commands, shell
from cuecard.calls.arguments import Arguments, compile_pattern, pattern_matches, program_of
from cuecard.calls.commands import paths_for, with_variable
from tests.calls.support import line


def words_in(text, dialect=shell.POSIX):
    return [command.words for command in shell.split(text, dialect)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a \\\nb", [["a", "b"]]),
        ("a \\\r\nb", [["a", "b"]]),
        ("a\\\nb", [["ab"]]),
        ("a # b; c\nd", [["a"], ["d"]]),
        ("((n > 1));a", [["a"]]),
        ("((1))a", [["a"]]),
        ("diff <(a) >(b)c", [["a"], ["b"], ["diff", "c"]]),
        ("(a)&&b", [["a"], ["b"]]),
        ("a||b|c&d", [["a"], ["b"], ["c"], ["d"]]),
        ("a $((1+(2*3) ))b c", [["a", "$((1+(2*3) ))b", "c"]]),
        ("a $((1)) b", [["a", "$((1))", "b"]]),
        ("a ${x:-b c} d", [["a", "${x:-b c}", "d"]]),
        ("a `b c` d", [["b", "c"], ["a", "`b c`", "d"]]),
        ('a "$(b)" $c', [["b"], ["a", "$(b)", "$c"]]),
        (r'a "\d\"\$" \d', [["a", '\\d"$', "d"]]),
        (r"a \n", [["a", "n"]]),
        ("a 'b''c' \"it's\"", [["a", "bc", "it's"]]),
        ("a @'b' c", [["a", "@b", "c"]]),
        ("if ! a; then X=1 Y+=2 b Z=3 do; fi", [["a"], ["b", "Z=3", "do"]]),
        ("a 2>b 3 c>d", [["a", "3", "c"]]),
        ("a '' b", [["a", "", "b"]]),
        ("a {b} c", [["a", "{b}", "c"]]),
    ],
)
def test_words_in_a_unix_shell(text, words):
    assert words_in(text) == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('a "b`nc`d" e`"', [["a", "b\ncd", 'e"']]),
        ("a @'\nb'c\n'@ d", [["a", "b'c", "d"]]),
        ('a @"\nb\n"@;d', [["a", "b"], ["d"]]),
        ("a @'b\n'@", [["a", "b"]]),
        ("try {a b}catch{c}", [["a", "b"], ["catch{c}"]]),
        ('a "b}" c', [["a", "b}", "c"]]),
        ("((a))", [["a"]]),
    ],
)
def test_words_in_powershell(text, words):
    assert words_in(text, shell.POWERSHELL) == words


@pytest.mark.parametrize(
    ("text", "reads", "writes", "appends", "stdin"),
    [
        ("a <b >c", ("b",), ("c",), False, ""),
        ("a >>b >  c", (), ("b", "c"), True, ""),
        ("a > b", (), ("b",), False, ""),
        ("a &>b", (), ("b",), False, ""),
        ("a >|b", (), ("b",), False, ""),
        ("a >&b", (), ("b",), False, ""),
        ("a >1", (), ("1",), False, ""),
        ("a 2>&1 >&- >NUL >", (), (), False, ""),
        ("a <&b", (), (), False, ""),
        ("[[ a > b ]]", (), (), False, ""),
        ("a <<<'b c'", (), (), False, "b c"),
        ("a <<-E\n\tb\n\tE\n", (), (), False, "\tb\n"),
        ("a <<E\r\nb\r\nE\r\n", (), (), False, "b\r\n"),
        ("a <<E\nb", (), (), False, "b"),
        ("a <-b", ("-b",), (), False, ""),
        ("<b", ("b",), (), False, ""),
    ],
)
def test_redirects(text, reads, writes, appends, stdin):
    (one,) = shell.split(text)
    assert (one.reads, one.writes, one.appends, one.stdin) == (reads, writes, appends, stdin)


def test_a_command_knows_its_text_and_what_follows_it():
    found = shell.split("a 'b' && c || d | e <<E; f\nx\nE\ng\nh")
    assert [(one.text, one.then) for one in found] == [
        ("a 'b'", "&&"),
        ("c", "||"),
        ("d", "|"),
        ("e <<E\nx\nE", ";"),
        ("f", "\n"),
        ("g", "\n"),
        ("h", ""),
    ]


def test_nesting_and_repeats_are_bounded():
    assert len(shell.split("( " * 16 + "a")[0].scope) == 16
    assert len(shell.split("( " * 40 + "a")[0].scope) == 16
    (command,) = shell.split("X=1 " * 100 + "a" + " <b >c" * 100)
    assert len(command.assignments) == len(command.reads) == len(command.writes) == 33
    assert len(line("nice " * 20 + "a").commands[0].layers) == 8
    assert line("eval eval a").commands[-1].words == ["a"]
    assert line("eval eval eval a").commands[-1].words == ["eval", "a"]
    assert line("pushd /p/a;" + "pushd b;" * 16 + "popd;" * 17 + "x").folder == ""
    assert line("pushd /p/a;" + "pushd b;" * 17 + "popd;" * 18 + "x").folder == "$PWD"


@pytest.mark.parametrize(
    ("text", "inner"),
    [
        ("python -m a b", "a b"),
        ("python -ma b", "a b"),
        ("python3.12 -u -W ignore -X dev -m a", "a"),
        ("python -c -m a", ""),
        ("python -u", ""),
        ("python a.py -m b", ""),
        ("ruby -m a", ""),
        ("command -v a", ""),
        ("command a", "a"),
        ("yarn workspace api a", "yarn a"),
        ("yarn workspace api", ""),
        ("command -V a", ""),
        ("yarn workspaces foreach -j 2 -A run a", "yarn run a"),
        ("yarn workspaces foreach a", "yarn a"),
        ("yarn workspaces foreach --all", "yarn"),
        ("yarn workspaces foreach", ""),
        ("uv tool run --from x a", "a"),
        ("env -i X=1 a -b", "a -b"),
        ("sudo -n", ""),
        ("timeout -k 1 5 a", "a"),
        ("docker-compose up", "docker compose up"),
        ("git -C a status", "git status"),
        ("git --version", ""),
        ("git status", ""),
        ("git", ""),
    ],
)
def test_what_a_launcher_starts(text, inner):
    assert commands.launched(text.split()) == inner.split()


@pytest.mark.parametrize(
    ("text", "folders"),
    [
        ("git -C a -C b commit -C c", ["a", "b"]),
        ("env --chdir=a make -C b", ["a"]),
        ("env -C a b", ["a"]),
        ("git commit -C a", []),
        ("make all -C a b", ["a"]),
        ("ls -C a", []),
    ],
)
def test_folders_that_a_program_enters_itself(text, folders):
    assert commands.folders_named(text.split()) == folders


@pytest.mark.parametrize(
    ("text", "last", "remote"),
    [
        ("bash -e -lc 'a b' name", "a b", False),
        ("bash --norc a.sh", "bash --norc a.sh", False),
        ("bash check a", "bash check a", False),
        ("bash -c", "bash -c", False),
        ("bash <<E\na b\nE", "a b", False),
        ("eval a b", "a b", False),
        ("TOOL.CMD a", "tool a", False),
        ("docker exec web a", "a", True),
        ("docker -H x ps", "docker ps", False),
        ("docker exec web pwsh -c 'ri a'", "ri a", True),
        ("pwsh -c ri 'a b' c", "rm a b c", False),
        ("pwsh -c ri a", "rm a", False),
        ("pwsh 'ri a'", "rm a", False),
        ("pwsh a.ps1", "pwsh a.ps1", False),
        ("pwsh 'a b.ps1' c", "pwsh a b.ps1 c", False),
        ("pwsh <<E\nri a\nE", "rm a", False),
        ("cmd /c rd a", "rmdir a", False),
        ("pwsh -c rd a", "rm a", False),
        ("cd C:\\a", "cd C:/a", False),
        ("cat a\\ b", "cat a b", False),
        ("if exist a rd /s b", "rm -r b", False),
        ("if exist a b", "b", False),
        ("exist a", "exist a", False),
        ("exist a\\ b", "exist a b", False),
        ("C:/Tools/RM.exe a", "rm a", False),
    ],
)
def test_the_command_that_really_runs(text, last, remote):
    command = line(text).commands[-1]
    assert (" ".join(command.words), command.remote) == (last, remote)


@pytest.mark.parametrize(
    ("text", "folder"),
    [
        ("cd; x", "~"),
        ("cd -P a; x", "a"),
        ("cd a; cd b; cd $OLDPWD; x", "a"),
        ("cd -; x", "$PWD"),
        ("popd; x", "$PWD"),
        ("pushd a; pushd b; pushd c; popd; popd; x", "a"),
        ("export D=a; cd $D; x", "a"),
        ("D=a y; cd $D; x", "$D"),
        ("for d in a; do cd $d; x; done", "a"),
        ("for d in a b; do cd $d; x; done", "$PWD"),
        ("y d in a; cd $d; x", "$d"),
        ("cd a; (x)", "a"),
        ("(cd a; (x))", "a"),
        ("cd a; > x", "a"),
        ("cd a; x; cd ..", "a"),
        ("pushd a; x; popd", "a"),
        ("cd /; x", "/"),
        ("cd ~/..; x", "~/.."),
        ("cd " + "a" * 1024 + "; x", "a" * 1024),
        ("cd " + "a" * 1025 + "; x", "$PWD"),
    ],
    ids=lambda value: value[:40],
)
def test_where_a_line_ends_up(text, folder):
    assert line(text).folder == folder


def test_every_spelling_of_a_line():
    spellings, _ = commands.parse("X=1; sudo /bin/ls 'a'")
    assert spellings == ["X=1; sudo /bin/ls 'a'", "sudo /bin/ls 'a'", "sudo /bin/ls a", "ls a"]


@pytest.mark.parametrize(
    ("word", "paths"),
    [
        ("$PWD", ["."]),
        ("$(pwd)/a", ["a"]),
        ("%CD%/a", ["a"]),
        ("$PWDX", ["$PWDX"]),
        ("${HOME}/a", ["~/a"]),
        ("$(mktemp -d)/a", ["$TMPDIR/mktemp/a"]),
        ("$(mktemp)", ["$TMPDIR/mktemp"]),
        ("${d:?}/x", ["a/x", "b/x"]),
        ("$my_1.$d", ["c.a", "c.b"]),
        ("$unknown/x", ["$unknown/x"]),
        ("{a}", ["{a}"]),
        ("{a},b", ["{a},b"]),
        ("{a,b}{c}{d}", ["a{c}{d}", "b{c}{d}"]),
        ("{a,b}{c}{d}{e}", ["{a,b}{c}{d}{e}"]),
    ],
)
def test_the_paths_that_a_word_stands_for(word, paths):
    assert paths_for(word, {"d": ["a", "b"], "my_1": ["c"]}) == paths


def test_variables_are_bounded():
    known = {}
    for number in range(40):
        known = with_variable(known, f"v{number}", ["a"])
    assert len(known) == 32
    assert with_variable(known, "v0", ["b"])["v0"] == ["b"]
    assert len(with_variable({}, "x", ["a"] * 100)["x"]) == 64
    assert paths_for(word := "{a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p}" * 3, {}) == [word]
    assert len(shell.split("a" * 300_000)[0].text) == 256 * 1024
    assert paths_for("$x", {"x": ["a" * 1024]}) == ["a" * 1024]
    assert paths_for("$x", {"x": ["a" * 1025]}) == ["$x"]
    assert paths_for("$x" + "/" * 1022, {"x": ["a"]})[0].startswith("a")
    assert paths_for("$x" + "/" * 1023, {"x": ["a"]})[0].startswith("$x")


@pytest.mark.parametrize(
    ("text", "name", "operands", "flags"),
    [
        ("git stash push -um x a", "git stash push", "a", "--include-untracked --message=x"),
        ("git commit -m a -mb --message=c", "git commit", "", "--message=a,b,c"),
        ("git commit -m", "git commit", "", "--message"),
        ("git branch -D a", "git branch", "a", "--delete --force"),
        ("git push o +a b", "git push", "o a b", "--force"),
        ("git add +a", "git add", "+a", ""),
        ("cargo +nightly t", "cargo test", "", ""),
        ("rm - -- -r --", "rm", "- -r --", ""),
        ("rm -- -r", "rm", "-r", ""),
        ("x -j4 -n=1 -i.bak -ab c", "x", "c", "-j=4 -n=1 -i=.bak -a -b"),
        ("go test -run x y", "go test", "y", "--run=x"),
        ("pip3.12 install a", "pip install", "a", ""),
        ("gradlew a", "gradle", "a", ""),
    ],
)
def test_flags_and_operands(text, name, operands, flags):
    given = Arguments(text.split())
    shown = [f"{flag}={','.join(values)}".rstrip("=") for flag, values in given.flags.items()]
    assert (given.name, given.operands, shown) == (name, operands.split(), flags.split())


def test_the_value_of_a_flag():
    given = Arguments("git commit -a b -m one -m two -m three --new c -- d".split())
    assert (given.value("--all", "--message"), given.value("--file")) == ("three", "")
    assert (given.following, given.before_dashes) == ({"--new": "c"}, 2)
    assert Arguments(["git", "commit", "a"]).before_dashes is None


@pytest.mark.parametrize(
    ("pattern", "text", "is_match"),
    [
        ("bun run test", "bun test", False),
        ("bun run lint", "bun lint", True),
        ("yarn run build", "yarn build", True),
        ("npm run lint", "npm lint", False),
        ("cargo run lint", "cargo lint", False),
        ("git stash drop", "git stash", False),
        ("git log", "git -C commit log", True),
        ("git commit", "git -C commit log", False),
        ("sudo a", "sudo -u b a", True),
        ("rm src", "rm ./src/", True),
        ("rm ./src/", "rm src", True),
        ("rm ./", "rm /", False),
        ("x --env prod", "x --env=prod", True),
        ("x --env=prod", "x --env prod", True),
    ],
)
def test_patterns(pattern, text, is_match):
    assert pattern_matches(compile_pattern(pattern)[0], line(text).commands[0]) is is_match


def test_a_program_with_longer_names_is_looked_up_by_its_start():
    programs = [program_of([name, "a"]) for name in ("pip", "gradle", "git")]
    assert programs == ["pip*", "gradle*", "git"]
