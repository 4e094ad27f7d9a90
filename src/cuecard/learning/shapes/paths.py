"""The files that a rule names, as globs."""

import posixpath
import re

from cuecard.learning.drafts import any_of, listed, slug
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Part
from cuecard.learning.reading.terms import Term
from cuecard.learning.vocabulary import STOCK, Target, named_in, words

_PLACEHOLDER = re.compile(r"<[^<>]*>|\{[^{},]*\}|\[[^\[\]]*\]|\.\.\.")


def path_target(term: Term, document: Document) -> Target:
    """A path that exists is meant as it stands. Any other may be the end of a longer one."""
    path = _PLACEHOLDER.sub("*", term.text).removeprefix("./")
    path = path.removeprefix(document.source.folder + "/") or "*"
    if path.startswith(".") and path[1:] in words("file_extension") - {"env"}:
        path = "*" + path
    path = re.sub(r"/\*\*(?:/\*)?$", "/", path)
    last = posixpath.basename(path)
    if not last or last == "README":
        path += "*"
    elif not re.search(r"[.*]", last[1:]) and last not in words("file_name") and last != "*":
        path += _ending_of(path, document)
    is_exact = "/" in term.text and document.has(path.partition("/")[0] + "/")
    anywhere = "" if is_exact or path.startswith(("*", "../")) else "**/"
    sample = re.sub(r"\{([^,}]*)[^}]*\}", r"\1", path).replace("**/", "")
    sample = re.sub(r"\*+", "example", sample)
    name = slug(*re.sub(r"\{,/\*\}", "", path).strip("/*").split("/")[-2:]) or "files"
    return Target(name, [{"path_pattern": f"./{anywhere}{path}"}], {"path": sample})


def _ending_of(path: str, document: Document) -> str:
    """For a path that may be a file's or a folder's."""
    if document.has(path + "/"):
        return "/*"
    return "" if document.has(path) else "{,/*}"


def language_target(text: str) -> Target | None:
    """As in "Go files", "in TypeScript" or "Python style"."""
    for language in STOCK["language"]:
        spelling = "Go" if language == "go" else f"(?i:{language})"
        noun = r"(?:source |test )?(?:files?|code|changes?|style|conventions|guidelines)"
        if re.search(rf"\b{spelling} (?i:{noun})\b|\b[Ii]n {spelling}\b|^{spelling}$", text):
            return files_of(language)
    return None


def files_of(language: str) -> Target:
    extensions = STOCK["language"][language]
    glob = f"./*.{{{extensions}}}" if "," in extensions else f"./*.{extensions}"
    sample = "src/app." + extensions.partition(",")[0]
    return Target(language, [{"path_pattern": glob}], {"path": sample})


def paths_target(terms: list[Term], document: Document) -> Target | None:
    return any_of([path_target(term, document) for term in terms]) if terms else None


def files_in(part: Part, document: Document, where: str) -> Target | None:
    """The part's paths, or else the files that it names in words after the regex `where`."""
    if paths := paths_target(part.terms("path"), document):
        return paths
    places = named_in(part.text, "place", where=where)
    return language_target(part.text) or (any_of(places) if places else None)


def doing(kind: str, files: Target) -> Target:
    """An edit, say, of those files."""
    return Target(files.name, [{"kind": kind} | files.triggers[0]], {"kind": kind} | files.example)


def is_broad(files: Target) -> bool:
    """Whether it is any test, say, or any Go file."""
    return files.name == "tests" or listed(files.triggers[0]["path_pattern"])[0].startswith("./*.")
