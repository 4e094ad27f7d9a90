"""Run the tests with a Windows Python, under wine. `python3 run.py windows [ARGS]` starts this.

It needs Linux on x86-64, `wine` and `micromamba`. All that it installs goes in `.venv-windows/`.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTS = ["calls", "core", "loading", "stores", "hook", "test_cpython.py", "test_platform.py"]
PACKAGES = "hypothesis mcp pip pytest pytest-timeout pytest-xdist redis tree-sitter-bash[core]"
# Tests that cannot run there, by the reason.
LEFT_OUT = {
    "wine makes no symbolic links": [
        "test_a_pipe_a_loop_and_a_dead_link",
        "test_a_project_cannot_choose_a_store_or_read_outside",
        "test_the_users_settings_name_the_program_and_keep_their_link",
        "test_a_link_out_of_the_project_is_not_written_through",
    ],
    "Windows has no such limits, file modes, file names or programs": [
        "test_a_full_disk",
        "test_input_past_every_limit",
        "test_the_log_is_private",
        "test_no_escape_code_reaches_the_terminal",
        "test_a_slow_check_holds_up_no_other_session",
    ],
    "wine 8 cannot load jsonschema's or pydantic's compiled parts": [
        "test_the_schema_agrees_with_the_validation",
        "test_the_todo_tool_answers_as_the_original_does",
        "the_official_client",
    ],
    "what Cursor calls a Windows project's folder is not known": ["test_replay_of_a_cursor"],
    "it writes a path into TOML with its backslashes": ["test_each_outage_is_told_once"],
    "making 20,000 files takes minutes": ["test_too_many_files"],
}


def run(*command, **options):
    """wine wants pipes for its standard streams, so the output is passed on from one."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(list(map(str, command)), cwd=ROOT, **streams, **options) as process:
        while chunk := process.stdout.read1():
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
    if process.returncode:
        sys.exit(process.returncode)


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


def wine_environment(home):
    python = home / "python"
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    env.pop("CI", None)  # Valkey and the shells are not there, so their tests may skip
    return env | {
        "WINEPREFIX": str(home / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",  # or it offers to download them
        "WINEPATH": ";".join(on_windows(python / name) for name in ("", "Scripts", "Library/bin")),
    }


def set_up(home):
    python, env = home / "python", wine_environment(home)
    if not (python / "python.exe").exists():
        where = ["--prefix", python, "--platform", "win-64", "--channel", "conda-forge"]
        run("micromamba", "create", "--yes", "--quiet", "--no-pyc", *where, "python=3.11")
    if not (home / "wine").exists():
        run("winecfg", "-v", "win10", env=env)
    uv = [sys.executable, "-m", "uv", "--quiet"]
    target = ["--target", python / "Lib/site-packages", "--python", sys.executable]
    target += ["--python-platform", "windows", "--python-version", "3.11", "--only-binary=:all:"]
    wanted = ["-r", "requirements/base.lock", "-c", "requirements/dev.lock", *PACKAGES.split()]
    run(*uv, "pip", "install", *target, *wanted)
    # By pip on Windows, which also makes `cuecard.exe`.
    run(*uv, "build", "--wheel", "--clear", "--out-dir", home / "wheel")
    pip = ["wine", python / "python.exe", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    (wheel,) = (home / "wheel").glob("*.whl")
    run(*pip, "install", "--no-index", "--no-deps", "--force-reinstall", on_windows(wheel), env=env)


def main(arguments):
    for program in ("wine", "micromamba"):
        if not shutil.which(program):
            sys.exit(f"{program} is not on PATH. This task needs wine and micromamba.")
    home = ROOT / ".venv-windows"
    set_up(home)
    left_out = " or ".join(name for names in LEFT_OUT.values() for name in names)
    usual = ["-q", "-k", f"not ({left_out})", *(f"tests/{name}" for name in TESTS)]
    pytest = ["wine", home / "python/python.exe", "-m", "pytest", "-p", "no:cacheprovider"]
    run(*pytest, *(arguments or usual), env=wine_environment(home))


if __name__ == "__main__":
    main(sys.argv[1:])
