"""`skill`, as each host shows it."""

import pytest

from tests.core.support import begin, rule
from tests.support import cli, cli_json, reminder

IN_PLUGIN = "/home/me/.codex/plugins/cache/market/team/1.0/skills/review/SKILL.md"


@pytest.mark.parametrize(
    ("glob", "tool", "args", "fires"),
    [
        ("review", "Skill", {"skill": "review", "args": "now"}, True),
        ("review", "Skill", {"skill": "commit", "args": "review"}, False),
        ("review", "skill", {"name": "review"}, True),
        ("rev*", "activate_skill", {"name": "review"}, True),
        ("review", "greet", {"name": "review"}, False),
        ("review", "Skill", {"skill": "team:review"}, True),
        ("team:*", "Skill", {"skill": "team:review"}, True),
        ("team*", "Skill", {"skill": "team:review"}, False),
        ("team:review", "Skill", {"skill": "other:review"}, False),
        ("team:review", "Bash", {"command": f"sed -n 1,200p {IN_PLUGIN}"}, True),
        ("review", "Read", {"file_path": ".cursor/skills/review/SKILL.md"}, True),
        ("review", "Edit", {"file_path": ".cursor/skills/review/SKILL.md"}, False),
        ("review", "Read", {"file_path": ".cursor/skills/review/notes.md"}, False),
        ("*", "Skill", {"skill": 3}, False),
    ],
)
def test_a_call_uses_a_skill(glob, tool, args, fires):
    assert bool(begin(rule(triggers={"skill": glob})).after_tool(tool, args)) is fires


@pytest.mark.parametrize(
    ("prompt", "is_used"),
    [
        ("/review the parser", True),
        ("$team:review", True),
        ("<command-message>review</command-message>\n<command-name>/review</command-name>", True),
        ("review the parser", False),
        ("/review/a.py is broken", False),
        ("Do not use /review", False),
        ("/", False),
    ],
)
def test_the_person_uses_one_too(prompt, is_used):
    trigger = {"event": "before_tool", "command": "git push"}
    session = begin(rule(triggers=trigger, unless={"seen": {"skill": "review"}}))
    session.prompt(prompt)
    assert bool(session.before_tool("Bash", {"command": "git push"})) is not is_used


def test_an_example_and_why_can_name_one():
    fires = "[{skill: review}, {event: prompt, skill: review}]"
    reminder(
        "r", f"triggers: {{skill: review}}\nexamples: {{fires: {fires}, silent: {{skill: a}}}}"
    )
    assert cli("check", "--strict").exit_code == 0
    assert cli_json("why", "r", "--skill", "review")["fired"] == ["r"]
