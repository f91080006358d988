"""Native bar and line charts. Their plot areas and axes are fixed, so that every label fits."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import batched, count
from typing import NamedTuple

from pptx.enum.chart import XL_CHART_TYPE

from stagewise.report.formatting import format_labelled, format_percent
from stagewise.report.slides.chart_data import (
    EmbeddedChart,
    PlottedPoint,
    PlottedSeries,
    build_chart_workbook,
)
from stagewise.report.slides.elements import (
    BarChart,
    ChartPoint,
    LineChart,
    describe_omitted_rows,
    describe_omitted_waves,
    select_indices,
)
from stagewise.report.slides.geometry import Box
from stagewise.report.slides.layouts import Layout
from stagewise.report.slides.markup import load_macros
from stagewise.report.slides.shapes import SlideCanvas
from stagewise.report.slides.text import Font, sanitize_text

_FONT_SIZES = (16, 14, 12)
_LEGEND_HEIGHT = 28
_LEGEND_KEY_WIDTH = 50
_LABEL_PADDING = 12
_MAX_LABEL_LINES = 3
# The largest fraction of a bar chart's width that its categories take.
_MAX_CATEGORY_FRACTION = 0.5
_ROW_PADDING = 6
_MAX_ROW_HEIGHT = 100
_MIN_BAR_WIDTH = 130
# In em.
_MIN_WRAPPED_WIDTH = 13
_MIN_PANEL_WIDTH = 300
_VALUE_AXIS_WIDTH = 52


class _ValueAxis(NamedTuple):
    """An axis without a `step` is hidden."""

    minimum: float
    maximum: float
    step: int = 0
    number_format: str = "General"


class _Plot(NamedTuple):
    """A chart that fills `box`, with its bars or lines in `area`."""

    box: Box
    area: Box
    font: Font
    axis: _ValueAxis
    categories: Sequence[str]
    series: Sequence[PlottedSeries]


class _BarGrid(NamedTuple):
    """The rows at `indices`, in `panels` side by side. `labels` has each category's lines."""

    font: Font
    panels: list[Box]
    labels: list[list[str]]
    indices: list[int]


def measure_min_width(layout: Layout, chart: BarChart | LineChart) -> float:
    """Return the width that `chart` needs to show all its content in the smallest font."""
    font = layout.create_font(_FONT_SIZES[-1])
    if isinstance(chart, BarChart):
        return _measure_bar_chart(chart, font)
    return _VALUE_AXIS_WIDTH + len(chart.categories) * _measure_data_labels(chart, font)


def _measure_bar_chart(chart: BarChart, font: Font) -> float:
    label_width = min(
        _MIN_WRAPPED_WIDTH * font.size, max(map(font.measure_width, chart.categories))
    )
    return label_width + _LABEL_PADDING + _MIN_BAR_WIDTH + _measure_data_labels(chart, font)


def _measure_min_panel(chart: BarChart, font: Font) -> float:
    """Return the width that keeps each word and the legend whole, and the bars readable."""
    word_width = max(font.measure_width(word) for word in " ".join(chart.categories).split(" "))
    row_width = word_width + _LABEL_PADDING + _MIN_BAR_WIDTH + _measure_data_labels(chart, font)
    name_width = max(font.measure_width(series.name) for series in chart.series)
    legend_width = len(chart.series) * (name_width + _LEGEND_KEY_WIDTH)
    return max(_MIN_PANEL_WIDTH, row_width, legend_width * (len(chart.series) > 1))


def _measure_data_labels(chart: BarChart | LineChart, font: Font) -> float:
    return max(_measure_data_label(p, font) for series in chart.series for p in series.points)


def _measure_data_label(point: ChartPoint, font: Font) -> float:
    width = replace(font, is_bold=True).measure_width(point.text) + _LABEL_PADDING
    return width + (font.measure_width(f"  {point.note}") if point.note else 0)


