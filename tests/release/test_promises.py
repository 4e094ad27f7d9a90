"""Programs that were written against a release keep working. Never change a `v…` folder."""

from tests.release.files import having
from tests.release.surface import surface


def is_kept(line, present):
    """An argument may become optional, but none may become required."""
    if line in present:
        return True
    if line.startswith("required "):
        function = line.partition("(")[0]
        return any(
            other.startswith(f"{function}(") and required(other) <= required(line)
            for other in present
        )
    return any(other.startswith(f"{line} = ") for other in present)


def required(line):
    return set(line.partition("(")[2].rstrip(")").replace(",", " ").split())


def test_nothing_public_has_gone():
    present, gone = surface(), []
    for release in having("surface.txt"):
        promised = (release / "surface.txt").read_text("utf-8").splitlines()
        gone += [f"{release.name}: {line}" for line in promised if not is_kept(line, present)]
    assert not gone, "\n".join(gone)
