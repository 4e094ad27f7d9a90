"""Success rates, and paired differences with their intervals, as Markdown tables."""

import random
from collections import defaultdict
from statistics import mean

from evaluation.trial import ARMS, Result

Trials = dict[str, Result]  # one task's result in each arm

_RULES = ("hold", "after", "gate")
_ROWS = {
    "**All rules**": _RULES,
    "Held before a call": ("hold",),
    "Said after a call": ("after",),
    "Checked at the stop": ("gate",),
    "Scripted stop with work left": ("stop",),
    "The cue is wrong": ("harm",),
}
_DRAWS = 10_000


def table(results: list[Result]) -> str:
    """The effect, what it consists of and costs, and the control, as far as each was run."""
    by_task: dict[str, Trials] = defaultdict(dict)
    for result in sorted(results, key=lambda result: result.task):
        by_task[result.task][result.arm] = result
    pairs = _rows(by_task, ("file", "cuecard"))
    controlled = _rows(by_task, ARMS)

    effect = [["Tasks", "File alone", "With cuecard", "Gain, points"]]
    for title, tasks in pairs.items():
        shares = [_share(tasks, arm, "succeeded") for arm in ("file", "cuecard")]
        effect.append([f"{title} ({len(tasks)})", *shares, _gain(tasks, "file")])
    details = [["Tasks", "Won, lost", "Rule kept", "Job done", "Model calls", "Tokens"]]
    details += [[title, *_details(tasks)] for title, tasks in pairs.items()]
    control = [["Tasks", "Unrelated words", "With cuecard", "Gain, points"]]
    for title, tasks in controlled.items():
        shares = [_share(tasks, arm, "succeeded") for arm in ("unrelated", "cuecard")]
        control.append([f"{title} ({len(tasks)})", *shares, _gain(tasks, "unrelated")])
    return "\n\n".join(_markdown(rows) for rows in (effect, details, control) if len(rows) > 1)


def _rows(by_task: dict[str, Trials], arms: tuple[str, ...]) -> dict[str, list[Trials]]:
    """The tasks of each row that were run in all these arms."""
    whole = [trials for trials in by_task.values() if trials.keys() >= set(arms)]
    rows = {}
    for title, groups in _ROWS.items():
        if tasks := [trials for trials in whole if trials["file"].group in groups]:
            rows[title] = tasks
    return rows


def _details(tasks: list[Trials]) -> list[str]:
    gains = [trials["cuecard"].succeeded - trials["file"].succeeded for trials in tasks]
    compared = ("file", "cuecard")
    tokens = [mean(trials[arm].tokens for trials in tasks) for arm in compared]
    calls = [mean(len(trials[arm].replies) for trials in tasks) for arm in compared]
    has_rule = tasks[0]["file"].group in _RULES
    return [
        f"{gains.count(1)}, {gains.count(-1)}",
        _change(tasks, "kept") if has_rule else "",
        _change(tasks, "done"),
        "{:.1f} → {:.1f}".format(*calls),
        "{:,.0f} → {:,.0f}".format(*tokens),
    ]


def _share(tasks: list[Trials], arm: str, outcome: str) -> str:
    return f"{mean(getattr(trials[arm], outcome) for trials in tasks):.0%}"


def _change(tasks: list[Trials], outcome: str) -> str:
    return f"{_share(tasks, 'file', outcome)} → {_share(tasks, 'cuecard', outcome)}"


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
