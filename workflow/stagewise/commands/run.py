"""`stagewise run`: check the study and the output directory, then run the workflow."""

import sys
from pathlib import Path

from stagewise.config.loader import load_study
from stagewise.readers.downloads.cache import fetch_study_files
from stagewise.runtime.launcher import Launcher
from stagewise.runtime.output_directory import OutputDirectory


def build_report(study_path: Path, launcher: Launcher, refresh: bool) -> int:
    """Return the exit status. With `refresh`, download the cached files again first."""
    study = load_study(study_path)
    directory = OutputDirectory(launcher.output_directory)
    directory.check_before_first_use(study.survey.waves)
    if refresh and not launcher.is_dry_run:
        fetch_study_files(study, refresh=True)
    status = launcher.run_workflow()
    # An option such as --until may have left the report as it was.
    if not (status or launcher.options or launcher.is_dry_run):
        for warning in directory.read_warnings():
            print(f"Warning: {warning}", file=sys.stderr)
        print(f"Slides: {directory.root / 'report.pptx'}")
        print(f"Report: {directory.root / 'report.html'}")
    return status
