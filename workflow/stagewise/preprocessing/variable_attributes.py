"""Defaults for a variable's `ordered`, `rating`, `composition` and `favourable`."""

import re
from collections.abc import Sequence

from stagewise.config.schema import Study
from stagewise.config.variables import VariableSpec
from stagewise.missing_levels import NO_ANSWER
from stagewise.preprocessing.recoding import CodedVariable
from stagewise.preprocessing.scales import get_polarity, is_rating, is_scale
from stagewise.preprocessing.wave import Variable
from stagewise.readers.spelling import casefold_label
from stagewise.schemas.values import Measure

# A rating battery has at least this many questions with the same levels.
_MIN_BATTERY_SIZE = 3
_ATTITUDE_NAME = re.compile(
    r"\b(satisf|trust|rating|rated|opinion|attitude|agree|expect|outlook|happ[iy]|concern|worr"
    r"|feel|importan|recommend|prefer|intent|support|belie|view|reason)"
)
_DEMOGRAPHIC_NAME = re.compile(
    r"\b(age|agegroup|gender|sex|education|occupation|employment|income|household|marital|children"
    r"|community|urban|residence|resident|nationality|ethnicity|language|disability|region|country"
    r"|area|class|purpose|tenure)\b"
)
_OPINION_LEVEL = re.compile(r"(yes|no|true|false|ja|nein|oui|non|[-\d\s.]+)")


def build_variable(study: Study, name: str, coded: CodedVariable) -> Variable:
    """Return variable `name`, inferring each attribute that the study file leaves unset."""
    spec, levels = study.variables[name], coded.levels
    ordered, rating, composition = spec.ordered, spec.rating, spec.composition
    if ordered is None:
        is_numeric = spec.bin_count or spec.indicator or spec.measures
        ordered = bool(is_numeric or (spec.levels and is_scale(spec.levels)))
    if rating is None:
        questions = (other for other in study.variables.values() if not other.indicator)
        is_battery = sum(q.declared_levels == levels for q in questions) >= _MIN_BATTERY_SIZE
        rating = (
            ordered and not spec.indicator and is_battery and bool(spec.scale or is_rating(levels))
        )
    if composition is None:
        composition = not rating and _is_composition([name, spec.column or ""], levels, ordered)
    ordered, composition = ordered or rating, composition and not spec.indicator
    return Variable(
        name,
        levels,
        ordered,
        spec.group,
        spec.indicator,
        coded.cuts,
        rating,
        composition,
        predictor=name in study.predictors,
        points=spec.points if spec.measures else (),
        measures=spec.measures,
        favourable=tuple(level for level in levels if level in spec.favourable)
        or _list_upper_levels(spec, levels),
        # An indicator is missing for whole regions, which one respondent's answers cannot estimate.
        imputed=study.model.missing == "em" and not spec.indicator and NO_ANSWER not in levels,
    )


def _list_upper_levels(spec: VariableSpec, levels: tuple[str, ...]) -> tuple[str, ...]:
    """Return the promoters, or the levels above the midpoint of the raw scale or of `levels`."""
    if spec.measures[:1] == (Measure.NPS,):
        return levels[-1:]
    upper_points = set(map(str, spec.points[(len(spec.points) + 1) // 2 :] if spec.scale else ()))
    upper = [name for name, raw in (spec.levels or {}).items() if raw and set(raw) <= upper_points]
    return tuple(upper) or levels[(len(levels) + 1) // 2 :]


def _is_composition(names: Sequence[str], levels: Sequence[str], ordered: bool) -> bool:
    """Return whether a variable is a characteristic of the respondent rather than an attitude.

    Its `names` (key and column) take precedence over its `levels`. An ambiguous variable is an
    attitude, since a decomposition must not report attitude change as a composition effect.
    """
    words = " ".join(re.findall(r"[^\W\d_]+", " ".join(map(casefold_label, names))))
    if _ATTITUDE_NAME.search(words):
        return False
    if _DEMOGRAPHIC_NAME.search(words):
        return True
    return not ordered and not any(
        get_polarity(level) or _OPINION_LEVEL.fullmatch(casefold_label(level)) for level in levels
    )
