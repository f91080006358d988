"""The results of ingesting a wave's survey file and the study's indicator files."""

from dataclasses import dataclass, field

import pandas as pd

from stagewise.geography.crosswalk import build_empty_links
from stagewise.preprocessing.notices import Notice
from stagewise.readers.table import TextTable


@dataclass(frozen=True)
class FileOrigin:
    """The provenance of an input file. The fields are columns of the `inputs` table."""

    file: str
    sha256: str
    bytes: int
    source: str = ""
    series: str = ""


@dataclass(frozen=True)
class IngestedSurvey:
    """The columns that a study uses from one survey file.

    `region_names` maps the values of the region column to the names that the file gives them.
    """

    table: TextTable
    origin: FileOrigin
    region_names: dict[str, str]


@dataclass
class IngestedIndicators:
    """The study's indicator tables and NUTS crosswalks.

    `tables` maps each indicator to a frame with the columns `code`, `year`, `value` and `flags`.
    `origins` has the same keys. `links` holds the rows of the crosswalks, whose origin is
    `crosswalks`. `region_names` maps codes that the NUTS registry lacks to their names.
    """

    links: pd.DataFrame = field(default_factory=build_empty_links)
    crosswalks: FileOrigin | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    origins: dict[str, FileOrigin] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    region_names: dict[str, str] = field(default_factory=dict)
