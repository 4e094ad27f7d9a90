"""The few English sentences that cannot be misread, and their reminders.

A template matches a whole sentence. A passage is settled only if all its sentences are.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cuecard.calls.commands import parse
from cuecard.calls.languages import language_of_file
from cuecard.data import programs
from cuecard.learning.drafts import Draft, Fields, slug
from cuecard.learning.narrowing import NO_SIGNS, may_be_narrowed, says_nothing
from cuecard.learning.passages import CODE_SPAN, Passage
from cuecard.loading.raising import MAY_REPEAT

BEFORE: Fields = {"event": "before_tool"}
CORRECT_IT = "Please correct it to keep the rule, and try again." + MAY_REPEAT
_WRITE_AGAIN = (
    "The file is not written yet. Please write it again, with code that keeps the rule."
    + MAY_REPEAT
)
_STOP: Fields = {"event": "stop"}
_OUTSIDE = {"folder": "/*"}  # a folder inside the project is relative
_COMMIT = "git commit -m Fix"
_NO_COMMENT = r"(?m)^(?!\s*(#|//|/?\*))"
_TESTS = [
    "**/{test,tests,__tests__,spec}/*",
    "**/test_*",
    "*{_test,.test,_spec,.spec,Test,Tests}.*",
]
_WITH_A_RECEIVER = ("sleep", "unwrap")  # `time.sleep()` is meant, but `model.eval()` is not

# The parts that the sentences are made of.
_PARTS = {
    "NEVER": rf"(?:[{NO_SIGNS}] ?)?(?:you (?:must|should) (?:never|not)|never|do not|don't)",
    "ALWAYS": r"(?:always |you must (?:always )?)?",
    "SPAN": r"`([^`]+)`",
    "SPANS": r"(`[^`]+`(?:(?:,|,? (?:or|and)) `[^`]+`)*)",
    "STEPS": r"(`[^`]+`(?:(?:,|,? and) `[^`]+`)*)",
    "CHANGE": r"(?:change|edit|modify)",
    "CHANGING": r"(?:changing|editing|modifying)",
}
_SHIPPING = {
    "git commit": r"committing|(?:you|a|each|every|any) commit",
    "git push": r"pushing|(?:you|a|each|every|any) push",
    "gh pr create": r"(?:(?:opening|creating|submitting) )?(?:a|each|every) (?:pull request|PR)",
}
_MOMENT = f"(?:{'|'.join(_SHIPPING.values())})"
_DECORATION = re.compile(r"^(?:[✅⚠️\s]|\[[ x]\]|(?:important|critical|note|rule):)+", re.IGNORECASE)
_EMPHASIS_OR_TAG = re.compile(rf"({CODE_SPAN.pattern})|[*_]+|</?(\w+)>")
# These may stand beside a rule, since they cannot narrow it.
_REASON = re.compile(
    r"(?i)(?:it is|it's|they are|these files are|this file is) (?:auto-?)?generated"
    r"(?: (?:by|from|with) `[^`]+`)?|(?:use|run|edit) `[^`]+` instead"
)
_COMMAND = re.compile(r"(?:[a-z][a-z0-9-]*|\./[\w./-]+|[\w./-]+\.sh)(?: (?!\.\.\.)[\w./@:=+,-]+)*")
_PATH = re.compile(r"(?:\./)?((?:[\w.@-]+/)+(?:\*\*?|[\w.@-]*)|[\w.@-]*\.[A-Za-z]\w*)")
_DATA_FILES = tuple(".md .txt .json .toml .yaml .yml .lock .sql .xml .html .css .proto".split())
# "Never use `X`" may be about code. These are no words of a programming language.
_PROGRAMS = frozenset(
    "npm npx pnpm yarn bun pip pipx poetry pipenv conda sudo sed grep curl".split()
)


class _Doubt(Exception):
    """The sentence has a template's form, but what fills it is not surely what that needs."""


@dataclass
class _Path:
    name: str  # as the sentence has it
    glob: str
    edit: Fields  # an example


