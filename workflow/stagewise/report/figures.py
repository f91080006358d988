"""The figures of a section, and their export as SVG and PNG files."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from markupsafe import Markup

from stagewise.i18n import _
from stagewise.report.charts.canvas import Chart
from stagewise.report.charts.rows import plot_intervals, plot_stacked_bars
from stagewise.report.formatting import slugify
from stagewise.report.row_charts import ChartRow, IntervalPlot, StackedBars
from stagewise.report.svg import Caption, Renderable, get_pixel_width
from stagewise.report.theme import Theme

FIGURE_DIRECTORY = "figures"


@dataclass(frozen=True)
class ReportFigure:
    """A figure. The page shows its `stacks` or `intervals` as a table, or else its `drawing`."""

    name: str
    caption: Caption
    image: Renderable
    alt: str = ""
    stacks: StackedBars | None = None
    intervals: IntervalPlot | None = None

    @cached_property
    def drawing(self) -> Markup | None:
        return None if self.stacks or self.intervals else Markup(self.image.render_inline_svg())

    @property
    def width(self) -> int:
        return get_pixel_width(self.drawing) if self.drawing else 0


@dataclass(frozen=True)
class FigureExporter:
    """Collects the figures of `section`, whose name is the prefix of theirs, for `write_files`."""

    section: str
    theme: Theme
    is_synthetic: bool
    figures: dict[str, ReportFigure] = field(default_factory=dict)

    def export_image(
        self, name: str, image: Renderable, caption: Caption, alt_text: str
    ) -> ReportFigure:
        return self._add_figure(ReportFigure(name, caption, image, alt_text))

    def export_bars(
        self, name: str, rows: Sequence[ChartRow], caption: Caption, heading: str = ""
    ) -> ReportFigure:
        """Export stacked bars of the outcome's shares, with `heading` above the rows' `text`."""
        bars = StackedBars(rows, self.theme.outcome_colours, heading)
        chart = Chart(lambda: plot_stacked_bars(bars))
        caption = replace(caption, key=bars.colours)
        return self._add_figure(ReportFigure(name, caption, chart, stacks=bars))

    def export_intervals(self, name: str, plot: IntervalPlot, caption: Caption) -> ReportFigure:
        chart = Chart(lambda: plot_intervals(plot, self.theme.accent))
        return self._add_figure(ReportFigure(name, caption, chart, intervals=plot))

    def write_files(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        for name, figure in self.figures.items():
            caption = figure.caption
            if self.is_synthetic:
                caption = replace(caption, note=f"{_('Synthetic data.')} {caption.note}")
            for extension, content in figure.image.render_files(caption).items():
                (directory / f"{name}.{extension}").write_bytes(content)

    def _add_figure(self, figure: ReportFigure) -> ReportFigure:
        """Record `figure` under a unique name."""
        # Names that differ only in case or in punctuation have the same slug.
        stem = slugify(f"{self.section}-{figure.name}")
        candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in candidates if name not in self.figures)
        return self.figures.setdefault(name, replace(figure, name=name))
