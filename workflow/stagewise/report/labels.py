"""The study-specific names and phrases that the report's sentences are built from."""

import re
from collections.abc import Sequence

from stagewise.config.scales import NPS_LEVELS, format_points, split_nps_points
from stagewise.config.schema import ReportSpec, Study
from stagewise.i18n import _, ngettext, pgettext
from stagewise.report.formatting import format_labelled, format_number, quote
from stagewise.report.levels import translate_level
from stagewise.report.tables import ReportTables
from stagewise.schemas.table import Row
from stagewise.schemas.values import AreaKind, Measure


def get_variable_label(tables: ReportTables, variable: str) -> str:
    """Return the study's label. Append an indicator's scope unless the label mentions one."""
    label, rows = tables.study.get_label(variable), tables.variables.get(variable)
    # Translators: The beginnings of the words with which a label says that it is about a place.
    prefixes = map(re.escape, pgettext("word beginnings", "region countr national local").split())
    if not (rows and rows[0]["indicator"]) or re.search(rf"(?i)\b({'|'.join(prefixes)})", label):
        return label
    if rows[0]["scope"] == AreaKind.COUNTRY:
        return _("{label} in the country", label=label)
    return _("{label} in the region", label=label)


def name_measure(study: Study, row: Row) -> str:
    """Name the measure in a row of `measures`, as it reads after "the"."""
    if row["measure"] == Measure.NPS:
        # Translators: This fills {measure}, after an article. Give all measures the same gender.
        return pgettext("measure", "Net Promoter Score")
    if row["measure"] != Measure.MEAN:
        return name_share(quote(row["answers"]))
    scale = describe_scale(study.variables[row["variable"]].points)
    return pgettext("measure", "mean answer ({scale})", scale=scale)


def name_share(answer: str) -> str:
    return pgettext("measure", "share answering {answer}", answer=answer)


def name_points(points: Sequence[int]) -> str:
    return translate_level(format_points(points))


def describe_scale(points: Sequence[int]) -> str:
    if points[-1] > points[0]:
        return name_points(points)
    return _("{points}, where {best} is best", points=name_points(points), best=points[-1])


def name_answer(study: Study, level: str) -> str:
    """Name a level of the outcome. Nobody answers "Promoters", so that is named by its points."""
    spec, nps_levels = study.variables[study.outcome], list(map(translate_level, NPS_LEVELS))
    if level in nps_levels and spec.measures[:1] == (Measure.NPS,) and spec.scale:
        return name_points(split_nps_points(spec.points)[nps_levels.index(level)])
    return level


class ReportLabels:
    """`answer` is the quoted headline level, and `measure` names what most figures plot."""

    def __init__(self, tables: ReportTables) -> None:
        self.tables = tables
        self.outcome = self.get_label(tables.study.outcome)
        noun = tables.study.report.respondents
        self.respondents = _("respondents") if noun == ReportSpec().respondents else noun
        self.answer = quote(name_answer(tables.study, tables.headline_level))
        self.measure = format_labelled(self.outcome, name_share(self.answer))
        threshold_note = ngettext(
            "No figure is given for a group of fewer than {count} respondent, or for one whose "
            "weights make it worth fewer.",
            "No figure is given for a group of fewer than {count} respondents, or for one whose "
            "weights make it worth fewer.",
            tables.study.report.minimum_base,
        )
        rounding_note = _(
            "Groups' figures are rounded. Where subtracting them would reveal what a few people "
            "answered, those people count with a larger group."
        )
        self.suppression_note = f"{threshold_note} {rounding_note}"

    def get_label(self, variable: str) -> str:
        return get_variable_label(self.tables, variable)

    @property
    def headline_measure(self) -> str:
        """The name of the outcome's first measure, such as "Net Promoter Score"."""
        return name_measure(self.tables.study, self.tables.headline_measure)

    @property
    def headline_subject(self) -> str:
        return format_labelled(self.outcome, self.headline_measure)

    @property
    def sample(self) -> str:
        """All respondents with an outcome: the denominator of every group's size."""
        row = self.tables.headline
        if row["hidden"]:
            return self.respondents
        # Translators: This fills {sample}, after "of".
        return _(
            "the {number} {respondents}",
            number=format_number(row["base"]),
            respondents=self.respondents,
        )
