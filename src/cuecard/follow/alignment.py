"""Which inputs of a request were seen before, and what became of the others.

A history changes in few ways. It grows. It loses its end to a regenerated answer or an edit, which
begins a branch. Or it loses its head or middle to a window or a summary. Each takes linear time.
"""

from bisect import bisect_left
from collections import defaultdict

from cuecard.follow.history import Batch, Prompt
from cuecard.follow.inputs import NO_WORDS, Input
from cuecard.follow.journal import Entry

Found = dict[int, int]  # an input's position → its entry's position


def is_same(entry: Entry, one: Input) -> bool:
    replies_differ = entry.reply and one.reply and entry.reply != one.reply
    return entry.key == one.key and not replies_differ


def align(entries: list[Entry], inputs: list[Input]) -> Found:
    """Pair from the start. If that stops early, pair outward from the newest input seen before."""
    shown = [position for position, entry in enumerate(entries) if not entry.hidden]
    found: Found = {}
    for number, (position, one) in enumerate(zip(shown, inputs, strict=False)):
        if not is_same(entries[position], one):
            break
        found[number] = position
    answered = sum(one.answered for one in inputs)
    if found and (len(found) == len(shown) or len(found) >= answered):
        return found  # the history has only grown, or lost its end
    if len(found) < min(len(shown), len(inputs)):
        entry, one = entries[shown[len(found)]], inputs[len(found)]
        same_answer = one.reply > NO_WORDS and one.reply == entry.reply
        if found and same_answer and not one.is_summary:
            return found  # another prompt after the same answer: what follows only looks alike
    newest = _newest_seen(entries, inputs, answered)
    if newest is None:
        return found
    number, position = newest
    if number < len(found):
        return found
    return _before(entries, inputs, number, position) | onward(entries, inputs, number, position)


def _newest_seen(
    entries: list[Entry], inputs: list[Input], answered: int
) -> tuple[int, int] | None:
    """The last input that has an entry, and that entry."""
    if not entries:
        return None
    # Mostly the last request's last input is now answered. Or the request is tried again.
    for number in (answered - 1, len(inputs) - 1):
        if number >= 0 and is_same(entries[-1], inputs[number]):
            return number, len(entries) - 1
    by_key = {entry.key: position for position, entry in enumerate(entries)}
    by_reply = {(entry.key, entry.reply): position for position, entry in enumerate(entries)}
    for number in reversed(range(answered)):
        one = inputs[number]
        position = by_reply.get((one.key, one.reply), by_key.get(one.key))
        if position is None:
            continue
        # A host may have shortened the reply. Then the input before must agree.
        follows = number and position and entries[position - 1].key == inputs[number - 1].key
        if follows or is_same(entries[position], one):
            return number, position
    return None


def _before(entries: list[Entry], inputs: list[Input], number: int, position: int) -> Found:
    """From a pair backward, each input gets the nearest earlier entry with its key."""
    positions = defaultdict(list)
    for earlier, entry in enumerate(entries[:position]):
        positions[entry.key].append(earlier)
    found = {number: position}
    for earlier in reversed(range(number)):
        candidates = positions[inputs[earlier].key]
        if count := bisect_left(candidates, position):
            position = found[earlier] = candidates[count - 1]
    return found


def onward(entries: list[Entry], inputs: list[Input], number: int, position: int) -> Found:
    """The pairs that directly follow a pair."""
    found: Found = {}
    for entry, one in zip(entries[position + 1 :], inputs[number + 1 :], strict=False):
        if not is_same(entry, one):
            break
        number, position = number + 1, position + 1
        found[number] = position
    return found


def is_branch(entries: list[Entry], inputs: list[Input], found: Found) -> bool:
    """Whether the entries after the last one found were abandoned, and not summarised or cut."""
    left = entries[max(found.values(), default=-1) + 1 :]
    new = inputs[max(found, default=-1) + 1 :]
    if not left or not new:
        return bool(left)
    first = new[0]
    if first.is_summary:
        return False
    if found:
        # Some loops end each request with a note that they do not keep.
        only_notes = not any(entry.reply or entry.outcome for entry in left)
        return not (only_notes and isinstance(first.part, Batch))
    if not isinstance(first.part, Prompt) or first.part.ours:
        return False
    # Nothing is left. The first message was edited, unless a shorter past stands in its place.
    if not first.answered:
        return len(new) == 1  # with a prompt straight after it, it is a summary in any language
    return len(inputs) > sum(not entry.hidden for entry in entries)
