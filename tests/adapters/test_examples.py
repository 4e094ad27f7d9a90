import os
import subprocess
import sys

import pytest

from tests.release.files import RELEASED, checkout_of
from tests.support import ROOT, write

OFFLINE = {
    "own_store": "☐ Write tests",
    "with_amplifier": "☐ Write hello.py",
    "with_opentelemetry": 'name": "test-reminder"',
}


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "examples").glob("*.py")))
def test_example(name, provider, project):
    assert_it_runs(ROOT / f"examples/{name}.py", provider, project)


@pytest.mark.parametrize("commit", RELEASED)
def test_an_earlier_releases_examples_that_have_changed_since(commit, provider, project, tmp_path):
    released = checkout_of(commit, tmp_path / "released", "examples")
    for example in released.glob("examples/*.py"):
        today = ROOT / "examples" / example.name
        if not today.exists() or today.read_bytes() != example.read_bytes():
            provider.main.script.clear()
            provider.main.requests.clear()
            assert_it_runs(example, provider, project)


def assert_it_runs(example, provider, project):
    name = example.stem
    write("tests/test_hello.py", "")
    call = (
        ("Write", {"file_path": f"{project}/hello.py"})
        if "claude" in name
        else ("write_file", {"path": "hello.py"})
    )
    provider.main.script += [
        [(call[0], {**call[1], "content": "print(1)"})],
        "Written.",
        "I cannot run its tests.",
    ]
    env = {key: os.environ[key] for key in ("PATH", "HOME", "CUECARD_HOME", "AGENT_CONFIG_PATH")}
    env |= dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), provider.url)
    env |= dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY"), "k")
    env |= dict.fromkeys(
        ("OPENAI_AGENTS_DISABLE_TRACING", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"), "1"
    )
    env["OPENAI_BASE_URL"] = provider.url + "/v1"
    done = subprocess.run([sys.executable, example], env=env, capture_output=True, text=True)
    assert (done.returncode, provider.rejected) == (0, []), done.stderr
    assert "cuecard: " not in done.stderr
    if name in OFFLINE:
        assert OFFLINE[name] in done.stdout
        return
    assert provider.main.texts().count("Code changed.") == 1
    assert ("No test has run" in provider.main.texts()) == (name != "with_connectonion")


@pytest.mark.parametrize(
    ("module", "package"),
    [
        *(
            (name, name)
            for name in (
                "connectonion",
                "pydantic_ai",
                "langchain",
                "strands",
                "agent_framework",
                "claude_agent_sdk",
            )
        ),
        ("amplifier", "amplifier_core"),
        ("openai_agents", "agents"),
        ("google_adk", "google"),
    ],
)
def test_a_missing_framework_names_its_extra(module, package):
    code = f"import sys; sys.modules[{package!r}] = None; import cuecard.hosts.{module}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert f"cuecard[{module.replace('_', '-')}]" in done.stderr