def add_bar_chart(canvas: SlideCanvas, box: Box, chart: BarChart, description: str) -> str:
    """Add as many rows as fit `box`. Return a sentence about any omitted ones."""
    legend_height = _LEGEND_HEIGHT * (len(chart.series) > 1)
    font, panels, labels, indices = _choose_bar_grid(canvas, box.inset(top=legend_height), chart)
    row_count = math.ceil(len(indices) / len(panels))
    row_height = min(_MAX_ROW_HEIGHT, panels[0].height / row_count)
    label_width = _LABEL_PADDING + max(font.measure_width(x) for i in indices for x in labels[i])
    plot_width = panels[0].width - label_width
    axis = _fit_bar_axis(_plot_series(chart, indices), font, plot_width)
    unit_width = plot_width / (axis.maximum - axis.minimum)

    def position_label(point: PlottedPoint) -> PlottedPoint:
        direction, length = (1, point.plus) if point.value >= 0 else (-1, point.minus)
        return point.move_label("outEnd", direction * (unit_width * length + 3) / panels[0].width)

    top = box.top + (panels[0].height - row_count * row_height) / 2
    for panel, rows in zip(panels, batched(indices, row_count, strict=False), strict=False):
        panel = panel._replace(top=top, height=legend_height + len(rows) * row_height)
        series = [[p and position_label(p) for p in points] for points in _plot_series(chart, rows)]
        area = panel.inset(left=label_width, top=legend_height)
        plot = _Plot(panel, area, font, axis, ["\n".join(labels[i]) for i in rows], series)
        _add_plot(canvas, chart, plot, _describe_chart(chart, rows, description))
    return describe_omitted_rows(len(indices), len(chart.categories))


def _choose_bar_grid(canvas: SlideCanvas, box: Box, chart: BarChart) -> _BarGrid:
    """Use the largest font that shows every row and word. Failing that, try two panels."""
    total = len(chart.categories)
    target_count = min(total, chart.max_rows)

    def build_grid(size: float, panel_count: int) -> _BarGrid:
        font, panels = canvas.layout.create_font(size), box.split_columns(panel_count, 16)
        width = _MAX_CATEGORY_FRACTION * panels[0].width - _LABEL_PADDING
        bar_width = _MIN_BAR_WIDTH + _measure_data_labels(chart, font) + _LABEL_PADDING
        width = min(width, max(width / 2, panels[0].width - bar_width))
        labels = [_wrap_label(font, label, width) for label in chart.categories]
        for row_count in range(target_count, 0, -1):
            indices = select_indices(chart.retention_order, total, row_count)
            line_count = max(len(chart.series), *(len(labels[index]) for index in indices))
            row_height = _ROW_PADDING + font.line_height * line_count
            if math.ceil(row_count / panel_count) * row_height <= box.height:
                break
        return _BarGrid(font, panels, labels, indices)

    def has_whole_labels(grid: _BarGrid) -> bool:
        return not any("…" in line for index in grid.indices for line in grid.labels[index])

    for size in _FONT_SIZES:
        grid = build_grid(size, 1)
        has_room = _measure_bar_chart(chart, grid.font) <= box.width
        if has_room and len(grid.indices) == target_count and has_whole_labels(grid):
            return grid
    if box.width < 2 * _measure_min_panel(chart, grid.font):
        return grid
    split_grid = build_grid(_FONT_SIZES[-1], 2)
    is_better = len(split_grid.indices) > len(grid.indices) and has_whole_labels(split_grid)
    return split_grid if is_better else grid


def add_line_chart(canvas: SlideCanvas, box: Box, chart: LineChart, description: str) -> str:
    """Add as many of the last categories as fit `box`. Return a sentence about omitted ones."""
    total, plot_width = len(chart.categories), box.width - _VALUE_AXIS_WIDTH
    for size in _FONT_SIZES[1:]:
        font = canvas.layout.create_font(size)
        slot_width = max(_measure_data_labels(chart, font), 3 * size)
        if (capacity := int(plot_width / slot_width)) >= total:
            break
    indices = range(total)[-capacity:]
    labels = [
        _wrap_label(font, chart.categories[i], plot_width / len(indices) - 4) for i in indices
    ]
    area = box.inset(
        left=_VALUE_AXIS_WIDTH,
        top=10 + _LEGEND_HEIGHT * (len(chart.series) > 1),
        bottom=_LABEL_PADDING + font.line_height * max(map(len, labels)),
    )
    series = _plot_series(chart, indices)
    axis = _fit_line_axis(chart, series, 1.5 * font.line_height / area.height)
    shift = area.height / (axis.maximum - axis.minimum) / box.height
    columns = [_position_line_labels(points, shift) for points in zip(*series, strict=True)]
    plot = _Plot(
        box, area, font, axis, ["\n".join(x) for x in labels], [*zip(*columns, strict=True)]
    )
    _add_plot(canvas, chart, plot, _describe_chart(chart, indices, description))
    return describe_omitted_waves(len(indices), total)


