"""One group's rows of the shareable tables, beside those of the whole survey."""

from math import nan
from operator import itemgetter
from typing import NamedTuple

from stagewise.i18n import N_, _
from stagewise.report import findings
from stagewise.report.data import ReportData, StudyData
from stagewise.report.formatting import (
    format_country_name,
    format_group_base,
    format_labelled,
    quote,
)
from stagewise.report.levels import translate_level
from stagewise.report.row_charts import PointInterval
from stagewise.report.series import WITHHELD, get_direction
from stagewise.report.slides.elements import ChartPoint
from stagewise.report.tables import to_records
from stagewise.report.units import Units, get_units
from stagewise.schemas.table import Row

WHOLE_SURVEY = N_("Whole survey")
_get_interval = itemgetter("estimate", "low", "high")


class Comparison(NamedTuple):
    """A row of `measures`, and the group's row of `crosstabs`, or None if it has no figure.

    `direction` is 1 if a higher value is better, and -1 if a lower one is.
    """

    whole: Row
    own: Row | None
    direction: int

    @property
    def units(self) -> Units:
        """The whole survey's units. The group's figures have one digit fewer."""
        return get_units(self.whole["measure"])

    @property
    def advantage(self) -> float:
        """The group's difference from the whole, which is positive if the group does better."""
        return self.direction * self.own["difference"] if self.own else 0.0

    @property
    def differs(self) -> bool:
        return bool(self.own and (self.own["above_whole"] or self.own["below_whole"]))

    @property
    def is_better(self) -> bool:
        """Whether the group differs clearly from the whole, in the good direction."""
        return bool(self.own and self.own["above_whole" if self.direction > 0 else "below_whole"])

    @property
    def own_point(self) -> ChartPoint:
        if not self.own:
            return ChartPoint(nan, _(WITHHELD))
        return ChartPoint.from_estimate(self.units.for_groups, *_get_interval(self.own))

    @property
    def whole_point(self) -> ChartPoint:
        return ChartPoint.from_estimate(self.units, *_get_interval(self.whole))

    def describe_verdict(self) -> str:
        if not self.own:
            return ""
        if not self.differs:
            return _("No clear difference")
        # Translators: A group's figure, against the whole survey's.
        return _("Clearly above") if self.own["above_whole"] else _("Clearly below")


class GroupData:
    """The `overview`, from the position of one `group`: a level, or a country's code."""

    def __init__(self, overview: StudyData, group: str) -> None:
        self.overview, self.study = overview, overview.study
        assert self.study.report.split_by
        split_by = self.study.report.split_by
        self.country = None if split_by in self.study.variables else group
        self._keys = {"breakdown": split_by, "group": translate_level(group)}
        if self.country:
            self.name = format_country_name(group)
        else:
            self.name = f"{overview.get_label(split_by)} {quote(translate_level(group))}"
        self._rows = {
            (row["wave"], row["variable"], row["measure"]): row
            for row in to_records(overview.tables.get_rows("crosstabs", hidden=False, **self._keys))
        }

    @property
    def title(self) -> str:
        return f"{self.name} · {self.study.title}"

    def compare(self, whole: Row) -> Comparison:
        """Pair `whole`, a row of `measures`, with the group's figure."""
        own = self._rows.get((whole["wave"], whole["variable"], whole["measure"]))
        return Comparison(whole, own, get_direction(self.study, whole))

    def list_priorities(self, data: ReportData) -> list[Row]:
        """Return the group's rows of `group_priorities` for an outcome, each with a `label`."""
        rows = to_records(data.tables.get_latest("group_priorities", **self._keys))
        return [row | {"label": data.labels.get_label(row["variable"])} for row in rows]


def to_interval(point: ChartPoint) -> PointInterval:
    return PointInterval(point.value, point.low, point.high)


def describe_base(group: GroupData, data: ReportData, whole: str = "") -> str:
    """Give the group's base for an outcome, then `whole`, or else the whole survey's base."""
    own = group.compare(data.tables.headline_measure).own
    answers = describe_answers(own) if own else _(WITHHELD)
    whole = format_labelled(_(WHOLE_SURVEY), whole or findings.describe_base(data))
    return f"{format_labelled(group.name, answers)} · {whole}"


def describe_answers(row: Row) -> str:
    """Give a group's base, which disclosure control has rounded."""
    # Translators: {number} is such as "about 120".
    return _("{number} answers", number=format_group_base(row["base"]))
