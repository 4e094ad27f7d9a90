"""A history as the row of things that the model was given: prompts, results and summaries."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from cuecard.core.text import OWN_TAGS, defuse, digest, secure_digest
from cuecard.follow.history import (
    Batch,
    Call,
    Compaction,
    HostedCall,
    Message,
    Part,
    Prompt,
    Reply,
    Result,
    Status,
    batched,
    result_text,
    words,
)

# Few hosts mark a summary, so its opening words are the only sign of one.
_SUMMARY = re.compile(
    r"^\W*(a )?summary\W*([:>\]\n]|$)|\bsummary\b.*\b(so far|earlier)\b|\b(was|were) compacted\b"
    r"|summary of (the|our|this) (\w+ )?(conversation|chat|session)"
    r"|(conversation|chat|session) summary"
    r"|continued from a previous conversation",
    re.IGNORECASE,
)
NO_WORDS = 1  # an input's `reply` where the model's turn had no text
_OPENING = 200  # characters
# A prompt keeps its key when a host stores it defused.
_DEFUSED = re.compile(rf"&lt;(?=[/\s\u200b]*({'|'.join(OWN_TAGS)}))", re.IGNORECASE)
_NUMBERS = re.compile(r"\d+")
_spelled = json.JSONEncoder(sort_keys=True, default=str).encode


@dataclass(slots=True)
class Input:
    """One thing that the model was given. A cue can follow only an input.

    key: what it is known by from one request to the next.
    reply: a digest of the model's words before a prompt, which tells one "continue" from
        another. 0 if the prompt does not follow the model's turn.
    follows_stop: it is a prompt, and the agent had stopped before it.
    answer: the words with which it had, or None if a call ended its turn.
    answered: the model has spoken since.
    stored: the cues that the history already holds after it.
    """

    part: Prompt | Batch | HostedCall | Compaction
    key: str
    reply: int = 0
    follows_stop: bool = False
    answer: str | None = None
    answered: bool = False
    stored: tuple[str, ...] = ()

    @property
    def calls(self) -> list[Call]:
        return self.part.calls if isinstance(self.part, Batch) else []

    @property
    def results(self) -> list[Result]:
        return [call.result for call in self.calls if call.result]

    @property
    def takes_cue(self) -> bool:
        """Nothing may be added to a message that the model has already answered."""
        if self.answered or not isinstance(self.part, (Prompt, Batch)):
            return False
        return all(result.takes_cue for result in self.results)

    def outputs(self) -> list[str]:
        return [result_text(result.output) for result in self.results]

    def outcome(self) -> int:
        """A digest of the results, never 0. They are defused, as some hosts keep them so."""
        return digest(defuse("\n".join(self.outputs()))) + 1

    @property
    def is_summary(self) -> bool:
        if not isinstance(self.part, Prompt):
            return isinstance(self.part, Compaction)
        if self.part.ours or self.part.human:
            return False
        opening = self.part.text[:_OPENING]
        if self.answered and "summar" in opening.lower():
            return True
        return self.part.human is False or bool(_SUMMARY.search(opening))


def read_inputs(parts: Iterable[Part], salt: str = "") -> list[Input]:
    """`salt` tells equal inputs apart where a request does not show what came before them."""
    inputs: list[Input] = []
    answered = reply = 0
    answer = ""
    remarks: set[str] = set()
    for part in batched(parts):
        if isinstance(part, Status):
            continue
        if isinstance(part, (Reply, Batch, HostedCall)):
            answered = len(inputs)
        if isinstance(part, Reply):
            reply, answer = NO_WORDS + digest(part.text), part.text  # the digest of no text is 0
        elif isinstance(part, Prompt):
            follows_stop = bool(reply)
            if not reply and inputs and isinstance(inputs[-1].part, Batch):
                part = _beside_results(part, remarks)
                follows_stop = part.human is not False and not part.ours
            key = secure_digest(salt + _DEFUSED.sub("<", part.text))
            inputs.append(Input(part, key, reply, follows_stop, answer if reply else None))
            reply = 0
        elif isinstance(part, HostedCall):
            inputs.append(Input(part, _key_of_calls([part], salt)))
            reply = reply or NO_WORDS
        elif isinstance(part, Compaction):
            inputs.append(Input(part, secure_digest(salt + part.summary)))
        elif part.at >= 0:
            inputs.append(Input(part, _key_of_calls(part.calls, salt)))
            reply = 0
    for one in inputs[:answered]:
        one.answered = True
    return inputs


def _key_of_calls(calls: Iterable[Call | HostedCall], salt: str) -> str:
    """Without their output, which hosts shorten or clear as it ages."""
    return secure_digest(salt + _spelled([(call.id, call.tool, call.args) for call in calls]))


def _beside_results(prompt: Prompt, earlier: set[str]) -> Prompt:
    """A loop that adds a picture or "Step 3 of 10" to its results is not a person speaking."""
    remark = _NUMBERS.sub("", prompt.text).strip()
    routine = not prompt.text.strip() or remark in earlier
    earlier.add(remark)
    return replace(prompt, human=False) if routine and prompt.human is None else prompt


def without_stored_cues(inputs: list[Input], said: Collection[str]) -> list[Input]:
    """Cues that the host has kept are no inputs. A send-back is one: it follows an answer."""
    kept: list[Input] = []
    for one in inputs:
        prompt = one.part
        if not isinstance(prompt, Prompt) or one.reply or not (prompt.ours or prompt.text in said):
            kept.append(one)
        elif kept:
            kept[-1] = replace(kept[-1], stored=(*kept[-1].stored, prompt.text))
    return kept


def leading_summaries(messages: Iterable[Message]) -> Iterator[Compaction]:
    """Summaries that a loop has put before the first prompt, as the system's or the model's."""
    for message in messages:
        if message.get("role") not in ("system", "developer", "assistant"):
            return
        text = words(message.get("content"))
        if _SUMMARY.search(text[:_OPENING]):
            yield Compaction(text)
