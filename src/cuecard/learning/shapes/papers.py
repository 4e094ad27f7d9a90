"""Rules about documents: read DOC before PATH. If you change PATH, update another file."""

import re

from cuecard.learning.drafts import CODE_EDIT, STOP, Draft, any_of, slug
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Statement
from cuecard.learning.reading.terms import Term
from cuecard.learning.shapes.occasions import Timing
from cuecard.learning.shapes.paths import doing, files_in, is_broad, path_target, paths_target
from cuecard.learning.shapes.schedule import NEW_PROMPT, first_do, until_done
from cuecard.learning.vocabulary import Target, says, stock


def to_read(statement: Statement, document: Document, timing: Timing) -> Draft | None:
    papers = [
        term
        for part in statement.having("want")
        for term in part.terms("path")
        if part.verb in ("read", "consult")
        or (says("reads", part.verb) and term.text.endswith((".md", ".rst")))
        or says("model_to_follow", part.text)
    ]
    if not papers:
        return None
    files = timing.before_editing or timing.changed or _files_for(papers[0], statement, document)
    if calls := timing.before + timing.during:
        occasion = any_of(calls)
    elif files:
        occasion = doing("edit", files)
    else:
        return None
    reading = doing("read", path_target(papers[0], document))
    reading.name = slug("read", reading.name)
    draft = first_do(reading, occasion)
    draft.step = f"read `{papers[0].text}`"
    return draft


def _files_for(paper: Term, statement: Statement, document: Document) -> Target | None:
    """Those whose editing calls for a paper, where the rule's condition does not name them."""
    conditions = statement.having("condition")
    if any(says("changes_it", part.text) for part in conditions):
        return paths_target(statement.terms_in("path", "plain"), document)
    is_for_its_folder = re.search(r"/(?:AGENTS|CLAUDE)\.md$", paper.text) or (
        statement.says("model_to_follow") and re.search(r"/\w+\.\w+$", paper.text)
    )
    if conditions and is_for_its_folder:
        return path_target(Term(paper.text.rpartition("/")[0] + "/", "path"), document)
    if any(says("any_edit", part.text) for part in conditions):
        return Target("editing", [CODE_EDIT], {"path": "src/app.py"})
    return None


def to_update(statement: Statement, document: Document, timing: Timing) -> list[Draft]:
    """ "When you change `a`, update `b`", and "every change needs a changelog entry"."""
    wants = [p for p in statement.having("want") if says("updates", f"{p.marker} {p.text}")]
    named = (files_in(part, document, r"(?:an?|the|update) ") for part in wants)
    changed = timing.changed
    files = next((f for f in named if f and not (changed and f.triggers == changed.triggers)), None)
    if not files:
        return []
    if not changed:
        is_a_record = re.search(r"change|news", files.name)
        if not (is_a_record and (timing.before or statement.says("every_change"))):
            return []
        timing = Timing(before=timing.before or [stock("occasion", "pull-request")])
    update = doing("edit", files)
    update.name = slug("update", files.name)
    draft = until_done(update, timing)
    # The other file may as well be edited first.
    draft.when, draft.unless = [{"seen": draft.when[0]["seen"]}], [{"seen": update.triggers[0]}]
    sample = files.example["path"]  # made up, if the rule names a folder or a kind of file
    is_named = any(sample in part.text for part in wants)
    draft.step = f"update `{sample}`" if is_named else "make that edit"
    if STOP in draft.triggers:
        draft.when[0]["since"] = NEW_PROMPT
    draft.shows_break &= changed is not None and not is_broad(changed)
    return [draft]
