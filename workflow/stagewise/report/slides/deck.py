"""Lay out slides on a template, and save the deck."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.presentation import Presentation

from stagewise.config.schema import Study
from stagewise.i18n import _, get_language
from stagewise.report.formatting import format_labelled, join_sentences
from stagewise.report.slides.archive import CREATION_DATE, rewrite_archive
from stagewise.report.slides.cards import add_cards
from stagewise.report.slides.charts import add_bar_chart, add_line_chart, measure_min_width
from stagewise.report.slides.default_template import build_default_template
from stagewise.report.slides.elements import (
    BarChart,
    Exhibit,
    LineChart,
    Slide,
    SlideTable,
    TitleSlide,
)
from stagewise.report.slides.geometry import Box
from stagewise.report.slides.layouts import Layout, find_content_layout, find_title_layout
from stagewise.report.slides.markup import load_macros
from stagewise.report.slides.shapes import SlideCanvas
from stagewise.report.slides.tables import add_table
from stagewise.report.slides.template import open_template
from stagewise.report.slides.text import Paragraph, measure_paragraphs, sanitize_text

_MIN_TITLE_SIZE = 16
_MIN_SUBTITLE_SIZE = 12
_MAX_SUBTITLE_HEIGHT = 45
_FOOTNOTE_SIZE = 10
_MAX_CAVEAT_LINES = 2
_GAP = 10
_MIN_CARD_WIDTH = 180
_MAX_CARD_WIDTH = 290
_MIN_TABLE_WIDTH = 560
_SLIDE_NUMBER_WIDTH = 32
# The limit of a core property in python-pptx.
_MAX_PROPERTY_LENGTH = 255


def write_deck(
    path: Path, study: Study, accent: str, title_slide: TitleSlide, slides: Iterable[Slide]
) -> None:
    """Write the slides to `path`, with the template, logo and source of `study`."""
    if study.report.slides_template:
        presentation = open_template(study.report.slides_template)
    else:
        presentation = build_default_template(accent, study.report.logo)
    layout = find_content_layout(presentation)
    assert layout is not None
    marker = _("Synthetic data.") if study.synthetic else ""
    source = _("Source: {source}", source=_name_source(study))
    canvas = _create_canvas(presentation, find_title_layout(presentation) or layout)
    _fill_title_slide(canvas, title_slide, marker)
    slides = list(slides)
    # Titles share the size at which most of them fit, so that it seldom changes between slides.
    titles = (layout.fit_text(layout.title, slide.title, _MIN_TITLE_SIZE) for slide in slides)
    sizes = sorted(title.font.size for title in titles)
    for number, slide in enumerate(slides, 2):
        canvas, base = _create_canvas(presentation, layout), f"{slide.base} · {source}"
        canvas.add_placeholder(
            "Title", layout.title, slide.title, _MIN_TITLE_SIZE, sizes[len(sizes) // 4]
        )
        _fill_content_area(canvas, replace(slide, base=base), marker)
        _add_footers(canvas, number)
    _save_presentation(presentation, title_slide.title, path)


def _name_source(study: Study) -> str:
    """Return `survey.source`, or else the name of the latest wave's file or its host."""
    if study.survey.source:
        return study.survey.source
    wave = study.survey.waves[study.latest]
    host = wave.url and urlsplit(wave.url.get_secret_value()).hostname
    return host or Path(wave.file or "").name


def _create_canvas(presentation: Presentation, layout: Layout) -> SlideCanvas:
    """Add a slide without placeholders, so that none is left empty."""
    slide = presentation.slides.add_slide(layout.source)
    for placeholder in list(slide.placeholders):
        slide.shapes.element.remove(placeholder.element)
    return SlideCanvas(slide, layout)


def _fill_title_slide(canvas: SlideCanvas, slide: TitleSlide, marker: str) -> None:
    layout, text = canvas.layout, join_sentences(marker, slide.subtitle)
    canvas.add_placeholder("Title", layout.title, slide.title, _MIN_TITLE_SIZE)
    if layout.subtitle is None:
        _add_subtitle(canvas, text)
    else:
        canvas.add_placeholder("Subtitle", layout.subtitle, text, _MIN_SUBTITLE_SIZE)
    _add_notes(canvas, [slide.title, text, *slide.notes])


def _fill_content_area(canvas: SlideCanvas, slide: Slide, marker: str) -> None:
    """Add everything below the title, and the notes. `marker` labels synthetic data."""
    layout = canvas.layout
    area = _add_subtitle(canvas, slide.subtitle) if slide.subtitle else layout.content_area
    font, width = layout.create_font(_FOOTNOTE_SIZE, "muted"), area.width - _SLIDE_NUMBER_WIDTH
    is_caveat_short = len(font.wrap_text(slide.caveat, width)) <= _MAX_CAVEAT_LINES
    footnotes = [
        Paragraph(slide.caveat * is_caveat_short, font),
        Paragraph(slide.base, font).shorten(width, 2),
        Paragraph(marker, layout.create_font(_FOOTNOTE_SIZE + 1, is_bold=True)),
    ]
    # The gap above the footnotes has room for a line about omitted rows.
    body = area.inset(bottom=measure_paragraphs(footnotes, width) + font.line_height + 6)
    footnotes.insert(0, Paragraph(_fill_body(canvas, body, slide), font).shorten(width, 1))
    box = area.inset(top=area.height - measure_paragraphs(footnotes, width))
    canvas.add_text("Footnote", box._replace(width=width), [p for p in footnotes if p.text])
    cards = [format_labelled(card.subject, str(card)) for card in slide.cards]
    texts = [slide.title, slide.subtitle, *cards, slide.caveat, *slide.notes, slide.base, marker]
    _add_notes(canvas, texts)


