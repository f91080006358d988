"""The maps of the outcome and of each indicator: their classes, tooltips and captions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from stagewise.i18n import _
from stagewise.missing_levels import NO_DATA
from stagewise.report import palette
from stagewise.report.areas import (
    describe_area_estimate,
    find_subdivided_countries,
    format_area_name,
)
from stagewise.report.charts.maps import Choropleth, MapGeometry
from stagewise.report.data import ReportData
from stagewise.report.figures import FigureExporter, ReportFigure
from stagewise.report.formatting import (
    format_group_share,
    format_indicator_value,
    format_labelled,
    format_number,
    join_sentences,
    join_words,
)
from stagewise.report.levels import translate_level
from stagewise.report.measurement_units import IndicatorUnit
from stagewise.report.svg import Caption
from stagewise.report.tables import to_records
from stagewise.schemas.table import Row

_CLASS_COUNT = 5
_MAX_NAMED_AREAS = 5


@dataclass(frozen=True)
class AreaMaps:
    """Draws the maps. `countries` and `regions` are rows of `places`, with formatted names."""

    data: ReportData
    exporter: FigureExporter
    geometry: MapGeometry
    countries: list[Row]
    regions: list[Row]

    def draw_outcome(self) -> ReportFigure:
        geometry, labels = self.geometry, self.data.labels
        incomplete = {row["country"] for row in self.regions if not geometry.has_shape(row["code"])}
        visible = {row["country"] for row in self.regions if row["code"] in geometry.outlines}
        # A country is drawn below its regions, so it is visible wherever they lack a shape.
        fallbacks = [row for row in self.countries if row["code"] not in visible - incomplete]
        rows = fallbacks + [
            row
            for row in self.regions
            if row["country"] in visible
            and (row["code"] in geometry.outlines or row["country"] not in incomplete)
        ]
        tooltips = {
            row["code"]: [row["name"], *describe_area_estimate(row, labels.answer)] for row in rows
        }
        shares = pd.Series({row["code"]: row["share"] for row in rows}, dtype=float)
        classes = _classify_by_quantile(shares, lambda share: round(share, 2), format_group_share)
        caption = self._build_outcome_caption(fallbacks)
        return self._draw_map("map", classes, tooltips, _("Withheld"), caption)

    def draw_indicator(self, variable: str) -> ReportFigure:
        levels, labels = self.data.tables.variables[variable], self.data.labels
        table = self._select_indicator_values(levels[0]["indicator"])
        unit = IndicatorUnit(self.data.tables, levels[0]["indicator"])
        label, missing_label = labels.get_label(variable), translate_level(NO_DATA)
        estimates = {
            row["code"]: describe_area_estimate(row, labels.answer)
            for row in [*self.regions, *self.countries]
        }
        tooltips = {
            row["code"]: [
                format_area_name(row["code"], row["name"], self.geometry),
                format_labelled(
                    label,
                    unit.append_to(format_indicator_value(row["value"]))
                    if pd.notna(row["value"])
                    else missing_label,
                ),
                *estimates.get(row["code"], []),
            ]
            for row in to_records(table)
        }
        cuts = join_words(format_indicator_value(x["low"]) for x in levels if pd.notna(x["low"]))
        subtitle = join_sentences(
            unit.describe(),
            _describe_years(table["year"].dropna()),
            cuts and _("The model cuts at {values}.", values=unit.append_to(cuts)),
        )
        values = table.set_index("code")["value"].astype(float)
        classes = _classify_by_quantile(values, lambda x: float(f"{x:.2g}"), format_indicator_value)
        caption = Caption(label, subtitle)
        return self._draw_map(f"map-{variable}", classes, tooltips, missing_label, caption)

    def _build_outcome_caption(self, fallbacks: list[Row]) -> Caption:
        """`fallbacks` are the countries whose own share stands in for some of their regions'."""
        geometry, labels = self.geometry, self.data.labels
        drawn = join_words(row["name"] for row in fallbacks if row["code"] in geometry.outlines)
        omitted = join_words(
            row["name"] for row in fallbacks if not geometry.has_shape(row["code"])
        )
        return Caption(
            _(
                "Where {respondents} answer {answer}",
                respondents=labels.respondents,
                answer=labels.answer,
            ),
            join_sentences(
                _("{subject}, in each country's own survey regions.", subject=labels.measure),
                _(
                    "Blank areas were not surveyed, except for {countries}: surveyed, but missing "
                    "from the boundary files.",
                    countries=omitted,
                )
                if omitted
                else _("Blank areas were not surveyed."),
            ),
            join_sentences(
                _("Regions have fewer answers than countries, so their figures are rougher."),
                drawn
                and _(
                    "The country's figure is drawn where its regions have no shapes: {countries}.",
                    countries=drawn,
                ),
            ),
        )

    def _select_indicator_values(self, indicator: str) -> pd.DataFrame:
        """Return the rows of `regions` to draw, one per code."""
        table = self.data.tables.get_latest("regions", indicator=indicator)
        table = table[~table["code"].isin({"", *find_subdivided_countries(table["code"])})]
        # Regions without a shape are drawn as their ancestor, if all that map to it have one value.
        shape_codes = table["code"].map(self.geometry.find_shape_code)
        is_constant = table.groupby(shape_codes)["value"].transform("nunique", dropna=False) == 1
        uses_ancestor = is_constant & (shape_codes != table["code"])
        return table.assign(
            code=table["code"].mask(uses_ancestor, shape_codes),
            name=table["name"].mask(uses_ancestor, ""),
        ).drop_duplicates("code")

    def _draw_map(
        self,
        name: str,
        classes: pd.Series[str],
        tooltips: dict[str, list[str]],
        missing_label: str,
        caption: Caption,
    ) -> ReportFigure:
        """`classes` and the lines of `tooltips` are keyed by code."""
        labels = list(classes.cat.categories)
        intensities = np.linspace(0.05, 0.95, len(labels)) if len(labels) > 1 else [0.5]
        legend = {
            label: palette.get_sequential_colour(self.data.theme.accent, intensity)
            for label, intensity in zip(labels, intensities, strict=True)
        }
        fills = {str(code): legend.get(label, palette.MISSING) for code, label in classes.items()}
        if classes.isna().any():
            legend[missing_label] = palette.MISSING
        attribution = self.data.study.geography.attribution or _(
            "© EuroGeographics for the administrative boundaries"
        )
        note = join_sentences(caption.note, self._describe_undrawn(tooltips), f"{attribution}.")
        counts = join_words(
            format_labelled(str(label), format_number(count))
            for label, count in classes.value_counts(sort=False).items()
        )
        return self.exporter.export_image(
            name,
            Choropleth(self.geometry, fills, tooltips),
            replace(caption, note=note, key=legend),
            _(
                "Map: {title}. Regions in each class: {counts}. The workbook lists the values.",
                title=caption.title,
                counts=counts,
            ),
        )

    def _describe_undrawn(self, tooltips: dict[str, list[str]]) -> str:
        """Name the areas that have no outline. The first line of a tooltip is its area's name."""
        codes = sorted(tooltips.keys() - self.geometry.outlines.keys())
        outside, shapeless = (
            join_words(
                (tooltips[code][0] for code in codes if self.geometry.has_shape(code) == has_shape),
                limit=_MAX_NAMED_AREAS,
            )
            for has_shape in (True, False)
        )
        return join_sentences(
            outside and _("Outside the map: {areas}.", areas=outside),
            shapeless and _("Surveyed, but without a shape: {areas}.", areas=shapeless),
        )


def _describe_years(years: pd.Series[int]) -> str:
    if years.empty:
        return ""
    first, last = int(years.min()), int(years.max())
    period = first if first == last else _("{low} to {high}", low=first, high=last)
    return _("Values for {years}.", years=period)


def _classify_by_quantile(
    values: pd.Series[float],
    round_break: Callable[[float], float],
    format_value: Callable[[float], str],
) -> pd.Series[str]:
    """Bin `values` at their rounded quantiles, and return a categorical of class labels."""
    observed = values.dropna()
    quantiles = observed.quantile(np.linspace(0, 1, _CLASS_COUNT + 1)[1:-1]).dropna()
    breaks = sorted(
        {x for x in map(round_break, quantiles) if observed.min() < x <= observed.max()}
    )
    if bounds := list(map(format_value, breaks)):
        labels = [
            _("Under {high}", high=bounds[0]),
            *(_("{low} to {high}", low=low, high=high) for low, high in pairwise(bounds)),
            _("{low} or more", low=bounds[-1]),
        ]
    else:
        labels = [format_value(observed.mean())]
    return pd.cut(values, [-np.inf, *breaks, np.inf], right=False, labels=labels)
