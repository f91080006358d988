"""A chart's XML and its embedded workbook, which hold the same rounded figures."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import xlsxwriter

from stagewise.i18n import _
from stagewise.report.formatting import format_labelled
from stagewise.report.slides.archive import CREATION_DATE
from stagewise.report.slides.elements import ChartPoint
from stagewise.report.slides.text import sanitize_text
from stagewise.report.units import Units


@dataclass(frozen=True)
class PlottedPoint:
    """A point in display units. `minus` and `plus` are the lengths of its error bar, or zero.

    Its label is at `position`, and is shifted clear of the error bar by `offset`, a fraction of
    the chart's size.
    """

    source: ChartPoint
    value: float
    minus: float
    plus: float
    position: str = "outEnd"
    offset: tuple[float, float] = (0, 0)

    @classmethod
    def from_point(cls, point: ChartPoint, units: Units) -> Self | None:
        if math.isnan(point.value):
            return None
        value, low, high = (
            round(units.factor * x, units.decimals) for x in (point.value, point.low, point.high)
        )
        minus, plus = (
            round(length, units.decimals) if 0 < length < math.inf else 0
            for length in (value - low, high - value)
        )
        return cls(point, value, minus, plus)

    @property
    def has_interval(self) -> bool:
        return bool(self.minus or self.plus)

    @property
    def low(self) -> float:
        return self.value - self.minus

    @property
    def high(self) -> float:
        return self.value + self.plus

    def move_label(self, position: str, x: float = 0, y: float = 0) -> Self:
        return replace(self, position=position, offset=(round(x, 5), round(y, 5)))


type PlottedSeries = Sequence[PlottedPoint | None]


@dataclass(frozen=True)
class EmbeddedChart:
    """What python-pptx reads from a `ChartData`, whose own workbook makes formulas of labels."""

    xml: str
    xlsx_blob: bytes

    def xml_bytes(self, chart_type: object) -> bytes:
        return self.xml.encode()


def build_chart_workbook(
    categories: Sequence[str], names: Sequence[str], series: Sequence[PlottedSeries]
) -> bytes:
    """Write `categories` in column A, then each series' values, then each one's error bars."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": CREATION_DATE})
        sheet = workbook.add_worksheet("Sheet1")
        sheet.set_column(0, 3 * len(series), 30)
        for row, category in enumerate(categories, 1):
            sheet.write_string(row, 0, "\n".join(map(sanitize_text, category.split("\n"))))
        for index, (name, points) in enumerate(zip(names, series, strict=True)):
            columns = {"value": name}
            if any(point and point.has_interval for point in points):
                for field, sign in (("minus", "-"), ("plus", "+")):
                    columns[field] = format_labelled(name, f"{_('Likely range')} ({sign})")
            for block, (field, heading) in enumerate(columns.items()):
                column = 1 + block * len(series) + index
                sheet.write_string(0, column, sanitize_text(heading))
                for row, point in enumerate(points, 1):
                    if point and (field == "value" or point.has_interval):
                        sheet.write_number(row, column, getattr(point, field))
    return buffer.getvalue()
