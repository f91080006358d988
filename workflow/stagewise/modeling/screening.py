"""Screen the regional indicators for association with the outcome, at their own units.

An indicator has one value per region, so respondents are not independent evidence for it. It gets
two permutation tests, combined by Bonferroni's correction: of regions within countries, and of
countries within macro-areas. Indicators enter by forward selection with Holm's correction, each
conditional on those before it, so that a mere proxy of an earlier one is not supported. See
"Drivers" in docs/methods.md.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from stagewise.arrays import FloatArray, IndexArray, cross_tabulate, sum_by_code
from stagewise.modeling.permutation_test import compute_permutation_p_value
from stagewise.preprocessing.wave import Variable, Wave
from stagewise.survey.estimators import ALPHA, adjust_holm

_NUTS_CODE_LENGTHS = range(2, 6)


class _RegionTotals(NamedTuple):
    weights: FloatArray  # (regions, outcome levels)
    squared_weights: FloatArray  # (regions,)
    outcome_scores: FloatArray  # (outcome levels, scores)


class IndicatorScreen:
    """Tests a wave's indicators on its modelled rows, or on a subsample of them."""

    def __init__(self, wave: Wave) -> None:
        self._names = [
            name
            for name, variable in wave.variables.items()
            if variable.indicator and name != wave.outcome
        ]
        if not self._names:
            return
        is_modelled = wave.design["modelled"].to_numpy()
        design, answers = wave.design[is_modelled], wave.answers[is_modelled]
        self._row_weight = design["weight"].to_numpy(np.float64)
        self._row_count = design["count"].to_numpy(np.float64)
        self._row_outcome = answers[wave.outcome].cat.codes.to_numpy(np.intp)
        self._outcome_scores = _build_level_scores(wave.variables[wave.outcome])
        self._row_region, nuts_codes = pd.factorize(design["region"].fillna(""), sort=True)
        region_row = np.zeros(len(nuts_codes), np.intp)  # any one row of each region
        region_row[self._row_region] = np.arange(len(design))
        country_codes = design["country"].iloc[region_row].fillna("")
        self._region_country, _ = pd.factorize(country_codes, sort=True)
        row_country = self._region_country[self._row_region]
        self._country_area = _find_macro_areas(wave, answers, row_country)
        # Per indicator: each region's unit (-1 if it has no value), and each region's scores.
        self._units, self._scores = {}, {}
        for name in self._names:
            levels = answers[name].cat.codes.to_numpy(np.intp)[region_row]
            values = wave.values[name].to_numpy()[is_modelled][region_row]
            units = _find_indicator_units(pd.Series(nuts_codes), values, self._region_country)
            self._units[name] = np.where(levels < 0, -1, units)
            self._scores[name] = _build_indicator_scores(wave.variables[name], levels, values)

    def compute_p_values(self, row_fractions: FloatArray | float = 1.0) -> dict[str, float]:
        """Return each indicator's adjusted p-value, using `row_fractions` of each row's count."""
        if not self._names:
            return {}
        region_count, level_count = len(self._region_country), len(self._outcome_scores)
        weights = self._row_weight * self._row_count * row_fractions
        columns = self._row_region, self._row_outcome
        totals = _RegionTotals(
            cross_tabulate(columns, (region_count, level_count), weights),
            sum_by_code(self._row_region, self._row_weight * weights, region_count),
            self._outcome_scores,
        )
        p_values: dict[str, float] = {}
        while remaining := [name for name in self._names if name not in p_values]:
            raw = [self._test_indicator(name, totals, list(p_values)) for name in remaining]
            # As in any step-down procedure, a p-value is at least that of the previous step.
            holm = np.maximum(adjust_holm(raw), max(p_values.values(), default=0.0))
            adjusted = dict(zip(remaining, holm.tolist(), strict=True))
            strongest = remaining[raw.index(min(raw))]
            is_final_step = adjusted[strongest] > ALPHA
            p_values |= adjusted if is_final_step else {strongest: adjusted[strongest]}
        return {name: p_values[name] for name in self._names}

    def _test_indicator(self, name: str, totals: _RegionTotals, given: list[str]) -> float:
        """Return the p-value of the indicator `name`, conditional on the indicators in `given`."""
        has_data = (self._units[name] >= 0) & totals.weights.any(axis=1)
        if not has_data.any():
            return 1.0
        totals = totals._replace(
            weights=totals.weights[has_data], squared_weights=totals.squared_weights[has_data]
        )
        columns: list[FloatArray] = [np.zeros((len(has_data), 1))]
        for covariate in given:
            is_missing = self._units[covariate][:, None] < 0
            columns += [self._scores[covariate] * ~is_missing, is_missing.astype(np.float64)]
        scores, covariates = self._scores[name][has_data], np.hstack(columns)[has_data]
        units, countries = self._units[name][has_data], self._region_country[has_data]
        results = (
            _test_units(units, countries, scores, covariates, totals),
            _test_units(countries, self._country_area[countries], scores, covariates, totals),
        )
        p_values = [p_value for p_value in results if p_value is not None]
        return min(1.0, len(p_values) * min(p_values)) if p_values else 1.0


