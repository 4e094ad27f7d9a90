"""Tell a session what a payload says, and put its cues into the host's reply.

A payload's event is one atomic update, so a second hook that is given the same event
changes nothing.
"""

from cuecard.calls.tools import family_of
from cuecard.clis.base import Fields, Hook, text
from cuecard.core.cues import Cue, render
from cuecard.data.tools import MODES
from cuecard.senses.mode import Mode
from cuecard.senses.plan import Plan
from cuecard.session import Session, ToolResult, unjudged
from cuecard.step import Step

# Notes that are kept with a session's state.
_SENT_BACK = "sent-back"  # the next prompt is the echo of a send-back
_PLAN_SHOWN = "plan-shown"  # [event, calls so far]
_OVER = ("completed", "failed", "killed", "stopped", "cancelled")  # of a job


def serve(main: Session, hook: Hook) -> list[Cue]:
    """The cues for one payload. `main` is the main conversation's session."""
    session, cues = speaker(main, hook), None
    with main.engine.harmless():
        # Read first, as a host's file can be slow to come and an update may be run again.
        answer = hook.answer() if hook.event() == "stop" and session is main else ""
        cues = session.transact(lambda step: _apply(step, hook, answer))
        if hook.began_in_background() or hook.ended_in_background():
            main.transact(lambda step: _follow_jobs(step, hook))
        if family_of(hook.tool()) == "todo":
            from cuecard.clis.hook import plans

            plans.note_caller(session)
        if hook.event() == "end" and session is not main:
            session.end()
    if cues is None and hook.event() == "before_tool":
        return unjudged(session, hook.tool(), hook.arguments(), hook.cwd())
    return cues or []


def expect_echo(session: Session) -> None:
    """One project's send-back comes back as a prompt to all of them."""
    with session.engine.harmless():
        session.transact(lambda step: step.set_note(_SENT_BACK, True))


def speaker(main: Session, hook: Hook) -> Session:
    """The main session, or the subagent's that an event belongs to."""
    subagent = hook.subagent(main)
    return main.subagent(subagent) if subagent else main


def reply(hook: Hook, cues: list[Cue]) -> Fields:
    if not cues:
        return {}
    # A host's parser may refuse half a character.
    words = hook.wording(render(cues)).encode("utf-8", "replace").decode()
    if hook.event() == "stop":
        return hook.send_back(words)
    if hook.event() == "before_tool":
        return hook.ask(words) if cues[0].action == "ask" else hook.hold(words)
    return hook.add_context(words)


def _apply(step: Step, hook: Hook, answer: str) -> list[Cue]:
    event, is_main = hook.event(), not step.setup.parent
    repeated = step.is_repeat(_event_id(step, hook))
    if repeated and event != "before_tool":
        return []
    if is_main and event in ("prompt", "after_tool", "stop"):
        _observe(step, hook)
    if event == "before_tool":
        call = ToolResult(hook.tool(), hook.arguments(), cwd=hook.cwd())
        cues = step.before_tool(call, can_ask=hook.can_ask, batch=hook.batch, repeated=repeated)
    elif event in ("stop", "interrupt"):
        cues = _stop(step, hook, answer)
    else:
        cues = _tell(step, hook)
    if is_main and not repeated:
        hook.remember(step, held=any(cue.action in ("hold", "deny") for cue in cues))
    return cues


def _follow_jobs(step: Step, hook: Hook) -> None:
    from cuecard.senses.waiting import Waiting

    if began := hook.began_in_background():
        Waiting(step).job_began(began)
    else:
        Waiting(step).job_ended(hook.ended_in_background())


def _is_waiting(step: Step, hook: Hook) -> bool | None:
    """A subagent counts in any turn, since it always ends and reports."""
    from cuecard.senses.waiting import Waiting

    listed = hook.listed_jobs()
    if listed is None:
        return None
    running = [job for job in listed if job.get("status") not in _OVER]
    if any("agent" in text(job, "type") or text(job, "agent_type") for job in running):
        return True
    names = [text(job, "command") or text(job, "id") for job in running]
    return Waiting(step).is_waiting_for(names) or (False if hook.lists_commands else None)


def _event_id(step: Step, hook: Hook) -> str | None:
    """A start or a stop can come again with the very same payload, but not at the same point."""
    id, state = hook.event_id(), step.state
    if hook.event() in ("start", "compact") or (id and hook.event() == "stop"):
        return f"{id or hook.checksum(hook.payload)}:{state.turn}:{state.calls}"
    return id


def _observe(step: Step, hook: Hook) -> None:
    """Pass on what the host knows beside the event itself."""
    # The call that changes the mode says so itself, and the payload may lag behind it.
    if family_of(hook.tool()) not in MODES and (mode := hook.mode()):
        Mode(step).set_mode(mode[:60])
    if hook.event() == "after_tool" and (used := hook.context_used()) is not None:
        Mode(step).set_context_used(used)
    if hook.was_compacted(step):
        step.compacted()
    if hook.wrote_plan() or (hook.event() == "stop" and step.plan):
        from cuecard.clis.hook import plans

        plans.follow(step, hook)


def _stop(step: Step, hook: Hook, answer: str) -> list[Cue]:
    cues = step.stop(
        answer,
        interrupted=hook.event() == "interrupt",
        background=_is_waiting(step, hook),
        continued=hook.is_continued(),
    )
    if hook.echoes_send_backs:
        step.set_note(_SENT_BACK, True if cues else None)
    return cues


def _tell(step: Step, hook: Hook) -> list[Cue]:
    """An event whose cues are added to the conversation."""
    event = hook.event()
    if hook.overhears:
        step.catch_up(hook.results())
    elif event == "after_tool":
        step.after_tools(hook.results())
    elif event == "compact":
        step.compacted()
    elif event == "end":
        step.end()
        return []
    else:
        _begin(step, hook)
    cues = step.deliver() if hook.carries_text() else []
    if event != "after_tool" and any(cue.shows_plan for cue in cues):
        step.set_note(_PLAN_SHOWN, [event, step.state.calls])
    return cues


def _begin(step: Step, hook: Hook) -> None:
    """A start or a prompt."""
    event, state = hook.event(), step.state
    if event == "start":
        step.start()
    else:
        if not step.setup.parent and step.plan and hook.follows_interrupt():
            step.stop("", interrupted=True)
        step.prompt(hook.prompt(), False if step.note(_SENT_BACK) else hook.is_human())
    step.set_note(_SENT_BACK, None)
    # A resumed session has both events before the model's first turn. One plan is enough.
    shown_at, calls = step.note(_PLAN_SHOWN) or (event, 0)
    if shown_at != event and calls == state.calls:
        step.set_note(_PLAN_SHOWN, None)
        Plan(step).drop_waiting()
