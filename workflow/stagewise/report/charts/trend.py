"""A line chart of a measure by wave, with confidence intervals."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stagewise.report import palette
from stagewise.report.charts.canvas import (
    NARROW_WIDTH_INCHES,
    create_axes,
    estimate_label_width,
    wrap_label,
)
from stagewise.report.row_charts import PointInterval
from stagewise.report.units import Units

# The room above the highest interval for its label, as a fraction of the axis.
_LABEL_MARGIN = 0.18
# The first wave's label must clear the ticks of the y axis.
_MIN_MARGIN_INCHES = 0.28


def plot_trend(
    waves: Sequence[str],
    points: Sequence[PointInterval],
    units: Units,
    origin: float,
    accent: str,
    *,
    reference: Sequence[float] = (),
    is_narrow: bool = False,
) -> Axes:
    """Plot `points` on an axis that includes `origin`: zero, or the low end of a scale.

    `reference` is a second series. It replaces the points' labels, which it could cross.
    If the waves' labels would overlap, only every n-th wave is labelled, including the last.
    """
    width = NARROW_WIDTH_INCHES if is_narrow else 7.0 if len(waves) > 6 else 5.4
    axes = create_axes(width, 3.0, left=0.55, right=0.25, top=0.1, bottom=0.45)
    margin_inches = max(_MIN_MARGIN_INCHES, (width - 0.8) / len(waves) / 2)
    wave_inches = (width - 0.8 - 2 * margin_inches) / (len(waves) - 1) if waves[1:] else width
    names = [wrap_label(wave, max(10, int(12 * wave_inches))) for wave in waves]
    values = [units.format_value(point.value) for point in points]
    stride = math.ceil(estimate_label_width([*names, *values], padding=0.08) / wave_inches)
    labelled_indices = range(len(waves))[::-stride][::-1]
    axes.plot(reference, "d--", color=palette.SECONDARY, linewidth=1.2, markersize=4)
    axes.plot([point.value for point in points], "o-", color=accent, linewidth=2)
    bottom, top = min([origin, *reference]), max([origin + 1 / units.factor, *reference])
    for x, point in enumerate(points):
        if point.has_interval:
            bottom, top = min(bottom, point.low), max(top, point.high)
            axes.plot([x] * 2, [point.low, point.high], "_-", color=accent, linewidth=1)
        if point.has_interval and x in labelled_indices and not reference:
            axes.annotate(
                values[x],
                (x, point.high),
                (0, 5),
                textcoords="offset points",
                ha="center",
                weight="bold",
            )
    limit = top + _LABEL_MARGIN * (top - bottom)
    axes.set_xticks(labelled_indices, [names[index] for index in labelled_indices])
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(bottom, limit)
    ticks = [tick for tick in ticks if tick <= min(limit, 100 / units.factor)]
    tick_units = units.for_groups if units.decimals and (top - bottom) * units.factor > 5 else units
    axes.set_yticks(ticks, list(map(tick_units.format_value, ticks)))
    x_margin = margin_inches / wave_inches
    axes.set(xlim=(-x_margin, len(waves) - 1 + x_margin), ylim=(ticks[0], limit))
    axes.grid(axis="y")
    axes.spines["left"].set_visible(False)
    return axes
