"""The data of charts with one row per group.

The page renders them as HTML tables, which are responsive and accessible to screen readers.
`charts/rows.py` plots the same data for the exported files.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from stagewise.report.units import SHARE_UNITS, Units


@dataclass(frozen=True)
class PointInterval:
    """A point estimate and its confidence interval, whose bounds may be NaN."""

    value: float
    low: float
    high: float

    @property
    def has_interval(self) -> bool:
        return not math.isnan(self.low + self.high)


@dataclass(frozen=True)
class ChartRow:
    """`label` and `note` are left of the plot; `text` and `detail` are right of it."""

    label: str
    note: str = ""
    text: str = ""
    detail: str = ""
    shares: Sequence[float] = ()
    estimate: PointInterval | None = None
    comparison: PointInterval | None = None
    emphasised: bool = False
    faded: bool = False


@dataclass(frozen=True)
class StackedBars:
    """Each row's `shares` as a stacked bar."""

    rows: Sequence[ChartRow]
    colours: Mapping[str, str]
    heading: str = ""


@dataclass(frozen=True)
class IntervalPlot:
    """Each row's `estimate` as a dot on its interval, and its `comparison` as a diamond."""

    rows: Sequence[ChartRow]
    heading: str = ""
    estimate_name: str = ""
    comparison_name: str = ""
    units: Units = SHARE_UNITS

    @cached_property
    def ticks(self) -> list[float]:
        """Round values that span zero and all the data."""
        values = [
            value
            for row in self.rows
            for point in (row.estimate, row.comparison)
            if point
            for value in (point.value, point.low, point.high)
            if not math.isnan(value)
        ]
        min_step = 10**-self._tick_units.decimals / self.units.factor
        low, high = min([0, *values]), max([min_step, *values])
        steps = (min_step * digit * 10**power for power in count() for digit in (1, 2, 5))
        step = next(step for step in steps if 5 * step >= high - low)
        return [step * i for i in range(math.floor(low / step), math.ceil(high / step) + 1)]

    # Studies' templates call the next two methods by these names.
    def place(self, value: float) -> str:
        """Return the position of `value` on the axis as a CSS percentage."""
        first, *_, last = self.ticks
        return f"{(value - first) / (last - first):.2%}"

    def tick_label(self, value: float) -> str:
        return self._tick_units.format_change(value)

    @property
    def _tick_units(self) -> Units:
        """Ticks are whole points, except for a mean, whose changes are hundredths."""
        return self.units.for_groups if self.units.decimals == 1 else self.units
