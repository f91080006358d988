"""The unit of measurement of an indicator, as the study file or its source states it."""

import re

from stagewise.config.formula import Formula
from stagewise.i18n import N_, _, pgettext
from stagewise.report.formatting import join_sentences, quote
from stagewise.report.tables import ReportTables, to_records

_COUNT_CODE = "NR"
_PER_INHABITANT_PPS = N_("purchasing power standards per inhabitant")
_PER_AREA_POPULATION = N_("inhabitants per km²")
# Codes of Eurostat's dimension `unit`. Each name reads after a number.
_UNIT_NAMES = {
    "PC": N_("per cent"),
    "THS": N_("thousand"),
    "KM": N_("km"),
    "KM2": N_("km²"),
    "KM_TKM2": N_("km per 1,000 km²"),
    "HAB_KM2": _PER_AREA_POPULATION,
    "PER_KM2": _PER_AREA_POPULATION,
    "MIO_PKM": N_("million passenger-km"),
    "THS_PAS": N_("thousand passengers"),
    "MIO_EUR": N_("million euros"),
    "EUR_HAB": N_("euros per inhabitant"),
    "PPS_HAB": _PER_INHABITANT_PPS,
    "PPS_EU27_2020_HAB": _PER_INHABITANT_PPS,
    "PPCS_HAB": N_("purchasing power standards (consumption) per inhabitant"),
}
# The column `series` of `sources` has the form "freq=A, unit=PC". A value may contain commas.
_UNIT_DIMENSION = re.compile(r"(?:^|, )unit(?:[ _]of)?(?:[ _]measure)?=(.+?)(?=, [^,=]+=|$)", re.I)


class IndicatorUnit:
    """The unit of `indicator` in the latest wave. `name` is empty if nothing states one."""

    def __init__(self, tables: ReportTables, indicator: str) -> None:
        (source,) = to_records(tables.get_latest("sources", kind="indicator", input=indicator))
        match = _UNIT_DIMENSION.search(source["series"])
        self._text = tables.study.indicators[indicator].unit or (match[1] if match else "")
        self._tables, self._formula = tables, source["formula"]

    @property
    def name(self) -> str:
        if self._text == _COUNT_CODE:
            return pgettext("unit", "number")
        return _(_UNIT_NAMES[self._text]) if self._text in _UNIT_NAMES else self._text

    def append_to(self, value: str) -> str:
        """Return the formatted `value` with its unit. A count is written without one."""
        if self._text in ("", _COUNT_CODE):
            return value
        return _("{value} {unit}", value=value, unit=self.name)

    def describe(self) -> str:
        """State the unit, or else the formula and its operands' units. Return "" for neither."""
        if self.name:
            return _("Unit: {unit}.", unit=self.name)
        if not self._formula:
            return ""
        units = {x: IndicatorUnit(self._tables, x).name for x in Formula(self._formula).names}
        return join_sentences(
            _("Calculated as {formula}.", formula=self._formula),
            *(
                _("The unit of {name} is {unit}.", name=name, unit=quote(unit))
                for name, unit in sorted(units.items())
                if unit
            ),
        )
