"""One request moves a session to where the request's history ends.

The history is the truth. Before anything new is told, the state goes back to the last input that
the request shares with the journal, so that nothing is left of an abandoned answer or branch.
"""

from cuecard import stored
from cuecard.calls.tools import kind_of
from cuecard.core.history import end_response
from cuecard.core.text import defuse, secure_digest
from cuecard.follow.history import Batch, Compaction, Prompt
from cuecard.follow.inputs import Input
from cuecard.follow.journal import MAX_UNDO, Document, Entry, Journal
from cuecard.follow.past import count_for_new_rules, learn, results, stop_before
from cuecard.follow.position import Found, locate, locate_after, response_named, snapshot
from cuecard.session import PLAN_GIVEN
from cuecard.step import Step


class Advance:
    """Finds the request's position when it is made, and goes there with `run`.

    after, compacted: as for `Follower.follow`.
    defuses: a prompt is then a person's, whatever it looks like, unless the host says otherwise.
    may_switch: the request may lead back to a branch that was set aside.
    """

    def __init__(
        self,
        step: Step,
        journal: Journal,
        inputs: list[Input],
        *,
        after: str | None,
        compacted: bool,
        defuses: bool,
        may_switch: bool,
    ) -> None:
        self.step, self.journal, self.inputs = step, journal, inputs
        self._compacted, self._defuses = compacted, defuses

        # What happened since the last request must be read before any state is restored.
        now, then = step.state, stored.load(journal.checkpoint)
        self._told_compaction = journal.checkpoint is not None and now.epoch > then.epoch
        self._sent_back = now.send_backs > then.send_backs  # until a prompt has shown it
        self._given_plan = list(step.plan) if step.note(PLAN_GIVEN) else None

        if after is None:
            was_cut = compacted or self._told_compaction
            self._position = locate(step, journal, inputs, was_cut=was_cut, may_switch=may_switch)
        else:
            self._position = locate_after(step, journal, inputs, response_named(journal, after))
        self.found = self._position.found
        self._new = range(max(self.found, default=-1) + 1, len(inputs))
        self.own = {number: self._own_texts(inputs[number]) for number in self._new}

    @property
    def only_grows(self) -> bool:
        return bool(self._new) and not self._position.abandons

    def run(self) -> bool:
        """Returns whether anything was told. If not, the request was made before."""
        journal, step, new = self.journal, self.step, self._new
        is_first = not journal.entries
        self._go_back()
        compacted = self._update_entries()
        count_for_new_rules(step, self._replay)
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
                learn(step, self.inputs[number], self.own[number])
            self._add(number)
        if begins:
            step.start()
        if compacted and not any(isinstance(self.inputs[n].part, Compaction) for n in new[past:]):
            step.compacted()
        for number in new[past:]:
            self._tell(number)
            self._add(number)
        return True

    def _own_texts(self, one: Input) -> tuple[str, ...]:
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
        return tuple(map(secure_digest, texts))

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
                    learn(self.step, self.inputs[number], journal.entries[position].own)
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
        if not self._position.whole:
            lost = []  # the server still holds them
        # What stands in the place of the lost entries.
        stand_ins = [self.inputs[n] for n in range(self._new.start) if n not in self.found]
        if stand_ins:
            self._insert_entries()
        if self._told_compaction or not journal.entries:
            return False
        if end_replaced and self._new:
            stand_ins.append(self.inputs[self._new.start])
        replaced = self._compacted or end_replaced
        summarised = is_summarised(lost, stand_ins, replaced)
        journal.trims.missed |= self._compacted  # some hosts say so at every request
        clock = self.step.state.calls + self.step.state.turn
        return is_compaction(journal, lost, summarised, clock)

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
            entry.wrote_plan = any(kind_of(call.tool) == "plan" for call in one.part.calls)
        self.found[number] = len(self.journal.entries)
        self.journal.append(entry, snapshot(self.step) if is_recent else None)

    def _tell(self, number: int) -> None:
        one = self.inputs[number]
        if isinstance(one.part, Prompt):
            text = defuse(one.part.text) if self._defuses else one.part.text
            stop_before(self.step, one)
            self.step.prompt(text, self._is_human(number, one.part))
        elif isinstance(one.part, Compaction):
            self.step.compacted()
        else:
            self.step.after_tools(results(one, self.own[number], again=False))
            if isinstance(one.part, Batch) and all(call.result for call in one.part.calls):
                end_response(self.step.state)

    def _is_human(self, number: int, prompt: Prompt) -> bool | None:
        if self.own[number]:
            return False
        if prompt.human is not None:
            return prompt.human
        # A new turn would arm the hold again, and the call could never pass.
        if not self.inputs[number].reply and self.own.get(number - 1):
            return False
        return True if self._defuses else None

    def _replay(self, blank: Step) -> None:
        """Tell another session all that this one knows of the request's history."""
        for number, one in enumerate(self.inputs):
            if number in self.found:
                learn(blank, one, self.journal.entries[self.found[number]].own)
            elif one.is_told and not self._position.abandons:
                learn(blank, one, self.own[number])
            else:
                if self.step.state.stop_counted:
                    stop_before(blank, one)
                return


# When the loss of old messages counts as a compaction.
#
# A compaction makes reminders fire again. Behind a sliding window those cues soon drop out in their
# turn, so losses that keep coming are told ever more rarely: cuecard would otherwise feed itself.

LARGE_CUT = 20  # inputs at once. After a pause without losses, it is no window's doing.
FIRST_PAUSE = 60  # calls and turns. It doubles each time, up to:
LONGEST_PAUSE = 480


def is_summarised(lost: list[Entry], stand_ins: list[Input], replaced: bool) -> bool:
    """Whether the lost entries gave way to a summary, and did not merely drop out.

    A text that reads as a summary is enough. Any other must stand for at least two entries.
    `replaced`: it is known in another way that something took their place.
    """
    if any(one.is_summary and isinstance(one.part, Prompt) for one in stand_ins):
        return len(lost) >= 1
    has_text = any(not isinstance(one.part, Batch) for one in stand_ins)
    return (replaced or has_text) and len(lost) >= 2


def is_compaction(journal: Journal, lost: list[Entry], summarised: bool, clock: int) -> bool:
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