def _add_subtitle(canvas: SlideCanvas, text: str) -> Box:
    """Add `text` at the top of the content area, and return the rest of that area."""
    area, subtitle = (
        canvas.layout.content_area,
        Paragraph(text, canvas.layout.create_font(14, "muted")),
    )
    subtitle = subtitle.fit(area.width, _MAX_SUBTITLE_HEIGHT, _MIN_SUBTITLE_SIZE)
    height = measure_paragraphs([subtitle], area.width)
    canvas.add_text("Subtitle", area._replace(height=height), [subtitle])
    return area.inset(top=height + _GAP)


def _add_footers(canvas: SlideCanvas, number: int) -> None:
    """Add the slide's `number`, and the template's footer text if it has any."""
    layout, area = canvas.layout, canvas.layout.content_area
    if (placeholder := layout.find_placeholder(PP_PLACEHOLDER.SLIDE_NUMBER)) is not None:
        canvas.add_shape("render_number", placeholder.element.ph.attrib, number)
    else:
        font = layout.create_font(_FOOTNOTE_SIZE, "muted")
        box = area.inset(area.width - _SLIDE_NUMBER_WIDTH, area.height - font.line_height)
        canvas.add_shape("render_number_box", box, number, font)
    footer = layout.find_placeholder(PP_PLACEHOLDER.FOOTER)
    if footer is not None and footer.text_frame.text.strip():
        canvas.add_placeholder("Footer", footer, footer.text_frame.text, _FOOTNOTE_SIZE)


def _fill_body(canvas: SlideCanvas, box: Box, slide: Slide) -> str:
    """Add the exhibit and the cards. Return a sentence about what the exhibit omits."""
    exhibit, omission = slide.exhibit, ""
    card_width = _choose_card_width(canvas.layout, box, exhibit) if slide.cards else 0
    if exhibit:
        exhibit_box = box.inset(right=card_width and card_width + 2 * _GAP)
        omission = _add_exhibit(canvas, exhibit_box, exhibit, slide.subtitle or slide.title)
    if card_width:
        add_cards(canvas, box.inset(left=box.width - card_width), slide.cards)
    return omission


def _choose_card_width(layout: Layout, box: Box, exhibit: Exhibit | None) -> float:
    """Return the width that `exhibit` leaves to the cards, which is zero if it needs it all."""
    if exhibit is None:
        return box.width
    min_width = (
        _MIN_TABLE_WIDTH if isinstance(exhibit, SlideTable) else measure_min_width(layout, exhibit)
    )
    width = min(_MAX_CARD_WIDTH, box.width - min_width - 2 * _GAP)
    return width if width >= _MIN_CARD_WIDTH else 0


def _add_exhibit(canvas: SlideCanvas, box: Box, exhibit: Exhibit, description: str) -> str:
    match exhibit:
        case BarChart():
            return add_bar_chart(canvas, box, exhibit, description)
        case LineChart():
            return add_line_chart(canvas, box, exhibit, description)
        case _:
            return add_table(canvas, box, exhibit, description)


def _add_notes(canvas: SlideCanvas, texts: Sequence[str]) -> None:
    notes = canvas.slide.notes_slide
    for placeholder in list(notes.placeholders):
        if placeholder.placeholder_format.type != PP_PLACEHOLDER.SLIDE_IMAGE:
            notes.shapes.element.remove(placeholder.element)
    paragraphs = list(dict.fromkeys(filter(None, texts)))
    SlideCanvas(notes, canvas.layout).add_shape("render_notes", paragraphs)


def _save_presentation(presentation: Presentation, title: str, path: Path) -> None:
    # python-pptx creates a notes master without listing it, which some viewers reject.
    if not presentation.element.xpath("p:notesMasterIdLst"):
        part = presentation.part
        key = part.relate_to(part.notes_master_part, RELATIONSHIP_TYPE.NOTES_MASTER)
        markup = load_macros("shapes.xml").render_notes_master_list(key)
        presentation.element.xpath("p:sldMasterIdLst")[0].addnext(parse_xml(markup))
    properties = presentation.core_properties
    properties.title = sanitize_text(title)[:_MAX_PROPERTY_LENGTH]
    properties.language = get_language().tag
    properties.last_modified_by = "Stagewise"
    properties.created = properties.modified = CREATION_DATE
    buffer = io.BytesIO()
    presentation.save(buffer)
    path.write_bytes(rewrite_archive(buffer, {}))
