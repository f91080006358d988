import numpy as np
import pytest

from stagewise.report import palette
from stagewise.report.palette import compute_contrast_ratio

# WCAG 2, success criterion 1.4.3.
MIN_CONTRAST_RATIO = 4.5


def test_contrast_ratio_follows_the_wcag_definition():
    # (1 + 0.05) / (0 + 0.05), and 1.05 / (((118 / 255 + 0.055) / 1.055) ** 2.4 + 0.05).
    assert compute_contrast_ratio("#000", "#fff") == pytest.approx(21)
    assert compute_contrast_ratio("#767676", "#ffffff") == pytest.approx(4.54, abs=0.005)


@pytest.mark.parametrize("colour", ["#ff0", "#ffffff", "#1b5a96", "#00ff88"])
def test_any_accent_has_sufficient_contrast_and_shades_of_distinct_luminance(colour):
    accent = palette.ensure_contrast(colour)
    assert compute_contrast_ratio(accent, palette.WHITE) >= MIN_CONTRAST_RATIO
    shades = [palette.get_sequential_colour(accent, x) for x in np.linspace(0, 1, 5)]
    assert np.all(np.diff([compute_contrast_ratio(shade, palette.WHITE) for shade in shades]) > 0.2)
    for shade in shades:
        text_colour = palette.choose_text_colour(shade)
        assert compute_contrast_ratio(shade, text_colour) >= MIN_CONTRAST_RATIO
