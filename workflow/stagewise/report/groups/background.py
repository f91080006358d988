"""The sections that describe the whole survey: its drivers, and the method."""

from dataclasses import replace

from stagewise.i18n import _
from stagewise.report.data import ReportData
from stagewise.report.figures import FigureExporter
from stagewise.report.findings import Finding, describe_survey
from stagewise.report.formatting import format_labelled, join_sentences
from stagewise.report.groups.data import WHOLE_SURVEY, GroupData
from stagewise.report.groups.section import GroupSection
from stagewise.report.sections.drivers import draw_ranking
from stagewise.report.weighting import describe_weights

_MAX_DRIVERS = 8


def build_drivers_section(
    _group: GroupData, data: ReportData, exporter: FigureExporter
) -> GroupSection | None:
    """Rank the drivers by importance. Their gaps could name another group's figure."""
    if not (drivers := data.tables.ranked_drivers[:_MAX_DRIVERS]):
        return None
    figure = draw_ranking(data, exporter, drivers)
    caption = replace(figure.caption, title=format_labelled(_(WHOLE_SURVEY), figure.caption.title))
    lead = _("These are the whole survey's main drivers. No model is fitted to this group alone.")
    return GroupSection(lead, figures=[replace(figure, caption=caption)], is_about_whole=True)


def build_method_section(
    _group: GroupData, data: ReportData, _exporter: FigureExporter
) -> GroupSection:
    comparison = _(
        "The whole survey includes this group. “Clearly” above or below it means that the group "
        "differs from all other respondents by more than chance would explain."
    )
    interval = _("A “likely range” is a 95% interval: it allows for having asked only a sample.")
    rounding = _("Points of a share are percentage points. Changes are worked out before rounding.")
    reference = _("The whole survey's report describes the data and the model in full.")
    texts = {
        _("Against the whole survey"): comparison,
        _("Who is counted"): join_sentences(f"{describe_survey(data)}.", describe_weights(data)),
        _("Method"): join_sentences(interval, rounding, reference),
        _("Small groups"): data.labels.suppression_note,
    }
    return GroupSection(notes=[Finding(subject, "", text) for subject, text in texts.items()])
