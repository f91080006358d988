"""One differencing audit across linked tables: every group of a wave that has a published share.

Tables that describe the same respondents must be audited together. This module turns their rows
into membership vectors, orders them by priority, and writes the protected shares back.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stagewise.analysis.scenarios import compute_scenario_factors
from stagewise.arrays import (
    BoolArray,
    FloatArray,
    IndexArray,
    cross_tabulate,
    factorize_rows,
    sum_by_code,
    sum_rows_by_code,
)
from stagewise.config.schema import Scenario
from stagewise.disclosure.crosstabs import CrosstabGroups
from stagewise.disclosure.differencing import MembershipPatterns, normalize_totals, protect_groups
from stagewise.limits import get_max_difference
from stagewise.schemas import CONDITION_COLUMNS
from stagewise.schemas.values import SegmentKind
from stagewise.survey.estimators import recenter_interval
from stagewise.survey.respondents import Respondents

Tables = Mapping[str, pd.DataFrame]

# The tables of groups, and the column that holds the group's share.
SHARE_COLUMNS = {
    "explorer": "estimate",
    "places": "share",
    "segments": "share",
    "scenarios": "estimate",
}
# Priorities: earlier groups keep their exact shares. Within a priority the group with the largest
# weight comes last, so it is the one to be pooled, and a few respondents move its share least.
_WHOLE_SAMPLE, _LEVEL, _AREA, _SEGMENT, _PAIR, _BREAKDOWN, _SCENARIO = range(7)
# The error that pooling may add to a share, in units of its standard error.
_MAX_POOLING_ERROR = 0.5
# A smaller pair of conditions or scenario is suppressed instead: it would move by several points.
_MIN_POOLED_BASE = 100


class _TableGroup(NamedTuple):
    priority: int
    base: int
    table_name: str
    first_row: int  # the group has one row for each outcome level
    build_membership: Callable[[], FloatArray | BoolArray]


def protect_group_tables(
    respondents: Respondents,
    tables: Tables,
    memberships: pd.DataFrame,
    scenarios: Mapping[str, Scenario],
    crosstabs: CrosstabGroups | None = None,
    audit_counts: FloatArray | None = None,
) -> dict[str, pd.DataFrame]:
    """Return those of `tables` that hold groups, with protected shares and a column `pooled`.

    `memberships` has each respondent's segment and part. The outcome's `crosstabs` are audited
    with the tables, and returned among them. Nothing is rounded yet. `audit_counts` replaces the
    number of respondents in each row.
    """
    sample = _CompressedSample(respondents, memberships, scenarios, crosstabs, audit_counts)
    weights = sample.patterns.totals[:, : sample.level_count].sum(axis=1)
    groups = sorted(
        sample.iterate_groups(tables),
        key=lambda group: (group.priority, np.float32(group.build_membership() @ weights)),
    )
    must_be_exact = [
        group.priority in (_PAIR, _SCENARIO) and group.base < _MIN_POOLED_BASE for group in groups
    ]
    totals, is_pooled = protect_groups(
        (group.build_membership() for group in groups),
        np.where(must_be_exact, 0.0, _MAX_POOLING_ERROR),
        sample.patterns,
        get_max_difference(respondents.minimum_base),
    )
    results, shares = {}, normalize_totals(totals[:, : sample.level_count])
    first_rows = np.array([group.first_row for group in groups], np.intp)
    table_names = np.array([group.table_name for group in groups], str)
    for name in SHARE_COLUMNS.keys() & tables.keys():
        is_changed = is_pooled & (table_names == name)
        rows = (first_rows[is_changed, None] + np.arange(sample.level_count)).ravel()
        new_shares = shares[is_changed].ravel()
        results[name] = _replace_shares(tables[name], SHARE_COLUMNS[name], rows, new_shares)
    if crosstabs:
        is_changed = is_pooled & (table_names == "crosstabs")
        results["crosstabs"] = crosstabs.replace_estimates(
            first_rows[is_changed], totals[is_changed, sample.level_count :], respondents.design
        )
    return results


def _replace_shares(
    table: pd.DataFrame, column: str, rows: IndexArray, new_shares: FloatArray
) -> pd.DataFrame:
    """Set `column` to `new_shares` at the positions `rows`, and recenter the intervals there."""
    columns = [column, "low", "high"]
    estimates = table[columns].to_numpy(np.float64, copy=True)
    share, low, high = estimates[rows].T
    estimates[rows] = np.column_stack(
        [new_shares, *recenter_interval(share, low, high, new_shares)]
    )
    is_pooled = np.isin(np.arange(len(table)), rows)
    table = table.assign(**dict(zip(columns, estimates.T, strict=True)), pooled=is_pooled)
    return table.assign(hidden=table[column].isna()) if "hidden" in table else table


class _CompressedSample:
    """The distinct combinations of the predictors, breakdowns and region. Each is a pattern."""

    def __init__(
        self,
        respondents: Respondents,
        memberships: pd.DataFrame,
        scenarios: Mapping[str, Scenario],
        crosstabs: CrosstabGroups | None,
        audit_counts: FloatArray | None,
    ) -> None:
        self._respondents, self._scenarios, self._crosstabs = respondents, scenarios, crosstabs
        wave, design = respondents.wave, respondents.design
        predictors = dict(respondents.encoding.codes)
        outcome = predictors.pop(wave.outcome)
        areas = {
            kind: pd.factorize(wave.design[kind], sort=True)
            for kind in wave.design.columns.intersection(["country", "region"])
        }
        columns = [*predictors.values(), *(codes + 1 for codes, _ in areas.values())]
        columns += [codes + 1 for codes in crosstabs.codes.values()] if crosstabs else []
        row_pattern, self._rows = factorize_rows(columns or [np.zeros(len(design.count), int)])
        self._codes = {name: codes[self._rows] for name, codes in predictors.items()}
        self._areas = {kind: (codes[self._rows], names) for kind, (codes, names) in areas.items()}
        self._memberships = memberships.to_numpy()[self._rows]
        self.level_count = len(respondents.outcome_levels)
        shape = len(self._rows), self.level_count
        totals = [cross_tabulate((row_pattern, outcome), shape, design.total_weight)]
        if crosstabs:
            row_totals = crosstabs.compute_row_values() * design.total_weight[:, None]
            totals.append(sum_rows_by_code(row_pattern, row_totals, len(self._rows)))
        counts = design.count if audit_counts is None else audit_counts
        self.patterns = MembershipPatterns(
            sum_by_code(row_pattern, counts, len(self._rows)),
            sum_by_code(row_pattern, design.total_squared_weight, len(self._rows)),
            np.hstack(totals),
        )

    def iterate_groups(self, tables: Tables) -> Iterator[_TableGroup]:
        # The whole sample's figures are always published, and never pooled.
        yield _TableGroup(_WHOLE_SAMPLE, 0, "", 0, partial(self._match_levels, {}))
        for row, base, *cells in self._iterate_rows(tables, "explorer", CONDITION_COLUMNS):
            if given := {name: level for name, level in (cells[:2], cells[2:]) if name}:
                priority = _PAIR if len(given) > 1 else _LEVEL
                yield _TableGroup(
                    priority, base, "explorer", row, partial(self._match_levels, given)
                )
        for row, base, kind, code in self._iterate_rows(tables, "places", ["kind", "code"]):
            codes, names = self._areas[kind]
            yield _TableGroup(
                _AREA, base, "places", row, partial(np.equal, codes, names.get_loc(code))
            )
        for row, base, kind in self._iterate_rows(tables, "segments", ["kind"]):
            column = self._memberships[:, int(kind != SegmentKind.SEGMENT)]
            build_membership = partial(np.equal, column, row // self.level_count)
            yield _TableGroup(_SEGMENT, base, "segments", row, build_membership)
        if self._crosstabs:
            for row, base, name, code in self._crosstabs.iterate_groups():
                build_membership = partial(np.equal, self._crosstabs.codes[name][self._rows], code)
                yield _TableGroup(_BREAKDOWN, base, "crosstabs", row, build_membership)
        if "scenarios" in tables:
            yield from self._iterate_scenario_groups(tables["scenarios"])

    def _iterate_rows(
        self, tables: Tables, name: str, columns: list[str]
    ) -> Iterator[tuple[Any, ...]]:
        """Yield the first row's index, the base and `columns` of each unsuppressed group."""
        if name in tables:
            first_rows = tables[name].reset_index(drop=True).iloc[:: self.level_count]
            yield from first_rows.loc[~first_rows["hidden"], ["base", *columns]].itertuples()

    def _iterate_scenario_groups(self, table: pd.DataFrame) -> Iterator[_TableGroup]:
        """Yield the scenarios that have a count of the outcome and do not condition on it."""
        rows = table.reset_index(drop=True).dropna(subset="estimate").query("not evidence")
        rows = rows[
            rows["variable"].eq(self._respondents.wave.outcome) & rows["source"].ne("model")
        ]
        for row, base, name in rows[["base", "scenario"]].drop_duplicates().itertuples():
            factors = compute_scenario_factors(self._respondents, self._scenarios[name])[self._rows]
            yield _TableGroup(_SCENARIO, base, "scenarios", row, factors.copy)

    def _match_levels(self, given: Mapping[str, str]) -> BoolArray:
        is_member = np.ones(len(self._rows), bool)
        for name, level in given.items():
            is_member &= self._codes[name] == self._respondents.encoding.levels[name].index(level)
        return is_member
