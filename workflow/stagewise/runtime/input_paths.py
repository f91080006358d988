"""Users' paths as inputs of Snakemake's rules."""

import time
from collections.abc import Iterable
from pathlib import Path

from stagewise.errors import InputError
from stagewise.runtime.error_reporting import exit_on_input_error


def validate_path(path: Path) -> Path:
    """Return `path`, unless Snakemake would parse a wildcard or a path variable in it."""
    if set("{}<>") & set(str(path)):
        raise InputError(f"Snakemake cannot use {path}. Rename it to a path without {{ }} or < >.")
    return path


def list_raw_inputs(paths: Iterable[Path]) -> list[str]:
    """Return `paths` for a rule's `input`, without those that are dated in the future.

    A zip from another time zone has such dates, and Snakemake fails a job whose output is older
    than its input. The rule's params have each file's checksum, so an edit still reruns it.
    """
    with exit_on_input_error():
        return [str(path) for path in paths if validate_path(path).stat().st_mtime <= time.time()]
