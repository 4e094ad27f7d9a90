"""The docs' examples run, their tables are current, and their links lead somewhere."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from cuecard.stores.testing import StoreContract
from docs import picture
from docs.generate import generated, schema
from examples.own_store import DictStore
from tests.release.files import RELEASED, checkout_of
from tests.support import ROOT, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?^```(\w+)\n(.*?)^```", re.M | re.S)


def record_a_session():
    """The session of the README's picture, where Claude Code would have left it."""
    project = os.getcwd()
    lines = "".join(json.dumps(record) + "\n" for record in picture.records())
    folder = Path.home() / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", project)
    write(folder / "refunds.jsonl", lines.replace(picture.ROOT, project))


def squeezed(text):
    return " ".join(text.split())


def anchors(page):
    """Those that GitHub gives to its headings."""
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def run_examples(page):
    """For each command, the lines that the page shows under it, and what it printed."""
    if page.name == "README.md":
        record_a_session()
    env = os.environ | {"PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}
    outputs = []
    for file, language, code in BLOCK.findall(page.read_text("utf-8")):
        if file:
            write(file, code)
        elif language == "python":
            subprocess.run([sys.executable, "-c", code], check=True)
        for example in code.split("$ ")[1:] if language == "console" else ():
            command, *shown = example.splitlines()
            output = subprocess.check_output(
                command, shell=True, env=env, text=True, stderr=subprocess.STDOUT
            )
            outputs.append((shown, output))
    return outputs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    text = page.read_text("utf-8")
    assert generated(text) == text, "run docs/generate.py"
    for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", text):
        target = page.parent / link if link else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), f"{link}#{anchor}"
    for shown, output in run_examples(page):
        assert all(squeezed(line) in squeezed(output) for line in shown), output


@pytest.mark.parametrize("commit", RELEASED)
def test_the_examples_of_an_earlier_manual_still_run(commit, tmp_path, monkeypatch):
    """What a command prints for a person may have changed."""
    released = checkout_of(commit, tmp_path / "released", "README.md", "docs", "examples")
    ran = 0
    for page in [released / "README.md", *sorted(released.glob("docs/*.md"))]:
        (tmp_path / page.stem / ".git").mkdir(parents=True)
        monkeypatch.chdir(tmp_path / page.stem)
        monkeypatch.setenv("CUECARD_HOME", str(tmp_path / f"{page.stem}-state"))
        ran += len(run_examples(page))
    assert ran >= 5


def test_the_schema_file_is_current():
    assert (ROOT / "docs/reminder.schema.json").read_text("utf-8") == schema()


class TestTheExampleOfAStore(StoreContract):
    @pytest.fixture
    def store(self):
        return DictStore()
