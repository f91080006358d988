"""Open a house template, without its sample slides."""

import io
import zipfile
from pathlib import Path

import pptx
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.package import XmlPart
from pptx.oxml.ns import nsdecls
from pptx.presentation import Presentation

from stagewise.errors import InputError
from stagewise.report.slides.archive import rewrite_archive
from stagewise.report.slides.layouts import find_content_layout

_CONTENT_TYPES_FILE = "[Content_Types].xml"
# These parts describe the sample slides, or their authors.
_STALE_RELATIONSHIPS = (
    RELATIONSHIP_TYPE.COMMENT_AUTHORS,
    RELATIONSHIP_TYPE.CORE_PROPERTIES,
    RELATIONSHIP_TYPE.EXTENDED_PROPERTIES,
    RELATIONSHIP_TYPE.PRINTER_SETTINGS,
    RELATIONSHIP_TYPE.THUMBNAIL,
    RELATIONSHIP_TYPE.VIEW_PROPS,
    RELATIONSHIP_TYPE.SLIDE,
    "http://schemas.microsoft.com/office/2015/10/relationships/revisionInfo",
    "http://schemas.microsoft.com/office/2016/11/relationships/changesInfo",
    "http://schemas.microsoft.com/office/2018/10/relationships/authors",
)


def open_template(path: Path) -> Presentation:
    """Return the .pptx or .potx file at `path` without slides, or raise `InputError`."""
    prefix = f"report.slides_template: {path}"
    try:
        with zipfile.ZipFile(path) as archive:
            content_types = archive.read(_CONTENT_TYPES_FILE).decode()
        has_macros = "macroEnabled" in content_types or "vbaProject" in content_types
        # A .potx file differs from a .pptx file only in this content type.
        content_types = content_types.replace(
            CONTENT_TYPE.PML_TEMPLATE_MAIN, CONTENT_TYPE.PML_PRESENTATION_MAIN
        )
        content = rewrite_archive(path, {_CONTENT_TYPES_FILE: content_types.encode()})
        presentation = None if has_macros else pptx.Presentation(io.BytesIO(content))
        layout = presentation and find_content_layout(presentation)
    # zipfile, lxml and python-pptx raise many unrelated types for a malformed file.
    except Exception as error:
        raise InputError(
            f"{prefix} is not a readable PowerPoint presentation. Save it as a .pptx or .potx "
            "file without a password."
        ) from error
    if presentation is None:
        raise InputError(f"{prefix} has macros. Save it as a .pptx or .potx file, which has none.")
    if layout is None:
        raise InputError(
            f"{prefix} has no layout with a title placeholder above a content area of at least "
            "half the slide's width and height. Add a layout such as 'Title and Content' in "
            "PowerPoint's Slide Master view."
        )
    remove_sample_content(presentation)
    return presentation


def remove_sample_content(presentation: Presentation) -> None:
    """Remove the slides and every reference to them, so that none of their parts is saved."""
    package = presentation.part.package
    for element in presentation.element.xpath(
        "p:custShowLst | p:extLst/p:ext[*[local-name() = 'sectionLst']]"
    ):
        element.getparent().remove(element)
    for relationship in presentation.part.rels.values():
        if relationship.reltype == RELATIONSHIP_TYPE.PRES_PROPS:
            # The show's settings may select a range of the sample slides.
            relationship.target_part.blob = f"<p:presentationPr {nsdecls('p')}/>".encode()
    for key, relationship in list(package._rels.items()):
        if relationship.reltype in _STALE_RELATIONSHIPS:
            package.drop_rel(key)
    for part in [part for part in package.iter_parts() if isinstance(part, XmlPart)]:
        for key, relationship in list(part.rels.items()):
            if relationship.reltype in _STALE_RELATIONSHIPS:
                part.rels.pop(key)
                for element in part._element.xpath(f"//*[@r:id = '{key}']"):
                    element.getparent().remove(element)
