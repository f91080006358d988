"""Parsing of a cell into a number and status flags, in the notations of statistical offices."""

import re

from stagewise.i18n import N_
from stagewise.readers.numbers import MISSING_VALUE_PATTERN
from stagewise.readers.spelling import normalize_whitespace

FLAG_DESCRIPTIONS = {
    # Translators: This and the next twelve are the flags that Eurostat puts on a figure.
    "b": N_("break in series"),
    "c": N_("confidential"),
    "d": N_("definition differs"),
    "e": N_("estimated"),
    "f": N_("forecast"),
    "i": N_("imputed"),
    "m": N_("cannot exist"),
    "n": N_("not significant"),
    "p": N_("provisional"),
    "r": N_("revised"),
    "s": N_("Eurostat estimate"),
    "u": N_("low reliability"),
    "z": N_("not applicable"),
}
_MISSING = re.compile(rf"[\W_]*|[xc]|none|#div/0!|#value!|{MISSING_VALUE_PATTERN}", re.IGNORECASE)
# Eurostat's flags follow a space, and its confidentiality status an `@` or a `|`.
_FLAGGED = re.compile(r"(?P<number>.*?)(?: | ?\()(?P<flags>[b-fimnprsuz]{0,5}[|@]{0,2}[CNP]?)\)?")
# In other sources, letters after a number may be a unit or multiplier, such as `m`, `bn` or `eur`.
_UNAMBIGUOUS_FLAGS = re.compile(r"(b?c?d?e?f?p?r?s?u?z?|n)([|@]*[CNP])?")
# The shorthand of the UK's official statistics, such as `[x]`, `12.3 [p]` and `7 [note 2]`.
_SHORTHAND = re.compile(r" ?\[([^\]]*)\]")
_SHORTHAND_FLAGS = set("bcefpruz")
_DECIMAL = re.compile(r"-?\d*[.,]\d+")


def split_cell(cell: str, is_eurostat: bool) -> tuple[str, str]:
    """Return the number in `cell` as text (empty if missing), and its flags."""
    text, flags = normalize_whitespace(cell).rstrip("*"), ""
    if tags := [tag.lower() for tag in _SHORTHAND.findall(text) if not _DECIMAL.fullmatch(tag)]:
        flags = "".join(_SHORTHAND_FLAGS.intersection(re.split(r"\W+", " ".join(tags))))
        text = _SHORTHAND.sub("", text)
        if not text and tags[0] in ("low", "k"):
            return "0", "n"
    if match := re.fullmatch(r"\(+([^()]*\d[^()]*)\)+", text):
        # Destatis and the Swiss office put a figure of limited reliability in brackets.
        text, flags = match[1].strip(), f"{flags}u"
    elif match := _FLAGGED.fullmatch(text):
        has_number = bool(re.search(r"\d", match["number"]))
        if is_eurostat or not has_number or _UNAMBIGUOUS_FLAGS.fullmatch(match["flags"]):
            text, flags = match["number"], flags + parse_flags(match["flags"])
    return "" if _MISSING.fullmatch(text) else text, flags


def parse_flags(text: str) -> str:
    """Return the flag letters in a `text` of the form `flags[@status]`. Free text has none."""
    flags, _, status = re.sub(r"[():,\s]", "", text.replace("|", "@")).partition("@")
    letters = flags.lower() if set(flags.lower()) <= set(FLAG_DESCRIPTIONS) else ""
    # C, N and P all mean confidential. F means free for publication.
    return letters + "c" * (status.strip("@").upper() in ("C", "N", "P"))
