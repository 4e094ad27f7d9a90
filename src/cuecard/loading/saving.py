"""Write new reminder files. An existing one is never touched."""

import re
from pathlib import Path

from cuecard import places
from cuecard.loading.problems import Problem


def path_for(folder: Path, name: str) -> Path:
    stem = re.sub(r"[^\w.-]+", "-", name).strip(".-")[:60]
    return folder / f"{stem or 'reminder'}.md"


def create(path: Path, text: str) -> bool:
    """Whether the file was written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(path, "x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True


def project_folder() -> Path:
    return folder_to_write(places.nearest_project("."), Path(places.PROJECT_REMINDERS))


def folder_to_write(project: str, relative: Path) -> Path:
    """A cloned repository could ship a link there, to have files written anywhere."""
    folder = Path(project, relative)
    if not places.is_inside(str(folder), project):
        cause = "it links to a place outside the project, so nothing is written"
        raise Problem(str(folder), 1, cause)
    return folder
