"""Tables with a row per series and a column per wave, in which the clear changes are marked."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from stagewise.config.schema import Study
from stagewise.i18n import N_, _
from stagewise.report.formatting import format_answer_count
from stagewise.report.units import Units
from stagewise.schemas.table import Row
from stagewise.schemas.values import Measure

WITHHELD = N_("Withheld")
NOT_ASKED = "\N{EN DASH}"
MARKS_NOTE = N_(
    "▲ and ▼ mark a clear rise or fall since the question was last asked. △ and ▽ mark a probable "
    "one: among so many comparisons, a few like it arise by chance."
)


class Mark(NamedTuple):
    symbol: str = ""
    kind: str = ""  # "better" or "worse"
    meaning: str = ""


class Cell(NamedTuple):
    text: str
    mark: Mark = Mark()
    detail: str = ""


class SeriesRow(NamedTuple):
    label: str
    note: str
    cells: Sequence[Cell]


class SeriesTable(NamedTuple):
    """`latest_index` is the position of the latest wave among each row's cells."""

    headings: Sequence[str]
    rows: Sequence[SeriesRow]
    latest_index: int


def get_direction(study: Study, row: Row) -> int:
    """Return 1 if a higher value of the measure in `row` is better, and -1 if a lower one is."""
    points = study.variables[row["variable"]].points
    is_reversed = row["measure"] == Measure.MEAN and points[-1] < points[0]
    return -1 if is_reversed or row["measure"] == Measure.BOTTOM2 else 1


def mark_change(study: Study, row: Row, suffix: str = "") -> Mark:
    """Mark the `change{suffix}` in `row`. The symbol is hollow if it is not also `notable`."""
    if not row[f"significant{suffix}"]:
        return Mark()
    is_rise, is_notable = row[f"change{suffix}"] > 0, row[f"notable{suffix}"]
    is_better = is_rise == (get_direction(study, row) > 0)
    # Whether a share of one level is good news is not known.
    kind = "" if row["measure"] == Measure.LEVEL else "better" if is_better else "worse"
    meanings = (_("Probable fall"), _("Probable rise")), (_("Clear fall"), _("Clear rise"))
    meaning = meanings[is_notable][is_rise]
    return Mark(("▽△", "▼▲")[is_notable][is_rise], kind, meaning)


def build_cell(study: Study, row: Row | None, units: Units) -> Cell:
    """Format a row of `measures` or `crosstabs`, or None for a question that was not asked."""
    if row is None or pd.isna(row["estimate"]):
        return Cell(NOT_ASKED if row is None else _(WITHHELD))
    interval = units.format_value_range(row["low"], row["high"])
    detail = _(
        "Likely range {interval}, from {answers}",
        interval=interval,
        answers=format_answer_count(row["base"]),
    )
    return Cell(units.format_value(row["estimate"]), mark_change(study, row), detail)


def build_wave_cells(
    study: Study, rows: Sequence[Row], waves: Sequence[str], units: Units
) -> list[Cell]:
    by_wave = {row["wave"]: row for row in rows}
    return [build_cell(study, by_wave.get(wave), units) for wave in waves]
