"""Measure, wrap and shorten text, so that no slide depends on a viewer's autofit."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import matplotlib
from anyascii import anyascii

LINE_SPACING = 1.2
# These characters are invalid in XML, or would break a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
_MEASURED_TYPEFACES = ("Arial", "Helvetica", "Liberation Sans")
# Any other typeface is assumed to be as wide as Verdana, which also covers a viewer's substitute.
_UNKNOWN_REGULAR_STRETCH, _UNKNOWN_BOLD_STRETCH = 1.18, 1.26
_MEASURED_TYPEFACE_STRETCH = 1.03

type ColourRole = Literal["text", "muted", "accent"]


def sanitize_text(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


@cache
def _load_advance_widths(is_bold: bool) -> dict[str, float]:
    """Return Helvetica's ASCII widths in em. Installed fonts would make layouts differ by host."""
    name = "Helvetica-Bold.afm" if is_bold else "Helvetica.afm"
    metrics = Path(matplotlib.get_data_path(), "fonts", "pdfcorefonts", name).read_text("latin-1")
    entries = re.findall(r"^C (\d+) ; WX (\d+)", metrics, re.MULTILINE)
    return {chr(int(code)): int(width) / 1000 for code, width in entries if int(code) < 127}


@cache
def _measure_character(character: str, is_bold: bool) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "…—▲▼△▽":
        return 1
    if character.isalpha() and not unicodedata.name(character, "").startswith("LATIN"):
        return 0.85 if character.isupper() else 0.65
    widths = _load_advance_widths(is_bold)
    return sum(widths.get(letter, 0.6) for letter in anyascii(character))


@dataclass(frozen=True)
class Font:
    """`typeface` only affects measurement: the text itself inherits the theme's."""

    typeface: str
    size: float
    is_bold: bool = False
    colour: ColourRole = "text"
    is_uppercase: bool = False

    @property
    def line_height(self) -> float:
        return LINE_SPACING * self.size

    def resize(self, size: float) -> Font:
        return replace(self, size=size)

    def measure_width(self, text: str) -> float:
        stretch = _UNKNOWN_BOLD_STRETCH if self.is_bold else _UNKNOWN_REGULAR_STRETCH
        if self.typeface in _MEASURED_TYPEFACES:
            stretch = _MEASURED_TYPEFACE_STRETCH
        characters = text.upper() if self.is_uppercase else text
        return stretch * self.size * sum(_measure_character(c, self.is_bold) for c in characters)

    def measure_height(self, text: str, width: float) -> float:
        return self.line_height * len(self.wrap_text(text, width))

    def wrap_text(self, text: str, width: float) -> list[str]:
        """Break `text` at spaces, and inside a word only if it is wider than `width`."""
        lines: list[str] = []
        remaining_width = 0.0
        for word in filter(None, sanitize_text(text).split(" ")):
            if (word_width := self.measure_width(f" {word}")) <= remaining_width:
                lines[-1] += f" {word}"
                remaining_width -= word_width
                continue
            lines.append("")
            remaining_width = width
            for character in word:
                character_width = self.measure_width(character)
                if character_width > remaining_width + 1e-6 and lines[-1]:
                    lines.append("")
                    remaining_width = width
                lines[-1] += character
                remaining_width -= character_width
        return lines

    def shorten_text(self, text: str, width: float, max_lines: int) -> str:
        """Elide the middle of `text` until it fits, keeping whole words and so whole numbers."""
        if len(self.wrap_text(text, width)) <= max_lines:
            return text

        def elide(removed_count: int) -> str:
            half = (len(text) - removed_count) // 2
            head, tail = text[:half], text[len(text) - half :]
            return f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2] or tail}".strip()

        def is_fitting(removed_count: int) -> bool:
            return len(self.wrap_text(elide(removed_count), width)) <= max_lines

        return elide(bisect_left(range(len(text)), True, key=is_fitting))


class Paragraph(NamedTuple):
    text: str
    font: Font
    space_before: float = 0

    def shorten(self, width: float, max_lines: int) -> Paragraph:
        return self._replace(text=self.font.shorten_text(self.text, width, max_lines))

    def fit(self, width: float, height: float, min_size: float) -> Paragraph:
        """Reduce the font size down to `min_size`, and then shorten the text, until it fits."""
        font = self.font
        while font.size > min_size and (
            font.measure_height(self.text, width) > height
            or any(font.measure_width(word) > width for word in self.text.split(" "))
        ):
            font = font.resize(max(min_size, font.size - 1))
        return self._replace(font=font).shorten(width, max(1, int(height / font.line_height)))


def measure_paragraphs(paragraphs: Iterable[Paragraph], width: float) -> float:
    return sum(p.space_before + p.font.measure_height(p.text, width) for p in paragraphs)
