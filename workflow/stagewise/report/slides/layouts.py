"""Find a presentation's layouts by their placeholders, and resolve what a slide inherits."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import namespaces
from pptx.presentation import Presentation
from pptx.slide import SlideLayout
from pptx.util import Emu, Pt

from stagewise.i18n import get_language
from stagewise.report import palette
from stagewise.report.slides.geometry import Box
from stagewise.report.slides.text import ColourRole, Font, Paragraph

_TITLE_TYPES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
_FOOTER_TYPES = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
_STANDARD_SLIDE = Box(0, 0, 720, 540)
# On a slide smaller than the standard, text shrinks by no more than this factor.
_MIN_SCALE = 0.85
_DEFAULT_INSETS = {"lIns": Pt(7.2), "tIns": Pt(3.6), "rIns": Pt(7.2), "bIns": Pt(3.6)}
_MARGIN = 8
# A shape that starts below this fraction of the slide's height is part of the footer.
_FOOTER_ZONE = 0.8
# The WCAG minimum for graphics and large text.
_MIN_CONTRAST_RATIO = 3


class Layout:
    """A slide layout's geometry in layout units, with its fonts and colours."""

    def __init__(self, presentation: Presentation, source: SlideLayout) -> None:
        self.source, self._master = source, source.slide_master
        width, height = Emu(presentation.slide_width or 0), Emu(presentation.slide_height or 0)
        ratios = width.pt / _STANDARD_SLIDE.width, height.pt / _STANDARD_SLIDE.height
        self.scale = max(_MIN_SCALE, min(ratios))
        self.bounds = Box(0, 0, self._from_emu(width), self._from_emu(height))
        self.language = get_language().tag
        placeholders: Any = source.placeholders
        self._placeholders = [shape for shape in placeholders if shape.width and shape.height]
        self._placeholders_by_type = {
            s.placeholder_format.type: s for s in self._placeholders[::-1]
        }
        self.title = self.find_placeholder(*_TITLE_TYPES)
        self.subtitle = self.find_placeholder(PP_PLACEHOLDER.SUBTITLE, PP_PLACEHOLDER.BODY)
        self.bodies = [
            shape
            for shape in self._placeholders
            if shape.placeholder_format.type not in (*_TITLE_TYPES, *_FOOTER_TYPES)
        ]

    def to_emu(self, length: float) -> Emu:
        return Emu(round(length * self.scale * Pt(1)))

    def to_centipoints(self, length: float) -> int:
        """Convert a font size, rounded down to the tenth of a point that PowerPoint shows."""
        return 10 * int(10 * length * self.scale + 1e-6)

    def find_placeholder(self, *types: PP_PLACEHOLDER) -> Any:
        """Return the first placeholder of the first of `types` that the layout has, or None."""
        return next(
            (self._placeholders_by_type[x] for x in types if x in self._placeholders_by_type), None
        )

    def get_box(self, shape: Any) -> Box:
        return Box(*map(self._from_emu, (shape.left, shape.top, shape.width, shape.height)))

    def get_text_box(self, placeholder: Any) -> Box:
        """Return the box of `placeholder` without its insets."""
        insets = (
            self._find_inherited(placeholder, f"a:bodyPr/@{name}") or default
            for name, default in _DEFAULT_INSETS.items()
        )
        return self.get_box(placeholder).inset(*(self._from_emu(int(x)) for x in insets))

    def get_font(self, placeholder: Any) -> Font:
        size, bold, capitals, typeface = (
            self._find_run_property(placeholder, path)
            for path in ("@sz", "@b", "@cap", "a:latin/@typeface")
        )
        return Font(
            self._resolve_typeface(typeface or "+mn-lt"),
            int(size or 1800) / 100 / self.scale,
            is_bold=bold in ("1", "true"),
            is_uppercase=capitals in ("all", "small"),
        )

    def fit_text(
        self, placeholder: Any, text: str, min_size: float, max_size: float = math.inf
    ) -> Paragraph:
        """Return `text` in the font of `placeholder`, reduced to fit it."""
        box, font = self.get_text_box(placeholder), self.get_font(placeholder)
        paragraph = Paragraph(text, font.resize(min(font.size, max_size)))
        return paragraph.fit(box.width, box.height, min_size)

    def create_font(self, size: float, colour: ColourRole = "text", is_bold: bool = False) -> Font:
        """Return the theme's body font."""
        return Font(self._body_typeface, size, is_bold, colour)

    @cached_property
    def content_area(self) -> Box:
        """The body placeholders' extent, or else the title's width, between title and footers."""
        title = self.get_text_box(self.title)
        area = Box.from_edges(title.left, title.bottom + _MARGIN, title.right, self.bounds.bottom)
        if self.bodies:
            area = Box.from_union(map(self.get_text_box, self.bodies))
        artwork = [s for s in (*self.source.shapes, *self._master.shapes) if not s.is_placeholder]
        footers = filter(None, map(self.find_placeholder, _FOOTER_TYPES))
        boxes = map(self.get_box, [*artwork, *footers])
        limits = [
            box.top - _MARGIN / 2 for box in boxes if box.top > _FOOTER_ZONE * self.bounds.height
        ]
        return Box.from_edges(
            max(area.left, 0),
            max(area.top, self.get_box(self.title).bottom),
            min(area.right, self.bounds.right),
            min(area.bottom, *limits, self.bounds.bottom - 2 * _MARGIN),
        )

    @property
    def is_horizontal(self) -> bool:
        directions = (self._find_inherited(s, "a:bodyPr/@vert") for s in self._placeholders)
        return all(direction in (None, "horz") for direction in directions)

    @cached_property
    def text_colour(self) -> str:
        """The body text's colour: a theme colour's name, or "#" and six hexadecimal digits."""
        body = next(iter(self.bodies), None)
        return _read_colour(self._find_run_property(body, "a:solidFill/*")) or "tx1"

    @cached_property
    def accent_colours(self) -> list[str]:
        """The names of the theme's accents, starting with those that show on the background."""
        path = "p:cSld/p:bg//*[self::a:schemeClr or self::a:srgbClr]"
        text = self._resolve_colour(self.text_colour)
        background = self._resolve_colour(_read_colour(self._find_in_layout(path)) or "bg1")
        if palette.compute_contrast_ratio(text, background) < _MIN_CONTRAST_RATIO:
            # A picture or a shape must be covering the background.
            background = palette.choose_text_colour(text)

        def is_faint(name: str) -> bool:
            ratio = palette.compute_contrast_ratio(self._resolve_colour(name), background)
            return ratio < _MIN_CONTRAST_RATIO

        return sorted((f"accent{number}" for number in range(1, 7)), key=is_faint)

    def _from_emu(self, length: int | None) -> float:
        return Emu(length or 0).pt / self.scale

    def _find_in_layout(self, path: str) -> Any:
        """Return the first match of `path` in the layout, or else in its master."""
        matches = self.source.element.xpath(path) or self._master.element.xpath(path)
        return next(iter(matches), None)

    def _find_inherited(self, placeholder: Any, path: str) -> Any:
        """Return the first match of `path` in the text body of `placeholder` or of its master."""
        shapes = [] if placeholder is None else [placeholder, placeholder._base_placeholder]
        for shape in shapes:
            if shape is not None and (matches := shape.element.xpath(f"p:txBody/{path}")):
                return matches[0]
        return None

    def _find_run_property(self, placeholder: Any, path: str) -> Any:
        path = f"a:lvl1pPr/a:defRPr/{path}"
        if (match := self._find_inherited(placeholder, f"a:lstStyle/{path}")) is not None:
            return match
        style = "titleStyle" if placeholder is self.title else "bodyStyle"
        return self._find_in_layout(f"p:txStyles/p:{style}/{path}")

    @cached_property
    def _theme(self) -> Any:
        return parse_xml(self._master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)

    @cached_property
    def _body_typeface(self) -> str:
        return self._resolve_typeface("+mn-lt")

    def _resolve_typeface(self, name: str) -> str:
        if not name.startswith("+"):
            return name
        kind = "majorFont" if name.startswith("+mj") else "minorFont"
        return str(self._theme.find(f".//a:{kind}/a:latin", namespaces("a")).get("typeface"))

    def _resolve_colour(self, colour: str) -> str:
        if colour.startswith("#"):
            return colour
        path = f"p:clrMapOvr/a:overrideClrMapping/@{colour} | p:clrMap/@{colour}"
        name = self._find_in_layout(path) or colour
        entry = self._theme.find(f".//a:clrScheme/a:{name}/*", namespaces("a"))
        return (entry is not None and _read_colour(entry)) or palette.BLACK


