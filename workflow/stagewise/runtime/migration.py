"""Output directories of version 0.1.0, whose manifest lists only the published files."""

import re

from stagewise.runtime.manifest import Manifest, list_files
from stagewise.schemas import TABLES

_TABLE_STEMS = "|".join([*TABLES, "inputs", "outcomes", "boundaries"])
_FIRST_RELEASE_FILE = re.compile(
    rf"""work/(
        (tables/|waves/[^/]+/(folds/[^/]+/)?)?({_TABLE_STEMS})\.parquet
        | (plan|published|waves/[^/]+/(findings|whatif))\.json
        | (indicators|waves/[^/]+/(data|responses))/([^/]+\.parquet|facts\.json)
        | (report|sections/[^/]+)/(report\.(html|xlsx)|section\.html|figures/[^/]+\.(svg|png))
        | downloads/[^/]+ | waves/[^/]+/replicates/[^/]+\.pickle | simulation/\d+/[^/]+\.parquet
        | .+/\.snakemake_timestamp
    )""",
    re.VERBOSE,
)
_SIMULATION_FILES = ["simulation.html", "timing.csv", "accuracy.csv"]


def record_first_release_files(manifest: Manifest) -> None:
    """Add the files that version 0.1.0 wrote without recording them, recognised by their names."""
    work = manifest.root / "work"
    files = [
        file for file in list_files(work) if _FIRST_RELEASE_FILE.fullmatch(manifest.get_name(file))
    ]
    if (work / "simulation").is_dir():
        files += [manifest.root / "simulation" / name for name in _SIMULATION_FILES]
    manifest.record_files({file: file for file in files if file.is_file()})
