"""Choropleth maps in an equal-area projection."""

import html
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from shapely.plotting import patch_from_polygon

from stagewise.geography.codes import get_ancestors
from stagewise.report import palette
from stagewise.report.charts.canvas import Chart, create_axes

# West, south, east, north. It excludes overseas regions and Svalbard, which would shrink the rest.
_EUROPE_BOUNDS = shapely.box(-25, 33, 46, 72)
_EUROPEAN_EQUAL_AREA_EPSG, _GLOBAL_EQUAL_AREA_EPSG = 3035, 6933
_WIDTH_INCHES = 5.6
# Both are fractions of the map's extent. The tolerance is about one pixel.
_SIMPLIFY_TOLERANCE = 1 / 900
_MARGIN = 0.015


class MapGeometry:
    """A study's boundaries, clipped, projected and simplified once for all of its maps."""

    def __init__(self, boundaries_path: Path, surveyed_codes: Collection[str]) -> None:
        """Fit the viewport to `surveyed_codes`. Other countries within it are the background."""
        # Imported lazily, because it is slow to load and only a study with boundaries needs it.
        import geopandas

        shapes = geopandas.read_parquet(boundaries_path).set_index("code").to_crs(4326)
        self._names = shapes["name"].to_dict()
        surveyed_codes = {self.find_shape_code(code) for code in surveyed_codes}
        parts = shapes.explode()
        parts = parts[parts.geom_type == "Polygon"]
        is_in_europe = parts.intersects(_EUROPE_BOUNDS)
        if is_in_europe[parts.index.isin(surveyed_codes)].mean() > 0.5:
            parts = parts[is_in_europe].to_crs(_EUROPEAN_EQUAL_AREA_EPSG)
        else:
            parts = parts.to_crs(_GLOBAL_EQUAL_AREA_EPSG)
        surveyed_parts = parts[parts.index.isin(surveyed_codes)]
        bounds = (surveyed_parts if len(surveyed_parts) else parts).total_bounds
        extent = float(max(bounds[2:] - bounds[:2]))
        self.bounds = bounds + _MARGIN * extent * np.array([-1, -1, 1, 1])
        parts = parts.clip_by_rect(*self.bounds).simplify(extent * _SIMPLIFY_TOLERANCE).explode()
        parts = parts[(parts.geom_type == "Polygon") & ~parts.is_empty]
        self.outlines = {
            str(code): patch_from_polygon(shapely.MultiPolygon(list(polygons))).get_path()
            for code, polygons in parts.groupby(level=0)
        }

    def has_shape(self, code: str) -> bool:
        """Return whether the boundary files contain `code`, even outside the viewport."""
        return code in self._names

    def find_shape_code(self, code: str) -> str:
        """Return `code` or its nearest NUTS ancestor that has a shape; `code` if none has."""
        return next(filter(self.has_shape, get_ancestors(code)), code)

    def get_name(self, code: str) -> str:
        return str(self._names.get(code) or code)


class Choropleth(Chart):
    """A map whose inline SVG has a tooltip on each region."""

    def __init__(
        self, geometry: MapGeometry, fills: Mapping[str, str], tooltips: Mapping[str, Sequence[str]]
    ) -> None:
        """`fills` and the lines of `tooltips` are keyed by region code."""
        # Shorter codes come first, so that a country is drawn below its regions.
        codes = sorted(set(fills) & set(geometry.outlines), key=lambda code: (len(code), code))
        self._tooltips = ["\n".join(tooltips[code]) for code in codes]
        super().__init__(lambda: _plot_map(geometry, {code: fills[code] for code in codes}))

    def render_inline_svg(self) -> str:
        def replace_link(link: re.Match[str]) -> str:
            return f"<g><title>{html.escape(self._tooltips[int(link[1])])}</title>{link[2]}</g>"

        link_pattern = r'<a xlink:href="#(\d+)"[^>]*>(.*?)</a>'
        return re.sub(link_pattern, replace_link, super().render_inline_svg())


def _plot_map(geometry: MapGeometry, fills: Mapping[str, str]) -> Axes:
    west, south, east, north = geometry.bounds
    height = _WIDTH_INCHES * float(np.clip((north - south) / (east - west), 0.4, 1.05))
    axes = create_axes(_WIDTH_INCHES, height, left=0.05, right=0.05, top=0.05, bottom=0.05)
    axes.set(xlim=(west, east), ylim=(south, north), aspect="equal")
    axes.set_axis_off()

    def add_outlines(codes: Collection[str], **style: Any) -> None:
        paths = [geometry.outlines[code] for code in codes]
        axes.add_collection(PathCollection(paths, clip_on=False, **style), autolim=False)

    # The URLs identify each region's element in the SVG, for `Choropleth` to add its tooltip.
    add_outlines(
        fills,
        facecolors=list(fills.values()),
        edgecolors=palette.WHITE,
        linewidths=0.3,
        urls=[f"#{index}" for index in range(len(fills))],
    )
    countries = [code for code in geometry.outlines if len(code) == 2]
    add_outlines(countries, facecolors="none", edgecolors=palette.TEXT, linewidths=0.45)
    return axes