def _read_colour(element: Any) -> str | None:
    """Return the colour of a DrawingML colour `element`, without its modifiers."""
    kind = "" if element is None else element.tag.rpartition("}")[2]
    if kind == "schemeClr":
        return str(element.get("val"))
    digits = kind and element.get("val" if kind == "srgbClr" else "lastClr")
    return f"#{digits}" if digits else None


def _iterate_layouts(presentation: Presentation) -> Iterator[Layout]:
    """Yield the layouts that have a title and horizontal text."""
    for master in presentation.slide_masters:
        layouts = (Layout(presentation, source) for source in master.slide_layouts)
        yield from (x for x in layouts if x.title is not None and x.is_horizontal)


def find_content_layout(presentation: Presentation) -> Layout | None:
    """Prefer the first layout with one content placeholder, then one with text, then any other."""

    def rank_layout(layout: Layout) -> tuple[bool, bool, int]:
        types = [shape.placeholder_format.type for shape in layout.bodies]
        return types != [PP_PLACEHOLDER.OBJECT], types != [PP_PLACEHOLDER.BODY], len(types)

    usable = (
        layout
        for layout in _iterate_layouts(presentation)
        if layout.content_area.width >= layout.bounds.width / 2
        and layout.content_area.height >= layout.bounds.height / 2
    )
    return min(usable, key=rank_layout, default=None)


def find_title_layout(presentation: Presentation) -> Layout | None:
    """Return the first layout of a title slide that has a placeholder for its subtitle."""
    for layout in _iterate_layouts(presentation):
        is_title = layout.source.element.xpath(
            "self::*[@type = 'title'] | .//p:ph[@type = 'ctrTitle' or @type = 'subTitle']"
        )
        if is_title and layout.subtitle is not None:
            return layout
    return None
