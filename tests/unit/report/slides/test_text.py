import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import font_manager
from PIL import ImageFont

from stagewise.report.slides.text import Font, Paragraph

SAMPLES = ["Größte Verbesserung: „Sauberkeit“", "Côte d'Azur, 88,8\xa0%", "WIFI 2018", "Łódź Κρήτη"]


def test_arial_has_its_published_widths():
    # Adobe's metrics for Helvetica, which Arial shares: H 722, i 222, and in bold H 722, i 278.
    assert Font("Arial", 100).measure_width("Hi") == pytest.approx(94.4, rel=0.04)
    assert Font("Arial", 100, is_bold=True).measure_width("Hi") == pytest.approx(100, rel=0.04)


@pytest.mark.parametrize("weight", ["normal", "bold"])
def test_unknown_typeface_is_measured_as_wide_as_a_wide_substitute(weight):
    path = font_manager.findfont(font_manager.FontProperties(family="DejaVu Sans", weight=weight))
    substitute, font = ImageFont.truetype(path, 100), Font("House", 100, weight == "bold")
    for text in SAMPLES:
        assert 1 <= font.measure_width(text) / substitute.getlength(text) < 1.25, text


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text("ab W.1東", max_size=300), st.integers(60, 400), st.integers(20, 100))
def test_fitted_text_fits_and_wrapping_loses_nothing(text, width, height):
    font = Font("Arial", 24)
    assert "".join(font.wrap_text(text, width)).replace(" ", "") == text.replace(" ", "")
    fitted = Paragraph(text, font).fit(width, height, 16)
    lines = fitted.font.wrap_text(fitted.text, width)
    assert fitted.font.size >= 16 and 1.2 * fitted.font.size * len(lines) <= height + 1e-6
    assert all(fitted.font.measure_width(line) <= width + 1e-3 for line in lines)
    assert fitted.text == text or fitted.font.size == 16


def test_shortening_keeps_both_ends_and_cuts_no_number():
    text = "From " + " ".join(["12,345.6"] * 30) + " onwards"
    for width in range(150, 250, 7):
        words = Font("Arial", 12).shorten_text(text, width, 2).split()
        assert set(words) == {"From", "12,345.6", "…", "onwards"}
