import os
import sys

import pytest

from cuecard.workspace.processes import output_of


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


@pytest.mark.parametrize(
    "code", ["time.sleep(600)", "os.close(1); time.sleep(600)", "print('half'); sys.exit(1)"]
)
def test_a_program_that_fails_or_is_slow_gives_nothing(run, code):
    assert run(code, seconds=0.5) is None


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")
def test_nothing_stays_open(run):
    before = os.listdir("/proc/self/fd")
    run("pass")
    run("time.sleep(600)", seconds=0.01)
    with pytest.raises(FileNotFoundError):
        output_of(["/no/such/program"], {}, b"", 1)
    assert os.listdir("/proc/self/fd") == before
