"""The representation of replicate weights in the columns of `Wave.design`.

The column `replicate_K` has replicate K's weights divided by `weight`. These factors stay valid
when `weight` is rescaled. The categorical column `replicate_formula` has one value, which is a
`VarianceFormula` as JSON. Any selection of the frame's rows is therefore self-contained.
"""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from stagewise.arrays import FloatArray

_PREFIX = "replicate_"
_FORMULA_COLUMN = f"{_PREFIX}formula"


class VarianceFormula(BaseModel, frozen=True):
    """A variance is the sum of `coefficients` times the replicates' squared deviations.

    Deviations are from the full sample's estimate if `mse`, and else from the replicates' mean.
    """

    coefficients: tuple[float, ...]
    mse: bool
    df: float


def encode_replicates(factors: FloatArray, formula: VarianceFormula) -> pd.DataFrame:
    """Return the design columns for `factors`, of shape (rows, replicates)."""
    frame = pd.DataFrame(factors).add_prefix(_PREFIX)
    categories = pd.Index([formula.model_dump_json()])
    frame[_FORMULA_COLUMN] = pd.Categorical.from_codes(np.zeros(len(frame), np.int8), categories)
    return frame


def decode_replicates(design: pd.DataFrame) -> tuple[FloatArray, VarianceFormula] | None:
    """Return the arguments of `encode_replicates`, or None if `design` has no replicates."""
    if _FORMULA_COLUMN not in design or design.empty:
        return None
    formula = VarianceFormula.model_validate_json(design[_FORMULA_COLUMN].iloc[0])
    columns = [name for name in list_replicate_columns(design) if name != _FORMULA_COLUMN]
    return design[columns].to_numpy(np.float64), formula


def list_replicate_columns(design: pd.DataFrame) -> list[str]:
    """Return the columns of `design` that `encode_replicates` created."""
    return [name for name in design.columns if name.startswith(_PREFIX)]