class _Scope:
    """Where an instruction file's rules apply: its own folder, or the whole project."""

    def __init__(self, project: str, folder: str, approved: Sequence[str]) -> None:
        self.folder, self.root = folder, os.path.join(project, folder)
        self.approved = approved  # the commands that the file shows
        self.prefix = f"{folder}/" if folder else ""
        escaped = re.sub(r"([*?\[{<])", r"[\1]", folder)
        self.glob = f"./{escaped}/" if folder else "./"
        self.in_folder = {"folder": escaped + "{,/*}"} if folder else {}

    def banned(self, text: str, but: str = "") -> str:
        """If the file itself shows a longer form, the ban is only on the bare one."""
        if any(f" {text} " in f" {line} " for line in self.approved if line != but):
            raise _Doubt
        return _command(text)

    def path(self, text: str) -> _Path:
        """`docs/` is the top folder of that name if there is one, and else one at any depth."""
        found = _PATH.fullmatch(text)
        if not found or ".." in text:
            raise _Doubt
        given = found[1].rstrip("*")
        name, path = given.rstrip("/"), os.path.join(self.root, given)
        is_folder, exists = given.endswith("/") or os.path.isdir(path), os.path.exists(path)
        if not (is_folder or exists or language_of_file(name) or name.endswith(_DATA_FILES)):
            raise _Doubt  # such as `this.state`
        glob = self.glob + (name if exists or "/" in name else f"**/{name}")
        if is_folder:
            return _Path(name, f"{glob}/*", self.edit(f"{name}/example"))
        return _Path(name, glob, self.edit(name))

    def edit(self, path: str) -> Fields:
        """As an example."""
        return {"kind": "edit", "path": self.prefix + path}

    def call(self, command: str) -> Fields:
        """As an example."""
        return BEFORE | ({"folder": self.folder} if self.folder else {}) | {"command": command}


_Template = Callable[..., Draft]  # is given a scope, and what its pattern has captured
_TEMPLATES: dict[re.Pattern[str], _Template] = {}  # the first that matches is used


def _template(words: str) -> Callable[[_Template], _Template]:
    pattern = re.sub("|".join(sorted(_PARTS, reverse=True)), lambda part: _PARTS[part[0]], words)
    return lambda make: _TEMPLATES.setdefault(re.compile(pattern, re.IGNORECASE), make)


# Code


@_template(r"(?:NEVER use|no) (?:the )?`any`(?: type)?")
def _never_any(scope: _Scope) -> Draft:
    regex = _NO_COMMENT + r"[^'\"`/\n]*(:|\bas|[<|]|<[\w ]+,)\s*any\s*([,;)=>\[\]|{}]|$)"
    return _no_code(scope, "no any", regex, ["*.{ts,tsx,mts,cts}"], "src/app.ts", "let a: any")


@_template(r"(?:NEVER (?:use|call)|no) `([A-Za-z_][\w.]*)\(\)`( in tests)?")
def _never_call(scope: _Scope, function: str, in_tests: str | None) -> Draft:
    # What stands after a quotation mark may be in a string, and a definition is no call.
    start = r"\b" if function in _WITH_A_RECEIVER else r"(?<![\w.])"
    regex = rf"{_NO_COMMENT}[^'\"`#\n]*(?<!def )(?<!func ){start}{re.escape(function)}\("
    globs, path = (_TESTS, "tests/test_app.py") if in_tests else (["*"], "src/app.py")
    return _no_code(scope, f"no {function}", regex, globs, path, f"{function}()")


def _no_code(scope: _Scope, name: str, regex: str, globs: list[str], path: str, code: str) -> Draft:
    trigger = BEFORE | {"kind": "edit", "added_regex": regex}
    trigger["path_pattern"] = _one([scope.glob + glob for glob in globs])
    trigger["not"] = {"not": {"path_pattern": "@code"}}
    edit = BEFORE | scope.edit(path)
    fires, silent = edit | {"content": code}, edit | {"content": f"// no {code} here"}
    return Draft.of(name, _WRITE_AGAIN, fires, silent, triggers=[trigger])


# Commands


