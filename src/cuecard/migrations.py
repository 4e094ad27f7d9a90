"""Bring a session that an earlier release stored up to today's format."""

from typing import Any

from cuecard.core.holds import EVERY_RULE

Document = dict[str, Any]

# A clause's key comes from its text. These built-ins' clauses have had their text changed.
_REWORDED_IN_2 = {
    "ee7f487ce74a": "8d811acec8d4",  # untested-changes
    "13afb5e4a024": "8a204d185f57",  # failing-tests
    "417d6a282482": "7d84ddf32e08",  # lock-file
}
_GONE_IN_2 = ("counts", "held", "writing")


def migrated(document: Document) -> Document:
    version = document.get("format", 1)
    if version not in (1, 2):
        raise ValueError(f"the session is stored in format {version}; upgrade cuecard")
    return _from_2(_from_1(document) if version == 1 else document)


def _from_1(old: Document) -> Document:
    """It had a bare count for each clause, and a list of the calls that were held."""
    history: Document = {key: {"": (count, 0, [])} for key, count in old.get("counts", {}).items()}
    # The old keys stay too, for a user's copy of a built-in.
    history |= {new: history[key] for key, new in _REWORDED_IN_2.items() if key in history}
    return {
        **{key: value for key, value in old.items() if key not in _GONE_IN_2},
        "history": history,
        "holds": {str(call): ("", [EVERY_RULE], False) for call in old.get("held", ())},
        "writing_since": int(old.get("writing", False)),
    }


def _from_2(old: Document) -> Document:
    """It kept scripts as rows, and counted background work in two places.

    Workers of both releases may take turns, so what we stored ourselves is kept.
    """
    notes = dict(old.get("notes", {}))
    last_turn = max(old.get("turn", 0), old.get("background_until", 0))
    jobs = list(notes.pop("background", {}).items()) or [("", last_turn)] * old.get("background", 0)
    new = {
        **old,
        "holds": {
            call: (batch, rules or [EVERY_RULE], passed)
            for call, (batch, rules, passed) in old.get("holds", {}).items()
        },
        "scripts": [*old.get("scripts", ()), *_scripts(old)],
        "notes": notes,
        "jobs": [*old.get("jobs", ()), *jobs],
        "plan_rests": old.get("aside", old.get("plan_rests", False)),
    }
    if old.get("writing_since") == 1:  # format 1 knew only that a script was running
        new["writing_since"] = old.get("noticed_until") or 1
    return new


def _scripts(old: Document) -> list[Document]:
    runs = old.get("runs", [])
    unnoticed = runs[max(0, len(runs) - old.get("unnoticed_runs", 0)) :]
    return [
        {
            "began": began,
            "ended": ended,
            "clock": clock,
            "folder": folder,
            "line": line,
            "restores": by == "git",
        }
        for began, ended, by, _, _, clock, folder, line in unnoticed
        if by != "tests"
    ]
