"""Detection of the labels and reserved codes that questionnaires use for item nonresponse."""

import re

import numpy as np
from numpy.typing import NDArray

from stagewise.arrays import FloatArray, IndexArray
from stagewise.readers.numbers import MISSING_VALUE_PATTERN
from stagewise.readers.spelling import casefold_label

_NONRESPONSE = re.compile(
    rf"(dk|dk ?/ ?na|{MISSING_VALUE_PATTERN}|\.[a-z]|-+|\?|blank|missing|unknown|no opinion"
    r"|not (applicable|asked|stated|answered|available|sure)|weiß nicht|keine angabe|k\.a\.?|nsp"
    r"|weiss nicht|ne sait pas|sans réponse|no sabe|no contesta|ns ?/ ?nc|non so|non risponde"
    r"|does not apply|(never|not|did not|didn't|have not|haven't) used?( it)?)( ?[(-].*)?"
    r"|(don'?t know|do not know|can'?t (say|choose)|refus|no (answer|response)|inap|prefer not).*"
)
# Such as 8, 77, 98, 999, 99.9 and 9997.
_RESERVED_NUMBER = re.compile(r"([6-9])\1*|9+[5-8]|99+[0-4]|9{2,}\.9+")
# A code at the end of a scale is this many times as frequent as the values before it.
_SPIKE_RATIO = 5
_MAX_NEGATIVE_CODE_COUNT = 3
# Beside codes up to this, any number of negative codes is nonresponse, unless they adjoin them.
_MAX_SCALE_CODE = 11


def is_nonresponse(text: str) -> bool:
    """Return whether `text` is a label such as "Don't know" or "Refusal"."""
    return bool(_NONRESPONSE.fullmatch(casefold_label(text)))


def is_reserved_number(number: float) -> bool:
    """Return whether `number` has the form of a missing-value code, such as 99 or -8."""
    return bool(_RESERVED_NUMBER.fullmatch(f"{abs(number):.12g}"))


def find_reserved_codes(numbers: FloatArray, counts: IndexArray) -> list[float]:
    """Return the likely missing-value codes beyond the ends of the scale of `numbers`.

    `counts` holds the row count of each number.
    """
    is_number = ~np.isnan(numbers)
    values, indices = np.unique(numbers[is_number], return_inverse=True)
    frequencies = np.bincount(indices, counts[is_number], len(values))
    codes = _find_upper_codes(values, frequencies)
    negative, scale = values[values < 0], values[(values >= 0) & ~np.isin(values, codes)]
    if len(negative) and len(scale) > 1 and (negative % 1 == 0).all():
        # -1 is a code beside 1 to 5 or 0 to 10, and an answer beside 0 and 1.
        is_symmetric = -negative[0] == scale[-1] or (
            len(scale) <= len(negative) + 2 and scale[0] == 0
        )
        has_gap = scale[0] > 0 or len(negative) < -negative[0]
        is_detached = (scale[0] > 1 or (has_gap and scale[-1] <= _MAX_SCALE_CODE)) and all(
            value > -10 or is_reserved_number(value) for value in negative
        )
        has_few_negatives = len(negative) <= _MAX_NEGATIVE_CODE_COUNT
        if (has_few_negatives or is_detached) and not (is_symmetric and negative[-1] == -1):
            return [*negative.tolist(), *codes]
    return [-c for c in _find_upper_codes(-values[::-1], frequencies[::-1]) if c > 0] + codes


def _find_upper_codes(values: FloatArray, frequencies: NDArray[np.number]) -> list[float]:
    """Return the reserved numbers that end the sorted `values` after a jump."""
    codes: list[float] = []
    for index in range(len(values) - 1, 1, -1):
        value, previous = values[index], values[index - 1]
        if not is_reserved_number(value):
            break
        # Beside 77 and 88, a 9 that closely follows the categories is one of them.
        if codes and value < 10 < codes[0] and value - previous <= 2:
            break
        is_spike = frequencies[index] >= _SPIKE_RATIO * frequencies[:index][-5:].mean()
        if value > previous + 1 and (value > 1.25 * previous or (is_spike and index > 10)):
            codes = values[index:].tolist()
    return codes
