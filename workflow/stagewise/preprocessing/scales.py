"""Heuristics that recognize ordinal and rating scales by their level names.

The vocabulary covers English, German, French, Spanish and Italian, transliterated to ASCII.
"""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from anyascii import anyascii

from stagewise.readers.spelling import casefold_label


def _compile_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


_SATISFIED = r"satisf(ied|actory|ait\w*|aisant\w*|ech[oa]s?)|soddisfatt\w|zufrieden"
_WORST = r"worst|lowest|terrible|awful|unacceptable|pesim[oa]|pessim[oa]"
_BEST = r"best|highest|excel+ente?|eccellente|outstanding|ausgezeichnet|hervorragend|ottim[oa]"
_NEGATIVE = _compile_words(
    rf"{_WORST}|low|worse|bad|poor|negative|difficult|below average|dis(agree|trust)|desacuerdo"
    rf"|(dis|un|in)({_SATISFIED})|un(happy|likely|important|wichtig|wahrscheinlich)|improbable"
    r"|schlecht(er)?|mauvaise?|mal[oa]|scars[oa]|(des|dis)accordo?|lehne"
)
_POSITIVE = _compile_words(
    rf"{_BEST}|{_SATISFIED}|high|better|good|easy|above average|agree|trust|happy|likely|positive"
    r"|importante?|probable|gut|besser|wichtig|wahrscheinlich|(stimme|trifft)\b.* zu|bon(ne)?"
    r"|d'accordo?|buen[oa]|de acuerdo|buon[oa]"
)
_NEUTRAL = _compile_words(
    r"neither|neutral|neutre|undecided|weder|teils|ni .* ni|ne .* ne|^no (impact|change|effect)"
    r"|^(fair|average|ok(ay)?|fine|acceptable|medium|middling|moderate|(about )?(the )?same"
    r"|mittel\w*|moyen(ne)?|regular)$"
)
_NEGATION = _compile_words(r"not|\w+n't|dont|non?(?= \w)|nicht|pas|nada|per (niente|nulla)")
# "Not very satisfied" and "poco satisfecho" are mildly negative.
_WEAK_NEGATION = _compile_words(
    r"not (very|so|too|really)|nicht (sehr|so)|pas tres|weniger|(?<!un )(peu|poco)"
)
# The first match gives a label's intensity, which is otherwise 1.
_INTENSITIES = {
    _compile_words(
        rf"{_WORST}|{_BEST}|extremely|completely|totally|at all|uberhaupt|gar|voll\w*|ausserst"
        r"|du tout|tout a fait|totalmente|nada|per (niente|nulla)"
    ): 3.0,
    _compile_words(r"very|strongly|much|sehr|tres|muy|molto"): 2.0,
    _compile_words(r"moderately|fairly|quite|mostly|ziemlich|assez|bastante|abbastanza"): 0.75,
    _compile_words(r"somewhat|tend|rather|eher|plutot|algo"): 0.5,
    _compile_words(r"slightly|a little|etwas|un (peu|poco)"): 0.25,
}
# Each sequence lists patterns for whole labels in ascending order.
_YES_NO = ("no|false|nein|non", "maybe|vielleicht", "yes|true|ja|oui|si")
_SEQUENCES = (
    _YES_NO,
    ("definitely not?", "probably not?", "maybe|might or might not", "probably( yes)?",
     "definitely( yes)?"),
    ("never|nie(mals)?|jamais|nunca|mai", "almost never(/never)?|hardly ever|very rarely",
     "rarely|seldom|selten|rarement|rara vez|raramente", "occasionally|from time to time",
     "sometimes|manchmal|gelegentlich|parfois|a veces|a volte", "about half the time",
     "often|frequently|oft|haufig|souvent|a menudo|spesso", "very often|sehr oft",
     "usually|most of the time|meistens", "almost always", "always|immer|toujours|si?empre"),
    ("never", "yearly|once a year", "less often|less than (monthly|once a month)",
     "monthly|once a month", "(a few|several) times a month", "weekly|once a week",
     "(a few|several) times a week", "daily|every day"),
    ("not at all|none( at all)?", "very little", "a little|slightly", "some(what)?",
     "moderately|a moderate amount", "quite a (bit|lot)", "a lot|very( much)?",
     "a great deal|extremely|completely"),
    ("detractors?", "passives?", "promoters?"),
)  # fmt: skip
_RANGE = re.compile(
    r"(?:aged? )?(?:(?P<below>under|below|less than|fewer than|up to"
    r"|unter|bis|moins de|<=?)"
    r"|(?P<above>over|above|more than|uber|ab|plus de|>=?))? ?(?:\$|eur|ps|gbp)? ?"
    r"(?P<number>\d+(?:\.\d+)?)(?P<thousands>k\b)?"
    r"(?P<span> ?(?:-|to|bis|a) ?\D{0,4}\d| ?\+"
    r"|.*\b(?:or|and|oder|und|ou|et) \w+$)?"
)
_LOW_QUANTITY = re.compile(r"\b(never|rarely|none|small|rural|few|short|young)\b")
_HIGH_QUANTITY = re.compile(
    r"\b(always|often|daily|every day|most|large|urban|city|many|long|old)\b"
)
_NUMBER = re.compile(r"(?<![\w.])-?\d+(\.\d+)?")


