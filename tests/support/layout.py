"""Measure the text of a page in the browser, on screen and in the print layout."""

from pathlib import Path

MIN_SCREEN_FONT_PIXELS = 11
# 7 pt, at 96 px and 72 pt to the inch.
MIN_PRINT_FONT_PIXELS = 7 * 96 / 72
# A4 less the margins of print.css: 182 mm.
_PRINT_WIDTH_PIXELS = 688
_AUDIT_SCRIPT = Path(__file__).with_name("layout_audit.js").read_text(encoding="utf-8")


def audit_page(page, min_font_pixels):
    """Return the small, clipped, broken and overlapping texts, once page.js has fitted the page."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate(_AUDIT_SCRIPT, min_font_pixels)


def start_printing(page):
    """Switch to the print layout. As in a browser, `beforeprint` precedes the switch."""
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": _PRINT_WIDTH_PIXELS, "height": 1000})


def list_layout_defects(page, widths=(390,)):
    """Audit `page` with every `<details>` open, at each of `widths` and then in print."""
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    defects = []
    for width in widths:
        page.set_viewport_size({"width": width, "height": 800})
        defects += [f"{width} px: {defect}" for defect in audit_page(page, MIN_SCREEN_FONT_PIXELS)]
        assert page.evaluate("document.documentElement.scrollWidth") == width
    start_printing(page)
    return defects + [f"print: {defect}" for defect in audit_page(page, MIN_PRINT_FONT_PIXELS)]
