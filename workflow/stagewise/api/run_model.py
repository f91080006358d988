"""A run's model, which accepts the run's respondents as they were before pooling."""

from typing import TYPE_CHECKING, Self, override

import pandas as pd

from stagewise.api.model import StagedTree
from stagewise.arguments import validate_arguments

if TYPE_CHECKING:
    from stagewise.survey.respondent_table import ModelRecoding


class RunModel(StagedTree):
    """A `StagedTree` that recodes a table as the run recoded the sample that it was fitted to."""

    _recoding: ModelRecoding

    @classmethod
    def _from_run(cls, model: StagedTree, recoding: ModelRecoding) -> Self:
        run_model = cls._from_model(model)
        run_model._recoding = recoding
        return run_model

    @override
    @validate_arguments
    def score(
        self, table: pd.DataFrame, weight: str | None = None, count: str | None = None
    ) -> float:
        is_in_sample = table.filter(self._recoding["required_variables"]).notna().all(axis=1)
        return super().score(self._recode_levels(table[is_in_sample.to_numpy()]), weight, count)

    @override
    @validate_arguments
    def predict_proba(self, table: pd.DataFrame, target: str) -> pd.DataFrame:
        return super().predict_proba(self._recode_levels(table), target)

    def _recode_levels(self, table: pd.DataFrame) -> pd.DataFrame:
        """Replace each pooled level by its host, and NaN by a missing level that the model has."""
        table = table.copy(deep=False)
        for name, missing_level in self._recoding["missing_levels"].items():
            if name in table:
                hosts = self._recoding["host_levels"].get(name, {})
                codes, values = pd.factorize(table[name])
                levels = [hosts.get(str(value), value) for value in values]
                # A missing value has the code -1, which selects the last entry.
                levels.append(missing_level if missing_level in self.levels[name] else None)
                table[name] = pd.Categorical(levels).take(codes)
        return table