@_template(r"NEVER run SPANS")
def _never_run(scope: _Scope, spans: str) -> Draft:
    return _ban(scope, _spans(spans))


@_template(r"NEVER use SPANS")
def _never_use(scope: _Scope, spans: str) -> Draft:
    return _ban(scope, [_known(span) for span in _spans(spans)])


@_template(r"NEVER (?:use|run) ([a-z]+(?: [a-z][a-z-]*)?(?: --?[\w-]+)*)")
def _never_use_bare(scope: _Scope, words: str) -> Draft:
    if words.partition(" -")[0] not in (*programs.FLAGS, *programs.WITH_SUBCOMMANDS, *_PROGRAMS):
        raise _Doubt
    return _ban(scope, [_known(words)])


@_template(r"NEVER (force[ -])?push")
def _never_push(scope: _Scope, force: str | None) -> Draft:
    if force:
        return _ban(scope, ["git push --force"], name="no-force-push")
    return _ban(scope, ["git push"], name="no-push")


@_template(r"ALWAYSuse SPAN(?:, not|, never| instead of) SPANS")
def _use_instead(scope: _Scope, right: str, spans: str) -> Draft:
    return _ban(scope, [_known(span) for span in _spans(spans)], _command(right))


def _ban(scope: _Scope, commands: list[str], right: str = "", name: str = "") -> Draft:
    banned = [scope.banned(command, but=right) for command in commands]
    trigger = BEFORE | {"command": _one(banned), "requested": False} | scope.in_folder
    fields: Fields = {"triggers": [trigger]}
    if right:
        trigger["not"] = fields["expect"] = {"command": right}
    fires, silent = scope.call(banned[0]), scope.call(right or f'echo "{banned[0]}"')
    return Draft.of(name or f"no {banned[0]}", CORRECT_IT, fires, silent, **fields)


@_template(r"always (?:run|use) SPAN")
def _always_through(scope: _Scope, line: str) -> Draft:
    (command,) = parse(_command(line))[1]
    launcher = line.removesuffix(" ".join(command.words)).strip()
    if launcher not in programs.LAUNCHERS or len(command.words) > 1:
        raise _Doubt
    return _required_form(scope, command.program, launcher, line, f"use {line}")


@_template(r"always pass SPAN to SPAN")
def _always_pass(scope: _Scope, flag: str, line: str) -> Draft:
    whole = _command(f"{line} {flag}")
    if not flag.startswith("-"):
        raise _Doubt
    return _required_form(scope, line, whole, whole, f"{line} with {flag}")


def _required_form(scope: _Scope, command: str, needed: str, right: str, name: str) -> Draft:
    trigger = BEFORE | {"command": command, "not": {"command": needed}, "requested": False}
    fields = {"triggers": [trigger | scope.in_folder], "expect": {"command": right}}
    return Draft.of(name, CORRECT_IT, scope.call(command), scope.call(right), **fields)


# Steps


@_template(rf"ALWAYSrun STEPS before ({_MOMENT}(?:(?:,|,? or) {_MOMENT})*)")
@_template(r"ALWAYSrun STEPS before (?:finishing|you finish)")
def _steps_before(scope: _Scope, spans: str, moments: str = "") -> Draft:
    """With no `moments`, they are due before the agent finishes."""
    steps = [_command(span) for span in _spans(spans)]
    commands = [one for one, words in _SHIPPING.items() if re.search(words, moments, re.I)]
    edits = _edits(f"{scope.glob}*") | {"exclude_path": "*.{md,mdx,rst,txt}"}
    when: list[Fields] = []
    for step in steps:
        since = [{"command": step, "outcome": "any"}] + [{"event": "prompt"}] * (not commands)
        named = {"step": f"`{step}`"} if steps[1:] else {}
        when.append(named | {"seen": edits, "since": _one(since)})
    due = "${missing}" if steps[1:] else f"`{steps[0]}`"
    declined = {"declined": _one(steps)}
    if commands:
        last = BEFORE | {"command": _COMMIT if commands[0] == "git commit" else commands[0]}
        name = f"{steps[0]} before {commands[0].split()[1]}"
        advice = f"Please run {due} first, and then make the call again."
        trigger = BEFORE | {"command": _one(commands), "not": [_OUTSIDE, declined]}
        fields: Fields = {"triggers": [trigger], "when": when}
    else:
        last, name = _STOP, f"{steps[0]} after changes"
        advice = f"Please run {due} before you finish, unless the user asked you not to."
        fields = {"triggers": [_STOP | {"not": declined}], "when": when}
        fields |= {"once": True, "per": "turn"}
    edit = scope.edit("src/app.py")
    done = [edit, *({"command": step} for step in steps), last]
    return Draft.of(name, advice, [edit, last], done, **fields)


