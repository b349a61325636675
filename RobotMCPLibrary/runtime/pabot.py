"""Where the processes of one run of pabot keep their output."""

from pathlib import Path


def shared_folder(output_folder: Path) -> Path | None:
    """Each of pabot's processes has its output folder under this one, which the next run of pabot deletes."""
    return next((folder for folder in output_folder.parents if folder.name == "pabot_results"), None)
