"""Detection of scales whose direction is reversed relative to a reference wave."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from stagewise.arrays import FloatArray, IndexArray
from stagewise.messages import format_yaml
from stagewise.preprocessing.notices import Notice, ReportNote
from stagewise.preprocessing.recoding import CodedVariable
from stagewise.preprocessing.wave import Wave
from stagewise.schemas.values import NoticeTopic

# Shares indicate a reversal if their total variation distance from the reference exceeds
# _MIN_DISTANCE, and reversing the scale leaves less than _MAX_DISTANCE_RATIO of it.
_MIN_DISTANCE, _MAX_DISTANCE_RATIO = 0.15, 1 / 3
# Correlations indicate a reversal only if it increases that distance by at most this much.
_MAX_DISTANCE_INCREASE = 0.05
# A correlation counts if it exceeds _MIN_CORRELATION and _CRITICAL_Z standard errors.
_MIN_CORRELATION, _CRITICAL_Z = 0.05, 4
_MAX_CORRELATION_ROWS = 100_000


def build_reversal_notices(
    wave: Wave, coded: Mapping[str, CodedVariable], rows: IndexArray, references: Sequence[Wave]
) -> Iterator[Notice]:
    """Report the questions whose value labels, shares or correlations indicate a reversed scale.

    Each is compared with the first of `references` that has it. `rows` holds the index in `coded`
    of each row of `wave`.
    """
    questions = [name for name, variable in wave.variables.items() if not variable.indicator]
    unchecked = set(questions)
    for reference in references:
        common = [name for name in questions if name in reference.variables]
        names = [name for name in common if name in unchecked]
        unchecked -= set(names)
        distances = {
            name: _compute_distances(wave, reference, name, coded[name], rows)
            for name in names
            if wave.variables[name].ordered or _is_binary_or_numeric(coded[name].levels)
        }
        reasons = _detect_reversals(wave, reference, common, distances)
        for name in names:
            expected, actual = reference.label_levels.get(name, {}), coded[name].label_levels
            if any(expected.get(label, level) != level for label, level in actual.items()):
                reasons[name] = "its value labels fall in other levels than"
            if name in reasons:
                yield _build_notice(wave, reference, name, reasons[name], coded[name])


def _detect_reversals(
    wave: Wave, reference: Wave, common: list[str], distances: Mapping[str, tuple[float, float]]
) -> dict[str, str]:
    """Map the reversed variables among `distances` to the evidence, as a phrase of the notice.

    `common` names all questions of both waves, whose correlations are the evidence.
    """
    sample_size = min(int(wave.design["count"].sum()), int(reference.design["count"].sum()))
    threshold = max(_MIN_DISTANCE, _CRITICAL_Z / 2 / np.sqrt(sample_size))
    shifted = [
        name
        for name, (distance, reversed_distance) in distances.items()
        if distance > threshold and reversed_distance < distance * _MAX_DISTANCE_RATIO
    ]
    # Positive where a pair of questions is correlated in the same direction in both waves.
    agreement = _compute_correlations(wave, common) * _compute_correlations(reference, common)
    # A whole battery may be reversed, so agreement among shifted variables is no evidence.
    stable_agreement = agreement.drop(columns=shifted).sum(axis=1)
    reasons = {name: "its shares mirror" for name in shifted if stable_agreement[name] <= 0}
    for name in reasons:
        agreement = _flip_signs(agreement, name)
    increases = {
        name: reversed_distance - distance
        for name, (distance, reversed_distance) in distances.items()
        if reversed_distance <= distance + _MAX_DISTANCE_INCREASE
    }
    while candidates := [name for name in increases if name not in reasons]:
        name = min(candidates, key=lambda name: (agreement[name].sum(), increases[name]))
        if agreement[name].sum() >= -agreement[name].abs().sum() / 2:
            break
        reasons[name] = "its associations with the other answers are the opposite of"
        agreement = _flip_signs(agreement, name)
    return reasons


def _is_binary_or_numeric(levels: Collection[str]) -> bool:
    return len(levels) == 2 or all(level.lstrip("-").isdecimal() for level in levels)


def _compute_distances(
    wave: Wave, reference: Wave, name: str, coded: CodedVariable, rows: IndexArray
) -> tuple[float, float]:
    """Return the total variation distance from the reference shares, as coded and if reversed."""
    codes = wave.get_level_codes(name)
    if coded.reversed_codes is None:
        reversed_codes = np.where(codes < 0, -1, len(coded.levels) - 1 - codes)
    else:
        reversed_codes = coded.reversed_codes[rows]
    expected = _compute_shares(reference, name, reference.get_level_codes(name))
    return (
        np.abs(_compute_shares(wave, name, codes) - expected).sum() / 2,
        np.abs(_compute_shares(wave, name, reversed_codes) - expected).sum() / 2,
    )


def _compute_shares(wave: Wave, name: str, codes: IndexArray) -> FloatArray:
    """Return the weighted share of each level of variable `name`, ignoring missing `codes`."""
    weights = wave.design["weight"] * wave.design["count"]
    totals = np.bincount(codes + 1, weights, len(wave.variables[name].levels) + 1)[1:]
    return np.asarray(totals / (totals.sum() or 1), float)


def _compute_correlations(wave: Wave, names: list[str]) -> pd.DataFrame:
    """Return the Pearson correlations of level indices. Insignificant and diagonal ones are 0."""
    rows = slice(None, None, len(wave.answers) // _MAX_CORRELATION_ROWS + 1)
    counts = wave.design["count"].to_numpy()[rows, None]
    codes = np.column_stack([wave.get_level_codes(name)[rows] for name in names])
    weights = counts * (codes >= 0)
    means = (codes * weights).sum(axis=0) / weights.sum(axis=0).clip(1)
    centred = (codes - means) * np.sqrt(weights)
    scatter = centred.T @ centred
    norms = np.sqrt(scatter.diagonal()).clip(1e-9)
    correlations = scatter / np.outer(norms, norms) - np.eye(len(names)) * (norms > 1e-9)
    threshold = max(_MIN_CORRELATION, _CRITICAL_Z / np.sqrt(counts.sum()))
    return pd.DataFrame(correlations * (np.abs(correlations) > threshold), names, names)


def _flip_signs(agreement: pd.DataFrame, name: str) -> pd.DataFrame:
    """Negate the row and the column `name`, as reversing that variable would."""
    signs = np.where(agreement.index == name, -1, 1)
    return agreement * np.outer(signs, signs)


def _build_notice(
    wave: Wave, reference: Wave, name: str, reason: str, coded: CodedVariable
) -> Notice:
    swaps = ", ".join(f"{old}: {new}" for old, new in coded.reversal_recode.items() if old != new)
    fix = f"add `recode: {{{format_yaml(name)}: {{{swaps}}}}}`" if swaps else "add a `recode`"
    message = (
        f"The scale of {name} looks reversed in wave {wave.name}: {reason} those of wave "
        f"{reference.name}. Check the questionnaire before trusting any change in it. If it is "
        f"reversed, {fix} under survey.waves.{wave.name}."
    )
    note = ReportNote(NoticeTopic.REVERSED_SCALE, [name])
    return Notice("reversed_scale", message, name, prominent=True, note=note)
