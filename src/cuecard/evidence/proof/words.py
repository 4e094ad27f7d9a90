"""A proof in words, for a person or for the agent that is to repair its reminder."""

from cuecard.core.text import counted, printable
from cuecard.evidence.proof.verdicts import Place, Proof


def evidence(proof: Proof) -> list[str]:
    """The counts, the remarks and the samples, in words."""
    return [*findings(proof), *(f"  {_sample(place)}" for place in proof.samples())]


def findings(proof: Proof) -> list[str]:
    return [*filter(None, (_in_commits(proof), _in_sessions(proof))), *proof.remarks]


def _in_commits(proof: Proof) -> str:
    commits = proof.commits
    reach, fired = len(commits.reached), len(commits.fired)
    if not commits.tried or proof.is_about_own_tools:
        return ""
    if not reach:
        return f"None of {counted(commits.tried, 'commit')} shows its occasion."
    occasion = f"Its occasion comes in {reach} of {counted(commits.tried, 'commit')}"
    if not commits.can_judge:
        return f"{occasion}, which cannot show whether it was kept."
    older = sum(place.older for place in commits.fired)
    age = f", {older} of them older than the rule" if older else ""
    return f"{occasion}. It fires in {fired}{age}."


def _in_sessions(proof: Proof) -> str:
    sessions = proof.sessions
    if not sessions.tried:
        return ""
    text = (
        f"In {counted(sessions.calls, 'recorded call')} it fires {counted(sessions.fired, 'time')}"
    )
    if sessions.interrupted:
        text += f" and interrupts {sessions.interrupted}"
    if sessions.occasions is not None:
        text += f", at {len(sessions.breaks)} of {counted(sessions.occasions, 'occasion')}"
    if not (sessions.can_judge or sessions.fired):
        text += ", but a recording cannot show all that it asks of the disk, git or the context"
    return f"{text}."


def _sample(place: Place) -> str:
    shown = place.as_json()
    what = shown["what"]
    matched = [one for one in shown["matched"] if one not in what and not one.endswith(what)]
    return "  ".join([place.where, *(printable(text, 100) for text in (what, *matched[:3]))])
