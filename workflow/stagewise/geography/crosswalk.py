"""The NUTS hierarchy, the overlaps between editions, and each region's population and area."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from stagewise.geography.codes import get_ancestors, get_canonical_code, get_equivalent_codes
from stagewise.geography.registry import EDITIONS, load_registry

WeightBasis = Literal["population", "area"]
WEIGHT_BASES: tuple[WeightBasis, WeightBasis] = ("population", "area")
# An overlap below this share of both regions, by population and by area, is a digitization error.
SLIVER_SHARE = 0.01
# The JRC's matrices have the populations of 2011 and 2021.
_LAST_YEAR_NEARER_2011 = 2015
_LINK_DTYPES = {
    **dict.fromkeys(["matrix", "old_edition", "new_edition"], "int64"),
    **dict.fromkeys(["old", "new"], "str"),
    **dict.fromkeys(["area", "population_2011", "population_2021"], "float64"),
}
# The target code, the source code, and the population and area of their intersection.
_Overlap = tuple[str, str, float, float]


def build_empty_links() -> pd.DataFrame:
    """Return the `links` of a study without crosswalks, in the columns of `read_crosswalks`."""
    return pd.DataFrame(columns=list(_LINK_DTYPES)).astype(_LINK_DTYPES)


@dataclass(frozen=True)
class RegionPart:
    """The intersection of source region `code` with a target region.

    `size` is its population and area, and `share` is their fraction of the source region. Either
    is NaN if the crosswalk does not determine it.
    """

    code: str
    size: dict[WeightBasis, float]
    share: dict[WeightBasis, float]

    @property
    def is_whole(self) -> bool:
        return self.share["population"] > 1 - SLIVER_SHARE


# The parts of source regions that together make up a target region.
Cover = tuple[RegionPart, ...]


class NutsCrosswalk:
    """The registry combined with a study's crosswalk `links`, for one wave.

    `year` selects the census for populations. Where matrices disagree on a code, those of the
    wave's `edition` take precedence. `sizes` maps each basis and code to the region's size.
    """

    def __init__(self, links: pd.DataFrame, year: int, edition: int | None = None) -> None:
        # Whether an unknown code is certainly invalid, and not from a newer edition.
        self.is_complete = not links.empty and (edition or 0) <= EDITIONS[-1]
        self.sizes: dict[WeightBasis, dict[str, float]] = {basis: {} for basis in WEIGHT_BASES}
        self._covers: dict[str, list[Cover]] = defaultdict(list)
        self._children: dict[str, list[frozenset[str]]] = defaultdict(list)
        codes = {*links["old"].unique(), *links["new"].unique()}
        self._linked_codes = {ancestor for code in codes for ancestor in get_ancestors(code)}

        census = "population_2011" if year <= _LAST_YEAR_NEARER_2011 else "population_2021"
        directions = [
            (matrix, target, source)
            for _, matrix in links.groupby("matrix")
            for target, source in (("old", "new"), ("new", "old"))
        ]
        directions.sort(key=lambda item: bool(item[0][f"{item[1]}_edition"].iloc[0] != edition))
        for matrix, target, source in directions:
            columns = (matrix[name].tolist() for name in (target, source, census, "area"))
            overlaps = list(zip(*columns, strict=True))
            if matrix["old_edition"].iloc[0]:
                self._add_edition(overlaps)
                self._add_covers(overlaps)
            else:
                self._add_covers(overlaps, _find_unweighted_merges(matrix, census))
        for codes in load_registry().codes.values():
            self._add_children(codes)
        self._add_children({code for code in self._linked_codes if code[:-1] not in self._children})

    def is_known(self, code: str) -> bool:
        return len(code) == 2 or code in load_registry().names or self.is_linked(code)

    def is_linked(self, code: str) -> bool:
        """Return whether a crosswalk has `code`, an equivalent code or a descendant."""
        return not self._linked_codes.isdisjoint(get_equivalent_codes(code))

    def get_covers(self, code: str) -> list[Cover]:
        """Return each way to compose region `code` from the regions of another edition."""
        return [cover for key in get_equivalent_codes(code) for cover in self._covers.get(key, ())]

    def get_partitions(self, code: str) -> list[frozenset[str]]:
        """Return the children of `code` in each edition, the finest (usually the newest) first."""
        return sorted(self._children.get(code, ()), key=len, reverse=True)

    def _add_children(self, codes: Iterable[str]) -> None:
        children = defaultdict(set)
        for code in codes:
            for descendant in get_ancestors(code)[:-1]:
                children[descendant[:-1]].add(descendant)
        for parent, partition in children.items():
            if partition not in self._children[parent]:
                self._children[parent].append(frozenset(partition))

    def _add_edition(self, overlaps: list[_Overlap]) -> None:
        """Add the hierarchy and sizes of the target edition, which a JRC matrix lists in full."""
        totals = _sum_overlaps(overlaps, 0)
        self._add_children(totals)
        sizes: dict[WeightBasis, dict[str, float]] = {b: defaultdict(float) for b in WEIGHT_BASES}
        for code, (population, area) in totals.items():
            for ancestor in get_ancestors(code):
                # For France's overseas regions, the JRC repeats the area as the population.
                sizes["population"][ancestor] += population * (population != area)
                sizes["area"][ancestor] += area
        self.sizes = {basis: sizes[basis] | self.sizes[basis] for basis in WEIGHT_BASES}

    def _add_covers(self, overlaps: list[_Overlap], unweighted: Collection[str] = ()) -> None:
        """Add the cover of each changed target. The sizes within `unweighted` codes are unknown."""
        target_totals, source_totals = _sum_overlaps(overlaps, 0), _sum_overlaps(overlaps, 1)
        parts = defaultdict(list)
        for target, source, *sizes in overlaps:
            shares = _compute_shares(sizes, source_totals[source])
            if max(*shares, *_compute_shares(sizes, target_totals[target])) >= SLIVER_SHARE:
                sizes = [math.nan] * 2 if target in unweighted else sizes
                shares = [math.nan] * 2 if source in unweighted else shares
                by_basis = (dict(zip(WEIGHT_BASES, pair, strict=True)) for pair in (sizes, shares))
                parts[target].append(RegionPart(source, *by_basis))
        for target, cover in parts.items():
            sources = {part.code for part in cover}
            is_changed = set(map(get_canonical_code, sources)) != {get_canonical_code(target)}
            if is_changed and all(sources != {p.code for p in c} for c in self._covers[target]):
                self._covers[target].append(tuple(sorted(cover, key=lambda part: part.code)))


def _find_unweighted_merges(matrix: pd.DataFrame, weight_column: str) -> set[str]:
    """Return the merged regions of a custom crosswalk whose weights are shares or percentages.

    Unlike absolute sizes, shares do not give the relative weights of the regions that were merged.
    """
    sums = matrix.groupby("old")[weight_column].sum()
    has_shares = any(((sums - total).abs() < 0.02 * total).all() for total in (1, 100))
    return set(matrix.loc[matrix.duplicated("new"), "new"]) if has_shares else set()


def _sum_overlaps(overlaps: list[_Overlap], code_index: Literal[0, 1]) -> dict[str, list[float]]:
    """Sum population and area by target (`code_index` 0) or by source (1)."""
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for *codes, population, area in overlaps:
        totals[codes[code_index]][0] += population
        totals[codes[code_index]][1] += area
    return totals


def _compute_shares(sizes: list[float], totals: list[float]) -> list[float]:
    return [size / total if total else 0.0 for size, total in zip(sizes, totals, strict=True)]
