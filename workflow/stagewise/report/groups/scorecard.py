"""Every rating of a group against the whole survey."""

from stagewise.i18n import _
from stagewise.report.data import ReportData
from stagewise.report.figures import FigureExporter, ReportFigure
from stagewise.report.findings import Finding
from stagewise.report.formatting import (
    capitalize_first,
    format_group_base,
    format_labelled,
    join_words,
    quote,
)
from stagewise.report.groups.data import WHOLE_SURVEY, Comparison, GroupData, to_interval
from stagewise.report.groups.section import GroupSection
from stagewise.report.labels import name_measure
from stagewise.report.row_charts import ChartRow, IntervalPlot
from stagewise.report.series import WITHHELD, Cell, SeriesRow, SeriesTable, build_cell
from stagewise.report.svg import Caption
from stagewise.report.tables import to_records
from stagewise.report.units import Units

_MAX_NAMED_RATINGS = 4
_MAX_TITLE_RATINGS = 2


def build_section(
    group: GroupData, _data: ReportData, exporter: FigureExporter
) -> GroupSection | None:
    comparisons = _list_comparisons(group)
    by_units: dict[Units, list[Comparison]] = {}
    for item in _list_ratings(group):
        by_units.setdefault(item.units, []).append(item)
    if len(comparisons) <= len(group.study.outcomes) and not by_units:
        return None
    figures = [_draw_ratings(group, exporter, items) for items in by_units.values() if items[0].own]
    headings = [_("This group"), _("Likely range"), _(WHOLE_SURVEY), _("Difference"), _("Answers")]
    rows = [_tabulate_measure(group, item) for item in comparisons]
    return GroupSection(
        lead=_("Each figure counts everyone who answered that question."),
        figures=figures,
        table=SeriesTable([_("Question"), *(f">{text}" for text in headings)], rows, 0),
        details=_("Every measure of every question") if figures else "",
    )


def list_rating_findings(group: GroupData) -> list[Finding]:
    """Name the ratings that are clearly better than the whole survey's, and clearly worse."""
    if not (ratings := [item for item in _list_ratings(group) if item.own]):
        return []
    return [
        Finding(subject, "", names or _("No rating stands out clearly."))
        for subject, names in _name_clear_ratings(group, ratings, _MAX_NAMED_RATINGS).items()
    ]


def _list_comparisons(group: GroupData) -> list[Comparison]:
    """Compare each measure in the latest wave, except those of the variable that is split by."""
    rows = to_records(group.overview.tables.get_latest("measures", hidden=False))
    return [group.compare(row) for row in rows if row["variable"] != group.study.report.split_by]


def _list_ratings(group: GroupData) -> list[Comparison]:
    """Return each rating's first measure: the clear differences first, and the withheld last."""
    ratings: dict[str, Comparison] = {}
    for item in _list_comparisons(group):
        if item.whole["variable"] not in group.study.outcomes:
            ratings.setdefault(item.whole["variable"], item)
    return sorted(
        ratings.values(), key=lambda x: (not x.own, not x.differs, not x.is_better, -x.advantage)
    )


def _name_clear_ratings(group: GroupData, ratings: list[Comparison], limit: int) -> dict[str, str]:
    """Map the headings of the strengths and of the weaknesses to their names, largest first."""
    clear = [item for item in ratings if item.differs]
    kinds = {
        _("Better than the whole survey"): [item for item in clear if item.is_better],
        _("Worse than the whole survey"): [item for item in clear[::-1] if not item.is_better],
    }
    return {
        heading: join_words(
            (quote(group.overview.get_label(item.whole["variable"])) for item in items), limit=limit
        )
        for heading, items in kinds.items()
    }


def _draw_ratings(
    group: GroupData, exporter: FigureExporter, ratings: list[Comparison]
) -> ReportFigure:
    measures = [capitalize_first(name_measure(group.study, item.whole)) for item in ratings]
    is_mixed = len(set(measures)) > 1
    rows = [
        _build_chart_row(group, item, measure * is_mixed)
        for item, measure in zip(ratings, measures, strict=True)
    ]
    clear_ratings = _name_clear_ratings(group, ratings, _MAX_TITLE_RATINGS)
    title = ". ".join(format_labelled(*item) for item in clear_ratings.items() if item[1])
    caption = Caption(
        title or _("No rating differs clearly from the whole survey"),
        _(
            "{subject}, with its likely range.",
            subject=_("Each rating") if is_mixed else measures[0],
        ),
        _("A difference is clear if it passes a test that allows for the number of ratings."),
    )
    plot = IntervalPlot(rows, _("This group"), group.name, _(WHOLE_SURVEY), ratings[0].units)
    return exporter.export_intervals("ratings", plot, caption)


def _build_chart_row(group: GroupData, item: Comparison, measure: str) -> ChartRow:
    return ChartRow(
        group.overview.get_label(item.whole["variable"]),
        _add_verdict(measure, item),
        item.own_point.text,
        format_labelled(_("All"), item.whole_point.text),
        estimate=to_interval(item.own_point) if item.own else None,
        comparison=to_interval(item.whole_point),
        faded=not item.differs,
    )


def _tabulate_measure(group: GroupData, item: Comparison) -> SeriesRow:
    own, units = item.own, item.units.for_groups
    cells = [
        build_cell(group.study, own, units) if own else Cell(_(WITHHELD)),
        Cell(units.format_value_range(own["low"], own["high"]) if own else ""),
        build_cell(group.study, item.whole, item.units),
        Cell(units.format_change(own["difference"], signed=True) if own else ""),
        Cell(format_group_base(own["base"]) if own else ""),
    ]
    measure = capitalize_first(name_measure(group.study, item.whole))
    return SeriesRow(
        group.overview.get_label(item.whole["variable"]), _add_verdict(measure, item), cells
    )


def _add_verdict(note: str, item: Comparison) -> str:
    return " · ".join(filter(None, [note, item.describe_verdict() * item.differs]))
