"""Raking of a wave's weights, and of its replicate weights, to population shares."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stagewise.arrays import FloatArray, IndexArray, divide_or_nan, sum_by_code
from stagewise.config.weighting import WeightingSpec, list_unknown_level_errors
from stagewise.errors import ErrorCollector, InputError
from stagewise.messages import format_list, format_suggestion
from stagewise.preprocessing.proportional_fitting import MAX_ITERATIONS, ProportionalFitter
from stagewise.preprocessing.replicate_factors import (
    decode_replicates,
    encode_replicates,
    list_replicate_columns,
)
from stagewise.preprocessing.wave import Wave


class _Margin(NamedTuple):
    """A raking variable. `shares` sum to 1, and a missing answer has the code `len(levels)`."""

    name: str
    levels: tuple[str, ...]
    shares: FloatArray
    codes: IndexArray

    def compute_targets(self, row_weights: FloatArray, total_weight: float) -> FloatArray:
        """Divide `total_weight` among the codes. Missing answers keep their share of the weight."""
        missing_share = row_weights[self.codes == len(self.levels)].sum() / row_weights.sum()
        return np.asarray(total_weight * np.r_[self.shares * (1 - missing_share), missing_share])


def rake_wave(wave: Wave, spec: WeightingSpec) -> Wave:
    """Return `wave` with its weights raked to `spec.raking`, with the same total weight.

    No weight exceeds `spec.max_weight_ratio` times the mean. Scaling to population is turned off,
    as it would change the margins. Raise an `InputError` unless every margin is met.
    """
    if not spec.raking or wave.design.empty:
        return wave
    errors, margins = ErrorCollector(), []
    for name, shares in spec.raking.items():
        with errors:
            margins.append(_build_margin(wave, name, shares))
    errors.raise_if_any()
    weights, counts = (wave.design[name].to_numpy(np.float64) for name in ("weight", "count"))
    total_weight = float(weights @ counts)
    cap = spec.max_weight_ratio * total_weight / counts.sum()
    fitter = ProportionalFitter([margin.codes for margin in margins], weights)
    targets = [margin.compute_targets(weights * counts, total_weight) for margin in margins]
    raked = fitter.fit_weights(counts, targets, cap)
    if raked is None:
        min_ratio = fitter.compute_min_cap(counts, targets) * counts.sum() / total_weight
        reason = _explain_failure(margins, targets, counts, min_ratio, spec.max_weight_ratio)
        raise InputError(f"survey.raking: in wave {wave.name}, {reason}")

    def rake_replicate(index: int, factors: FloatArray) -> FloatArray:
        """Return a replicate's factors on `raked`. The initial `factors` act as frequencies."""
        frequencies = counts * factors
        totals = [margin.compute_targets(weights * frequencies, total_weight) for margin in margins]
        # A replicate omits respondents, so it may need a higher cap than the full sample does.
        for replicate_cap in (cap, total_weight / frequencies[frequencies > 0].min()):
            if (fitted := fitter.fit_weights(frequencies, totals, replicate_cap)) is not None:
                return np.asarray(factors * fitted / raked)
        raise InputError(
            f"survey.raking: in wave {wave.name}, replicate weight {index + 1} leaves too few "
            "respondents to meet the shares. Merge small levels, or rake to fewer variables. "
            + _describe_sparsest_level(margins, totals, frequencies)
        )

    design = wave.design.assign(weight=raked)
    if replicates := decode_replicates(design):
        factors = np.column_stack([rake_replicate(*item) for item in enumerate(replicates[0].T)])
        columns = encode_replicates(factors, replicates[1]).set_axis(design.index)
        design = design.drop(columns=list_replicate_columns(design)).join(columns)
    return replace(wave, design=design, scale_to_population=False)


def _build_margin(wave: Wave, name: str, shares: Mapping[str, float]) -> _Margin:
    """Return the margin of variable `name`, or raise if `shares` do not fit its answers."""
    prefix = f"survey.raking.{name}: in wave {wave.name}, "
    if name not in wave.variables:
        hint = format_suggestion(name, wave.variables, "wave's variables")
        raise InputError(
            f"{prefix}there is no variable '{name}'. {hint} A wave that does not ask it needs a "
            "`raking` of its own."
        )
    levels = wave.variables[name].levels
    if messages := list_unknown_level_errors(name, shares, levels):
        raise InputError(*(prefix + message for message in messages))
    codes = wave.get_level_codes(name) % (len(levels) + 1)
    bases = sum_by_code(codes, wave.design["count"].to_numpy(np.float64), len(levels))
    values = np.array([shares.get(level, 0.0) for level in levels])
    for level, share, base in zip(levels, values, bases, strict=False):
        if base and not share:
            messages.append(
                f"'{level}' has {base:,.0f} respondent(s) and no share. Give it one, merge it with "
                f"another level, or list its values under `variables.{name}.missing`."
            )
        elif share and not base:
            messages.append(
                f"'{level}' has a share and no respondents. Merge it with another level under "
                f"`variables.{name}.levels`, or give this wave a `raking` of its own without it."
            )
    if messages:
        raise InputError(*(prefix + message for message in messages))
    return _Margin(name, levels, values / values.sum(), codes)


def _explain_failure(
    margins: Sequence[_Margin],
    targets: Sequence[FloatArray],
    counts: FloatArray,
    min_ratio: float,
    max_weight_ratio: float,
) -> str:
    """Return why raking failed, given the lowest feasible `max_weight_ratio`, `min_ratio`."""
    names = format_list(margin.name for margin in margins)
    if math.isinf(min_ratio):
        return (
            f"no weights can meet the shares of {names} together, as some combinations of their "
            "levels have no respondents. Check the shares, merge levels, or remove a variable."
        )
    # IPF converges slowly at a cap that is only just feasible.
    sufficient_ratio = math.ceil(min_ratio * 10.2) / 10
    if sufficient_ratio > max_weight_ratio:
        return (
            f"the shares cannot be met with weights of at most {max_weight_ratio:g} times the "
            f"mean. {_describe_sparsest_level(margins, targets, counts)} Set "
            f"`survey.max_weight_ratio` to {sufficient_ratio:g} or more, or merge small levels."
        )
    return (
        f"raking to {names} did not converge in {MAX_ITERATIONS:,} iterations, as the shares leave "
        "almost no weight for some respondents. Merge small levels, or remove a variable."
    )


def _describe_sparsest_level(
    margins: Sequence[_Margin], targets: Sequence[FloatArray], counts: FloatArray
) -> str:
    """Return a sentence on the level that needs the largest mean weight."""
    candidates = []
    for margin, target in zip(margins, targets, strict=True):
        sample_shares = sum_by_code(margin.codes, counts, len(target)) / counts.sum()
        shares = target / target.sum()
        ratios = divide_or_nan(shares, sample_shares)
        code = int(np.nanargmax(ratios))
        level = f"'{margin.levels[code]}'" if code < len(margin.levels) else "no answer"
        sentence = (
            f"The most under-represented level is {level} of {margin.name}, with "
            f"{sample_shares[code]:.1%} of the respondents and a target of {shares[code]:.1%}."
        )
        candidates.append((ratios[code], sentence))
    return max(candidates)[1]