def score_label(label: str) -> float | None:
    """Return how favourable `label` is, from -3 to 3, or None if it is not an evaluation."""
    if _NEUTRAL.search(text := _normalize_label(label)):
        return 0.0
    negative = _NEGATIVE.search(text)
    if not (match := negative or _POSITIVE.search(text)):
        return None
    sign = -1 if negative else 1
    # A later negation belongs to another clause, as in "Good, no problems".
    if _WEAK_NEGATION.search(text, endpos=match.end()):
        return -sign * 0.5
    intensity = next((value for words, value in _INTENSITIES.items() if words.search(text)), 1.0)
    if _NEGATION.search(text, endpos=match.end()):
        return 0.25 if negative else -intensity
    return sign * intensity


def get_polarity(label: str) -> int:
    """Return -1 for a label such as `Poor`, 1 for one such as `Very satisfied`, and otherwise 0."""
    score = score_label(label) or 0
    return (score > 0) - (score < 0)


def sort_levels(levels: Sequence[str]) -> list[str] | None:
    """Return `levels` from the worst or least, or None unless their names determine every rank."""
    scorers: list[Callable[[str], float | None]] = [score_label]
    scorers += [partial(_find_rank, sequence) for sequence in _SEQUENCES]
    if any(map(is_range, levels)):
        scorers.append(_score_range)
    for scorer in scorers:
        by_score = {score: level for level in levels if (score := scorer(level)) is not None}
        if len(by_score) == len(levels):
            return [by_score[score] for score in sorted(by_score)]
    return None


def is_range(label: str) -> bool:
    """Return whether `label` is a numeric interval, such as `18-39`, `Under 18` or `65+`."""
    match = _match_range(label)
    return bool(match and (match["below"] or match["above"] or match["span"]))


def is_yes_no(levels: Sequence[str]) -> bool:
    return all(_find_rank(_YES_NO, level) is not None for level in levels)


def _normalize_label(label: str) -> str:
    return anyascii(casefold_label(label)).lower()


def _find_rank(sequence: Sequence[str], label: str) -> int | None:
    text = _normalize_label(label)
    return next((rank for rank, words in enumerate(sequence) if re.fullmatch(words, text)), None)


def _match_range(label: str) -> re.Match[str] | None:
    return _RANGE.match(re.sub(r"(?<=\d)[,.' ](?=\d{3}\b)", "", _normalize_label(label)))


def _score_range(label: str) -> float | None:
    """Return the first bound of the interval `label`, offset so that an open end sorts outside."""
    if not (match := _match_range(label)):
        return None
    offset = 1e-3 * (bool(match["above"]) - bool(match["below"]))
    return float(match["number"]) * (1000 if match["thousands"] else 1) + offset


def has_ordinal_names(levels: Sequence[str]) -> bool:
    """Return whether `levels` end in opposite poles, or contain monotonic numbers."""
    ends = [casefold_label(levels[0]), casefold_label(levels[-1])]
    if get_polarity(ends[0]) * get_polarity(ends[1]) < 0:
        return True
    if any(_LOW_QUANTITY.search(a) and _HIGH_QUANTITY.search(b) for a, b in (ends, ends[::-1])):
        return True
    matches = map(_NUMBER.search, levels)
    return _is_monotonic([[float(match[0])] if match else [] for match in matches])


def is_scale(levels: Mapping[str, Sequence[str]]) -> bool:
    """Return whether declared `levels` are ordinal, by their names or their numeric raw values."""
    codes = [list(map(float, filter(_NUMBER.fullmatch, values))) for values in levels.values()]
    return has_ordinal_names(list(levels)) or _is_monotonic(codes)


def is_rating(levels: Sequence[str]) -> bool:
    """Return whether `levels` run from negative to positive, or are at least four numbers."""
    is_numeric = len(levels) > 3 and all(_NUMBER.fullmatch(level) for level in levels)
    return is_numeric or get_polarity(levels[0]) < 0 < get_polarity(levels[-1])


def _is_monotonic(groups: Sequence[Sequence[float]]) -> bool:
    """Return whether two or more non-empty `groups` ascend or descend without interleaving."""
    if len(groups) < 2 or not all(groups):
        return False
    pairs = list(itertools.pairwise(groups))
    return all(max(a) <= min(b) for a, b in pairs) or all(min(a) >= max(b) for a, b in pairs)
