"""The reminders that the templates write."""

import re
from dataclasses import dataclass

from cuecard.learning.drafts import Draft, Fields
from cuecard.loading.raising import MAY_REPEAT

BEFORE: Fields = {"event": "before_tool"}
CORRECT_IT = "Please correct it to keep the rule, and try again." + MAY_REPEAT
_WRITE_AGAIN = (
    "The file is not written yet. Please write it again, with code that keeps the rule."
    + MAY_REPEAT
)
_STOP: Fields = {"event": "stop"}
_IN_THE_PROJECT = {"folder": "/*"}  # under `not`: a folder inside the project is relative
_NO_COMMENT = r"(?m)^(?!\s*(#|//|/?\*))"
_TESTS = (
    "**/{test,tests,__tests__,spec}/*",
    "**/test_*",
    "*{_test,.test,_spec,.spec,Test,Tests}.*",
)
_WITH_A_RECEIVER = ("sleep", "unwrap")  # `time.sleep()` is meant, but `model.eval()` is not
_EXAMPLES = {"git commit": "git commit -m Fix"}


@dataclass
class Place:
    name: str
    is_folder: bool
    is_anywhere: bool  # at any depth


class Shapes:
    """`folder` is that of the instruction file, to which its rules are kept."""

    def __init__(self, folder: str) -> None:
        self._path = f"{folder}/" if folder else ""
        self._glob = re.sub(r"([*?\[{<])", r"[\1]", self._path)
        self._runs_there = {"folder": self._glob.rstrip("/") + "{,/*}"} if folder else {}
        self._ran_there = {"folder": folder} if folder else {}

    def ban(self, commands: list[str], right: str = "", name: str = "") -> Draft:
        trigger = BEFORE | {"command": _one(commands), "requested": False} | self._runs_there
        kept = right or f'echo "{commands[0]}"'
        fields: Fields = {"triggers": [trigger], "examples": self._calls(commands[0], kept)}
        if right:
            trigger["not"] = fields["expect"] = {"command": right}
        return Draft.of(name or f"no {commands[0]}", CORRECT_IT, **fields)

    def required_form(self, command: str, needed: str, right: str, name: str) -> Draft:
        trigger = {"command": command, "not": {"command": needed}, "requested": False}
        return Draft.of(
            name,
            CORRECT_IT,
            triggers=[BEFORE | trigger | self._runs_there],
            expect={"command": right},
            examples=self._calls(command, right),
        )

    def steps_before(self, steps: list[str], commands: list[str]) -> Draft:
        """With no `commands`, they are due before the agent finishes."""
        edits = {"kind": "edit", "path_pattern": f"./{self._glob}*"}
        edits["exclude_path"] = "*.{md,mdx,rst,txt}"
        when: list[Fields] = []
        for step in steps:
            since = [{"command": step, "outcome": "any"}] + [{"event": "prompt"}] * (not commands)
            named = {"step": f"`{step}`"} if steps[1:] else {}
            when.append(named | {"seen": edits, "since": _one(since)})
        due = "${missing}" if steps[1:] else f"`{steps[0]}`"
        declined = {"declined": _one(steps)}
        edit = self._edit("src/app.py")
        if commands:
            last = BEFORE | {"command": _EXAMPLES.get(commands[0], commands[0])}
            name = f"{steps[0]} before {commands[0].split()[1]}"
            advice = f"Please run {due} first, and then make the call again."
            trigger = BEFORE | {"command": _one(commands), "not": [_IN_THE_PROJECT, declined]}
            fields: Fields = {"triggers": [trigger], "when": when}
        else:
            last, name = _STOP, f"{steps[0]} after changes"
            advice = f"Please run {due} before you finish, unless the user asked you not to."
            fields = {"triggers": [_STOP | {"not": declined}], "when": when}
            fields |= {"once": True, "per": "turn"}
        done = [edit, *({"command": step} for step in steps), last]
        return Draft.of(name, advice, **fields, examples=_examples([edit, last], done))

    def follow_up(self, changed: Place, command: str | None, other: Place | None) -> Draft:
        """After a change, a command is to be run, or another file changed, or either."""
        edits, edit = self._edits(changed), self._edit(_example(changed))
        triggers = [edits, _STOP]
        since: list[Fields] = [{"event": "prompt"}]
        fields: Fields = {"when": [{"seen": edits, "since": since}]}
        if other:
            name, step = f"update {other.name}", f"update `{other.name}`"
            remedy = self._edit(_example(other))
            fields["unless"] = [{"seen": self._edits(other)}]
        if command:
            name, step, remedy = command, f"run `{command}`", {"command": command}
            since.insert(0, remedy | {"outcome": "any"})
            triggers = [trigger | {"not": {"declined": command}} for trigger in triggers]
        return Draft.of(
            f"{name} after {changed.name}",
            f"Please {step} before you finish, unless the user asked you not to.",
            triggers=triggers,
            **fields,
            examples=_examples([edit, _STOP], [edit, remedy, _STOP]),
        )

    def no_edit(self, places: list[Place]) -> Draft:
        edit = BEFORE | self._edit(_example(places[0]))
        return Draft.of(
            f"no edit {places[0].name}",
            CORRECT_IT,
            triggers=[BEFORE | self._edits(*places) | {"requested_edit": False}],
            examples=_examples(edit, edit | {"kind": "read"}),
        )

    def read_first(self, paper: Place, place: Place) -> Draft:
        edit = BEFORE | self._edit(_example(place))
        read = self._edit(_example(paper)) | {"kind": "read"}
        return Draft.of(
            f"read {paper.name} before {place.name}",
            f"Please read `{paper.name}` first, and then make the call again.",
            triggers=[BEFORE | self._edits(place)],
            unless=[{"seen": self._edits(paper) | {"kind": "read"}}],
            once=True,
            examples=_examples(edit, [read, edit]),
        )

    def no_call(self, function: str, in_tests: bool) -> Draft:
        # What stands after a quotation mark may be in a string, and a definition is no call.
        start = r"\b" if function in _WITH_A_RECEIVER else r"(?<![\w.])"
        regex = rf"{_NO_COMMENT}[^'\"`#\n]*(?<!def )(?<!func ){start}{re.escape(function)}\("
        globs = _TESTS if in_tests else ("*",)
        path = "tests/test_app.py" if in_tests else "src/app.py"
        return self._no_code(f"no {function}", regex, globs, path, f"{function}()")

    def no_any(self) -> Draft:
        regex = _NO_COMMENT + r"[^'\"`/\n]*(:|\bas|[<|]|<[\w ]+,)\s*any\s*([,;)=>\[\]|{}]|$)"
        return self._no_code("no any", regex, ("*.{ts,tsx,mts,cts}",), "src/app.ts", "let a: any")

    def conventional_commits(self) -> Draft:
        wrong = r"^(?!\w+(\(.+?\))?!?: |Merge |Revert |fixup! |squash! )"
        name = "commit with conventional prefix"
        return self._message(name, wrong, "-m 'Add a cache'", "-m 'feat: add a cache'")

    def no_co_author(self) -> Draft:
        wrong = "-m Fix -m 'Co-authored-by: An Agent'"
        return self._message("commit without attribution", "(?im)^co-authored-by:", wrong, "-m Fix")

    def commit_if_asked(self) -> Draft:
        asking = {"event": "prompt", "message_regex": r"(?i)commit|push|\bPR\b|pull request"}
        commit = BEFORE | {"command": _EXAMPLES["git commit"]} | self._ran_there
        return Draft.of(
            "no commit",
            CORRECT_IT,
            triggers=[
                BEFORE | {"command": "git commit", "not": _IN_THE_PROJECT} | self._runs_there
            ],
            unless=[{"seen": asking}],
            once=True,
            examples=_examples(commit, [{"event": "prompt", "message": "Commit it."}, commit]),
        )

    def _message(self, name: str, regex: str, wrong: str, right: str) -> Draft:
        trigger = {"command": "git commit", "message_regex": regex, "not": _IN_THE_PROJECT}
        triggers = [BEFORE | trigger | {"requested": False} | self._runs_there]
        examples = self._calls(f"git commit {wrong}", f"git commit {right}")
        return Draft.of(name, CORRECT_IT, triggers=triggers, examples=examples)

    def _no_code(
        self, name: str, regex: str, globs: tuple[str, ...], path: str, code: str
    ) -> Draft:
        trigger = BEFORE | {"kind": "edit", "added_regex": regex}
        trigger["path_pattern"] = _one([f"./{self._glob}{glob}" for glob in globs])
        trigger["not"] = {"not": {"path_pattern": "@code"}}
        edit = BEFORE | self._edit(path)
        examples = _examples(edit | {"content": code}, edit | {"content": f"// no {code} here"})
        return Draft.of(name, _WRITE_AGAIN, triggers=[trigger], examples=examples)

    def _calls(self, wrong: str, right: str) -> Fields:
        call = BEFORE | self._ran_there
        return _examples(call | {"command": wrong}, call | {"command": right})

    def _edit(self, path: str) -> Fields:
        return {"kind": "edit", "path": self._path + path}

    def _edits(self, *places: Place) -> Fields:
        globs = [
            f"./{self._glob}{'**/' * place.is_anywhere}{place.name}{'/*' * place.is_folder}"
            for place in places
        ]
        return {"kind": "edit", "path_pattern": _one(globs)}


def _example(place: Place) -> str:
    return f"{place.name}/example" if place.is_folder else place.name


def _examples(fires: object, silent: object) -> Fields:
    return {"fires": [fires], "silent": [silent]}


def _one(values: list[str] | list[Fields]) -> object:
    """A list of one is written without its brackets."""
    return values[0] if len(values) == 1 else values
