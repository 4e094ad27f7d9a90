"""A project's passages, and what has been learned from each. Only `save` writes."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from cuecard import places
from cuecard.evidence.schemas import Tool, read_tools
from cuecard.learning import memory, sources
from cuecard.learning.drafts import ONCE_A_SESSION, Draft
from cuecard.learning.passages import Passage, Source, passages_of, without_comments
from cuecard.learning.storage import (
    EDITED,
    FOLDER,
    HIDDEN,
    NO_PASSAGE,
    OFF,
    RECORD,
    Entry,
    LearnedFile,
    Storage,
    at_lines,
    lines_of,
    text_if_readable,
)
from cuecard.loading import personal
from cuecard.loading.assemble import Assembly
from cuecard.loading.problems import Problem
from cuecard.loading.saving import folder_to_write


class Catalog:
    """`named` holds the files that the person has named in this run.

    With `tools`, the file that lists a service's tools, they are its policy.
    """

    def __init__(
        self, project: str, assembly: Assembly, named: Sequence[str] = (), tools: str | None = None
    ) -> None:
        self.project, self.assembly = project, assembly
        for part in (FOLDER, RECORD):
            folder_to_write(project, Path(".cuecard", part))
        self.team = Storage(Path(project, ".cuecard"))
        self.own = Storage(Path(personal.folder_of(project)))
        self.hidden: set[str] = set()  # sources that are out of sight
        self.remarks: dict[str, str] = {}  # on passages, for this run only
        self.covered: dict[str, str] = {}  # passages that another reminder serves, likewise
        self._missing = sources.MissingFiles(project)
        if self._missing.hide_part_of(".cuecard"):
            cause = "some of it is not checked out, and would be written over; check it out"
            raise Problem(str(self.team.folder), 1, cause)
        self._tools: dict[str, list[Tool]] = {}
        self.sources, self.problems = self._read(named, tools)
        self.everywhere = [passage for source in self.sources for passage in passages_of(source)]
        self.everywhere += memory.passages(project)
        self.copies: dict[str, list[Passage]] = {}  # by their id
        for passage in self.everywhere:
            self.copies.setdefault(passage.id, []).append(passage)
        self.passages = {id: copies[0] for id, copies in self.copies.items()}

        passages = self.passages.values()
        self.new = [one for one in passages if one.id not in self.storage_of(one).entries]
        self.gone = self._forget(self.team)  # the team's entries that have no passage any more
        self._forget(self.own)
        for passage in self.new:
            self.storage_of(passage).entries[passage.id] = Entry(passage.source.name)
        for storage in (self.team, self.own):
            for file in storage.files:
                self._locate(file, storage)

    # What there is

    @property
    def files(self) -> list[LearnedFile]:
        return [*self.team.files, *self.own.files]

    def storage_of(self, passage: Passage) -> Storage:
        return self.own if passage.source.is_private else self.team

    def entry(self, passage: Passage) -> Entry:
        return self.storage_of(passage).entries[passage.id]

    def reminders_of(self, passage: Passage) -> list[LearnedFile]:
        """A file that is switched off goes on serving its passage when that is reworded."""
        standing = [file for file in self.files if passage.id in file.ids and not file.is_stale]
        return standing + [file for file in self.earlier(passage) if file.kept == OFF]

    def earlier(self, passage: Passage) -> list[LearnedFile]:
        was = self.entry(passage).was
        return [file for file in self.files if file.is_stale and file.name in was] if was else []

    def owned_by(self, passage: Passage) -> list[LearnedFile]:
        """The files that an answer about a passage replaces."""
        standing = [
            file for file in self.files if file.ids[:1] == [passage.id] and not file.is_stale
        ]
        return [file for file in (*standing, *self.earlier(passage)) if not file.kept]

    def is_open(self, passage: Passage) -> bool:
        return not (
            self.entry(passage).skip or passage.id in self.covered or self.reminders_of(passage)
        )

    def is_up_for_review(self, passage: Passage) -> bool:
        files = self.reminders_of(passage)
        return self.entry(passage).by != "agent" and any(not file.kept for file in files)

    def lacks_a_moment(self, passage: Passage) -> bool:
        """Whether it is remembered, and only said once in each session."""
        files = self.reminders_of(passage)
        return passage.is_remembered and any(ONCE_A_SESSION in file.text for file in files)

    def tools_of(self, passage: Passage) -> list[Tool]:
        """Empty, unless it is a policy's. Raises `Problem`."""
        name = passage.source.tools
        if name and name not in self._tools:
            path = os.path.join(self.project, name)
            # A record from a clone must not have a file from outside it sent to the agent.
            if not (name in self.own.tools.values() or places.is_inside(path, self.project)):
                cause = f"{passage.source.name} is the team's, so put its tools in the project too"
                raise Problem(path, 1, cause)
            self._tools[name] = read_tools(path)
        return self._tools.get(name, [])

    def why_outdated(self, file: LearnedFile) -> str:
        """What the person must do about a file that is in force, or nothing."""
        fields = file.reminder.fields if file.reminder else {}
        if file.kept == EDITED and file.is_paused:
            return "it fell silent when its rule changed; bring it up to date, and remove `shadow`"
        if not file.is_stale or "shadow" in fields:
            return ""
        source, line = file.origins[0]["source"], file.origins[0]["first"]
        cause = f"its rule at {source}:{line} has changed or is gone"
        if not os.path.exists(os.path.join(self.project, source)):
            cause = f"it was learned from {source}, which is gone"
        if not file.kept:
            return f"{cause}; run `cuecard learn`"
        still = f", and its `{fields['action']}` still applies" if "action" in fields else ""
        return f"{cause}{still}; bring this file up to date, and remove its `learned` line"

    def waiting(self) -> list[Passage]:
        """What the agent has yet to see."""
        passages = self.passages.values()
        return [one for one in passages if self.is_open(one) or self.is_up_for_review(one)]

    def is_taken(self, name: str, storage: Storage) -> bool:
        """Whether a reminder has this name. A person's own does not stop the team's."""
        learned = (self.team.folder / FOLDER, self.own.folder / FOLDER)
        loaded = (item.file for item in self.assembly.listed)
        return (
            any(file.name == name for file in [*self.team.files, *storage.files])
            or any(file.name == name and Path(file.source).parent not in learned for file in loaded)
            or os.path.exists(os.path.join(places.BUILTIN, f"{name}.md"))
        )

    def is_disabled(self, name: str) -> bool:
        return name in self.assembly.book.settings.disable

    # Changes

    def put(self, draft: Draft) -> LearnedFile:
        storage = self.storage_of(draft.quotes[0][0]) if draft.quotes else self.team
        file = LearnedFile(storage.folder / FOLDER / f"{draft.name}.md", draft.text(), draft)
        file.ids = list(dict.fromkeys(passage.id for passage, _ in draft.quotes))
        storage.files = [other for other in storage.files if other.path != file.path] + [file]
        return file

    def remove(self, file: LearnedFile) -> None:
        for storage in (self.team, self.own):
            storage.files = [other for other in storage.files if other is not file]

    def follow_changes(self) -> None:
        """A file whose rule was reworded falls silent. One whose rule is gone is removed."""
        for file in self.files:
            successors = self._successors(file) if file.is_stale else []
            for successor in successors:
                entry = self.entry(successor)
                if file.name not in entry.was:
                    entry.was, entry.skip = sorted([*entry.was, file.name]), ""
            if file.is_stale and not (successors or file.kept):
                self.remove(file)
            elif file.origins and not file.kept:
                file.pause(file.is_stale)
        self._follow_renames()

    def save(self, team: bool) -> None:
        if team:
            self.team.save()
        if self.own.files or self.own.entries:
            personal.make_folder(str(self.own.folder))
        self.own.save()

    # Reading

    def _read(self, named: Sequence[str], tools: str | None) -> tuple[list[Source], list[Problem]]:
        """The sources, and what is wrong with those that cannot be read."""
        for file in self.team.files if not self.team.entries else ():
            # Release 1.1 kept no record: its files show which sources were named to it.
            imported = [entry.removeprefix("imported ") for entry in file.learned]
            cited = {origin["source"] for origin in file.origins}.difference(imported)
            self.team.named += [name for name in cited if not sources.has_usual_name(name)]
        earlier = [os.path.join(self.project, name) for name in self.team.named]
        earlier = [path for path in earlier if places.is_inside(path, self.project)]
        earlier += [os.path.join(self.project, name) for name in self.own.named]
        paths = [*sources.instruction_files(self.project), *map(os.path.abspath, named)]
        paths += [*filter(os.path.isfile, earlier), *sources.own_files()]
        names = {sources.cited_name(path, self.project) for path in named}
        given = dict.fromkeys(names, sources.cited_name(tools, self.project)) if tools else {}
        policies = self.team.tools | self.own.tools | given
        read, problems = sources.read_sources(paths, self.project, policies)

        for source in read:
            storage = self.own if source.is_private else self.team
            if source.name in names and not sources.has_usual_name(source.name):
                storage.named.append(source.name)
            if source.name in given:
                storage.tools[source.name] = source.tools
        may_exist = self._missing.may_exist
        for storage in (self.team, self.own):
            storage.named = [name for name in set(storage.named) if may_exist(name)]
            storage.tools = {name: one for name, one in storage.tools.items() if may_exist(name)}
        return read, problems

    @cached_property
    def _may_miss_imports(self) -> bool:
        return bool(self.problems) or self._missing.hide_an_import(self.sources)

    def _is_out_of_sight(self, name: str) -> bool:
        """Whether a source that was not read may still hold, so that nothing of it is dropped."""
        if any(source.name == name for source in self.sources) or not self._missing.may_exist(name):
            return False
        is_listed = sources.has_usual_name(name) or name in (*self.team.named, *self.own.named)
        if (is_listed and self._missing.is_hidden(name)) or self._may_miss_imports:
            self.hidden.add(name)
        return name in self.hidden

    def _forget(self, storage: Storage) -> list[Entry]:
        gone = [
            id
            for id, entry in storage.entries.items()
            if not self._stands(id, storage) and not self._is_out_of_sight(entry.source)
        ]
        return [storage.entries.pop(id) for id in gone]

    def _stands(self, id: str, storage: Storage) -> bool:
        return id in self.passages and self.storage_of(self.passages[id]) is storage

    def _locate(self, file: LearnedFile, storage: Storage) -> None:
        if self.is_disabled(file.name):
            file.kept = OFF
        for origin in file.origins:
            found = self.copies.get(origin["digest"]) or at_lines(origin, self.everywhere)
            ids = [id for id in dict.fromkeys(one.id for one in found) if self._stands(id, storage)]
            file.ids += ids
            if not ids and self._is_out_of_sight(origin["source"]):
                file.kept = file.kept or HIDDEN
            elif not found and self._still_stands(origin, file):
                file.kept = file.kept or NO_PASSAGE
            elif not ids:
                file.is_stale = True

    def _still_stands(self, origin: re.Match[str], file: LearnedFile) -> bool:
        """Release 1.1 also learned from lines that are no passage today, such as a heading."""
        source = origin["source"]
        if f"imported {source}" in file.learned and all(one.name != source for one in self.sources):
            return False  # its source counted only while it was imported
        path = Path(self.project, source)
        text = text_if_readable(path) if places.is_inside(str(path), self.project) else ""
        return bool(lines_of(origin, without_comments(text)))

    def _successors(self, file: LearnedFile) -> list[Passage]:
        """The passages that now hold a stale file's rules."""
        if known := [one for one in self.passages.values() if file.name in self.entry(one).was]:
            return known
        new = [one for one in self.new if not (one.is_remembered or self.reminders_of(one))]
        reworded = file.rewording([one for one in new if file in self.storage_of(one).files])
        return [*(self.passages[id] for id in file.ids), *filter(None, [reworded])]

    def _follow_renames(self) -> None:
        for passage in self.passages.values():
            entry = self.entry(passage)
            if entry.source != passage.source.name and not self._missing.may_exist(entry.source):
                for file in self.reminders_of(passage):
                    file.cite(entry.source, passage.source.name)
                entry.source = passage.source.name
