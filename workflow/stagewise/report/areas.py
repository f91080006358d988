"""The names and the figures of countries and regions, as their table and their maps give them."""

from collections.abc import Iterable

from stagewise.i18n import _
from stagewise.report.charts.maps import MapGeometry
from stagewise.report.formatting import (
    format_country_name,
    format_group_base,
    format_group_range,
    format_group_share,
    format_labelled,
)
from stagewise.schemas.table import Row


def find_subdivided_countries(codes: Iterable[str]) -> set[str]:
    """Return the countries with a subnational code. Their country code means "region unknown"."""
    return {code[:2] for code in codes if len(code) > 2}


def format_area_name(code: str, name: str, geometry: MapGeometry | None) -> str:
    """Format an area's name. For a retired `code` without a `name`, consult the boundary files."""
    if len(code) == 2:
        return format_country_name(code)
    if geometry and name in ("", code):
        name = geometry.get_name(code)
    return code if name in ("", code) else f"{name} ({code})"


def describe_area_estimate(row: Row, answer: str) -> list[str]:
    """Return a line each for the share, the interval and the base in a `row` of `places`."""
    if row["hidden"]:
        return [format_labelled(_("Share answering {answer}", answer=answer), _("Withheld"))]
    texts = {
        _("Share answering {answer}", answer=answer): format_group_share(row["share"]),
        _("Likely range"): format_group_range(row["low"], row["high"]),
        _("Answers"): format_group_base(row["base"]),
    }
    return [format_labelled(label, text) for label, text in texts.items() if text]
