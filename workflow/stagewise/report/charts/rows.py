"""Stacked bar charts and interval plots, with one row per group."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from stagewise.report import palette
from stagewise.report.charts.canvas import create_axes, estimate_label_width, wrap_label
from stagewise.report.formatting import format_bar_shares
from stagewise.report.row_charts import ChartRow, IntervalPlot, PointInterval, StackedBars

_WIDTH_INCHES = 8.5
# The label of a smaller share would not fit in its part of the bar.
_MIN_LABELLED_SHARE = 0.08


def plot_stacked_bars(chart: StackedBars) -> Axes:
    colours = list(chart.colours.values())
    axes = _create_row_axes(chart.rows, chart.heading)
    for y, row in enumerate(chart.rows):
        spans = list(zip(np.cumsum([0, *row.shares]), row.shares, strict=False))
        axes.broken_barh(spans, (y - 0.34, 0.68), facecolors=colours, edgecolor=palette.WHITE)
        labels = format_bar_shares(row.shares)
        for (start, share), colour, label in zip(spans, colours, labels, strict=False):
            if share >= _MIN_LABELLED_SHARE:
                style = {"size": 8.5, "color": palette.choose_text_colour(colour)}
                axes.text(start + share / 2, y, label, style, ha="center", va="center")
    axes.set_xlim(0, 1)
    axes.set_axis_off()
    return axes


def plot_intervals(chart: IntervalPlot, accent: str) -> Axes:
    axes = _create_row_axes(chart.rows, chart.heading)
    if chart.comparison_name:
        dot = Line2D([], [], color=accent, marker="o")
        diamond = Line2D([], [], color=palette.SECONDARY, marker="D", mfc="w")
        names = [chart.estimate_name, chart.comparison_name]
        axes.legend([dot, diamond], names, loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    offset = 0.16 if chart.comparison_name else 0
    for y, row in enumerate(chart.rows):
        colour = palette.MUTED_TEXT if row.faded else accent
        _plot_interval(axes, row.estimate, y - offset, colour, "o", colour)
        _plot_interval(axes, row.comparison, y + offset, palette.SECONDARY, "D", palette.WHITE)
    axes.set_xticks(chart.ticks, list(map(chart.tick_label, chart.ticks)))
    axes.set_xlim(chart.ticks[0], chart.ticks[-1])
    axes.grid(axis="x")
    axes.axvline(0, color=palette.MUTED_TEXT, linewidth=0.8, clip_on=False)
    axes.spines[:].set_visible(False)
    return axes


def _plot_interval(
    axes: Axes, point: PointInterval | None, y: float, colour: str, marker: str, fill: str
) -> None:
    if point:
        axes.plot(
            [point.low, point.value, point.high],
            [y] * 3,
            color=colour,
            marker=marker,
            markevery=[1],
            markersize=5.5,
            markerfacecolor=fill,
            clip_on=False,
        )


def _create_row_axes(rows: Sequence[ChartRow], heading: str) -> Axes:
    """Create axes with the row labels on the left, and the values under `heading` on the right."""
    labels = [
        wrap_label(row.label, 44, 4) + (f"\n{wrap_label(row.note, 44)}" if row.note else "")
        for row in rows
    ]
    values = [
        wrap_label(f"{row.text} ({row.detail})" if row.detail else row.text, 26) for row in rows
    ]
    row_height = 0.12 + 0.155 * max(len(text.splitlines()) for text in [*labels, *values])
    top, bottom = 0.4, 0.3
    left, right = estimate_label_width(labels), estimate_label_width([*values, 18 * " "])
    height = top + bottom + row_height * len(rows)
    axes = create_axes(_WIDTH_INCHES, height, left=left, right=right, top=top, bottom=bottom)
    axes.set(ylim=(len(rows) - 0.5, -0.5), yticks=[])
    transform = axes.get_yaxis_transform()
    for y, (row, label, value) in enumerate(zip(rows, labels, values, strict=True)):
        style = {
            "va": "center",
            "weight": "bold" if row.emphasised else "normal",
            "color": palette.MUTED_TEXT if row.faded else palette.TEXT,
        }
        axes.text(-0.03, y, label, style, ha="right", transform=transform)
        axes.text(1.03, y, value, style, transform=transform)
    heading = wrap_label(heading, 20)
    axes.text(1.03, -0.55, heading, va="bottom", color=palette.MUTED_TEXT, transform=transform)
    return axes
