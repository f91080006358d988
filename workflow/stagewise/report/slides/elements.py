"""The content of slides, without any geometry. All text is plain and already translated."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from stagewise.i18n import _, ngettext
from stagewise.report.findings import Finding
from stagewise.report.row_charts import IntervalPlot
from stagewise.report.series import SeriesTable
from stagewise.report.units import Units

# A longer ranking is hard to take in from a projector.
_MAX_RANKED_ROWS = 12


class ChartPoint(NamedTuple):
    """A `value` and its interval, in the tables' units. A NaN is not drawn.

    `text` is the formatted value, and `note` follows it in a bar chart.
    """

    value: float
    text: str
    low: float = math.nan
    high: float = math.nan
    note: str = ""
    is_muted: bool = False

    @classmethod
    def from_estimate(
        cls, units: Units, value: float, low: float = math.nan, high: float = math.nan
    ) -> Self:
        return cls(value, units.format_value(value), low, high)


class ChartSeries(NamedTuple):
    """One of `points` for each category. A second series is drawn as the reference."""

    name: str
    points: Sequence[ChartPoint]


@dataclass(frozen=True)
class BarChart:
    """Horizontal bars of one or two `series`.

    `retention_order` lists the categories' indices, starting with those to keep if not all fit.
    By default the last categories are omitted. There are never more than `max_rows`.
    """

    categories: Sequence[str]
    series: Sequence[ChartSeries]
    units: Units
    retention_order: Sequence[int] = ()
    max_rows: int = 40

    @classmethod
    def from_plot(cls, plot: IntervalPlot) -> Self:
        """Chart the estimates of a figure of the page, with the page's text for each."""
        rows = [(row, row.estimate) for row in plot.rows if row.estimate]
        points = [
            ChartPoint(point.value, row.text, point.low, point.high, row.note, row.faded)
            for row, point in rows
        ]
        labels, series = [row.label for row, _point in rows], ChartSeries(plot.heading, points)
        return cls(labels, [series], plot.units, max_rows=_MAX_RANKED_ROWS)


@dataclass(frozen=True)
class LineChart:
    """Lines of one or two `series`, on an axis that includes `origin`.

    The first categories are omitted if not all fit.
    """

    categories: Sequence[str]
    series: Sequence[ChartSeries]
    units: Units
    origin: float = 0


@dataclass(frozen=True)
class SlideTable:
    """One or more `rows` under `headings`. A heading that starts with ">" has a column of numbers.

    The column at `emphasis_index` is bold. The first columns of numbers, which are the earliest
    waves, are omitted if there are too many. `retention_order` is as in `BarChart`.
    """

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    emphasis_index: int | None = None
    retention_order: Sequence[int] = ()

    @classmethod
    def from_series(cls, table: SeriesTable, retention_order: Sequence[int] = ()) -> Self:
        rows = [
            [
                " · ".join(filter(None, (row.label, row.note))),
                *(cell.mark.symbol + cell.text for cell in row.cells),
            ]
            for row in table.rows
        ]
        return cls(table.headings, rows, table.latest_index + 1, retention_order)


type Exhibit = BarChart | LineChart | SlideTable


@dataclass(frozen=True)
class Slide:
    """`title` states the finding, `subtitle` explains the `exhibit`, and `base` says who counts.

    `cards` stand beside the exhibit, or fill a slide that has none. `caveat` is printed under both
    if it is short. The speaker notes have `notes`, and the full text of everything else.
    """

    title: str
    base: str
    subtitle: str = ""
    exhibit: Exhibit | None = None
    cards: Sequence[Finding] = ()
    caveat: str = ""
    notes: Sequence[str] = ()


class TitleSlide(NamedTuple):
    title: str
    subtitle: str
    notes: Sequence[str] = ()


def order_from_both_ends(count: int) -> list[int]:
    """Return a `retention_order` that omits the middle of a ranking of `count` rows."""
    return sorted(range(count), key=lambda index: min(index, count - 1 - index))


def select_indices(retention_order: Sequence[int], total: int, count: int) -> list[int]:
    """Return the indices of the `count` rows to keep out of `total`, in ascending order."""
    return sorted(list(dict.fromkeys([*retention_order, *range(total)]))[:count])


def describe_omitted_rows(shown_count: int, total: int) -> str:
    count = total - shown_count
    # Translators: These are rows of a chart or a table that do not fit a slide.
    text = ngettext(
        "{count} further row is in the report.", "{count} further rows are in the report.", count
    )
    return text if count else ""


def describe_omitted_waves(shown_count: int, total: int) -> str:
    return _("The earliest waves are not shown.") * (shown_count < total)
