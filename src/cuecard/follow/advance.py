"""One request moves a session to where the request's history ends.

The history is the truth. Before anything new is told, the state goes back to the last input that
the request shares with the journal, so that nothing is left of an abandoned answer or branch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cuecard import stored
from cuecard.calls.tools import kind_of
from cuecard.core import history
from cuecard.core.rules import LASTING
from cuecard.core.text import defuse, is_tagged, secure_digest
from cuecard.core.update import State, put
from cuecard.follow.history import Batch, Compaction, HostedCall, Part, Prompt, Reply, result_text
from cuecard.follow.inputs import Input, read_inputs, without_stored_cues
from cuecard.follow.journal import MAX_UNDO, Document, Entry, Journal
from cuecard.follow.position import Found, Position, locate, locate_after, snapshot
from cuecard.session import PLAN_GIVEN
from cuecard.step import Step, ToolResult


@dataclass
class Request:
    """The arguments of `Follower.follow`.

    defuses: a prompt is then a person's, whatever it looks like, unless the host says otherwise.
    """

    parts: list[Part]
    after: str | None
    compacted: bool
    defuses: bool

    def __post_init__(self) -> None:
        # Read once, since an update may be tried several times.
        self._inputs = read_inputs(self.parts) if self.after is None else []

    def inputs(self, journal: Journal) -> list[Input]:
        inputs = self._inputs
        if self.after is not None:  # the server holds the calls whose results these are
            response = journal.response(self.after)
            calls, id = (response.parts(), response.id) if response else ([], self.after)
            inputs = read_inputs([Reply(""), *calls, *self.parts], salt=id)
        return without_stored_cues(inputs, {entry.text for entry in journal.entries if entry.text})


class Advance:
    """Finds the request's position when it is made, and goes there with `run`.

    may_switch: the request may lead back to a branch that was set aside.
    """

    def __init__(self, step: Step, journal: Journal, request: Request, may_switch: bool) -> None:
        self.step, self.journal, self.request = step, journal, request
        self.inputs = inputs = request.inputs(journal)

        # What happened since the last request must be read before any state is restored.
        now, then = step.state, stored.load(journal.checkpoint)
        self._told_compaction = journal.checkpoint is not None and now.epoch > then.epoch
        self._sent_back = now.send_backs > then.send_backs  # until a prompt has shown it
        self._given_plan = list(step.plan) if step.note(PLAN_GIVEN) else None

        if not inputs:
            self._position = Position({}, len(journal.entries) - 1, abandons=False)
        elif request.after is None:
            was_cut = request.compacted or self._told_compaction
            self._position = locate(step, journal, inputs, was_cut=was_cut, may_switch=may_switch)
        else:
            self._position = locate_after(step, journal, inputs, request.after)
        self.found = self._position.found
        self._new = range(max(self.found, default=-1) + 1, len(inputs))
        self.own = {number: self._own_texts(inputs[number]) for number in self._new}

    @property
    def only_grows(self) -> bool:
        return bool(self._new) and not self._position.abandons

    def run(self) -> bool:
        """Returns whether anything was told. If not, the request was made before."""
        if not self.inputs:
            return False
        journal, step, new = self.journal, self.step, self._new
        is_first = not journal.entries
        self._go_back()
        compacted = self._update_entries()
        _count_for_new_rules(step, self._replay)
        if not (new or compacted or self._told_compaction):
            return False

        # What was answered before the session knew of it is the past: it counts, but fires nothing.
        past = 0
        if is_first or self._position.abandons:
            past = sum(self.inputs[number].answered for number in new)
        # A program that called the session's own methods has already told it that past.
        program_told_it = is_first and (step.state.calls > 0 or step.state.turn > 0)
        begins = not journal.entries  # also after an edit of the first prompt
        for number in new[:past]:
            if not program_told_it:
                _catch_up(step, self.inputs[number], self.own[number])
            self._add(number)
        if begins:
            step.start()
        if compacted and not any(isinstance(self.inputs[n].part, Compaction) for n in new[past:]):
            step.compacted()
        for number in new[past:]:
            self._tell(number)
            self._add(number)
        return True

    def _own_texts(self, one: Input) -> list[str]:
        """The digests of the holds and the send-back in a new input."""
        if isinstance(one.part, Batch):
            texts = [text for text in one.outputs() if self.step.is_own(text)]
        elif isinstance(one.part, Prompt):
            # A program may reword a send-back. Taken for a person's, it would refill the gate.
            text = one.part.text
            is_send_back = self._sent_back and (self.step.is_own(text) or defuse(text) != text)
            self._sent_back = False  # it is the first prompt after the stop, or none
            texts = [text] if one.part.ours or is_send_back else []
        else:
            texts = []
        return [secure_digest(text) for text in texts]

    def _go_back(self) -> None:
        """Undo an abandoned branch, or at a retry what was done with the first answer."""
        journal = self.journal
        is_retry = not (self._new or self.inputs[-1].answered)
        # A send-back that the history does not show must still count, or the gate has no cap.
        is_retry = is_retry and not (self._sent_back or self._told_compaction)
        if self._position.abandons:
            journal.leave(self._position.last_shared, snapshot(self.step))
            self._restore(journal.checkpoint)
            if journal.checkpoint is None:  # it was too long ago
                for number, position in sorted(self.found.items()):
                    _catch_up(self.step, self.inputs[number], journal.entries[position].own)
                journal.checkpoint = snapshot(self.step)
        elif is_retry and journal.checkpoint is not None:
            self._restore(journal.checkpoint)
        self.step.set_note(PLAN_GIVEN, None)
        if not journal.entries:
            journal.checkpoint = snapshot(self.step)

    def _restore(self, state: Document | None) -> None:
        self.step.restore(state)
        if self._given_plan is not None:  # the program set it for this request
            self.step.set_plan(self._given_plan)

    def _update_entries(self) -> bool:
        """Make the entries show what the history shows. Returns whether that is a compaction."""
        journal = self.journal
        end_replaced = self._position.last_shared < len(journal.entries) - 1
        lost = journal.show_only(set(self.found.values()))
        if self.request.after is not None:
            lost = []  # the server still holds them
        # What stands in the place of the lost entries.
        stand_ins = [self.inputs[n] for n in range(self._new.start) if n not in self.found]
        if stand_ins:
            self._insert_entries()
        if self._told_compaction or not journal.entries:
            return False
        if end_replaced and self._new:
            stand_ins.append(self.inputs[self._new.start])
        replaced = self.request.compacted or end_replaced
        summarised = _is_summarised(lost, stand_ins, replaced)
        journal.trims.missed |= self.request.compacted  # some hosts say so at every request
        clock = self.step.state.calls + self.step.state.turn
        return _is_compaction(journal, lost, summarised, clock)

    def _insert_entries(self) -> None:
        """Give entries to inputs, such as a summary, that the host has put before known ones."""
        old, start = self.journal.entries, 0  # the entries before `start` have been copied
        entries: list[Entry] = []
        found: Found = {}
        waiting: list[int] = []  # they go directly before the next known input
        for number in range(self._new.start):
            if number not in self.found:
                waiting.append(number)
                continue
            entries += old[start : self.found[number]]
            start = self.found[number]
            for unseen in waiting:
                found[unseen] = len(entries)
                entries.append(self.journal.new_entry(self.inputs[unseen].key, 0))
                entries[-1].undo = "{}"  # it was never told, so it changed nothing
            found[number], waiting = len(entries), []
        self.journal.entries, self.found = entries + old[start:], found

    def _add(self, number: int) -> None:
        one = self.inputs[number]
        entry = self.journal.new_entry(one.key, one.reply)
        entry.own = self.own[number]
        is_recent = number >= len(self.inputs) - MAX_UNDO
        if isinstance(one.part, Batch):
            entry.outcome = one.outcome() if is_recent else 0
            entry.wrote_plan = any(kind_of(call.tool) == "plan" for call in one.calls)
        self.found[number] = len(self.journal.entries)
        self.journal.append(entry, snapshot(self.step) if is_recent else None)

    def _tell(self, number: int) -> None:
        one = self.inputs[number]
        if isinstance(one.part, Prompt):
            text = defuse(one.part.text) if self.request.defuses else one.part.text
            _stop_before(self.step, one)
            self.step.prompt(text, self._is_human(number, one.part))
        elif isinstance(one.part, Compaction):
            self.step.compacted()
        else:
            self.step.after_tools(_results(one, self.own[number], again=False))
            if isinstance(one.part, Batch) and all(call.result for call in one.calls):
                history.end_response(self.step.state)

    def _is_human(self, number: int, prompt: Prompt) -> bool | None:
        if self.own[number]:
            return False
        if prompt.human is not None:
            return prompt.human
        # A new turn would arm the hold again, and the call could never pass.
        if not self.inputs[number].reply and self.own.get(number - 1):
            return False
        return True if self.request.defuses else None

    def _replay(self, blank: Step) -> None:
        """Tell another session all that this one knows of the request's history."""
        for number, one in enumerate(self.inputs):
            if number in self.found:
                _catch_up(blank, one, self.journal.entries[self.found[number]].own)
            elif any(result.told for result in one.results) and not self._position.abandons:
                _catch_up(blank, one, self.own[number])
            else:
                if self.step.state.stop_counted:
                    _stop_before(blank, one)
                return


