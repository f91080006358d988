"""Selection and validation of the columns of replicate weights in a survey file."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from stagewise.arrays import FloatArray
from stagewise.config.survey import WaveSpec
from stagewise.errors import InputError
from stagewise.messages import format_list, format_suggestion, list_duplicates
from stagewise.preprocessing.replicate_factors import VarianceFormula, encode_replicates
from stagewise.readers.table import TextColumn, TextTable, select_columns

_KEY = "survey.replicate_weights"
# One interpretation of the columns is preferred if its misfit is under this share of the other's.
_MAX_MISFIT_RATIO = 0.85
# Calibration of each replicate can move a row's mean factor this far from 1.
_MISFIT_TOLERANCE = 0.1
# The mean of all factors must be within this ratio of 1.
_MAX_SCALE_RATIO = 1.5
# R's tolerance for the rank of the replicate weights.
_RANK_TOLERANCE = 1e-5


def find_replicate_columns(table: TextTable, wave_name: str, spec: WaveSpec) -> list[TextColumn]:
    """Return the columns that `spec.replicate_weights` lists, or its matches in file order."""
    replicates = spec.replicate_weights
    assert replicates is not None
    hint = f"Set `survey.waves.{wave_name}.replicate_weights` for this wave, or `null` for none."
    header = [column.name for column in table.columns]
    design_columns = filter(None, (spec.weight, spec.count, spec.cluster, spec.strata))
    reserved = {header[index] for index in select_columns(header, list(design_columns))}
    if replicates.pattern:
        matches = [n for n in header if re.search(replicates.pattern, n) and n not in reserved]
        _check_matches(table, replicates.columns[0], matches, hint)
        columns = [table.get_column(name) for name in matches]
    else:
        columns = [table.get_column(name, hint) for name in replicates.columns]
    for name in list_duplicates([*reserved, *(column.name for column in columns)]):
        raise InputError(
            f"{table.path}: `{_KEY}.columns` lists '{name}', which is already a design column or "
            "a replicate. Remove it."
        )
    if replicates.rscales and len(replicates.rscales) != len(columns):
        raise InputError(
            f"{table.path} has {len(columns)} replicate weights, but `{_KEY}.rscales` has "
            f"{len(replicates.rscales)} values. Give one for each column, or one `scale` for all."
        )
    return columns


def build_replicate_frame(
    values: FloatArray, weights: FloatArray, spec: WaveSpec, path: Path
) -> pd.DataFrame:
    """Return the design columns for the replicate `values`. Rows of weight 0 get factors of 1."""
    replicates = spec.replicate_weights
    assert replicates is not None
    factors, is_used = np.ones_like(values), weights > 0
    values, weights = values[is_used], weights[is_used, None]
    if not is_used.any():
        return pd.DataFrame()
    if not _detect_combined_weights(values, weights[:, 0], spec, path):
        values *= weights
    factors[is_used] = values / weights
    if not np.ptp(factors[is_used], axis=0).max() > 1e-9:
        raise InputError(
            f"{path}: every replicate weight is proportional to the weight, so every standard "
            f"error would be 0. Check `{_KEY}.columns`."
        )
    rank = np.linalg.matrix_rank(values.T @ values, rtol=_RANK_TOLERANCE**2, hermitian=True)
    formula = VarianceFormula(
        coefficients=tuple(replicates.compute_coefficients(values.shape[1])),
        mse=replicates.mse,
        df=replicates.degf or max(int(rank) - 1, 1),
    )
    return encode_replicates(factors, formula)


def _check_matches(table: TextTable, pattern: str, matches: list[str], hint: str) -> None:
    """Require two or more `matches`, and no column outside their numbered series."""
    prefix = f"{table.path}: the pattern '{pattern}' of `{_KEY}.columns` matches"
    if len(matches) < 2:
        result = f"only the column {matches[0]}" if matches else "no column of replicate weights"
        suggestion = format_suggestion(pattern, filter(None, table.header), "columns")
        raise InputError(f"{prefix} {result}, and two or more are needed. {suggestion} {hint}")
    stems = {name: re.sub(r"[0-9]+", "0", name.casefold()) for name in matches}
    stem, count = Counter(stems.values()).most_common(1)[0]
    if 1 < count < len(stems):
        series = format_list((name for name in stems if stems[name] == stem), 3)
        others = format_list((name for name in stems if stems[name] != stem), 3)
        raise InputError(
            f"{prefix} {series}, but also {others}. Narrow it, as in "
            '`"^repwt[0-9]+$"`, or list the columns.'
        )


def _detect_combined_weights(
    values: FloatArray, weights: FloatArray, spec: WaveSpec, path: Path
) -> bool:
    """Return whether `values` are complete weights, as opposed to factors on `weights`.

    Under every method, a row's factors average about 1. The misfit of an interpretation is the mean
    distance of those averages from 1. Raise if the data contradict `combined_weights`, or if that
    is unset and the data do not determine it.
    """
    assert spec.replicate_weights is not None
    declared, row_means = spec.replicate_weights.combined_weights, values.mean(axis=1)
    divisors = {True: weights, False: np.ones_like(weights)}
    misfits = {key: np.abs(row_means / divisor - 1).mean() for key, divisor in divisors.items()}
    best = bool(misfits[True] <= misfits[False])
    is_clear = misfits[best] < _MAX_MISFIT_RATIO * misfits[not best]
    if is_clear and declared not in (None, best):
        raise InputError(
            f"{path}: the replicate weights look like "
            f"{'complete weights' if best else 'factors on the weight'}, which contradicts "
            f"`{_KEY}.combined_weights`. Set it to `{str(best).lower()}`."
        )
    is_combined = best if declared is None else declared
    divisor = divisors[is_combined]
    standard_error = (values.std(axis=1) / divisor).mean() / np.sqrt(values.shape[1])
    is_misfit = declared is None and misfits[best] > _MISFIT_TOLERANCE + 1.5 * standard_error
    if is_misfit or not 1 / _MAX_SCALE_RATIO < (row_means / divisor).mean() < _MAX_SCALE_RATIO:
        subject = f"the column {spec.weight}" if spec.weight else "1, as `survey.weight` is not set"
        raise InputError(
            f"{path}: each row's replicate weights should average about its weight, or about 1 if "
            f"they are factors. They do neither, where the weight is {subject}. Set "
            f"`survey.weight` to the weight that they replicate, and check `{_KEY}.columns`."
        )
    if declared is None and not is_clear and not np.allclose(weights, 1):
        raise InputError(
            f"{path}: the replicate weights could be complete weights or factors on {spec.weight}. "
            f"Set `{_KEY}.combined_weights` to `true` for complete weights, or `false` for factors."
        )
    return is_combined
