"""The importance-performance scatter plot of items that are rated on one scale."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stagewise.i18n import _
from stagewise.report import palette
from stagewise.report.charts.canvas import (
    NARROW_WIDTH_INCHES,
    create_axes,
    create_percent_formatter,
    wrap_label,
)
from stagewise.report.charts.point_labels import label_points
from stagewise.report.formatting import format_labelled
from stagewise.schemas.values import Link

_FONT_SIZE, _LINE_INCHES = 9, 0.17


def plot_importance(
    items: pd.DataFrame, performance_label: str, accent: str, *, is_narrow: bool = False
) -> Axes:
    """Plot `ratings` rows, with the columns `label`, `link` and `link_label`.

    If `is_narrow`, the points are numbered, and the labels are listed below the plot.
    """
    if is_narrow:
        labels = [str(number) for number in range(1, len(items) + 1)]
        axes = _create_axes_with_key(items["label"].tolist(), items["link"].nunique())
    else:
        labels = [wrap_label(label, 28) for label in items["label"]]
        height = max(4.35, 3.75 + 0.085 * sum(len(label.splitlines()) for label in labels))
        axes = create_axes(8.5, height, left=0.75, right=0.3, top=0.4, bottom=0.75)
    x, y = items["performance"], items["importance"]
    margin = 0.25 * max(0.05, x.max() - x.min())
    axes.set_xlim(max(0, x.min() - margin), min(1, x.max() + margin))
    # The space under zero is for the labels of unimportant items.
    top = 1.12 * max(0.05, y.max())
    axes.set_ylim(min(0, y.min() - 0.12 * top), top)
    styles = {
        Link.REMAINS: ("o", accent, accent),
        Link.REVERSES: ("D", palette.SECONDARY, palette.SECONDARY),
        Link.UNCLEAR: ("o", accent, palette.WHITE),
        Link.DISAPPEARS: ("s", palette.MUTED_TEXT, palette.WHITE),
    }
    for link, (marker, edge, fill) in styles.items():
        if len(rows := items[items["link"] == link]):
            axes.plot(
                rows["performance"],
                rows["importance"],
                marker,
                color=edge,
                markerfacecolor=fill,
                label=rows["link_label"].iloc[0],
                zorder=3,
                clip_on=False,
            )
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=1 if is_narrow else 4,
        handletextpad=0,
        columnspacing=1,
        fontsize=_FONT_SIZE,
    )
    x_label = format_labelled(_("Performance"), performance_label)
    axes.set(xlabel=wrap_label(x_label, 42 if is_narrow else 90), ylabel=_("Importance"))
    locator = MaxNLocator(4 if is_narrow else 6, steps=[1, 2, 5, 10])
    axes.xaxis.set_major_locator(locator)
    axes.set_yticks([tick for tick in locator.tick_values(0, top) if tick <= min(top, 1)])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(create_percent_formatter())
    colours = np.where(items["link"] == Link.DISAPPEARS, palette.MUTED_TEXT, palette.TEXT)
    label_points(axes, np.column_stack([x, y]), labels, colours.tolist())
    return axes


def _create_axes_with_key(labels: Sequence[str], legend_row_count: int) -> Axes:
    """Create narrow axes above a numbered list of `labels`."""
    entries = [wrap_label(label, 48) for label in labels]
    key_height = _LINE_INCHES * sum(len(entry.splitlines()) for entry in entries)
    top, bottom = 0.2 + 0.2 * legend_row_count, key_height + 0.8
    axes = create_axes(
        NARROW_WIDTH_INCHES, top + 3 + bottom, left=0.68, right=0.25, top=top, bottom=bottom
    )
    figure, y = axes.figure, key_height
    style = {"size": _FONT_SIZE, "va": "top"}
    for number, entry in enumerate(entries, 1):
        figure.text(0.2, y, str(number), style, ha="right", transform=figure.dpi_scale_trans)
        figure.text(0.3, y, entry, style, transform=figure.dpi_scale_trans)
        y -= _LINE_INCHES * len(entry.splitlines())
    return axes
