"""The simulation study's HTML page. Its conclusions are computed from the result tables."""

import jinja2
import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter

from stagewise.bundle import TEMPLATES
from stagewise.report import formatting, palette
from stagewise.report.charts.canvas import Chart
from stagewise.simulation.experiments import METHODS, compare_methods

_MARKERS = "os^D"
_PANEL_INCHES = (3.1, 2.3)


def render_simulation_page(accuracy: pd.DataFrame, timing: pd.DataFrame) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["number"] = formatting.format_number
    plots = {
        "hamming": lambda: _plot_accuracy(accuracy, "hamming", "Hamming distance"),
        "intervention": lambda: _plot_accuracy(accuracy, "intervention", "Intervention distance"),
        "timing": lambda: _plot_timing(timing),
    }
    max_full_tree_variables = timing.loc[timing["method"] == "bhc", "variables"].max()
    by_method = timing[timing["variables"] == max_full_tree_variables].groupby("method")
    return environment.get_template("simulation.html").render(
        accent=palette.ACCENT,
        repeats=accuracy["repeat"].nunique(),
        figures={name: Markup(Chart(plot).render_inline_svg()) for name, plot in plots.items()},
        rankings={
            distance: compare_methods(accuracy, distance).to_dict("records")
            for distance in ("hamming", "intervention")
        },
        timing_rows=timing["rows"].max(),
        max_full_tree_variables=max_full_tree_variables,
        timing_means=by_method[["seconds", "hamming", "intervention"]].mean().to_dict("index"),
    )


def _plot_accuracy(accuracy: pd.DataFrame, distance: str, label: str) -> Axes:
    """Plot figure 5, with panels by number of variables (rows) and of parents (columns)."""
    settings = accuracy.groupby(["variables", "max_parents"])
    panels = _create_panels(
        accuracy["variables"].nunique(), accuracy["max_parents"].nunique(), label
    )
    for axes, ((variables, parents), trials) in zip(panels, settings, strict=True):
        axes.set(title=f"{variables} variables, {parents} parents", xscale="log")
        for method, rows in trials.groupby("method"):
            _plot_mean(axes, rows, "rows", distance, str(method))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.xaxis.set_minor_locator(NullLocator())
    for axes in panels:
        axes.set_ylim(bottom=0)
    return _add_legend_and_grid(panels, "Rows in the sample")


def _plot_timing(timing: pd.DataFrame) -> Axes:
    """Plot figure 4, with a panel for each number of parents."""
    panels = _create_panels(1, timing["max_parents"].nunique(), "Seconds")
    for axes, (parents, trials) in zip(panels, timing.groupby("max_parents"), strict=True):
        axes.set(title=f"{parents} parents", yscale="log", xticks=[5, 10, 15, 20])
        for method, rows in trials.groupby("method"):
            _plot_mean(axes, rows, "variables", "seconds", str(method))
            start = rows.groupby("variables")["start_seconds"].mean()
            colour = palette.get_categorical_colour(METHODS.index(str(method)))
            axes.plot(start.index, start, "--", color=colour, linewidth=1)
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_locator(NullLocator())
    return _add_legend_and_grid(panels, "Variables")


def _create_panels(row_count: int, column_count: int, y_label: str) -> list[Axes]:
    width, height = _PANEL_INCHES
    figure = Figure((column_count * width, row_count * height + 0.8), layout="constrained")
    grid = figure.subplots(
        row_count, column_count, sharey="row", squeeze=False, gridspec_kw={"hspace": 0.08}
    )
    for axes in grid[:, 0]:
        axes.set_ylabel(y_label)
    return list(np.ravel(grid))


def _plot_mean(axes: Axes, rows: pd.DataFrame, x: str, y: str, method: str) -> None:
    """Plot the mean of column `y` over random trees, in a band of one standard error."""
    summary, index = rows.groupby(x)[y].agg(["mean", "sem"]), METHODS.index(method)
    mean, error, colour = summary["mean"], summary["sem"], palette.get_categorical_colour(index)
    axes.fill_between(mean.index, mean - error, mean + error, color=colour, alpha=0.15, linewidth=0)
    axes.plot(mean.index, mean, marker=_MARKERS[index], markersize=4, color=colour, label=method)


def _add_legend_and_grid(panels: list[Axes], x_label: str) -> Axes:
    for axes in panels:
        axes.grid(axis="y")
    figure = panels[0].figure
    figure.supxlabel(x_label, color=palette.MUTED_TEXT, size="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper left", ncols=4)
    return panels[0]
