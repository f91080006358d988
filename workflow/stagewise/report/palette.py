"""Colours that are safe for colour blindness: the Okabe-Ito set and an orange-to-blue scale."""

from collections.abc import Sequence

import numpy as np

from stagewise.arrays import FloatArray

TEXT = "#1d2733"
MUTED_TEXT = "#5a6675"
BORDER = "#d9dee5"
SURFACE = "#f3f5f8"
NEUTRAL = "#e3e6ea"
MISSING = "#b9b4ac"
EDGE = "#a9b2bd"
WHITE = "#ffffff"
BLACK = "#000000"
ACCENT = "#1b5a96"
SECONDARY = "#b5500b"

_DIVERGING = (SECONDARY, "#eba761", "#d5d9de", "#77a9d4", ACCENT)
_OKABE_ITO = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#6b7280"
# The WCAG AA minimum for body text.
_MIN_CONTRAST_RATIO = 4.5


def _parse_rgb(colour: str) -> FloatArray:
    digits = colour.removeprefix("#")
    if len(digits) == 3:
        digits = "".join(2 * digit for digit in digits)
    return np.array(list(bytes.fromhex(digits)), dtype=float)


def interpolate_colour(stops: Sequence[str], position: float) -> str:
    """Return the colour at `position`, from 0 to 1, on a gradient of evenly spaced `stops`."""
    offsets = np.linspace(0, 1, len(stops))
    channels = np.array([_parse_rgb(stop) for stop in stops]).T
    return "#" + bytes(round(np.interp(position, offsets, row)) for row in channels).hex()


def expand_colour(colour: str) -> str:
    """Return the six-digit form of `colour`, which is the only one that XlsxWriter accepts."""
    return interpolate_colour([colour], 0)


def compute_contrast_ratio(first: str, second: str) -> float:
    """Return the WCAG contrast ratio of two colours, from 1 to 21."""
    srgb = np.array([_parse_rgb(first), _parse_rgb(second)]) / 255
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    luminance = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    return float(luminance.max() / luminance.min())


def choose_text_colour(background: str) -> str:
    return WHITE if compute_contrast_ratio(background, WHITE) >= _MIN_CONTRAST_RATIO else BLACK


def ensure_contrast(colour: str) -> str:
    """Darken `colour` until it meets the minimum contrast ratio as text on `SURFACE`."""
    while compute_contrast_ratio(colour, SURFACE) < _MIN_CONTRAST_RATIO:
        colour = interpolate_colour((colour, BLACK), 0.05)
    return colour


def get_sequential_colour(accent: str, intensity: float) -> str:
    """Return a shade of `accent` from light (0) to dark (1), also ordered in greyscale."""
    tints = [interpolate_colour((WHITE, accent), position) for position in (0.1, 0.45, 0.85)]
    return interpolate_colour([*tints, interpolate_colour((accent, BLACK), 0.35)], intensity)


def get_categorical_colour(index: int) -> str:
    """Return the colour of category `index`. Hues repeat as tints, so also label each category."""
    cycle, position = divmod(index, len(_OKABE_ITO))
    return interpolate_colour((_OKABE_ITO[position], WHITE), (0, 0.55, 0.8)[cycle % 3])


def list_level_colours(level_count: int, *, ordered: bool) -> list[str]:
    if level_count == 2:
        return [_DIVERGING[1], ACCENT]
    if ordered:
        positions = np.linspace(0, 1, level_count)
        return [interpolate_colour(_DIVERGING, float(position)) for position in positions]
    return [get_categorical_colour(index) for index in range(level_count)]
