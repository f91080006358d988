"""Add text to a slide."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pptx.oxml import parse_xml

from stagewise.report.slides.geometry import Box
from stagewise.report.slides.layouts import Layout
from stagewise.report.slides.markup import load_macros
from stagewise.report.slides.text import Paragraph


@dataclass(frozen=True)
class SlideCanvas:
    """A python-pptx `slide` and its `layout`."""

    slide: Any
    layout: Layout

    def add_shape(self, macro: str, *arguments: object) -> None:
        """Append the shape that `macro` of `shapes.xml` renders."""
        shapes = self.slide.shapes.element
        render = getattr(load_macros("shapes.xml"), macro)
        markup = render(self.layout, shapes.max_shape_id + 1, *arguments)
        shapes.insert_element_before(parse_xml(markup), "p:extLst")

    def add_text(
        self, name: str, box: Box, paragraphs: Sequence[Paragraph], padding: float = 0
    ) -> None:
        """Add a text box, which is tinted if it has `padding`."""
        self.add_shape("render_text_box", name, box, paragraphs, padding)

    def add_placeholder(
        self, name: str, placeholder: Any, text: str, min_size: float, max_size: float = math.inf
    ) -> None:
        """Fill the layout's `placeholder`. Its font size is inherited if `text` fits in it."""
        paragraph = self.layout.fit_text(placeholder, text, min_size, max_size)
        is_resized = paragraph.font != self.layout.get_font(placeholder)
        attributes = placeholder.element.ph.attrib
        self.add_shape("render_placeholder", name, attributes, paragraph, is_resized)
