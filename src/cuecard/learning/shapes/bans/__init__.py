"""Never run X. X, not Y. Do not write X. Do not edit PATH."""

from cuecard.learning.drafts import Draft
from cuecard.learning.reading.bans import bans_in
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Statement
from cuecard.learning.shapes.bans import editing, running, writing


def banned(statement: Statement, document: Document) -> list[Draft]:
    drafts = []
    for ban in bans_in(statement, document):
        drafts += running.commands(ban, document) or running.actions(ban)
        drafts += writing.code(ban, document) or editing.files(ban, document) or writing.named(ban)
    drafts = drafts or editing.generated(statement, document)
    return drafts or writing.implied(statement, document) or running.implied(statement)
