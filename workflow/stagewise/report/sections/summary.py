"""The key findings."""

from stagewise.i18n import _
from stagewise.report import advice, findings, movements
from stagewise.report.data import ReportData, TemplateVariables
from stagewise.report.figures import FigureExporter
from stagewise.report.formatting import quote
from stagewise.report.model_choice import ModelChoice
from stagewise.report.row_charts import ChartRow
from stagewise.report.svg import Caption
from stagewise.report.weighting import is_weighted
from stagewise.schemas.values import ValidationScore

# A longer level label goes above its bar instead of beside it.
_MAX_INLINE_LABEL_LENGTH = 14


def build_section(data: ReportData, exporter: FigureExporter) -> TemplateVariables:
    tables, labels, headline = data.tables, data.labels, findings.build_headline_finding(data)
    row = ChartRow(data.study.latest, shares=tables.list_outcome_shares("headline"))
    caption = Caption(
        labels.outcome,
        _("Share of {respondents} by answer", respondents=labels.respondents),
        headline.caveat,
    )
    drivers = findings.list_driver_findings(data)
    level_shares = [level_share for driver in drivers for level_share in driver.sides]
    overview = data.overview
    covered = [data] if data.outcome_index else overview.outcomes
    changes = [
        (item.labels.outcome, finding, f"changes{item.id_suffix}")
        for item in covered
        for finding in movements.list_change_findings(item)
    ]
    moved_ratings = "" if data.outcome_index else movements.describe_moved_ratings(overview)
    own_changes = movements.list_change_findings(data)
    return {
        "advice": advice.build_advice(data),
        "headline": headline,
        "answers": exporter.export_bars("outcome", [row], caption) if row.shares else None,
        "change": next(iter(own_changes), None),
        # A single change stands beside the headline. Several get a card each.
        "changes": changes if moved_ratings or len(changes) > len(own_changes[:1]) else [],
        "moved_ratings": moved_ratings,
        "other_headlines": [
            (findings.build_headline_finding(item), f"summary{item.id_suffix}")
            for item in covered[1:]
        ],
        "countries": findings.build_country_finding(data),
        "drivers": drivers,
        "has_indicators": bool(tables.indicator_variables),
        "is_weighted": is_weighted(data),
        "widest": max((side.share for side in level_shares), default=1) or 1,
        "long_levels": any(len(side.level) > _MAX_INLINE_LABEL_LENGTH for side in level_shares),
        "groups": findings.list_group_findings(data),
        "beaten": _name_lost_predictions(data),
    }


def _name_lost_predictions(data: ReportData) -> str:
    """Name what another kind of model predicted clearly better, or return ""."""
    scores = ModelChoice(data).find_clearly_lost_scores()
    if ValidationScore.OUTCOME in scores:
        return quote(data.labels.outcome)
    return _("all the answers taken together") if scores else ""