# What a history shows to have happened counts for `when` and `unless`, but fires nothing.


def _catch_up(step: Step, one: Input, own: list[str]) -> None:
    """`own`: the digests of the holds and the send-back in the input."""
    if isinstance(one.part, Prompt):
        step.catch_up([partial(_stop_before, step, one)])
        if one.part.human is not False and not one.part.ours:
            step.catch_up([one.part.text])
    else:
        attempts = [partial(step.attempted, ToolResult(call.tool, call.args)) for call in one.calls]
        step.catch_up([*attempts, *_results(one, own, again=True)])


def _stop_before(step: Step, prompt: Input) -> None:
    """Count the stop that a prompt follows. A host may never tell of it, and an edit undoes it."""
    if prompt.follows_stop and step.state.turn and not step.state.stop_counted:
        step.stopped(prompt.answer)
    step.state.stop_counted = False


def _results(one: Input, own: list[str], again: bool) -> list[ToolResult]:
    """The calls that ran. `again`: the state has lost those that the adapter told it."""
    if isinstance(one.part, HostedCall):
        return [ToolResult(one.part.tool, one.part.args, result_text(one.part.output), one.part.ok)]
    ran = []
    for call in one.calls:
        if call.result and call.result.ran and (again or not call.result.told):
            text = result_text(call.result.output)
            if again and is_tagged(text):
                continue  # a refusal, of which a session that was lost has no digest
            if not own or secure_digest(text) not in own:
                ran.append(ToolResult(call.tool, call.args, text, call.result.ok))
    return ran


