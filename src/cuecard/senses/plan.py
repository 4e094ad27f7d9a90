"""The todo list: keep it up to date, show it, and know when a stop may be sent back to it."""

from __future__ import annotations

from cuecard.calls import todos
from cuecard.calls.tools import tools_beside
from cuecard.core.paths import is_outside
from cuecard.core.rules import ANY_EVENT, field
from cuecard.core.update import Sense, stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from cuecard.calls.todos import Item
    from cuecard.core.cues import Cue
    from cuecard.core.events import Event
    from cuecard.core.matching import Match
    from cuecard.core.rules import Rule

_ONLY_PLAN = "plan"  # the reminder that has nothing to say but the plan
# An agent that works this long without a word to its list has most often done the items since.
MAX_CALLS_UNKEPT = 25


@field("choices", events=ANY_EVENT, choices=("open", "done", "none", "unused"))
def _plan(wanted: Sequence[str], match: Match) -> bool:
    """The plan's state. `unused` means that there is none, although the agent has a todo tool."""
    plan = Plan(match.update)
    if plan.plan:
        left = todos.open_items(plan.plan)
        status = "open" if left else "done"
        match.explain(f"{left} of the plan's {len(plan.plan)} items are open")
    else:
        status = "unused" if plan.todo_tool else "none"
        match.explain("there is no plan")
    return status in wanted or (status == "unused" and "none" in wanted)


def _only_sets_back(old: Sequence[Item], new: Sequence[Item]) -> bool:
    """As an agent does that was told to stop: nothing is added, begun or finished."""
    known = {item["content"] for item in old}
    changed = [item for item in new if item not in old]
    return bool(changed) and all(
        item["content"] in known and item["status"] in ("pending", "cancelled") for item in changed
    )


class Plan(Sense):
    fields = (_plan,)
    signals = ("plan-stale", "plan-done")
    live_values = ("plan",)
    needs = ("word",)

    plan: Sequence[Item] = stored(())
    plan_seen = stored(0)  # the call at which the model last wrote or saw it
    plan_unkept = stored(0)  # the calls since it was written, or the person said to go on with it
    plan_repeats = stored(0)  # how often it was shown again since the model wrote it
    plan_is_ahead = stored(False)  # it was set for a turn that has yet to begin
    plan_rests = stored(False)  # it is from an earlier turn, and nothing was done on it in this one
    plan_left = stored(False)  # the agent was sent back to it, and chose to do nothing
    plan_parked = stored(False)  # the person interrupted it, so it is not even shown
    answered = stored(False)  # the agent has stopped, and done nothing since
    is_coding = stored(False)  # it has used a shell or files, so its other tools only assist
    todo_tool = stored(False)
    planner = stored("")  # a tool of a framework's planner, once one has been called

    def replace(self, items: list[Item]) -> None:
        update, state = self.update, self.state
        if not _only_sets_back(self.plan, items):
            self.plan_rests = self.plan_left = self.plan_parked = False
        if items != list(self.plan):
            update.withdraw_signal("plan-done")
            statuses = {item["status"] for item in items} - {"cancelled"}
            if statuses == {"completed"} and todos.open_items(self.plan):
                update.raise_signal("plan-done", {})
            self.plan, state.idle = items, False
        self.plan_seen, self.plan_repeats, self.plan_unkept = state.calls, 0, 0
        self.plan_is_ahead = self.answered or not state.turn

    def prompt(self, text: str) -> None:
        from cuecard.senses.word import Word

        word = Word(self.update)
        goes_on = self.plan_is_ahead or word.go_on
        may_rest = bool(self.plan) and not goes_on
        self.plan_rests = may_rest
        self.plan_unkept = self.plan_unkept if may_rest else 0
        self.plan_left = may_rest and (self.plan_left or self.state.idle)
        self.plan_parked = may_rest and (self.plan_parked or self.state.interrupted or word.halt)
        self.plan_is_ahead = self.answered = False
        self.plan_repeats = 0
        self.update.withdraw_signal("plan-done")

    def after_tool(self, event: Event) -> None:
        self.answered = False
        if event.command or event.files:
            self.is_coding = True
        if self.plan:
            self.plan_unkept += 1
        if event.kind == "plan":
            self._mirror(event)
        elif self.plan_rests:
            self.delegated(event)

    def delegated(self, event: Event) -> None:
        """To look things up, or to commit, is no work on the plan. To edit the project is."""
        is_services_tool = not (event.kind or event.family or self.is_coding)
        edited = [file.relative for file in event.files if file.kind == "edit"]
        if is_services_tool or any(not is_outside(path) for path in edited):
            self.plan_rests = False

    def stop(self, event: Event) -> None:
        self.answered, self.plan_is_ahead = True, False

    def reason_to_spare(self, rule: Rule) -> str:
        from cuecard.senses.word import Word

        if "plan" not in rule.uses:
            return ""
        if self.plan_parked or self.plan_left:
            return "this plan was set aside in an earlier turn, and not taken up again"
        if Word(self.update).plan_only:
            return "the person asked for a plan, and not yet for the work"
        if self.plan_rests:
            return "the plan is from an earlier turn, and the agent has not gone back to it"
        if self.plan_unkept > MAX_CALLS_UNKEPT:
            return f"the list is out of date: it was not updated in {self.plan_unkept} calls"
        return ""

    def before_delivery(self) -> None:
        """The plan is shown again after `stale_after` calls, then after twice as many."""
        if not self.plan:
            return
        patience = self.update.book.settings.stale_after * 2**self.plan_repeats
        unseen_for = self.state.calls - self.plan_seen
        if 0 < patience <= unseen_for:
            if todos.open_items(self.plan) and not self.plan_parked:
                self.update.raise_signal("plan-stale", {"count": str(unseen_for)})
            self.plan_seen = self.state.calls
            self.plan_repeats += 1

    def show(self, rule: Rule, earlier: Sequence[Cue]) -> Mapping[str, str] | None:
        """The plan may have been cleared, finished, set aside or shown while the cue waited."""
        is_outdated = not self.plan
        if rule.name == _ONLY_PLAN:
            was_shown = any(cue.shows_plan for cue in earlier)
            is_outdated = was_shown or self.plan_parked or not todos.open_items(self.plan)
        return None if is_outdated else {"plan": todos.lines(self.plan)}

    def drop_waiting(self) -> None:
        """The model has just been shown the plan."""
        self.state.waiting = [firing for firing in self.state.waiting if firing.rule != _ONLY_PLAN]

    def shown(self) -> None:
        self.plan_seen = self.state.calls

    def _mirror(self, event: Event) -> None:
        """Follow a call of the host's own todo tool."""
        from cuecard.calls.planners import mirrored  # most calls can do without it

        self.todo_tool = True
        if tools_beside(event.names[0]):
            self.planner = event.names[0]
        items = mirrored(event, self.plan)
        if items is not None:
            self.replace(items)
