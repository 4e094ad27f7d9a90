"""Installed outside the checkout, as a user would."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import program
from tests.support import ROOT, payload

REAL_ENVIRONMENT = dict(os.environ)  # with the home folder that holds the index settings


def run(*command):
    subprocess.run(list(map(str, command)), check=True, env=REAL_ENVIRONMENT)


def uv(*arguments):
    run(sys.executable, "-m", "uv", "--quiet", *arguments)


def repository_of_the_working_tree(copy):
    """Whether its files are committed or not."""
    git = program("git"), "-C", copy
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "docs"))
    run(*git, "init", "--quiet")
    run(*git, "add", ".")
    author = "-c", "user.name=test", "-c", "user.email=test@example.com"
    run(*git, *author, "commit", "--quiet", "-m", "Copy")
    return copy


@pytest.mark.parametrize("route", ["wheel", "git", "amplifier"])
def test_the_demo_and_a_hook_run(route, tmp_path):
    checkout = repository_of_the_working_tree(tmp_path / "checkout")
    uv("venv", "--python", sys.executable, tmp_path / "env")
    if route == "wheel":
        uv("build", "--out-dir", tmp_path / "dist", checkout)
    wanted = {
        "wheel": list(tmp_path.glob("dist/*.whl")),
        "git": [f"cuecard @ git+{checkout.as_uri()}"],
        "amplifier": ["-e", checkout / "amplifier/hooks-cuecard"],  # as its `source:` route does
    }
    uv("pip", "install", "--python", tmp_path / "env", *wanted[route])
    cuecard = tmp_path / "env/bin/cuecard"
    assert "<current_plan>" in subprocess.check_output([cuecard, "demo"], text=True)
    call = json.dumps(payload("PostToolUse", tool_name="Write", tool_input={"file_path": "a.py"}))
    assert "Code changed" in subprocess.check_output([cuecard, "hook"], input=call, text=True)
    assert "cuecard[mcp]" in subprocess.run([cuecard, "mcp"], capture_output=True, text=True).stderr


@pytest.mark.parametrize("module", ["hooks-cuecard", "tool-cuecard"])
def test_amplifiers_source_route_accepts_the_modules(module):
    import asyncio

    from amplifier_core.loader import ModuleLoader
    from amplifier_core.testing import MockCoordinator

    class Source:
        def resolve(self, *_, **__):
            return ROOT / "amplifier" / module if not _ and not __ else self

    async def load():
        coordinator = MockCoordinator()
        await coordinator.mount("module-source-resolver", Source())
        mount = await ModuleLoader(coordinator).load(
            module, {}, source_hint="git+…", coordinator=coordinator
        )
        return await mount(coordinator)

    assert callable(asyncio.run(load()))
    assert f"amplifier_module_{module.replace('-', '_')}" in sys.modules