def list_unsupported_indicators(p_values: Mapping[str, float]) -> list[str]:
    return [name for name, p_value in p_values.items() if p_value > ALPHA]


def _test_units(
    units: IndexArray,
    strata: IndexArray,
    scores: FloatArray,
    covariates: FloatArray,
    totals: _RegionTotals,
) -> float | None:
    """Pool regions into `units`, and test their `scores` against their mean outcome scores.

    Each array has one row per region. Return None if there is no variation to test.
    """
    table, squared_weights, outcome_scores = totals
    _, first_region, units = np.unique(units, return_index=True, return_inverse=True)
    strata = np.unique(strata[first_region], return_inverse=True)[1]
    weights = table.sum(axis=1)
    shares = table.sum(axis=0) / weights.sum()
    outcome_variance = shares @ ((outcome_scores - shares @ outcome_scores) ** 2).sum(axis=1)
    if not outcome_variance > 0:
        return None
    unit_weights = np.bincount(units, weights)
    sampling_variance = outcome_variance * np.bincount(units, squared_weights) / unit_weights**2
    means = _average_by_group(units, table @ outcome_scores / weights[:, None], weights)
    covariates = _average_by_group(units, covariates, weights)

    def residualize(values: FloatArray, variance: FloatArray) -> tuple[FloatArray, int]:
        """Return the standardized WLS residuals on strata and covariates, and the latter's rank."""
        response, regressors = (
            np.round(columns - _average_by_group(strata, columns, 1 / variance)[strata], 12)
            / np.sqrt(variance)[:, None]
            for columns in (values, covariates)
        )
        slopes, _, rank, _ = np.linalg.lstsq(regressors, response, rcond=1e-9)
        return np.round(response - regressors @ slopes, 9), int(rank)

    # As in a random-effects meta-analysis, the units also vary beyond their sampling variance.
    # Standardizing by the sum of both variances makes them exchangeable.
    residuals, model_df = residualize(means, sampling_variance)
    residual_df = max(len(means) - int(strata.max()) - 1 - model_df, 1)
    overdispersion = max((residuals**2).sum() / residual_df - 1, 0.0)
    between_variance = overdispersion / np.mean(1 / sampling_variance)
    residuals, _ = residualize(means, sampling_variance + between_variance)
    scores, _ = residualize(_average_by_group(units, scores, weights), np.ones(len(means)))
    return compute_permutation_p_value(scores, residuals, strata, model_df)


def _average_by_group(groups: IndexArray, rows: FloatArray, weights: FloatArray) -> FloatArray:
    sums = np.column_stack([np.bincount(groups, weights * column) for column in rows.T])
    return np.asarray(sums / np.bincount(groups, weights)[:, None])


def _build_level_scores(variable: Variable) -> FloatArray:
    """Return (levels, scores): dummies if nominal, and a linear and a quadratic trend if ordinal.

    There are too few units to test higher-order trends.
    """
    if not variable.ordered:
        return np.eye(len(variable.levels))
    trend = np.linspace(-1, 1, len(variable.levels))
    return np.column_stack([trend, trend**2])


def _build_indicator_scores(
    variable: Variable, levels: IndexArray, values: FloatArray
) -> FloatArray:
    """Return (regions, scores). Adding the ranks of `values` detects a slope as well as a step."""
    scores = _build_level_scores(variable)[levels]
    if variable.ordered and variable.cuts:
        scores[:, 0] += 2 * pd.Series(values).rank(pct=True).fillna(0.0).to_numpy()
    return scores


def _find_indicator_units(
    nuts_codes: pd.Series[str], values: FloatArray, countries: IndexArray
) -> IndexArray:
    """Group each country's regions at the coarsest NUTS level within which `values` is constant."""
    units = nuts_codes
    for length in reversed(_NUTS_CODE_LENGTHS):
        prefixes = nuts_codes.str[:length]
        is_varying = pd.Series(values).groupby(prefixes).transform("nunique") > 1
        units = units.where(is_varying.groupby(countries).transform("any"), prefixes)
    return pd.factorize(units, sort=True)[0]


def _find_macro_areas(wave: Wave, answers: pd.DataFrame, row_country: IndexArray) -> IndexArray:
    """Return each country's level of the finest survey variable that only groups the countries.

    Such a variable is constant within countries, and has at least two countries per level on
    average. Without one, all countries form a single area.
    """
    country_count = int(row_country.max()) + 1
    areas = np.zeros(country_count, np.intp)
    for name, variable in wave.variables.items():
        if variable.indicator or name == wave.outcome:
            continue
        row_level = answers[name].cat.codes.to_numpy(np.intp) + 1
        country_level = np.zeros(country_count, np.intp)
        country_level[row_country] = row_level
        is_finer = len(np.unique(areas)) < len(np.unique(country_level)) <= country_count / 2
        if is_finer and (country_level[row_country] == row_level).all():
            areas = country_level
    return areas
