"""Other projects' instruction files, and rules from them that a model labelled."""

import csv
import json
import re
import shutil

from cuecard.learning.passages import Source, passages_of
from tests.learn.support import cues_at_last, learned
from tests.support import cli


def test_templates_pass_check_and_meet_no_near_miss(shared):
    folder = shared / "instructions"
    with open(folder / "expected.tsv", encoding="utf-8") as file:
        labels = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    settled = 0
    for path in folder.glob("*--*.md"):
        shutil.rmtree(".cuecard", ignore_errors=True)
        entries = learned(path.read_bytes())
        settled += sum(bool(entry["name"]) for entry in entries)
        assert cli("check", "--strict").exit_code == 0, path.name
        for label in (one for one in labels if one["file"] == path.name and one["near_miss"]):
            names = {entry["name"] for entry in entries if entry["line"] == int(label["line"])}
            assert not names & {cue.name for cue in cues_at_last(json.loads(label["near_miss"]))}
    assert settled


def test_no_word_goes_unlisted(shared):
    for path in (shared / "instructions").glob("*--*.md"):
        text = path.read_text("utf-8")
        passages = passages_of(Source(path.name, "", text))
        listed = " ".join(
            " ".join([one.text, *one.headings, *one.leads, *one.code]) for one in passages
        )
        # What is no prose: comments, tags, a fence's language, a link's target, an item's number.
        prose = re.sub(
            r"(?ms)<!--.*?-->|^ *<[^<>\n]*> *$|```[^\n]*|^\[[^]\n]+\]: [^\n]*|\d", " ", text
        )
        assert set(re.findall(r"[^\W\d]+", prose)) <= set(re.findall(r"[^\W\d]+", listed)), (
            path.name
        )
