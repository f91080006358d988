"""Fill a table's missing values from a model, given the other values in each row."""

from typing import Any

import numpy as np
import pandas as pd

from stagewise.errors import InputError
from stagewise.missing_levels import MISSING_LEVELS
from stagewise.trees.data.dataset import require_columns
from stagewise.trees.model.completion import complete_rows
from stagewise.trees.model.distribution import UNKNOWN
from stagewise.trees.model.prediction import get_completion_limit
from stagewise.trees.model.staged_tree import Model


def impute_table(model: Model, table: pd.DataFrame, seed: int | None) -> pd.DataFrame:
    """Return a copy of `table` with the most probable answers, or with one draw under `seed`."""
    require_columns(table, model.variables)
    codes = model.encode_columns(table, model.variables)
    is_missing = {name: table[name].isna() | table[name].isin(MISSING_LEVELS) for name in codes}
    for name, levels in model.levels.items():
        if set(levels) <= set(MISSING_LEVELS):
            raise InputError(f"The model has no answer for {name!r}, so it cannot impute one.")
        codes[name][is_missing[name]] = UNKNOWN
    limit = get_completion_limit(len(table)) if seed is None else 1
    completions = complete_rows(model, codes, limit, seed or 0, excluded_levels=MISSING_LEVELS)
    imputed = table.copy()
    for name, levels in model.levels.items():
        if is_missing[name].any():
            posterior = completions.average_by_row(np.eye(len(levels))[completions.codes[name]])
            answers = pd.Index(levels, dtype=object)[posterior.argmax(axis=1)]
            column = table[name].astype(object).mask(is_missing[name], answers.to_numpy())
            imputed[name] = _restore_dtype(column, table[name])
    return imputed


def _restore_dtype(column: pd.Series[Any], original: pd.Series[Any]) -> pd.Series[Any]:
    """Convert `column` to the dtype of `original`, with new categories if it needs them."""
    if not isinstance(original.dtype, pd.CategoricalDtype):
        return column.infer_objects()
    categories = [level for level in original.cat.categories if level not in MISSING_LEVELS]
    dtype = pd.CategoricalDtype(list(dict.fromkeys([*categories, *column])), original.cat.ordered)
    return column.astype(dtype)
