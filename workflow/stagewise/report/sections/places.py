"""The outcome by country and region: a chart, a searchable table and the maps."""

from stagewise.geography.countries import to_iso_code
from stagewise.i18n import _
from stagewise.report import findings
from stagewise.report.area_maps import AreaMaps
from stagewise.report.areas import find_subdivided_countries, format_area_name
from stagewise.report.charts.maps import MapGeometry
from stagewise.report.data import ReportData, TemplateVariables
from stagewise.report.figures import FigureExporter, ReportFigure
from stagewise.report.formatting import (
    format_country_name,
    format_group_range,
    format_group_share,
    format_percent,
    format_percent_range,
    get_sort_key,
)
from stagewise.report.row_charts import ChartRow
from stagewise.report.svg import Caption
from stagewise.report.weighting import describe_weights
from stagewise.schemas.table import Row
from stagewise.schemas.values import AreaKind


def build_section(data: ReportData, exporter: FigureExporter) -> TemplateVariables:
    rows = data.tables.list_headline_rows("places")
    if not rows:
        return {}
    region_codes = [row["code"] for row in rows if row["kind"] == AreaKind.REGION]
    geometry = MapGeometry(data.boundaries_path, region_codes) if data.boundaries_path else None
    subdivided = find_subdivided_countries(region_codes)
    for row in rows:
        row["name"] = format_area_name(row["code"], row["name"], geometry)
        if row["kind"] == AreaKind.REGION and row["code"] in subdivided:
            row["name"] = _("{country}, region not known", country=row["name"])
    rows.sort(key=lambda row: get_sort_key(row["name"]))
    countries = [row for row in rows if row["kind"] == AreaKind.COUNTRY]
    regions = [row for row in rows if row["kind"] == AreaKind.REGION]
    finding = findings.build_country_finding(data)
    view: TemplateVariables = {
        "countries": finding and _draw_countries(data, exporter, countries, finding),
        "regions": regions if len(regions) > len(countries) or not finding else [],
        # A country that is not subdivided is its own only region, and is listed once.
        "areas": [
            row | {"search_text": _build_search_text(row)}
            for row in rows
            if row["kind"] == AreaKind.COUNTRY or row["country"] in subdivided
        ],
        "withheld": any(row["hidden"] or row["pooled"] for row in rows),
        "weights_note": describe_weights(data),
        "outcome_map": None,
        "indicator_maps": [],
    }
    if geometry and set(map(geometry.find_shape_code, region_codes)) & set(geometry.outlines):
        known_regions = [row for row in regions if row["code"] not in subdivided]
        maps = AreaMaps(data, exporter, geometry, countries, known_regions)
        view["outcome_map"] = maps.draw_outcome()
        view["indicator_maps"] = list(map(maps.draw_indicator, data.tables.indicator_variables))
    return view


def _build_search_text(row: Row) -> str:
    """Return an area's names and codes, and their transliterations, such as "lodz" for "Łódź"."""
    country = row["country"]
    words = f"{row['name']} {format_country_name(country)} {country} {to_iso_code(country)}".split()
    return " ".join(dict.fromkeys([*map(str.lower, words), *map(get_sort_key, words)]))


def _draw_countries(
    data: ReportData, exporter: FigureExporter, countries: list[Row], finding: findings.Finding
) -> ReportFigure:
    tables, labels = data.tables, data.labels
    overall = tables.headline
    unsuppressed = [row for row in [*countries, overall] if not row["hidden"]]
    rows = [
        ChartRow(
            _("All countries"),
            text=format_percent(row["share"]),
            detail=format_percent_range(row["low"], row["high"]),
            shares=tables.list_outcome_shares("headline"),
            emphasised=True,
        )
        if row is overall
        else ChartRow(
            row["name"],
            text=format_group_share(row["share"]),
            detail=format_group_range(row["low"], row["high"]),
            shares=tables.list_outcome_shares("places", kind=AreaKind.COUNTRY, code=row["code"]),
        )
        for row in sorted(unsuppressed, key=lambda row: -row["share"])
    ]
    rows += [ChartRow(row["name"], detail=_("Withheld")) for row in countries if row["hidden"]]
    caption = Caption(
        finding.text.rstrip("."),
        _(
            "{outcome}: share of {respondents} by answer, with the likely range.",
            outcome=labels.outcome,
            respondents=labels.respondents,
        ),
        _(
            "Countries whose ranges overlap may not truly differ. “All countries” is the "
            "headline figure."
        ),
    )
    return exporter.export_bars("countries", rows, caption, labels.answer)
