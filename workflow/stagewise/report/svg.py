"""The interface and the SVG post-processing that Matplotlib charts and Graphviz graphs share."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

# Liberation Sans has the metrics of Arial, so text that is measured here fits in most browsers.
FONTS = ("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans")
FONT_FAMILY = ",".join((*FONTS, "sans-serif"))
PNG_DPI = 150
# The smallest font on paper, and the area that print.css leaves for a drawing on an A4 page.
_MIN_PRINT_FONT_POINTS = 7
_PRINT_WIDTH_POINTS, _PRINT_HEIGHT_POINTS = 510, 640


@dataclass(frozen=True)
class Caption:
    """The text that makes a figure self-contained. `key` maps legend labels to colours."""

    title: str
    subtitle: str = ""
    note: str = ""
    key: Mapping[str, str] = field(default_factory=dict)


class Renderable(Protocol):
    def render_inline_svg(self) -> str:
        """Return the markup for an HTML page, without a caption: one `<svg>` for each layout."""

    def render_files(self, caption: Caption) -> dict[str, bytes]:
        """Return the contents of the captioned image files, by extension."""


def extract_inline_svg(document: str) -> str:
    """Minify an SVG `document` to an element that cannot conflict with others on a page.

    Every pattern starts at a tag, and both libraries escape `<` in text, so labels are unchanged.
    """
    svg = document[document.index("<svg") :]
    svg = re.sub(r"<!--.*?-->|<(metadata|style|title)\b.*?</\1>", "", svg, flags=re.DOTALL)
    svg = re.sub(r'<g id="[^"]*"( class="[^"]*")?', "<g", svg)
    svg = re.sub(r'<(path|polygon) [^>]*?\b(d|points)="[^"]*"', _truncate_coordinates, svg)
    svg = re.sub(r"<text [^>]*>", _remove_font_family, svg)
    svg = svg.replace("<svg", f'<svg font-family="{FONT_FAMILY}" {_format_size_attributes(svg)}', 1)
    return re.sub(r">\s*\n\s*<", "><", svg).strip()


def _format_size_attributes(svg: str) -> str:
    """Return the attributes with which the style sheets keep the text of `svg` legible.

    `--width-in-ems` is the width as a multiple of the smallest font size, and 0 without text.
    `data-oversized` marks a drawing that does not fit on a page at the minimum font size.
    """
    width, height = map(float, re.findall(r'viewBox="\S+ \S+ (\S+) ([^"]+)"', svg)[0])
    font_sizes = re.findall(r'<text [^>]*?\bfont-size(?:="|: )([\d.]+)', svg)
    min_font_size = min(map(float, font_sizes), default=math.inf)
    scale = _MIN_PRINT_FONT_POINTS / min_font_size
    is_oversized = scale * width > _PRINT_WIDTH_POINTS or scale * height > _PRINT_HEIGHT_POINTS
    style = f'style="--width-in-ems: {math.ceil(10 * width / min_font_size) / 10}"'
    return f'{style} data-oversized=""' if is_oversized else style


def _remove_font_family(tag: re.Match[str]) -> str:
    return re.sub(r' font-family="[^"]*"| ?font-family: [^;"]*;?', "", tag[0])


def _truncate_coordinates(shape: re.Match[str]) -> str:
    """Keep one decimal, since 0.1 pt is below the resolution of screens and printers."""
    prefix, _, coordinates = shape[0].rpartition('="')
    return prefix + '="' + " ".join(re.sub(r"(\.\d)\d+", r"\1", coordinates).split())


def get_pixel_width(svg: str) -> int:
    points = re.findall(r'<svg[^>]*?\bwidth="([\d.]+)pt"', svg)[0]
    return round(float(points) * 4 / 3)
