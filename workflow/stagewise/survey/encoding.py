"""Integer codes for the levels of a wave's variables, with a code for a missing value."""

from functools import cached_property

import numpy as np

from stagewise.arrays import BoolArray, IndexArray
from stagewise.preprocessing.wave import Wave


class LevelEncoding:
    """A variable with k levels has the codes 0 to k.

    A missing value has code k, unless the variable declares its missing level among the k.
    """

    def __init__(self, wave: Wave) -> None:
        self._wave = wave

    @cached_property
    def codes(self) -> dict[str, IndexArray]:
        """Each variable's code in each row."""
        codes = {}
        for name, variable in self._wave.variables.items():
            missing_code = (*variable.levels, variable.missing_level).index(variable.missing_level)
            column = self._wave.answers[name].cat.codes.to_numpy()
            codes[name] = np.where(column < 0, np.int8(missing_code), column)
        return codes

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """Each variable's levels, with the missing level if it occurs and the model has it."""
        keeps_missing = self._wave.design["modelled"].all()
        return {
            name: (*variable.levels, variable.missing_level)
            if keeps_missing
            and not variable.imputed
            and self.codes[name].max() == len(variable.levels)
            else variable.levels
            for name, variable in self._wave.variables.items()
        }

    def count_codes(self, name: str) -> int:
        return len(self._wave.variables[name].levels) + 1

    def get_answer_mask(self, name: str) -> BoolArray:
        """Return a mask over the codes of `name` that is false for a missing value."""
        variable = self._wave.variables[name]
        return np.array([level != variable.missing_level for level in variable.levels] + [False])
