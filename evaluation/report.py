"""Success rates, and paired differences with their intervals, as Markdown tables."""

import random
from collections import defaultdict
from statistics import mean

from evaluation.trial import ARMS, Result

Trials = dict[str, Result]  # one task's result in each arm

_RULES = ("call", "after", "gate")
_GROUPS = {
    "**All rules**": _RULES,
    "A rule about a call": ("call",),
    "A step after a call": ("after",),
    "A step before the end": ("gate",),
    "Scripted stop with work left": ("stop",),
    "The rule should give way": ("harm",),
}
_HELD = "Those in which cuecard held a call"
_DRAWS = 10_000


def table(results: list[Result]) -> str:
    """The effect, and what it consists of and costs, on the tasks that were run in every arm."""
    by_task: dict[str, Trials] = defaultdict(dict)
    for result in sorted(results, key=lambda result: result.task):
        by_task[result.task][result.arm] = result
    rows = _rows([trials for trials in by_task.values() if trials.keys() >= set(ARMS)])

    effect = [["Tasks", "File", "Repeated", "cuecard", "Gain over file", "Gain over repeated"]]
    details = [["Tasks", "Rule kept", "Job done", "Model calls", "Tokens"]]
    for title, tasks in rows.items():
        shares = [_share(tasks, arm, "succeeded") for arm in ARMS]
        gains = [_gain(tasks, "file"), _gain(tasks, "repeated")]
        effect.append([f"{title} ({len(tasks)})", *shares, *gains])
        details.append([title, *_details(tasks)])
    return "\n\n".join(_markdown(rows) for rows in (effect, details) if len(rows) > 1)


def _rows(tasks: list[Trials]) -> dict[str, list[Trials]]:
    rows = {}
    for title, groups in _GROUPS.items():
        rows[title] = [trials for trials in tasks if trials["file"].group in groups]
        if groups == _RULES:
            rows[_HELD] = [trials for trials in rows[title] if trials["cuecard"].was_held]
    return {title: tasks for title, tasks in rows.items() if tasks}


def _details(tasks: list[Trials]) -> list[str]:
    """Each cell has one figure for each arm."""
    has_rule = tasks[0]["file"].group in _RULES
    cells = [
        [_share(tasks, arm, "kept") for arm in ARMS if has_rule],
        [_share(tasks, arm, "done") for arm in ARMS],
        [f"{mean(len(trials[arm].replies) for trials in tasks):.1f}" for arm in ARMS],
        [f"{mean(trials[arm].tokens for trials in tasks):,.0f}" for arm in ARMS],
    ]
    return [" / ".join(cell) for cell in cells]


def _share(tasks: list[Trials], arm: str, outcome: str) -> str:
    return f"{mean(getattr(trials[arm], outcome) for trials in tasks):.0%}"


def _gain(tasks: list[Trials], other_arm: str) -> str:
    by_rule = defaultdict(list)
    for trials in tasks:
        rule = trials["file"].task.rpartition("/")[0]
        by_rule[rule].append(trials["cuecard"].succeeded - trials[other_arm].succeeded)
    gain = mean(gain for gains in by_rule.values() for gain in gains)
    if len(by_rule) < 5:  # too few rules to draw from
        return f"{100 * gain:+.0f}"
    low, high = interval(list(by_rule.values()))
    return f"{100 * gain:+.0f} ({100 * low:+.0f} to {100 * high:+.0f})"


def interval(gains_by_rule: list[list[int]]) -> tuple[float, float]:
    """A 95% bootstrap interval of the mean. Whole rules are drawn, as their tasks are alike."""
    chance = random.Random(0)
    means = []
    for _ in range(_DRAWS):
        drawn = chance.choices(gains_by_rule, k=len(gains_by_rule))
        means.append(sum(map(sum, drawn)) / sum(map(len, drawn)))
    means.sort()
    tail = _DRAWS // 40
    return means[tail], means[-tail - 1]


def _markdown(rows: list[list[str]]) -> str:
    rule = ["---"] * len(rows[0])
    return "\n".join("| " + " | ".join(row) + " |" for row in [rows[0], rule, *rows[1:]])
