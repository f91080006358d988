"""A variable-width bar chart of the segments: width is size, and height is the outcome share."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stagewise.i18n import _
from stagewise.report import palette
from stagewise.report.charts.canvas import create_axes, wrap_label
from stagewise.report.formatting import format_group_share, format_percent

# The minimum sizes at which a bar is wide enough for its share label and for its number.
_MIN_SIZE_FOR_SHARE, _MIN_SIZE_FOR_NUMBER = 0.034, 0.016


@dataclass(frozen=True)
class SegmentBar:
    number: int
    size: float
    share: float
    colour: str


def plot_segments(bars: Sequence[SegmentBar], respondents_label: str) -> Axes:
    axes = create_axes(12.2, 2.9, left=0.6, right=0.3, top=0.1, bottom=0.52)
    top = max(0.02, 1.13 * max(bar.share for bar in bars))
    start = 0.0
    for bar in bars:
        x = start + bar.size / 2
        axes.bar(x, bar.share, bar.size, color=bar.colour, edgecolor=palette.WHITE)
        is_tall = bar.share > 0.14 * top
        if bar.size >= _MIN_SIZE_FOR_SHARE:
            offset = 0.02 * top if is_tall else 0.11 * top
            axes.text(x, bar.share + offset, format_group_share(bar.share), ha="center")
        if bar.size >= _MIN_SIZE_FOR_NUMBER:
            text_colour = palette.choose_text_colour(bar.colour) if is_tall else palette.TEXT
            style = {"ha": "center", "weight": "bold", "size": 10.5, "color": text_colour}
            axes.text(x, 0.03 * top + (0 if is_tall else bar.share), str(bar.number), style)
        start += bar.size
    if start < 1 - 3 * _MIN_SIZE_FOR_SHARE:
        axes.text((1 + start) / 2, 0.03 * top, _("Others"), ha="center", color=palette.MUTED_TEXT)
    label = _("Share of all {respondents}", respondents=respondents_label)
    axes.set(xlim=(0, 1), ylim=(0, top), xlabel=wrap_label(label, 80, 1))
    ticks = MaxNLocator(6, steps=[1, 2, 5]).tick_values(0, top)
    axes.set_yticks([tick for tick in ticks if tick <= min(1, top)])
    axes.xaxis.set_major_formatter(lambda size, _index: format_group_share(size))
    axes.yaxis.set_major_formatter(lambda share, _index: format_percent(share, int(top <= 0.04)))
    return axes