@_template(
    r"(?:(?:if|when|whenever) you CHANGE|after CHANGING) SPAN,"
    r" (?:run SPAN(?:,? or update SPAN)?|update SPAN)"
)
def _after_changing(
    scope: _Scope, path: str, command: str | None, or_file: str | None, file: str | None
) -> Draft:
    """A command is to be run, or another file changed, or either."""
    changed = scope.path(path)
    triggers = [_edits(changed.glob), _STOP]
    since: list[Fields] = [{"event": "prompt"}]
    when = [{"seen": _edits(changed.glob), "since": since}]
    fields: Fields = {"triggers": triggers, "when": when}
    if file := file or or_file:
        other = scope.path(file)
        name, step, remedy = f"update {other.name}", f"update `{other.name}`", other.edit
        fields["unless"] = [{"seen": _edits(other.glob)}]
    if command:
        name, step, remedy = _command(command), f"run `{command}`", {"command": command}
        since.insert(0, remedy | {"outcome": "any"})
        fields["triggers"] = [trigger | {"not": {"declined": command}} for trigger in triggers]
    advice = f"Please {step} before you finish, unless the user asked you not to."
    fires, silent = [changed.edit, _STOP], [changed.edit, remedy, _STOP]
    return Draft.of(f"{name} after {changed.name}", advice, fires, silent, **fields)


# Files


@_template(r"NEVER CHANGE (?:files (?:in|under) )?SPANS(?: by hand| manually| directly)?")
def _never_edit(scope: _Scope, spans: str) -> Draft:
    paths = [scope.path(span) for span in _spans(spans)]
    trigger = BEFORE | _edits(*(path.glob for path in paths)) | {"requested_edit": False}
    name, edit = f"no edit {paths[0].name}", BEFORE | paths[0].edit
    return Draft.of(name, CORRECT_IT, edit, edit | {"kind": "read"}, triggers=[trigger])


@_template(r"ALWAYSread SPAN before CHANGING SPAN")
def _read_first(scope: _Scope, first: str, then: str) -> Draft:
    guide, changed = scope.path(first), scope.path(then)
    return Draft.of(
        f"read {guide.name} before {changed.name}",
        f"Please read `{guide.name}` first, and then make the call again.",
        fires=BEFORE | changed.edit,
        silent=[guide.edit | {"kind": "read"}, BEFORE | changed.edit],
        triggers=[BEFORE | _edits(changed.glob)],
        unless=[{"seen": {"kind": "read", "path_pattern": guide.glob}}],
        once=True,
    )


def _edits(*globs: str) -> Fields:
    return {"kind": "edit", "path_pattern": _one(globs)}


# Commits


@_template(r"ALWAYS(?:use|follow) Conventional Commits")
def _conventional_commits(scope: _Scope) -> Draft:
    regex = r"^(?!\w+(\(.+?\))?!?: |Merge |Revert |fixup! |squash! )"
    wrong, right = "git commit -m 'Add a cache'", "git commit -m 'feat: add a cache'"
    return _no_message(scope, "commit with conventional prefix", regex, wrong, right)


@_template(r"(?:no|NEVER add) `?co-author(?:ed-by)?`? (?:trailers|lines)")
def _no_co_author(scope: _Scope) -> Draft:
    wrong = f"{_COMMIT} -m 'Co-authored-by: An Agent'"
    return _no_message(scope, "commit without attribution", "(?im)^co-authored-by:", wrong, _COMMIT)