def _count_for_new_rules(step: Step, replay: Callable[[Step], None]) -> None:
    """Give a past to the clauses that the session was not counting. Nothing else changes.

    `replay` tells a blank session all that this one has been told.
    """
    state = step.state
    clauses = {clause.key: clause for rule in step.book.rules() for clause in rule.clauses}
    known = state.history if state.counting is None else state.counting
    new, state.counting = clauses.keys() - set(known), list(clauses)
    if not new:
        return
    blank = Step(step.book, State(), step.facts, step.setup)
    blank.silent = True
    replay(blank)
    step.records += [record for record in blank.records if record["kind"] == "error"]
    past = history.as_past(blank.state)
    for key in sorted(new):
        # A rule that is back may have counted what the messages have lost. But with `since`,
        # that may have ended while the rule was away.
        is_stale = clauses[key].since and not key.startswith(LASTING)
        tallies = {} if is_stale else dict(state.history.get(key, {}))
        for binding, tally in past.get(key, {}).items():
            tallies[binding] = max(tally, tallies.get(binding, tally), key=lambda one: one[0])
        if tallies or key in state.history:
            state.history = put(state.history, key, tallies, history.MAX_CLAUSES)


# When the loss of old messages counts as a compaction.
#
# A compaction makes reminders fire again. Behind a sliding window those cues soon drop out in their
# turn, so losses that keep coming are told ever more rarely: cuecard would otherwise feed itself.

LARGE_CUT = 20  # inputs at once. After a pause without losses, it is no window's doing.
FIRST_PAUSE = 60  # calls and turns. It doubles each time, up to:
LONGEST_PAUSE = 480


def _is_summarised(lost: list[Entry], stand_ins: list[Input], replaced: bool) -> bool:
    """Whether the lost entries gave way to a summary, and did not merely drop out.

    A text that reads as a summary is enough. Any other must stand for at least two entries.
    `replaced`: it is known in another way that something took their place.
    """
    if any(one.is_summary and isinstance(one.part, Prompt) for one in stand_ins):
        return len(lost) >= 1
    has_text = any(not isinstance(one.part, Batch) for one in stand_ins)
    return (replaced or has_text) and len(lost) >= 2


def _is_compaction(journal: Journal, lost: list[Entry], summarised: bool, clock: int) -> bool:
    """`lost`: the entries that this request no longer shows. `clock`: calls and turns so far."""
    trims = journal.trims
    left = sum(not entry.hidden for entry in journal.entries)
    much_is_gone = len(lost) >= max(2, left)
    is_rare = clock - trims.last_loss >= FIRST_PAUSE
    if lost:
        trims.last_loss = clock
    if summarised or (much_is_gone and len(lost) >= LARGE_CUT and is_rare):
        trims.missed = False
        return True
    if much_is_gone or any(entry.text or entry.wrote_plan for entry in lost):
        trims.missed = True
    if not trims.missed or clock < trims.quiet_until:
        return False
    trims.quiet_until = clock + min(FIRST_PAUSE * 2**trims.count, LONGEST_PAUSE)
    trims.missed, trims.count = False, min(trims.count + 1, 10)
    return True
