"""The formatting of a measure's values and changes, at their shareable precision."""

from dataclasses import dataclass, replace
from typing import Self

from stagewise.i18n import N_, _, ngettext, pgettext
from stagewise.report.formatting import format_number, format_percent, format_range
from stagewise.schemas.values import Measure


@dataclass(frozen=True)
class Units:
    """A value is multiplied by `factor`, and shown with `decimals`. `unit` is that of a change."""

    factor: int
    decimals: int
    symbol: str
    unit: str

    @property
    def name(self) -> str:
        return _(self.unit)

    @property
    def for_groups(self) -> Self:
        """The same units with one digit fewer, as for any figure about a group."""
        return replace(self, decimals=self.decimals - 1)

    def format_value(self, value: float) -> str:
        return format_percent(value, self.decimals) if self.symbol else self.format_change(value)

    def format_change(self, change: float, *, signed: bool = False) -> str:
        return format_number(self.factor * change, self.decimals, signed=signed)

    def format_points(self, change: float, *, signed: bool = False) -> str:
        """Format `change` with the word "points"."""
        points = self.format_change(change, signed=signed)
        if self.decimals:
            # Translators: {points} has decimals, for which gettext has no plural rule.
            return pgettext("fraction", "{points} points", points=points)
        return ngettext(
            "{points} point", "{points} points", abs(self.factor * change), points=points
        )

    def format_value_range(self, low: float, high: float) -> str:
        return format_range(self.format_value, low, high)

    def format_change_range(self, low: float, high: float) -> str:
        return format_range(self.format_change, low, high)


SHARE_UNITS = Units(100, 1, "%", N_("percentage points"))
_OTHER_UNITS = {
    Measure.MEAN: Units(1, 2, "", N_("points of the scale")),
    Measure.NPS: Units(1, 1, "", N_("points")),
}


def get_units(measure: Measure) -> Units:
    return _OTHER_UNITS.get(measure, SHARE_UNITS)
