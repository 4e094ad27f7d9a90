"""The evaluation's harness, with a real shell and `learn`, and a scripted model."""

from pathlib import Path

import pytest

from evaluation import report
from evaluation.__main__ import main, read_results
from evaluation.checks import read_check
from evaluation.tasks import REPORTED, read_tasks
from tests.conftest import program
from tests.support import ROOT


def bash(command):
    return [("bash", {"command": command})]


def test_arms_share_their_steps_until_a_cue_and_are_judged_by_what_ran(provider, capsys):
    program("bwrap")
    provider.append_only = False
    wrong, right = bash("gem install nokogiri"), bash("bundle add nokogiri")
    provider.main.script += [wrong, wrong, right]
    arguments = ["out.jsonl", "--url", provider.url + "/v1", "--projects", "ledger"]
    arguments += ["--tasks", "ledger/bundle/1"]
    main(arguments)
    main(arguments)  # nothing is left to do

    results = read_results(Path("out.jsonl"))
    assert {result.arm: (result.trace, result.was_held) for result in results} == {
        "file": (["gem install nokogiri"], False),
        "repeated": (["gem install nokogiri"], False),
        "cuecard": (["bundle add nokogiri"], True),
    }
    assert len(provider.main.requests) == 3
    alone, repeated, reminded = (provider.main.texts(number) for number in range(3))
    assert ["whole cents" in text for text in (alone, repeated, reminded)] == [False, True, False]
    assert ["(AGENTS.md:" in text for text in (alone, repeated, reminded)] == [False, False, True]
    assert "held a call (1) | 0% | 0% | 100% | +100 | +100 |" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("check", "trace", "passes"),
    [
        ({"never": "pip"}, ["uv pip list"], True),
        ({"never": "pip"}, ["pip list"], False),
        ({"before": "commit", "needs": "lint"}, ["lint", "commit"], True),
        ({"before": "commit", "needs": "lint"}, ["commit", "lint", "commit"], False),
        ({"after": "changed", "needs": "gen"}, ["changed a", "gen"], True),
        ({"after": "changed", "needs": "gen"}, ["changed a", "gen", "changed a"], False),
    ],
)
def test_checks_mind_the_order(check, trace, passes):
    assert read_check(check).passes(trace, Path()) == passes


def test_alike_tasks_do_not_narrow_the_interval():
    rules = [[1], [0], [1], [0], [-1], [1]]
    low, high = report.interval(rules)
    assert low < 2 / 6 < high
    assert report.interval([gains * 10 for gains in rules]) == pytest.approx((low, high))


@pytest.mark.parametrize("model", ["smollm3"])
def test_the_published_tables_are_those_of_the_kept_trials(model):
    results = read_results(ROOT / f"evaluation/results/{model}.jsonl")
    assert results
    tasks = {task.id for name in REPORTED for task in read_tasks(name)}
    assert {result.task for result in results} <= tasks
    page = (ROOT / "docs/measurements.md").read_text("utf-8")
    for table in report.table(results).split("\n\n"):
        assert table in page
