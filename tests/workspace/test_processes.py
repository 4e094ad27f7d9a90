import os
import sys
import time
from pathlib import Path

import psutil
import pytest

from cuecard.workspace.processes import ProgramError, output_of


@pytest.fixture(params=["as this system does", "as Windows does"])
def run(request, monkeypatch):
    if request.param == "as Windows does":
        monkeypatch.delattr(os, "posix_spawn", raising=False)

    def run(code, given=b"", seconds=60):
        command = [sys.executable, "-S", "-c", f"import os, sys, time; {code}"]
        return output_of(command, {**os.environ, "WORD": "set"}, given, seconds)

    return run


@pytest.mark.parametrize("size", [0, 4096, 200_000])
def test_input_goes_in_and_output_comes_out(run, size):
    assert run("sys.stdout.write(sys.stdin.read() * 50)", b"x" * size) == b"x" * size * 50


def test_it_has_its_environment_and_its_errors_go_nowhere(run, capfd):
    assert run("os.write(2, b'oops'); print(os.environ['WORD'], end='')") == b"set"
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("code", ["time.sleep(600)", "os.close(1); os.close(2); time.sleep(600)"])
def test_a_slow_program_is_cut_off(run, code):
    with pytest.raises(TimeoutError):
        run(code, seconds=0.5)


def test_a_failure_says_why(run):
    with pytest.raises(ProgramError, match=r"^no luck$"):
        run("print('half'); sys.exit('no luck')")


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
@pytest.mark.parametrize(
    "line", ["sleep 600 & echo $! > pid", "setsid sleep 600 & echo $! > pid; wait"]
)
def test_its_children_end_with_it(run, line):
    with pytest.raises(TimeoutError):
        run(f"os.execvp('sh', ['sh', '-c', {line!r}])", seconds=3)
    assert has_ended(int(Path("pid").read_text()))


def has_ended(process):
    for _ in range(3000):
        try:
            if psutil.Process(process).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    return False


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")
def test_nothing_stays_open(run):
    before = os.listdir("/proc/self/fd")
    run("pass")
    with pytest.raises(TimeoutError):
        run("time.sleep(600)", seconds=0.01)
    with pytest.raises(FileNotFoundError):
        output_of(["/no/such/program"], {}, b"", 1)
    assert os.listdir("/proc/self/fd") == before
