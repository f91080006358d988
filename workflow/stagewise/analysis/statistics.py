"""The one-number summaries of a question. Each is the mean of a score for every respondent."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from stagewise.arrays import FloatArray
from stagewise.config.scales import BOX_SIZES, format_points, score_points, select_box
from stagewise.preprocessing.wave import Variable, Wave
from stagewise.schemas.values import Measure

# Maps each outcome to its headline level, or to None for its last level.
type HeadlineLevels = Mapping[str, str | None]


class Statistic(NamedTuple):
    """A `measure` of a `variable`. Only `Measure.LEVEL` has a `level`."""

    variable: str
    measure: Measure
    level: str = ""

    @property
    def is_share(self) -> bool:
        return self.measure not in (Measure.MEAN, Measure.NPS)

    def score_rows(self, wave: Wave) -> FloatArray:
        """Return each row's score, or NaN if it has no answer."""
        variable = wave.variables[self.variable]
        if self.measure in variable.measures:
            codes = wave.point_codes[self.variable].to_numpy()
            scores = score_points(self.measure, variable.points)
        else:
            codes = wave.get_level_codes(self.variable)
            scores = [float(level in self._list_levels(variable)) for level in variable.levels]
        return np.append(scores, np.nan)[codes]

    def get_limits(self, wave: Wave) -> tuple[float, float]:
        """Return the smallest possible score and the largest."""
        points = wave.variables[self.variable].points
        scores = [0.0, 1.0] if self.is_share else score_points(self.measure, points)
        return min(scores), max(scores)

    def get_range(self, wave: Wave) -> float:
        return float(np.ptp(self.get_limits(wave)))

    def describe_answers(self, variable: Variable) -> str:
        """Name the answers that a share counts, by their levels if each point is a named one."""
        if self.measure not in BOX_SIZES:
            return " or ".join(self._list_levels(variable)) if self.is_share else ""
        has_names = not all(level.lstrip("-").isdecimal() for level in variable.levels)
        if has_names and len(variable.points) == len(variable.levels):
            return " or ".join(select_box(self.measure, variable.levels))
        return format_points(select_box(self.measure, variable.points))

    def _list_levels(self, variable: Variable) -> tuple[str, ...]:
        return variable.favourable if self.measure == Measure.FAVOURABLE else (self.level,)


class Mention(NamedTuple):
    """The share who mention a `choice` of a multiple-response `question_set`."""

    question_set: str
    choice: str

    @property
    def is_share(self) -> bool:
        return True

    def score_rows(self, wave: Wave) -> FloatArray:
        return wave.mentions[self.question_set][self.choice].to_numpy(np.float64)

    def get_range(self, wave: Wave) -> float:
        return 1.0


def list_statistics(variable: Variable, headline_levels: HeadlineLevels) -> list[Statistic]:
    """Return the measures of `variable`. Without any, an outcome or a rating has one share."""
    if variable.measures:
        return [Statistic(variable.name, measure) for measure in variable.measures]
    if variable.name in headline_levels:
        level = headline_levels[variable.name] or variable.levels[-1]
        return [Statistic(variable.name, Measure.LEVEL, level)]
    return [Statistic(variable.name, Measure.FAVOURABLE)] if variable.rating else []
