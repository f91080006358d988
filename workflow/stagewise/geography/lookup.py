"""Every indicator's value for a survey's region, including formulas and fallback to ancestors."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache, partial

import pandas as pd

from stagewise.config.formula import Formula
from stagewise.config.formula_evaluation import evaluate_scalar
from stagewise.config.indicators import Geography, IndicatorSpec
from stagewise.errors import InputError
from stagewise.geography.codes import get_ancestors, get_canonical_code, get_equivalent_codes
from stagewise.geography.crosswalk import NutsCrosswalk, WeightBasis
from stagewise.geography.registry import load_registry
from stagewise.geography.series import IndicatorSeries, IndicatorValue, collect_observations
from stagewise.messages import format_list
from stagewise.readers.indicators.observations import UNDATED_YEAR
from stagewise.schemas.values import Route

# Stands for all the editions before the registry's.
_RETIRED_EDITIONS = frozenset({0})


class IndicatorLookup:
    """A study's indicators for the wave of one `year`.

    Each of `tables` has the columns `code`, `year`, `value` and `flags`.
    """

    def __init__(
        self,
        specs: Mapping[str, IndicatorSpec],
        tables: Mapping[str, pd.DataFrame],
        geography: Geography,
        crosswalk: NutsCrosswalk,
        year: int,
    ) -> None:
        self.crosswalk, self._specs = crosswalk, specs
        self._formulas = {name: Formula(s.formula) for name, s in specs.items() if s.formula}
        self._table_codes = {name: set(table["code"].unique()) for name, table in tables.items()}
        self._size_indicators = {"population": geography.population, "area": geography.area}
        self._series: dict[str, IndicatorSeries] = {}
        self._size_series: dict[str, IndicatorSeries] = {}
        size_names = [name for name in self._size_indicators.values() if name]
        size_tables = {table for name in size_names for table in self.list_source_tables(name)}
        for name, table in tables.items():
            table = table.assign(year=table["year"].replace(UNDATED_YEAR, year))
            age = year - table["year"]
            kind = specs[name].kind or ("total" if name in size_names else None)
            is_by_area = kind == "per_area" or name == geography.area
            basis: WeightBasis = "area" if is_by_area else "population"
            get_size = partial(self._get_size, basis) if self._size_indicators[basis] else None
            recent = table[age.between(0, specs[name].max_age)].sort_values("year")
            self._series[name] = IndicatorSeries(name, recent, kind, crosswalk, basis, get_size)
            if name in size_tables:
                # Weights change slowly, so use the nearest year at any age, the earlier on a tie.
                table = table.loc[(age - 0.1).abs().sort_values(ascending=False).index]
                table = table.assign(year=year)
                self._size_series[name] = IndicatorSeries(name, table, kind, crosswalk, basis)
        self._evaluate_cached = cache(self._evaluate)

    def get_value(self, name: str, code: str) -> IndicatorValue | None:
        """Return indicator `name` for NUTS `code`, or None.

        Rates fall back to the nearest ancestor that has a value. Totals do not.
        """
        for ancestor in get_ancestors(code):
            if value := self._evaluate_cached(name, ancestor, scale=1.0, as_size=False):
                if get_canonical_code(ancestor) == get_canonical_code(code):
                    return value
                if not self._is_rate(name, code, ancestor, value):
                    return None
                detail = f"of {ancestor}, {value.route} {value.detail}".rstrip()
                return replace(value, route=Route.PARENT, detail=detail, is_exact=False)
        return None

    def is_region(self, code: str) -> bool:
        """Return whether `code` may be valid. Few sources list NUTS 3, so its parent decides."""
        is_in_table = any(code[:4] in c or code in c for c in self._table_codes.values())
        return is_in_table or self.crosswalk.is_known(code[:4]) or not self.crosswalk.is_complete

    def has_own_value(self, name: str, code: str) -> bool:
        return self._series[name].get_value(code) is not None

    def list_unknown_codes(self, name: str) -> list[str]:
        """Return the codes in table `name` that neither the registry nor a crosswalk has."""
        return [code for code in self._series[name].published if not self.crosswalk.is_known(code)]

    def list_source_tables(self, name: str) -> list[str]:
        """Return the tables from which indicator `name` is read or computed."""
        if name not in self._formulas:
            return [name]
        terms = self._formulas[name].names
        return list(dict.fromkeys(t for term in terms for t in self.list_source_tables(term)))

    def get_populations(self, regions: Collection[str]) -> dict[str, float]:
        """Return the populations of the countries and NUTS 1 regions that contain `regions`."""
        countries = self._get_best_populations({code[:2] for code in regions})
        return countries | self._get_best_populations({c[:3] for c in regions if len(c) > 2})

    def check_editions(self, name: str, codes: Collection[str]) -> None:
        """Raise if any of `codes` lacks a value in table `name` only for lack of a crosswalk."""
        series = self._series[name]
        # Few crosswalks list NUTS 3, so its codes are represented by their parents.
        parents = {code[:4] for code in self.list_unknown_codes(name)}
        unlinked = sorted(code for code in parents if not self.crosswalk.is_known(code))

        def lacks_crosswalk(code: str) -> bool:
            country, region, editions = code[:2], code[:4], _get_editions(code[:4])
            if series.get_value(code) or series.get_value(region):
                return False
            has_unlinked = any(other[:2] == country for other in unlinked)
            is_in_table = not self._table_codes[name].isdisjoint(get_equivalent_codes(region))
            if region == country:
                return has_unlinked
            if self.crosswalk.is_linked(region):
                return has_unlinked and not is_in_table
            if editions != _RETIRED_EDITIONS and is_in_table:
                return False
            published = [other for other in series.published if other[:2] == country]
            # A table at a coarser level has the code's ancestor in any edition.
            max_length = max(map(len, published), default=0)
            if max_length < len(region) and series.get_value(region[:max_length]):
                return False
            subnational = (other for other in published if get_canonical_code(other) != country)
            return any(editions.isdisjoint(_get_editions(other[:4])) for other in subnational)

        if unmatched := sorted(filter(lacks_crosswalk, codes)):
            countries = {code[:2] for code in unmatched}
            unknown = [code for code in unlinked if code[:2] in countries]
            example = f", which has {format_list(unknown, 4)}" if unknown else ""
            raise InputError(
                f"indicators.{name}: the survey's regions {format_list(unmatched)} are not in the "
                f"table's NUTS edition{example}. Name the JRC's conversion matrices, a "
                "`from,to,weight` CSV that links the codes, or a directory with both, as "
                "`geography.crosswalks`. A misspelled code can be corrected under `survey.regions`."
            )

    def _evaluate(self, name: str, code: str, scale: float, as_size: bool) -> IndicatorValue | None:
        """Evaluate `name` for region `code` itself, with every total multiplied by `scale`.

        With `as_size`, the value is a weight, and may come from any year.
        """
        if name not in self._formulas:
            series = (self._size_series if as_size else self._series)[name]
            value = series.get_value(code)
            if value and series.kind == "total":
                return replace(value, number=value.number * scale)
            return value
        terms: dict[str, IndicatorValue] = {}
        for term in self._formulas[name].names:
            value = self._evaluate_cached(term, code, scale=scale, as_size=as_size)
            if value is None and len(code) > 2 and not self._has_totals(term):
                value = self.get_value(term, code)
            if value is None:
                return None
            terms[term] = value
        number = evaluate_scalar(self._formulas[name], {t: v.number for t, v in terms.items()})
        if number is None or all(value.route == Route.PARENT for value in terms.values()):
            return None
        detail = "; ".join(
            f"{t} {value.route} {value.detail}".strip() for t, value in terms.items()
        )
        return IndicatorValue(number, collect_observations(terms.values()), Route.FORMULA, detail)

    def _has_totals(self, name: str) -> bool:
        return any(self._series[table].kind == "total" for table in self.list_source_tables(name))

    def _is_rate(self, name: str, code: str, ancestor: str, value: IndicatorValue) -> bool:
        """Return whether the `value` of `ancestor` is invariant to doubling every total."""
        for table in self.list_source_tables(name):
            self._series[table].require_kind(code)
        doubled = self._evaluate_cached(name, ancestor, scale=2.0, as_size=False)
        is_invariant = doubled is not None and math.isclose(doubled.number, value.number)
        return is_invariant and self._specs[name].kind != "total"

    def _get_best_populations(self, codes: Collection[str]) -> dict[str, float]:
        """Use the population indicator or the crosswalk, whichever covers more of `codes`."""
        from_indicator = {code: self._get_size("population", code) for code in sorted(codes)}
        from_crosswalk = {c: self.crosswalk.sizes["population"].get(c, 0.0) for c in from_indicator}
        sources = (from_indicator, from_crosswalk)
        return max(({c: size for c, size in s.items() if size > 0} for s in sources), key=len)

    def _get_size(self, basis: WeightBasis, code: str) -> float:
        name = self._size_indicators[basis]
        value = self._evaluate_cached(name, code, scale=1.0, as_size=True) if name else None
        return value.number if value else math.nan


def _get_editions(code: str) -> frozenset[int]:
    """Return the registry's editions that have `code`, or else `_RETIRED_EDITIONS`."""
    editions = frozenset(year for year, codes in load_registry().codes.items() if code in codes)
    return editions or _RETIRED_EDITIONS
