"""Cross-validation scores and the calibration plot."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stagewise.i18n import _
from stagewise.report import palette
from stagewise.report.charts.canvas import (
    NARROW_WIDTH_INCHES,
    create_axes,
    create_percent_formatter,
    estimate_label_width,
    wrap_label,
)
from stagewise.report.formatting import format_significant

# The fonts are larger than 9 pt, so these charts fit a phone at this width.
_WIDTH_INCHES = 1.05 * NARROW_WIDTH_INCHES


def plot_fold_scores(
    scores: Mapping[str, Sequence[float]], staged_learners: Collection[str], label: str, accent: str
) -> Axes:
    """Draw a box plot of each learner's `scores`. Those of `staged_learners` are filled."""
    learners = list(scores)
    names = [wrap_label(learner, 16) for learner in learners]
    height, left = 0.8 + 0.36 * len(learners), estimate_label_width(names)
    axes = create_axes(_WIDTH_INCHES, height, left=left, right=0.3, top=0.05, bottom=0.7)
    artists = axes.boxplot(
        list(scores.values()),
        orientation="horizontal",
        tick_labels=names,
        widths=0.55,
        patch_artist=True,
        showcaps=False,
        whiskerprops={"color": palette.MUTED_TEXT},
        medianprops={"color": palette.TEXT, "linewidth": 1.5},
        flierprops={"markersize": 3, "markeredgecolor": palette.MUTED_TEXT},
    )
    staged_fill = palette.get_sequential_colour(accent, 0.35)
    for learner, patch in zip(learners, artists["boxes"], strict=True):
        fill = staged_fill if learner in staged_learners else palette.WHITE
        patch.set(facecolor=fill, edgecolor=palette.MUTED_TEXT)
    axes.set(xlabel=wrap_label(label, 36), yinverted=True)
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.xaxis.set_major_formatter(lambda value, _position: format_significant(value, 10))
    axes.grid(axis="x")
    return axes


def plot_calibration(bins: pd.DataFrame, accent: str) -> Axes:
    axes = create_axes(_WIDTH_INCHES, 3.2, left=0.7, right=0.3, top=0.1, bottom=0.55)
    limit = min(1.0, 0.03 + 1.1 * float(bins[["predicted", "observed"]].to_numpy().max()))
    axes.plot([0, limit], [0, limit], color=palette.MUTED_TEXT, linestyle="--", linewidth=0.8)
    areas = 12 + 60 * bins["base"] / bins["base"].max()
    axes.scatter(bins["predicted"], bins["observed"], areas, color=accent, clip_on=False, zorder=3)
    axes.set(xlim=(0, limit), ylim=(0, limit))
    axes.set(xlabel=_("Predicted share"), ylabel=_("Observed share"))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(create_percent_formatter())
    axes.grid()
    return axes
