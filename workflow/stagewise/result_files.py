"""The paths that a run publishes. The rule files import this module, so it must stay light."""

import ntpath
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from pathlib import Path

from anyascii import anyascii

from stagewise.schemas import TABLES

MODEL_FORMATS = ["json", "bif"]
SECTION_NAMES = [
    *["summary", "scorecard", "priorities", "drivers", "segments", "places", "breakdowns"],
    *["scenarios", "changes", "analysts", "method"],
]
# What `stagewise whatif` reads. It is published with the report, so both are of one run.
WHATIF_FILE = "work/finished_run.parquet"
# Each wave's respondents, for `load_results`. They too are published with the report.
_RESPONDENTS_DIRECTORY = "work/finished_respondents"
# This file exists only while a run replaces the published files, or if it was killed meanwhile.
PUBLISHING_MARKER = ".stagewise.publishing"
# The subdirectory, at any depth of `work/` and `logs/`, with a directory for each further outcome.
OUTCOMES_DIRECTORY = "outcomes"
# The subdirectory, of the results and of `work/`, with a directory for each group's report.
GROUPS_DIRECTORY = "groups"
_MAX_GROUP_NAME_LENGTH = 60


def map_outcome_prefixes(outcomes: Sequence[str]) -> dict[str, str]:
    """Map the prefix of each outcome's file names to the outcome. The first outcome's is empty."""
    first, *others = outcomes
    return {"": first} | {f"{OUTCOMES_DIRECTORY}/{name}/": name for name in others}


def map_group_directories(groups: Iterable[str]) -> dict[str, str]:
    """Map a directory name to each of `groups`. The names are valid and distinct on any system."""
    directories: dict[str, str] = {}
    for group in groups:
        stem = re.sub(r"[^\w+]+", "-", anyascii(group))[:_MAX_GROUP_NAME_LENGTH].strip("-")
        if not stem or ntpath.isreserved(stem):
            stem = f"group-{stem}".rstrip("-")
        used_names = {name.casefold() for name in directories}
        candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        directories[next(name for name in candidates if name.casefold() not in used_names)] = group
    return directories


def get_whatif_file(outcome: str) -> str:
    """Return the path that `WHATIF_FILE` has for an `outcome` other than the first."""
    return WHATIF_FILE.replace(".", f".{outcome}.")


def get_table_file(name: str) -> str:
    return f"tables/{name}.csv"


def get_model_file(wave: str, subdirectory: str = "", extension: str = "json") -> str:
    """Return the path of a model. `subdirectory` is its outcome's name, or empty for the first."""
    return Path("models", subdirectory, f"{wave}.{extension}").as_posix()


def get_respondents_file(wave: str) -> str:
    return f"{_RESPONDENTS_DIRECTORY}/{wave}.parquet"


def list_published_microdata(root: Path) -> list[Path]:
    """Return the files in `work/` that belong to the last finished run."""
    return [*list_whatif_files(root), *root.glob(get_respondents_file("*"))]


def list_whatif_files(root: Path) -> list[Path]:
    return [root / WHATIF_FILE, *root.glob(get_whatif_file("*"))]


def list_result_patterns(waves: Collection[str], is_split: bool) -> list[str]:
    """Return glob patterns for every path that a run of `waves` may publish."""
    return [
        "report.html",
        "report.pptx",
        "report.xlsx",
        WHATIF_FILE,
        *(f"{GROUPS_DIRECTORY}/*/report.{extension}" for extension in ("html", "pptx") if is_split),
        *map(get_table_file, TABLES),
        *map(get_respondents_file, waves),
        *(get_model_file(wave, "", extension) for wave in waves for extension in MODEL_FORMATS),
        *(
            f"figures/{name}-*.{extension}"
            for name in SECTION_NAMES
            for extension in ("svg", "png")
        ),
    ]
