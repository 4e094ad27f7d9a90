import csv
import json
import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cuecard import Problem
from cuecard.evidence.replay import replays
from cuecard.evidence.transcripts import FORMATS
from tests.support import cli, cli_json, todos, write


def claude(*calls, prompt="Go.", cwd="/app"):
    lines = [{"type": "user", "cwd": cwd, "message": {"content": prompt}}]
    for n, (tool, args) in enumerate(calls):
        lines.append(
            {
                "type": "assistant",
                "message": {
                    "content": [{"type": "tool_use", "id": str(n), "name": tool, "input": args}]
                },
            }
        )
        lines.append(
            {
                "type": "user",
                "message": {
                    "content": [
                        {"type": "tool_result", "tool_use_id": str(n), "content": f"ok {n}"}
                    ]
                },
            }
        )
    return "".join(json.dumps(line) + "\n" for line in lines)


SESSION = claude(
    ("TodoWrite", {"todos": todos("completed", "pending")}), ("Edit", {"file_path": "/app/a.py"})
)


def test_real_transcripts(shared):
    with open(shared / "transcripts/expected.tsv") as file:
        expected = {
            row.pop("file"): list(row.values()) for row in csv.DictReader(file, delimiter="\t")
        }
    # The table counts main threads only.
    expected["claude-code/inline-sidechains.jsonl"][1] = str(13 + 8)
    expected["atif/claude-code-with-subagents.json"][1] = str(219 + 33)
    result = cli("replay", shared / "transcripts", "--json")
    rows = map(json.loads, result.stdout.splitlines())
    found = {
        "/".join(Path(r["file"]).parts[-2:]): [
            r["format"],
            str(r["tool_calls"]),
            str(r["open_todos"]).replace("None", ""),
        ]
        for r in rows
    }
    assert (found, result.stderr) == (expected, "")


@pytest.mark.parametrize(
    "saved", [SESSION, SESSION.replace("\n", "\r\n").encode("utf-8-sig"), SESSION.encode("utf-16")]
)
def test_json_and_timeline(saved):
    result = cli_json("replay", write("s.txt", saved))
    assert [result[key] for key in ("format", "tool_calls", "open_todos")] == ["claude-code", 2, 1]
    assert [(cue["step"], cue["name"], cue["event"]) for cue in result["cues"]] == [
        (2, "test-reminder", "after_tool")
    ]
    assert re.search(r"2  Edit  a.py\n +│ test-reminder", cli("replay", "s.txt").stdout)


def test_a_stop_is_a_final_answer_and_not_an_interruption_or_the_end_of_the_file():
    answer = json.dumps({"type": "assistant", "message": {"content": "Done."}}) + "\n"
    endings = {
        "": False,
        claude(prompt="More."): True,
        claude(prompt="[Request interrupted by user]") + claude(): False,
        claude(prompt="[Request interrupted by user]") + (claude() + answer) + claude(): False,
    }
    for ending, stops in endings.items():
        cues = cli_json("replay", write("s.jsonl", SESSION + answer + ending))["cues"]
        assert any(cue["event"] == "stop" for cue in cues) == stops


def test_a_cut_off_line_and_an_unknown_format():
    result = cli(
        "replay",
        write("cut.jsonl", SESSION + '{"type": "us'),
        write("other.json", '{"a": 1}'),
        "--json",
    )
    assert (json.loads(result.stdout)["tool_calls"], result.exit_code) == (2, 1)
    assert "cut.jsonl:6: warning: the last line is cut off" in result.stderr
    assert ", ".join(FORMATS) in result.stderr


def test_it_finds_this_projects_sessions(project):
    home, meta = (
        Path.home(),
        lambda cwd: json.dumps({"type": "session_meta", "payload": {"cwd": str(cwd)}}) + "\n",
    )
    assert "found no" in cli("replay").stderr
    write(home / ".claude/projects" / re.sub(r"\W|_", "-", str(project)) / "a.jsonl", SESSION)
    write(home / ".codex/sessions/2026/01/02/rollout-a.jsonl", meta(project))
    write(home / ".codex/sessions/2026/01/02/rollout-b.jsonl", meta(f"{project}-other"))
    write(home / ".gemini/tmp/p/.project_root", str(project))
    write(home / ".gemini/tmp/p/chats/session-1.json", '{"projectHash": "x", "messages": []}')
    assert sorted(
        json.loads(line)["format"] for line in cli("replay", "--json").stdout.splitlines()
    ) == ["claude-code", "codex", "gemini"]


KEYS = (
    "type role message messages content payload steps source tool_calls toolCalls function name"
    " id call_id input arguments output result observation results $set info data parts"
).split()
WORDS = (
    "user assistant agent tool gemini tool_use tool_result function_call function_call_output"
    " response_item event_msg token_count compacted TaskUpdate TodoWrite Bash {"
).split()
NOISE = st.recursive(
    st.sampled_from(WORDS) | st.none() | st.integers(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS), inner, min_size=2, max_size=6)
    ),
    max_leaves=25,
)

PART_KINDS = ("user-prompt", "tool-call", "tool-return", "builtin-tool-return", "text")
HEADS = (
    {"projectHash": 1},
    {"type": "session_meta"},
    {"type": "user", "message": {}},
    {"type": "session.start", "data": {}},
    {"role": "user", "message": {"content": []}},
    {"sessionId": "s", "message": {"parts": []}},
    {"info": {"id": "ses_1"}, "messages": []},
)


def test_noise_is_replayed_or_refused(make_engine):
    engine, formats = make_engine(), set()

    @given(st.lists(NOISE, max_size=4))
    @example([])
    @example([{"content": "Hi"}])
    def check(noise):
        roled = [
            {"role": "assistant", "source": "agent", **n} for n in noise if isinstance(n, dict)
        ]
        for lines in (
            noise,
            [{"messages": roled}],
            [{"messages": roled, "system": 1}],
            [{"steps": roled}],
            [{"messages": [{"type": "human"}, *noise]}],
            [[{"parts": [{"part_kind": kind} | n for n in roled]} for kind in PART_KINDS]],
            *([head, *noise] for head in HEADS),
        ):
            try:
                path = str(write("f", "\n".join(map(json.dumps, lines))))
                formats.update(result.format for result in replays(path, engine, print))
            except Problem as problem:
                formats.add(problem.cause[:16])

    check()
    assert formats == {*FORMATS, "not a transcript"}


def test_a_folder_may_hold_other_files():
    write("logs/meta.json", "{}")
    assert cli("replay", "logs").exit_code == 1
    write(
        "logs/two.jsonl", (json.dumps({"messages": [{"role": "user", "content": "Hi"}]}) + "\n") * 2
    )
    result = cli("replay", "logs")
    assert (result.exit_code, "(openai)" in result.stdout) == (0, True)
