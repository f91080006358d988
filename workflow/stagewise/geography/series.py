"""One indicator's value for any region: published, converted between editions, or aggregated."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import pandas as pd

from stagewise.config.indicators import IndicatorKind
from stagewise.errors import ErrorCollector, InputError
from stagewise.geography.codes import get_canonical_code, get_equivalent_codes
from stagewise.geography.crosswalk import (
    SLIVER_SHARE,
    WEIGHT_BASES,
    Cover,
    NutsCrosswalk,
    RegionPart,
    WeightBasis,
)
from stagewise.messages import format_list
from stagewise.schemas.values import Route

# The share of a region's population or area that must have data for a weighted mean.
_MIN_COVERAGE = 0.9


class SourceObservation(NamedTuple):
    """The identity and flags of one published figure."""

    indicator: str
    code: str
    year: int
    flags: str


@dataclass(frozen=True)
class IndicatorValue:
    """A number with its provenance.

    `is_exact` is False if it is based on only a part of the region, or on regions that extend
    beyond it.
    """

    number: float
    observations: frozenset[SourceObservation]
    route: Route
    detail: str = ""
    is_exact: bool = True

    @property
    def year(self) -> int:
        """The year of the oldest of `observations`."""
        return min(observation.year for observation in self.observations)

    @property
    def flags(self) -> str:
        return "".join(sorted({flag for source in self.observations for flag in source.flags}))


class IndicatorSeries:
    """The values of one indicator table in the years that a wave may use.

    `table` has `code`, `year`, `value` and `flags`, with each code's preferred year last. Regions
    are weighted by `basis`. Their sizes come from `get_size`, which reads the study's own
    population or area indicator, or else from `crosswalk`.
    """

    def __init__(
        self,
        name: str,
        table: pd.DataFrame,
        kind: IndicatorKind | None,
        crosswalk: NutsCrosswalk,
        basis: WeightBasis,
        get_size: Callable[[str], float] | None = None,
    ) -> None:
        self.name, self.kind = name, kind
        self._crosswalk, self._basis, self._get_size = crosswalk, basis, get_size
        table = table.dropna(subset="value").drop_duplicates("code", keep="last")
        columns = (table[column].tolist() for column in ("code", "year", "value", "flags"))
        self.published = {
            code: IndicatorValue(
                number, frozenset([SourceObservation(name, code, year, flags)]), Route.PUBLISHED
            )
            for code, year, number, flags in zip(*columns, strict=True)
        }
        self._latest_year = table["year"].max()
        self._countries = {code[:2] for code in self.published}
        self._select_cached = cache(self._select_value)

    def get_value(self, code: str) -> IndicatorValue | None:
        """Return the best value for region `code`, without falling back to an ancestor."""
        return self._select_cached(code, True) if code[:2] in self._countries else None

    def require_kind(self, code: str) -> IndicatorKind:
        if self.kind is None:
            raise InputError(
                f"indicators.{self.name}: {code} needs a value from other regions, and that "
                "depends on what the indicator measures. Add `kind: total`, `kind: per_person` "
                "or `kind: per_area`."
            )
        return self.kind

    def _select_value(self, code: str, allow_conversion: bool) -> IndicatorValue | None:
        """Prefer an exact value to an estimate, then the later year, then the shorter route.

        A value is converted at most once: the parts of a conversion may only be aggregated.
        """
        candidates = [
            replace(self.published[key], detail="" if key == code else f"as {key}")
            for key in get_equivalent_codes(code)
            if key in self.published
        ]
        if candidates and candidates[0].year == self._latest_year:
            return candidates[0]
        errors = ErrorCollector()
        for route, parts in self._iterate_routes(code, allow_conversion):
            with errors:
                convert_parts = allow_conversion and route == Route.AGGREGATED
                values = [self._select_cached(part.code, convert_parts) for part in parts]
                if value := self._combine_values(code, route, parts, values):
                    candidates.append(value)
                elif all(values):
                    self._check_weights(code, parts)
        if errors and not candidates:
            raise InputError(errors[0])
        return min(candidates, key=lambda value: (not value.is_exact, -value.year), default=None)

    def _iterate_routes(self, code: str, allow_conversion: bool) -> Iterator[tuple[Route, Cover]]:
        """Yield the covers of whole regions, the partitions into children, then other covers."""
        covers = self._crosswalk.get_covers(code) if allow_conversion else []
        yield from ((Route.CONVERTED, c) for c in covers if all(part.is_whole for part in c))
        for children in self._crosswalk.get_partitions(code):
            yield Route.AGGREGATED, tuple(map(self._build_child_part, sorted(children)))
        yield from ((Route.CONVERTED, c) for c in covers if not all(part.is_whole for part in c))

    def _build_child_part(self, code: str) -> RegionPart:
        size = {basis: self._crosswalk.sizes[basis].get(code, math.nan) for basis in WEIGHT_BASES}
        return RegionPart(code, size, dict.fromkeys(WEIGHT_BASES, 1.0))

    def _combine_values(
        self, code: str, route: Route, parts: Cover, values: Sequence[IndicatorValue | None]
    ) -> IndicatorValue | None:
        """Return the apportioned sum of totals or the weighted mean of rates, or None."""
        known = [(part, value) for part, value in zip(parts, values, strict=True) if value]
        if not known or (self.kind is None and len(known) < len(parts)):
            return None
        if len(parts) == 1 and get_canonical_code(parts[0].code) == get_canonical_code(code):
            return known[0][1]
        if len(parts) == 1 and parts[0].is_whole:
            return replace(known[0][1], route=route, detail=f"from {parts[0].code}")
        weights = self._compute_weights(parts)
        known_weight = sum(weights[part.code] for part, _ in known)
        coverage = 1.0 if len(known) == len(parts) else known_weight / (sum(weights.values()) or 1)
        is_complete = coverage >= 1 - SLIVER_SHARE
        if self.require_kind(code) == "total":
            number = sum(value.number * part.share[self._basis] for part, value in known)
        else:
            weighted_sum = sum(value.number * weights[part.code] for part, value in known)
            number = weighted_sum / known_weight if known_weight else math.nan
        # A missing part biases a total downwards, whereas it only makes a mean less precise.
        has_coverage = is_complete if self.kind == "total" else coverage >= _MIN_COVERAGE
        if math.isnan(number) or not has_coverage:
            return None
        detail = f"from {format_list((part.code for part, _ in known), 6)}"
        return IndicatorValue(
            number,
            collect_observations(value for _, value in known),
            route,
            detail if is_complete else f"{detail}, which cover {coverage:.0%}",
            is_complete and all(part.is_whole and value.is_exact for part, value in known),
        )

    def _compute_weights(self, parts: Cover) -> dict[str, float]:
        """Take all weights from one source, as the study's indicator may use another unit."""
        if len(parts) == 1:
            return {parts[0].code: 1.0}
        if self._get_size:
            weights = {p.code: self._get_size(p.code) * p.share[self._basis] for p in parts}
            if not math.isnan(sum(weights.values())):
                return weights
        return {part.code: part.size[self._basis] for part in parts}

    def _check_weights(self, code: str, parts: Cover) -> None:
        """Raise if the study has no source of weights, which a fallback would conceal."""
        if self._get_size is None and not self._crosswalk.sizes[self._basis]:
            raise InputError(
                f"indicators.{self.name}: a value for {code} needs the {self._basis} of "
                f"{format_list((part.code for part in parts), 6)}. Name an indicator that has them "
                f"as `geography.{self._basis}`, or the JRC's matrices as `geography.crosswalks`."
            )


def collect_observations(values: Iterable[IndicatorValue]) -> frozenset[SourceObservation]:
    return frozenset(observation for value in values for observation in value.observations)
