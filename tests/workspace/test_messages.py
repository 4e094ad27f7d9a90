"""`message_regex` at commits and pull requests. Git itself says what a commit's message is."""

import random
import shlex

import pytest

from cuecard.calls import messages
from cuecard.core.matching import Unknown
from cuecard.step import ToolResult
from tests.core.support import begin, rule
from tests.support import names, reminder, write
from tests.workspace.conftest import shell

BODY = 'Fix (it\'s) `a` "b" $c\n\nWhy; and | more\n'


def read(session, line):
    def act(step):
        step.before_tool(ToolResult("Bash", {"command": line}))
        event = step.seen[-1]
        found[:] = [messages.of_command(step, event, one) for one in event.commands]

    found = []
    session.transact(act)
    return next(message for message in found if message is not None)


@pytest.mark.parametrize(
    "line",
    [
        "git commit -m 'Fix $a' -m 'And `b`'",
        'git commit -am "Costs \\$5, or $ 6"',
        "git commit --message=Fix --trailer 'Refs=a: b' --trailer 'Acked-by: me'",
        "git commit -mFix",
        f"git commit -F - <<'EOF'\n{BODY}EOF",
        "git commit -F - <<EOF\n\nFix \\$a \\`b\\` c\\d\nEOF",
        f"git commit -m \"$(cat <<'EOF'\n{BODY}EOF\n)\" && git status",
        f"cat > m.txt <<'EOF'\n{BODY}EOF\ngit add -A && git commit -F m.txt",
        "echo One > m && echo >> m && printf '%s\\n' Two 100% >> m && git commit --file=m",
        "printf 'Fix\\n\\n%s: 5%%\\n' a | git commit -F -",
        'echo Fix | tee m | git commit -m "A: $(echo b) `echo c`"',
        'f=m; echo Fix > $f; git commit -F "$f"',
        "git -C sub commit -F old.txt",
        'cd sub && git commit -m "$(cat old.txt)"',
        "git commit -F - < sub/old.txt",
        "sh -c 'git commit -m \"Fix it\"'",
    ],
)
def test_the_message_is_the_one_that_git_stores(make_engine, line):
    write("sub/old.txt", "From a file\n")
    line = line.replace(" commit ", " commit --allow-empty ")
    message = read(make_engine(builtins=False).session(), line)
    assert shell(line).returncode == 0
    assert message == shell("git log -1 --format=%B").stdout.rstrip("\n")


def test_any_quoted_text_comes_back_whole():
    chance, session = random.Random(7), begin()
    for _ in range(200):
        text = "a" + "".join(chance.choices("ab $`\"'\\(){}|;&#<%", k=20)) + "z"
        word = shlex.quote(text)
        forms = [f"-m {word}", f"-F - <<'E'\n{text}\nE", f'-m "$(printf %s {word})"']
        assert read(session, f"git commit {chance.choice(forms)}") == text


def test_any_line_gives_a_message_or_is_unknown():
    chance, session = random.Random(7), begin()
    pieces = "git commit -F |git commit -m |cat |echo |printf |tee |- |m |> |>> |< |$(|)|`|\"|'|; |\n|<<E|E|$a|%s"  # noqa: E501
    for _ in range(500):
        line = "".join(chance.choices([*pieces.split("|"), "| "], k=12))
        try:
            assert isinstance(read(session, line), str)
        except (Unknown, StopIteration):
            continue


def verdict(regex, tool, args):
    """True if it is found, False if a `not` around it matches, and None if neither."""
    found = {"event": "before_tool", "message_regex": regex}
    absent = {"event": "before_tool", "not": {"message_regex": regex}}
    cues = names(begin(rule("yes", found), rule("no", absent)).before_tool(tool, args))
    return {("yes",): True, ("no",): False, (): None}[tuple(cues)]


@pytest.mark.parametrize(
    ("line", "regex", "expected"),
    [
        ("git commit -m 'fix: a'", "^fix", True),
        ("git commit -m a -m 'fix: a'", "^fix", False),
        ("echo fix && git commit -m a fix.py", "fix", False),
        ("git commit -sm a", "Signed-off-by: .+ <", True),
        ("git commit", "fix", None),
        ("git commit --amend --no-edit", "fix", None),
        ("git commit -e -m fix", "fix", None),
        ('git commit -m "fix $WHAT"', "fix", None),
        ("sh -c \"git commit -m 'fix $WHAT'\"", "fix", None),
        ('git commit -m "$(date)"', "fix", None),
        ("git commit -F - <<E\nfix $A\nE", "fix", None),
        ("git commit -F nowhere", "fix", None),
        ("git log > m; git commit -F m", "fix", None),
        ("echo fix > m; sed -i s/f/m/ m; git commit -F m", "fix", None),
        ("gh pr create --body Why -t 'fix: a'", "^fix: a\n\nWhy$", True),
        ("gh pr create -t a -b 'fix: a'", "^fix", False),
        ("gh pr create -t a --body-file - <<'E'\n## Plan\nE", "(?m)^## Plan", True),
        ("gh pr create --fill", "fix", None),
        ("gh pr edit 1 --title a", "^fix", False),
        ("gh pr edit 1 --title a", "^(?!fix)", True),
        ("gh pr edit 1 --title a", "Plan", None),
        ("gh pr edit 1 --body Plan", "Plan", True),
        ("gh pr edit 1 --body 'fix: a'", "^fix", None),
        ("gh pr edit 1 --body a", "^(?!fix).*", None),
        ("gh issue create -t fix -b a", "fix", False),
        ("glab mr create -t fix -d Why", "^fix\n\nWhy", True),
    ],
)
def test_a_message_is_found_or_not_or_unknown(line, regex, expected):
    assert verdict(regex, "Bash", {"command": line}) is expected


@pytest.mark.parametrize(
    ("tool", "args", "expected"),
    [
        ("mcp__git__git_commit", {"message": "fix"}, True),
        ("mcp_github_push_files", {"message": "a"}, False),
        ("github-create_pull_request", {"title": "fix", "body": "a"}, True),
        ("mcp__gitlab__create_merge_request", {"title": "a", "description": "fix"}, False),
        ("mcp__github__update_pull_request", {"state": "closed"}, None),
        ("mcp__slack__post", {"message": "fix"}, False),
    ],
)
def test_an_mcp_tool_has_a_message_too(tool, args, expected):
    assert verdict("^fix", tool, args) is expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git commit -m fix && git commit -m a", ["r"]),
        ("git commit -m fix && gh pr create -t a -b b", []),
        ("git commit --amend --no-edit && git commit -m a", ["r"]),
        ("git commit -F m", ["r"]),
        ("./write-message && git commit -F m", []),
    ],
)
def test_each_commit_of_a_line_is_judged_by_its_own_message(make_engine, line, expected):
    write("m", "stale")
    reminder("r", "triggers: {event: before_tool, command: git commit, not: {message_regex: fix}}")
    session = make_engine(builtins=False).session()
    assert names(session.before_tool("Bash", {"command": line})) == expected
