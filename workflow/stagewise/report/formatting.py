"""Text formatting of numbers, lists and labels, in the active language."""

import math
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import partial

from anyascii import anyascii
from babel.lists import format_list
from babel.numbers import format_decimal

from stagewise.geography.countries import find_country_code, get_country_name, to_iso_code
from stagewise.i18n import _, get_language, ngettext

MINUS = "\N{MINUS SIGN}"
_NAN_TEXT = "\N{EN DASH}"
# These characters are invalid in XML, and therefore in SVG.
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")


def format_number(value: float, decimals: int = 0, *, signed: bool = False) -> str:
    """Format `value` with thousands separators. A value that rounds to zero has no sign."""
    if math.isnan(value):
        return _NAN_TEXT
    rounded = Decimal(f"{abs(value):.{decimals}f}")
    digits = format_decimal(rounded, f"#,##{0:.{decimals}f}", get_language().locale)
    if round(value, decimals) == 0:
        return digits
    return (MINUS if value < 0 else "+" if signed else "") + digits


def format_percent(share: float, decimals: int = 1) -> str:
    if math.isnan(share):
        return _NAN_TEXT
    pattern = get_language().locale.percent_formats[None]
    return f"{pattern.prefix[0]}{format_number(100 * share, decimals)}{pattern.suffix[0]}"


def format_points(difference: float, *, signed: bool = False) -> str:
    """Format a difference of shares in percentage points, without the unit."""
    return format_number(100 * difference, 1, signed=signed)


def format_contrast(difference: float, *, signed: bool = False) -> str:
    """Format a difference between groups in whole percentage points, without the unit."""
    return format_number(100 * difference, signed=signed)


def format_contrast_with_unit(difference: float) -> str:
    points = format_contrast(difference)
    return ngettext("{points} point", "{points} points", abs(100 * difference), points=points)


def format_group_share(share: float) -> str:
    """Format a whole percentage. Only the shares of the full sample have a decimal."""
    return format_percent(share, 0)


def format_range(format_bound: Callable[[float], str], low: float, high: float) -> str:
    if math.isnan(low + high):
        return ""
    return _("{low} to {high}", low=format_bound(low), high=format_bound(high))


format_percent_range = partial(format_range, format_percent)
format_points_range = partial(format_range, format_points)
format_contrast_range = partial(format_range, format_contrast)
format_group_range = partial(format_range, format_group_share)


def format_group_size(share: float) -> str:
    return format_group_share(share) if share else _("under {limit}", limit=format_percent(0.01, 0))


def format_group_base(base: float) -> str:
    """Format a `base` that disclosure control has rounded to a multiple of ten."""
    return _("about {number}", number=format_number(base)) if base else _("under {limit}", limit=5)


def format_bar_shares(shares: Sequence[float]) -> list[str]:
    """Format `shares` at the precision they were rounded to, which avoids double rounding."""
    decimals = int(any(round(share, 2) != share for share in shares))
    return [format_percent(share, decimals) for share in shares]


def format_indicator_value(value: float) -> str:
    """Format a value of unknown scale: an integer from 100, otherwise 3 significant digits."""
    if math.isnan(value) or abs(value) >= 100:
        return format_number(value)
    return format_significant(value, 3)


def format_significant(value: float, digit_count: int) -> str:
    """Format `value` with at most `digit_count` significant digits, and no exponent."""
    rounded = Decimal(f"{value:.{digit_count}g}")
    return format_number(float(rounded), max(0, -int(rounded.as_tuple().exponent)))


def format_count(count: float, singular: str, plural: str = "") -> str:
    """Count a noun of a study's own template. The bundled text uses `ngettext`."""
    return f"{format_number(count)} {singular if count == 1 else plural or singular + 's'}"


def format_answer_count(count: float) -> str:
    return ngettext("{count} answer", "{count} answers", count)


def capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def quote(text: str) -> str:
    return _("“{text}”", text=text)


def format_labelled(label: str, text: str) -> str:
    return _("{label}: {text}", label=label, text=text)


def format_country_name(code: str) -> str:
    """Return the name of the country with Eurostat's `code`, or `code` if there is none."""
    return str(get_language().locale.territories.get(to_iso_code(code), code))


def translate_country_name(name: str) -> str:
    """Translate a country's English `name` in a table. The name of a region is unchanged."""
    code = find_country_code(name)
    return format_country_name(code) if code and get_country_name(code) == name else name


def get_sort_key(text: str) -> str:
    """Order names alphabetically, whatever their case and accents."""
    return anyascii(text).casefold()


def join_words(items: Iterable[str], conjunction: str = "and", limit: int | None = None) -> str:
    """Join `items` as "a, b and c". Two or more items beyond `limit` become "N more"."""
    words = list(items)
    if limit is not None and len(words) > limit + 1:
        words = [*words[:limit], ngettext("{count} more", "{count} more", len(words) - limit)]
    return format_list(words, "or" if conjunction == "or" else "standard", get_language().locale)


def join_sentences(*sentences: str) -> str:
    """Join the `sentences` that are not empty."""
    return " ".join(filter(None, sentences))


def wrap_text(text: str, width: int, max_lines: int = 3) -> list[str]:
    """Wrap `text` into at most `max_lines` lines of `width` characters.

    Longer text is elided in the middle, because the questions of a battery differ at their ends.
    """
    printable = _CONTROL_CHARACTERS.sub(" ", text)
    lines, half = _wrap_words(printable, width), min(len(printable), width * max_lines) // 2
    while len(lines) > max_lines and half:
        lines = _wrap_words(f"{printable[: half - 1]}…{printable[-half:]}", width)
        half -= 1
    return lines or [" "]


def _wrap_words(text: str, width: int) -> list[str]:
    """Wrap `text`. A Latin, Greek or Cyrillic word longer than `width` is split with hyphens."""

    def split_word(word: re.Match[str]) -> str:
        part_count = math.ceil(len(word[0]) / max(1, width - 1))
        return "- ".join(textwrap.wrap(word[0], math.ceil(len(word[0]) / part_count)))

    return textwrap.wrap(re.sub(rf"[!-,.-\u052f]{{{width + 1},}}", split_word, text), width)


def slugify(text: str) -> str:
    """Reduce `text` to characters that are safe in a file name and in an element id."""
    return re.sub(r"[^a-z0-9]+", "-", anyascii(text).lower()).strip("-")[:60].strip("-")