def _no_message(scope: _Scope, name: str, regex: str, wrong: str, right: str) -> Draft:
    trigger = BEFORE | {"command": "git commit", "message_regex": regex, "not": _OUTSIDE}
    trigger |= {"requested": False} | scope.in_folder
    return Draft.of(name, CORRECT_IT, scope.call(wrong), scope.call(right), triggers=[trigger])


@_template(r"NEVER commit unless (?:explicitly )?asked(?: to)?")
def _commit_if_asked(scope: _Scope) -> Draft:
    asking = {"event": "prompt", "message_regex": r"(?i)commit|push|\bPR\b|pull request"}
    return Draft.of(
        "no commit",
        CORRECT_IT,
        fires=scope.call(_COMMIT),
        silent=[{"event": "prompt", "message": "Commit it."}, scope.call(_COMMIT)],
        triggers=[BEFORE | {"command": "git commit", "not": _OUTSIDE} | scope.in_folder],
        unless=[{"seen": asking}],
        once=True,
    )


# Matching


def drafts_of(passages: Sequence[Passage], project: str) -> dict[Passage, list[Draft]]:
    """For those of one file's passages that the templates settle."""
    approved = [line for passage in passages for line in _commands_shown(passage)]
    scope = _Scope(project, passages[0].source.folder, approved)
    settled: dict[Passage, list[Draft]] = {}
    others: list[Passage] = []
    for passage, next in zip(passages, [*passages[1:], None], strict=False):
        drafts = _drafts(passage, scope)
        if drafts and not may_be_narrowed(passage, others, next):
            settled[passage] = drafts
        else:
            others.append(passage)
    return settled


def _drafts(passage: Passage, scope: _Scope) -> list[Draft]:
    drafts: list[Draft] = []
    for sentence in passage.sentences():
        plain = _plain(sentence)
        if drafts and _REASON.fullmatch(plain):
            drafts[-1].quotes = [(passage, f"{drafts[-1].quotes[0][1]} {_untagged(sentence)}")]
        elif draft := _draft(plain, scope):
            draft.name = slug(f"{scope.folder.rpartition('/')[2]} {draft.name}")
            draft.quotes = [(passage, _untagged(sentence))]
            drafts.append(draft)
        else:
            return []
    return drafts


def _draft(plain: str, scope: _Scope) -> Draft | None:
    for pattern, make in _TEMPLATES.items():
        if found := pattern.fullmatch(plain):
            try:
                return make(scope, *found.groups())
            except _Doubt:
                return None
    return None


def _plain(sentence: str) -> str:
    """Without emphasis, a label such as "Important:", and a tag such as `<rule>`."""

    def kept(found: re.Match[str]) -> str:
        return found[0] if found[1] or not says_nothing(found[2] or "") else ""

    text = _EMPHASIS_OR_TAG.sub(kept, sentence.replace("’", "'"))
    return _DECORATION.sub("", text).rstrip(".! ")


def _untagged(sentence: str) -> str:
    return _EMPHASIS_OR_TAG.sub(lambda found: "" if found[2] else found[0], sentence)


def _commands_shown(passage: Passage) -> Iterator[str]:
    """What a passage shows as code, unless it does so to ban it."""
    yield from (" ".join(line.split()) for line in passage.code)
    for sentence in passage.sentences():
        before_the_ban = re.split(r"(?i)\b(?:never|not|don.t|no|instead of)\b", sentence)[0]
        yield from _spans(before_the_ban)


def _spans(text: str) -> list[str]:
    return [span.strip("`") for span in CODE_SPAN.findall(text)]


def _command(text: str) -> str:
    if not _COMMAND.fullmatch(text):
        raise _Doubt
    return text


def _known(text: str) -> str:
    program, *arguments = text.split() or [""]
    is_usual = program in programs.WITH_SUBCOMMANDS or program in programs.FLAGS
    if not (program in _PROGRAMS or (is_usual and arguments)):
        raise _Doubt
    return text


def _one(values: Sequence[object]) -> object:
    """A list of one is written without its brackets."""
    return values[0] if len(values) == 1 else values
