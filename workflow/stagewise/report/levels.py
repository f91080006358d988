"""Translate the names that Stagewise gives to levels, such as "4 or 5" and "No answer".

The tables and the model are translated as they enter the report, so that each level has one name.
"""

import re

import pandas as pd

from stagewise.disclosure.tables import RARE_LEVEL_LABEL
from stagewise.i18n import N_, _, get_language, pgettext
from stagewise.missing_levels import NO_ANSWER, NO_DATA
from stagewise.name_lists import join_names, split_names
from stagewise.report.formatting import format_number, join_words

_LEVEL_COLUMNS = [
    *["level", "outcome_level", "model_level", "level_1", "level_2", "from_level", "to_level"],
    "group",
]
_ALTERNATIVES_COLUMNS = ["answers", "favourable"]
_LEVEL_LIST_COLUMNS = ["higher_than", "context_levels", "other_levels"]
_NUMBER = r"-?\d+(?:\.\d+)?"
_RANGE_PATTERNS = {
    message: re.compile(message.format(low=f"(?P<low>{_NUMBER})", high=f"(?P<high>{_NUMBER})"))
    for message in (
        N_("{low} or {high}"),
        N_("{low} to {high}"),
        N_("{low} to under {high}"),
        N_("Under {high}"),
        N_("{low} or more"),
    )
}


def translate_level(level: str) -> str:
    """Return the name of `level` in the active language. A name of the user's is unchanged."""
    names = {
        # Translators: Keep the result in parentheses, so that it differs from any real answer.
        NO_ANSWER: pgettext("level", "No answer"),
        # Translators: Keep the result in parentheses, so that it differs from any real answer.
        NO_DATA: pgettext("level", "No data"),
        RARE_LEVEL_LABEL: pgettext("level", "a rare answer"),
        "Detractors": pgettext("level", "Detractors"),
        "Passives": pgettext("level", "Passives"),
        "Promoters": pgettext("level", "Promoters"),
        "All": pgettext("level", "All"),
    }
    if level in names:
        return names[level]
    if (host := level.removesuffix(f" or {RARE_LEVEL_LABEL}")) != level:
        return join_words([translate_level(host), names[RARE_LEVEL_LABEL]], "or")
    for message, pattern in _RANGE_PATTERNS.items():
        if match := pattern.fullmatch(level):
            return _(message, **{end: _localize(text) for end, text in match.groupdict().items()})
    return level


def _localize(number: str) -> str:
    """Change only the decimal mark of `number`, which may be a year."""
    return number.replace(".", format_number(0, 1)[1])


def is_missing_level(level: str) -> bool:
    """Return whether a translated `level` stands for a missing value."""
    return level in (translate_level(NO_ANSWER), translate_level(NO_DATA))


def translate_level_columns(table: pd.DataFrame) -> pd.DataFrame:
    if get_language().is_source:
        return table
    translators = {
        **dict.fromkeys(_LEVEL_COLUMNS, translate_level),
        **dict.fromkeys(_ALTERNATIVES_COLUMNS, _translate_alternatives),
        **dict.fromkeys(_LEVEL_LIST_COLUMNS, _translate_level_list),
    }
    columns = {
        name: table[name].replace({text: translate(text) for text in table[name].dropna().unique()})
        for name, translate in translators.items()
        if name in table
    }
    return table.assign(**columns)


def _translate_alternatives(text: str) -> str:
    """Translate one level, or several that are joined by "or"."""
    if (translation := translate_level(text)) != text:
        return translation
    return join_words(map(translate_level, text.split(" or ")), "or")


def _translate_level_list(names: str) -> str:
    return join_names(map(translate_level, split_names(names)))
