"""Changes to the respondents' answers. A missing answer always stays as it is."""

from collections.abc import Iterable, Mapping

import numpy as np

from stagewise.arrays import CodeArray, IndexArray
from stagewise.modeling.response.sample import ResponseSample

# Maps a regressor's index to the new code of each of its codes.
type Intervention = Mapping[int, CodeArray]


def apply_intervention(intervention: Intervention, codes: CodeArray) -> CodeArray:
    """Return a copy of `codes` (variables, rows) with the new codes of the changed regressors."""
    new_codes = codes.copy()
    for index, code_map in intervention.items():
        new_codes[index] = code_map[codes[index]]
    return new_codes


def shift_levels(sample: ResponseSample, indices: Iterable[int], step: int) -> Intervention:
    """Move each of the regressors `indices` by `step` levels, up to the end of its scale."""
    return {i: _build_code_map(np.arange(len(sample.regressors[i].levels)) + step) for i in indices}


def fix_level(sample: ResponseSample, index: int, level: str) -> Intervention:
    """Give `level` to everyone who has a value for the regressor `index`."""
    levels = sample.regressors[index].levels
    return {index: _build_code_map(np.full(len(levels), levels.index(level)))}


def _build_code_map(new_codes: IndexArray) -> CodeArray:
    """Clip each level's new code to the scale, and append the code of a missing answer."""
    missing_code = len(new_codes)
    return np.append(new_codes.clip(0, missing_code - 1), missing_code).astype(np.uint8)
