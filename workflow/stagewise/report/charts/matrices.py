"""Heat maps of shares between 0 and 1."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path

from stagewise.arrays import FloatArray
from stagewise.report import palette
from stagewise.report.charts.canvas import (
    NARROW_WIDTH_INCHES,
    create_axes,
    estimate_label_width,
    wrap_label,
)
from stagewise.report.formatting import format_number, format_percent

# Larger matrices have cells that are too small to show their values.
MAX_ANNOTATED_SIZE = 16
_COLOUR_STEPS = 10
_FONT_SIZE = 9
_BLOCK_LABEL_INCHES = 0.13
_COLOUR_BAR_INCHES = 2.1


def plot_matrix(
    shares: FloatArray, labels: Sequence[str], accent: str, blocks: Sequence[str] = ()
) -> Axes:
    """Plot the square matrix `shares`, with `labels` (if any) on rows and numbers on columns.

    Consecutive rows with the same value in `blocks` are outlined, and labelled on the right.
    """
    size = len(shares)
    cell_inches = float(np.clip(3.8 / size, 0.16 if labels else 0, 0.34))
    names = [f"{wrap_label(label, 62, 1)}  {number:>2}" for number, label in enumerate(labels, 1)]
    left = estimate_label_width(names) * _FONT_SIZE / 10 if names else 0.05
    right = estimate_label_width(blocks) if blocks else 0.1
    right = max(right, NARROW_WIDTH_INCHES - left - cell_inches * size)
    width, height = left + cell_inches * size + right, cell_inches * size + 0.7
    axes = create_axes(width, height, left=left, right=right, top=0.25, bottom=0.45)
    axes.set(xlim=(0, size), ylim=(size, 0))
    axes.set_axis_off()
    colours = [
        palette.get_sequential_colour(accent, step / _COLOUR_STEPS)
        for step in range(_COLOUR_STEPS + 1)
    ]
    _fill_cells(axes, np.round(shares * _COLOUR_STEPS), colours)
    for index, name in enumerate(names):
        axes.text(-0.05 / cell_inches, index + 0.5, name, ha="right", va="center", size=_FONT_SIZE)
        if cell_inches > 0.2 or index % 5 == 4:
            axes.text(
                index + 0.5, -0.05 / cell_inches, str(index + 1), ha="center", size=_FONT_SIZE
            )
    if size <= MAX_ANNOTATED_SIZE:
        _annotate_cells(axes, shares, colours)
    _outline_blocks(axes, blocks, cell_inches)
    bar_end = max(size, (_COLOUR_BAR_INCHES - left) / cell_inches)
    _add_colour_bar(axes, colours, bar_end, size, cell_inches)
    return axes


def _annotate_cells(axes: Axes, shares: FloatArray, colours: Sequence[str]) -> None:
    """Separate the cells with white lines, and print their shares."""
    for draw_lines in (axes.hlines, axes.vlines):
        draw_lines(range(1, len(shares)), 0, len(shares), palette.WHITE, linewidth=1)
    for (row, column), share in np.ndenumerate(shares):
        # Most cells are near 0 or 1, where the colour suffices and a number would be clutter.
        if 0 < np.round(share * _COLOUR_STEPS) < _COLOUR_STEPS:
            text_colour = palette.choose_text_colour(colours[round(share * _COLOUR_STEPS)])
            style = {"ha": "center", "va": "center", "size": _FONT_SIZE, "color": text_colour}
            axes.text(column + 0.5, row + 0.5, format_number(100 * share), style)


def _outline_blocks(axes: Axes, blocks: Sequence[str], cell_inches: float) -> None:
    start, last_label_y = 0, -np.inf
    for name, rows in groupby(blocks):
        end = start + len(list(rows))
        corners = [start, end, end, start, start], [start, start, end, end, start]
        axes.plot(*corners, color=palette.SECONDARY, linewidth=1.4, clip_on=False)
        y = (start + end) / 2
        if (y - last_label_y) * cell_inches > _BLOCK_LABEL_INCHES:
            axes.text(len(blocks) + 0.06 / cell_inches, y, name, va="center", size=_FONT_SIZE)
            last_label_y = y
        start = end


def _fill_cells(axes: Axes, steps: FloatArray, colours: Sequence[str]) -> None:
    """Draw one run-length encoded path per colour. An element per cell would bloat the SVG."""
    runs: list[list[list[tuple[int, int]]]] = [[] for _ in colours]
    for y, row in enumerate(steps):
        starts = np.flatnonzero(np.diff(row, prepend=-1) != 0).tolist()
        for start, end in pairwise([*starts, len(row)]):
            if not np.isnan(row[start]):
                runs[int(row[start])].append([(start, y), (end, y), (end, y + 1), (start, y + 1)])
    paths = [Path.make_compound_path_from_polys(np.reshape(run, (-1, 4, 2))) for run in runs]
    axes.add_collection(PathCollection(paths, color=colours, linewidths=0.4), autolim=False)


def _add_colour_bar(
    axes: Axes, colours: Sequence[str], end: float, size: int, cell_inches: float
) -> None:
    width, top, height = 0.11 / cell_inches, size + 0.17 / cell_inches, 0.12 / cell_inches
    start = end - 0.5 / cell_inches - width * len(colours)
    spans = [(start + step * width, width) for step in range(len(colours))]
    axes.broken_barh(spans, (top, height), facecolors=colours, clip_on=False)
    style = {"va": "center", "size": _FONT_SIZE, "color": palette.MUTED_TEXT}
    axes.text(start - width / 2, top + height / 2, format_percent(0, 0), style, ha="right")
    axes.text(start + width * (len(colours) + 0.5), top + height / 2, format_percent(1, 0), style)
