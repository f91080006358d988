"""Replace the last run's results with those of a finished run."""

import json
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from stagewise.readers.checksum import compute_checksum
from stagewise.result_files import (
    GROUPS_DIRECTORY,
    OUTCOMES_DIRECTORY,
    PUBLISHING_MARKER,
    list_published_microdata,
)
from stagewise.runtime.manifest import Manifest, list_files

_GROUPS_PREFIX = f"{GROUPS_DIRECTORY}/"


def publish_results(
    root: Path,
    sources: Mapping[str, Path],
    file_list: Path,
    waves: Collection[str],
    outcomes: Collection[str],
) -> None:
    """Copy each of `sources` to its name under `root`, and write the names to `file_list`.

    The intermediate files of any other wave than `waves`, outcome than `outcomes`, or group than
    those in `sources`, are deleted.
    """
    manifest = Manifest(root)
    file_list.write_text(json.dumps(sorted(sources)), encoding="utf-8")
    copies = {
        root / name: shutil.copyfile(source, file_list.with_name(str(index)))
        for index, (name, source) in enumerate(sources.items())
    }
    manifest.require_own_files(copies)
    previous_entries = {
        (name, checksum)
        for name, checksum in manifest.read_entries()
        if not name.startswith(("work/", "simulation/"))
    }
    manifest.record_files(copies)
    (root / PUBLISHING_MARKER).touch()
    # Every old file is deleted before a new one is moved in, so not even a kill can mix two runs.
    manifest.delete_files(
        [*list_published_microdata(root), *(root / name for name, _ in previous_entries)]
    )
    for destination, copy in copies.items():
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(copy, destination)
    (root / PUBLISHING_MARKER).unlink()
    with manifest.edit_entries() as entries:
        entries -= previous_entries - {(name, compute_checksum(root / name)) for name in sources}
    group_names = {Path(name).parent.name for name in sources if name.startswith(_GROUPS_PREFIX)}
    if any(name.startswith(_GROUPS_PREFIX) for name, _ in previous_entries):
        with suppress(OSError):
            (root / GROUPS_DIRECTORY).rmdir()  # only if it is empty
    current_names = {
        "waves/*": waves,
        f"{_GROUPS_PREFIX}*": group_names,
        **{f"{parent}{OUTCOMES_DIRECTORY}/*": outcomes for parent in ("", "waves/*/")},
    }
    for pattern, names in current_names.items():
        for directory in list((root / "work").glob(pattern)):
            if directory.name not in names:
                manifest.delete_files(list_files(directory))
