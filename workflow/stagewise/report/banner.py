"""The latest wave's banner tables, which the page and the workbook both show."""

from collections.abc import Sequence
from itertools import count, product
from string import ascii_lowercase
from typing import NamedTuple

from stagewise.i18n import N_
from stagewise.name_lists import split_names
from stagewise.report.data import StudyData
from stagewise.report.formatting import capitalize_first
from stagewise.report.labels import name_measure
from stagewise.report.tables import to_records
from stagewise.schemas.table import Row

LETTERS_NOTE = N_(
    "A letter means that the figure is clearly higher than the one in that column. The tests allow "
    "for the survey's design, and for the number of pairs of groups."
)


class BannerRow(NamedTuple):
    """`total` is a row of `measures`. Each cell is a row of `crosstabs` with `letters`, or None."""

    label: str
    measure: str
    total: Row
    cells: Sequence[Row | None]


class Banner(NamedTuple):
    """One breakdown. `letters` maps its groups, in order, to the letters of their columns."""

    breakdown: str
    label: str
    letters: dict[str, str]
    rows: Sequence[BannerRow]


def list_banners(overview: StudyData) -> list[Banner]:
    banners = (_build_banner(overview, name) for name in overview.study.report.breakdowns)
    return [banner for banner in banners if banner.rows]


def _build_banner(overview: StudyData, breakdown: str) -> Banner:
    tables = overview.tables
    crosstabs = tables.get_latest("crosstabs", breakdown=breakdown)
    levels = [row["level"] for row in tables.variables.get(breakdown, [])]
    names = ("".join(word) for n in count(1) for word in product(ascii_lowercase, repeat=n))
    groups = dict.fromkeys(
        x for x in [*levels, *crosstabs["group"]] if x in set(crosstabs["group"])
    )
    letters = dict(zip(groups, names, strict=False))
    cells = {
        (row["variable"], row["measure"], row["group"]): row
        | {"letters": " ".join(letters[other] for other in split_names(row["higher_than"]))}
        for row in to_records(crosstabs)
    }
    rows = [
        BannerRow(
            overview.get_label(total["variable"]),
            capitalize_first(name_measure(overview.study, total)),
            total,
            [cells.get((total["variable"], total["measure"], group)) for group in letters],
        )
        for total in to_records(tables.get_latest("measures"))
    ]
    return Banner(
        breakdown, overview.get_label(breakdown), letters, [row for row in rows if any(row.cells)]
    )