def _wrap_label(font: Font, label: str, width: float) -> list[str]:
    return font.wrap_text(font.shorten_text(label, width, _MAX_LABEL_LINES), width) or [" "]


def _plot_series(chart: BarChart | LineChart, indices: Sequence[int]) -> list[PlottedSeries]:
    return [
        [PlottedPoint.from_point(series.points[index], chart.units) for index in indices]
        for series in chart.series
    ]


def _fit_bar_axis(series: Sequence[PlottedSeries], font: Font, width: float) -> _ValueAxis:
    """Return the narrowest axis, to within 5%, on which the bars and their labels fit `width`."""
    points = [point for points in series for point in points if point]
    label_widths = [_measure_data_label(point.source, font) for point in points]
    span = max([0, *(p.high for p in points)]) - min([0, *(p.low for p in points)]) or 1
    for step in range(60):
        unit = span / width * 1.05**step
        ends = [0.0]
        for point, label_width in zip(points, label_widths, strict=True):
            ends += [point.low - unit * label_width * (point.value < 0)]
            ends += [point.high + unit * label_width * (point.value >= 0)]
        if max(ends) - min(ends) <= unit * width:
            break
    return _ValueAxis(round(min(ends), 4), round(min(ends) + unit * width, 4))


def _fit_line_axis(chart: LineChart, series: Sequence[PlottedSeries], margin: float) -> _ValueAxis:
    """Leave `margin`, a fraction of the axis, for labels. Integer ticks suit every locale."""
    points = [point for points in series for point in points if point]
    origin = chart.units.factor * chart.origin
    low = min([origin, *(point.low for point in points)])
    high = max([origin + 1, *(point.high for point in points)])
    padding = margin * (high - low) / (1 - 2 * margin)
    if len(series) > 1:
        low = min([low, *(point.low - padding for point in points)])
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if 6 * step >= high - low)
    prefix, _, suffix = format_percent(0, 0).partition("0") if chart.units.symbol else ("", "", "")
    number_format = f'"{prefix}"0"{suffix}"'.replace('""', "")
    return _ValueAxis(step * math.floor(low / step), round(high + padding, 4), step, number_format)


def _position_line_labels(points: PlottedSeries, shift: float) -> PlottedSeries:
    """Label the highest of one category's `points` above all error bars, and the other below."""
    present = [point for point in points if point]
    if not present:
        return points
    highest = max(present, key=lambda point: point.value)
    low, high = min(point.low for point in present), max(point.high for point in present)
    return [
        highest.move_label("t", y=shift * (highest.value - high))
        if point is highest
        else point and point.move_label("b", y=shift * (point.value - low))
        for point in points
    ]


def _describe_chart(chart: BarChart | LineChart, indices: Sequence[int], description: str) -> str:
    """Return alt text that has every value."""
    sentences = [description]
    for name, points in chart.series:
        values = "; ".join(format_labelled(chart.categories[i], points[i].text) for i in indices)
        sentences.append(f"{name} ({values})." if len(chart.series) > 1 else f"{values}.")
    return sanitize_text(" ".join(sentences))


def _add_plot(canvas: SlideCanvas, chart: BarChart | LineChart, plot: _Plot, alt_text: str) -> None:
    names = [series.name for series in chart.series]
    if len(names) > 1:
        width = plot.box.width / len(names) - _LEGEND_KEY_WIDTH
        names = [plot.font.shorten_text(name, width, 1) for name in names]
    is_bar = isinstance(chart, BarChart)
    data = EmbeddedChart(
        load_macros("chart.xml").render_chart(canvas.layout, plot, names, is_bar),
        build_chart_workbook(plot.categories, names, plot.series),
    )
    chart_type = XL_CHART_TYPE.BAR_CLUSTERED if is_bar else XL_CHART_TYPE.LINE_MARKERS
    frame = canvas.slide.shapes.add_chart(chart_type, *map(canvas.layout.to_emu, plot.box), data)
    frame.element.xpath("p:nvGraphicFramePr/p:cNvPr")[0].set("descr", alt_text)
