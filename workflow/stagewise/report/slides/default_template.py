"""The 16:9 template of a study that has none: python-pptx's own, with a new master and theme."""

import io
import re
from pathlib import Path
from typing import Any

import pptx
from PIL import Image
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.presentation import Presentation
from pptx.util import Pt

from stagewise.errors import InputError
from stagewise.report import palette
from stagewise.report.slides.geometry import Box
from stagewise.report.slides.markup import load_macros
from stagewise.report.slides.template import remove_sample_content

# The logo is scaled to fit these boxes, at their left edge.
_TITLE_LOGO_BOX = Box(64, 40, 240, 64)
_CONTENT_LOGO_BOX = Box(44, 509, 110, 22)


def build_default_template(accent: str, logo: Path | None) -> Presentation:
    presentation, macros = pptx.Presentation(), load_macros("master.xml")
    remove_sample_content(presentation)
    presentation.slide_width, presentation.slide_height = Pt(960), Pt(540)
    del presentation.element.xpath("p:sldSz")[0].attrib["type"]
    title_layout, content_layout, *unused_layouts = presentation.slide_layouts
    for layout in unused_layouts:
        presentation.slide_layouts.remove(layout)
    master = presentation.slide_master
    accents = [accent, *map(palette.get_categorical_colour, range(1, 6))]
    colours = {"dk1": palette.TEXT, "lt1": palette.WHITE}
    colours |= {"dk2": palette.MUTED_TEXT, "lt2": palette.SURFACE}
    colours |= {f"accent{number}": colour for number, colour in enumerate(accents, 1)}
    colours |= {"hlink": accent, "folHlink": palette.MUTED_TEXT}
    theme = macros.render_theme({name: palette.expand_colour(x) for name, x in colours.items()})
    master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob = theme.encode()
    for owner, markup in (
        (master, macros.render_master()),
        (title_layout, macros.render_title_layout()),
        (content_layout, macros.render_content_layout()),
    ):
        for replacement in list(parse_xml(markup)):
            owner.element.replace(owner.element.find(replacement.tag), replacement)
    title_layout.element.set("showMasterSp", "0")
    if logo:
        _add_logo(logo, [(title_layout, _TITLE_LOGO_BOX), (master, _CONTENT_LOGO_BOX)])
    return presentation


def _add_logo(path: Path, targets: list[tuple[Any, Box]]) -> None:
    """Add the image at `path` to each target, which is a master or a layout with a box."""
    svg_part, bitmap = None, io.BytesIO()
    if path.suffix.lower() == ".svg":
        package, content = targets[0][0].part.package, path.read_bytes()
        svg_part = Part(PackURI("/ppt/media/logo.svg"), "image/svg+xml", package, content)
        width, height = _read_svg_size(content.decode(errors="replace"))
        # The format requires a bitmap too, which only viewers without SVG support show.
        Image.new("RGBA", (1, 1)).save(bitmap, "PNG")
    else:
        try:
            with Image.open(path) as image:
                width, height = image.size
                image.convert("RGBA").save(bitmap, "PNG")
        except OSError as error:
            raise InputError(
                f"report.logo: {path} is not a readable image. Export it again as a PNG file."
            ) from error
    for owner, box in targets:
        scale = min(box.width / width, box.height / height)
        markup = load_macros("master.xml").render_logo(
            box._replace(width=scale * width, height=scale * height),
            owner.part.get_or_add_image_part(bitmap)[1],
            svg_part and owner.part.relate_to(svg_part, RELATIONSHIP_TYPE.IMAGE),
        )
        owner.shapes.element.append(parse_xml(markup))


def _read_svg_size(svg: str) -> tuple[float, float]:
    """Return the root element's width and height in any unit, or a square if it gives none."""
    root = "".join(re.findall(r"<svg\b[^>]*", svg)[:1])
    attributes = dict(re.findall(r"""([\w-]+)\s*=\s*["']([^"']*)""", root))
    size = attributes.get("viewBox") or f"{attributes.get('width')} {attributes.get('height')}"
    numbers = [float(number) for number in re.findall(r"\d*\.?\d+", size)[-2:]]
    return (numbers[0], numbers[1]) if len(numbers) == 2 and all(numbers) else (1, 1)
