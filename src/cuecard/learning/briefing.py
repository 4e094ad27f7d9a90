"""The brief for the person's agent: the instructions in `brief.md`, and the passages."""

import json
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from itertools import groupby
from pathlib import Path

from cuecard.core.text import clipped
from cuecard.evidence.proof.verdicts import Proof
from cuecard.evidence.proof.words import evidence
from cuecard.evidence.schemas import Tool
from cuecard.follow.history import record
from cuecard.learning.catalog import Catalog
from cuecard.learning.drafts import without_key
from cuecard.learning.passages import Passage

Proofs = Mapping[str, Proof]  # by the reminder's name
Refusals = Mapping[Passage, list[str]]  # why, and what the agent had sent

BY_FILE = (
    "Save that JSON in a file outside the project, and run `cuecard {command} --answer FILE`. It"
    " may print something to look at again: answer that in the same way, twice at most. Write no"
    " reminder file yourself."
)
BY_REPLY = "Reply with that JSON, and nothing else."
_AGAIN = (
    "You have answered these passages before, and cuecard has checked and tried your reminders."
    " `quiet` means only that one is within the limits, so read where it fired. Answer again for"
    " each that was refused, is noisy, or fired where its rule was kept or nothing was due. Make a"
    " note of an interruption that a careful developer would not have wanted there. Leave the"
    " others out: the list may be empty."
)
_CODE_LINES = 80
_LINE_CHARS = 8000
_CONTEXT_CHARS = 400
_TOOLS_CHARS = 60_000


def text_of(name: str) -> str:
    return resources.files("cuecard.learning").joinpath(name).read_text(encoding="utf-8")


def brief(
    catalog: Catalog,
    passages: Sequence[Passage],
    how: str,
    proofs: Proofs,
    refusals: Refusals | None = None,
) -> str:
    """`how` says what to do with the answer."""
    text = text_of("brief.md")
    if any(passage.is_remembered for passage in passages):
        text = text.replace("## Look before", f"{text_of('remembered.md')}## Look before")
    if listed := tools(catalog, passages):
        text = text.replace("## The answer", f"{text_of('policy.md')}\n{listed}\n\n## The answer")
    shown = material(catalog, passages, proofs, refusals) or "None is open."
    return f"{text}{how}\n\n## The passages\n\n{shown}"


def tools(catalog: Catalog, passages: Sequence[Passage]) -> str:
    """The tools of the policies among these passages, marked as `material` is."""
    lines = []
    for name, passage in {one.source.tools: one for one in passages if one.source.tools}.items():
        listed = catalog.tools_of(passage)
        shown = [_tool(tool, whole=True) for tool in listed]
        if sum(map(len, shown)) > _TOOLS_CHARS:
            shown = [_tool(tool, whole=False) for tool in listed]
        lines += [f"The tools of {name}:", *_marked(clipped("\n".join(shown), _TOOLS_CHARS))]
    return "\n".join(lines)


def _tool(tool: Tool, whole: bool) -> str:
    """One line of JSON. Of a tool that is too long for that, only the arguments' names."""
    fields = {key: value for key, value in vars(tool).items() if value}
    line = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    if whole and len(line) <= _LINE_CHARS:
        return line
    names = list(record(tool.arguments.get("properties")))
    return json.dumps({"name": tool.name, "arguments": names}, ensure_ascii=False)


def material(
    catalog: Catalog, passages: Sequence[Passage], proofs: Proofs, refusals: Refusals | None = None
) -> str:
    """With the `refusals` of an earlier answer, even if there are none, it asks for a repair.

    Each line of the project's or of an answer's starts with `|`, so none can pass for ours.
    """
    lines = [] if refusals is None else [_AGAIN]
    for heading, section in groupby(passages, lambda passage: _section(catalog, passage)):
        lines += ["", *heading]
        for passage in section:
            lines += lines_of(catalog, passage, proofs, (refusals or {}).get(passage, []))
    return "\n".join(lines).strip()


def lines_of(catalog: Catalog, passage: Passage, proofs: Proofs, refusals: list[str]) -> list[str]:
    lines = [f"[{passage.id}] | {clipped(passage.text, _LINE_CHARS)}"]
    lines += _marked("\n".join(passage.code[:_CODE_LINES]), indent="    ")
    if left_out := len(passage.code[_CODE_LINES:]):
        lines.append(f"    and {left_out} more lines, at {passage.place}")
    return lines + [f"  {line}" for line in _state(catalog, passage, proofs, refusals)]


def _section(catalog: Catalog, passage: Passage) -> list[str]:
    """A passage that stands in several places is shown with each."""
    lines = []
    for one in catalog.copies[passage.id]:
        folder = f", for the folder {one.source.folder}/ only" if one.source.folder else ""
        above = [clipped(text, _CONTEXT_CHARS) for text in (*one.headings, *one.leads)]
        private = " (private: no other file's reminder may repeat it)" * one.source.is_private
        policy = f", a policy for the tools of {one.source.tools}" if one.source.tools else ""
        under = " > ".join(above) or "(the top)"
        lines.append(f"In {one.source.name}{private}{folder}{policy}, under | {under}")
    return list(dict.fromkeys(lines))


def _state(
    catalog: Catalog, passage: Passage, proofs: Proofs, refusals: list[str]
) -> Iterator[str]:
    if one := passage.correction:
        yield f"The user said so on {one.date}, in {Path(one.file).name} after step {one.step}:"
        yield from _marked("\n".join([*one.before, f"The user: {one.words}"]))
    for reason in refusals:
        yield "Refused:"
        yield from _marked(reason)
    remark = catalog.remarks.get(passage.id, "")
    if not refusals:
        yield from _marked(remark)
    own = catalog.owned_by(passage)
    for file in own:
        yield "Its earlier wording had this reminder:" if file.is_stale else "It has this reminder:"
        yield from _marked(without_key("shadow", without_key("learned", file.text)).strip())
    for file in catalog.reminders_of(passage):
        if file not in own:
            yield f"The reminder {file.name} quotes it too."
    for file in catalog.earlier(passage):
        if file.kept:
            yield f"A person edited {file.name} for its earlier wording. Skip it if that serves."
    for name, proof in proofs.items():
        if name in [file.name for file in own] or remark.startswith(f"{name} "):
            yield f"Tried on the project's past, {name} is {proof.verdict}:"
            yield from _marked("\n".join(evidence(proof)))


def _marked(text: str, indent: str = "") -> list[str]:
    return [f"{indent}| {line[:_LINE_CHARS]}" for line in text.splitlines()]
