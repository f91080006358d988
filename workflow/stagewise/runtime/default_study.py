"""The study that runs when none is named."""

from pathlib import Path

from stagewise.demo import RAILWAY_STUDY_NAME, STUDY_NAMES


def ensure_demo_study(directory: Path) -> Path:
    """Return the railway study's file in `directory`, generating the demo if a part is absent."""
    if not all((directory / name).exists() for name in (*STUDY_NAMES, "data")):
        # The generator is slow to import.
        from stagewise.demo.files import write_demo

        write_demo(directory)
    return directory / RAILWAY_STUDY_NAME
