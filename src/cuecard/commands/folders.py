"""Where commands write reminders."""

from pathlib import Path

from cuecard import places
from cuecard.loading.problems import Problem


def project_folder() -> Path:
    return folder_to_write(places.nearest_project("."), Path(places.PROJECT_REMINDERS))


def folder_to_write(project: str, relative: Path) -> Path:
    """A cloned repository could ship a link there, to have files written anywhere."""
    folder = Path(project, relative)
    if not places.is_inside(str(folder), project):
        cause = "it links to a place outside the project, so nothing is written"
        raise Problem(str(folder), 1, cause)
    return folder
