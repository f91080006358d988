"""House templates, and readers and checks of decks."""

import io
import re
import zipfile
from itertools import combinations

import openpyxl
import pptx
from PIL import Image
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.util import Inches

SAMPLE_TEXT = "Confidential sample"
HOUSE_FOOTER = "House footer"


def replace_in_archive(path, name, old, new):
    with zipfile.ZipFile(path) as archive:
        files = {entry: archive.read(entry) for entry in archive.namelist()}
    assert old.encode() in files[name]
    files[name] = files[name].replace(old.encode(), new.encode())
    with zipfile.ZipFile(path, "w") as archive:
        for entry, content in files.items():
            archive.writestr(entry, content)


def write_house_template(path, *, is_dark=False, layout_names=None):
    """Write a 4:3 template with a logo, a footer and a sample slide, in the format of its suffix.

    Of python-pptx's layouts it keeps `layout_names`, or else all, reversed and renamed.
    """
    presentation = pptx.Presentation()
    layouts, master = presentation.slide_layouts, presentation.slide_master
    for layout in list(layouts):
        if layout_names and layout.name not in layout_names:
            layouts.remove(layout)
    (layout_ids,) = master.element.xpath("p:sldLayoutIdLst")
    layout_ids[:] = layout_ids[::-1]
    for index, layout in enumerate(layouts):
        layout.name = f"Folie {index}"
        for shape in layout.placeholders:
            if shape.placeholder_format.type.name == "FOOTER":
                shape.text = HOUSE_FOOTER
    logo = io.BytesIO()
    Image.new("RGB", (60, 20), "orange").save(logo, "PNG")
    key = master.part.get_or_add_image_part(logo)[1]
    master.shapes.element.add_pic(99, "Logo", "", key, *map(Inches, (0.5, 6.8, 1.5, 0.5)))
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme.blob = theme.blob.replace(b'"Calibri"', b'"Verdana"')
    if is_dark:
        master.element.xpath("p:clrMap")[0].attrib.update({"bg1": "dk2", "tx1": "lt1"})
    slide = presentation.slides.add_slide(layouts[0])
    slide.shapes.add_textbox(0, 0, Inches(3), Inches(1)).text = SAMPLE_TEXT
    slide.notes_slide.notes_text_frame.text = SAMPLE_TEXT
    presentation.core_properties.subject = SAMPLE_TEXT
    presentation.save(path)
    if path.suffix == ".potx":
        types = CONTENT_TYPE.PML_PRESENTATION_MAIN, CONTENT_TYPE.PML_TEMPLATE_MAIN
        replace_in_archive(path, "[Content_Types].xml", *types)
    return path


def read_slides(path):
    return list(pptx.Presentation(path).slides)


def read_text(slide):
    """Return the text of the slide's own shapes and tables, a paragraph to a line."""
    return "\n".join(paragraph.text for paragraph in slide.element.xpath(".//a:p"))


def list_charts(slide):
    return [shape.chart for shape in slide.shapes if shape.has_chart]


def read_chart(chart, series_index=0):
    """Map each category to its value and the text of its label."""
    series = chart.plots[0].series[series_index]
    labels = {
        int(label.xpath("c:idx/@val")[0]): label.xpath("string(.//a:t)")
        for label in series._element.xpath("c:dLbls/c:dLbl")
    }
    return {
        category.replace("\n", " "): (value, labels.get(index))
        for index, (category, value) in enumerate(
            zip(chart.plots[0].categories, series.values, strict=True)
        )
    }


def read_embedded_sheet(chart):
    return openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active


def get_edges(shape):
    return shape.left, shape.top, shape.left + shape.width, shape.top + shape.height


def assert_valid_layout(path):
    """Assert that no shape is empty, has tiny text, leaves its slide or overlaps another."""
    presentation, tolerance = pptx.Presentation(path), 10
    for slide in presentation.slides:
        logos = [s for s in slide.slide_layout.slide_master.shapes if s.name == "Logo"]
        boxes = [get_edges(shape) for shape in [*slide.shapes, *logos]]
        for left, top, right, bottom in boxes:
            assert 0 <= left < right <= presentation.slide_width
            assert 0 <= top < bottom <= presentation.slide_height
        for first, second in combinations(boxes, 2):
            overlaps = [
                min(first[i + 2], second[i + 2]) - max(first[i], second[i]) for i in range(2)
            ]
            assert min(overlaps) <= tolerance, slide.shapes.title.text
        assert all(shape.text_frame.text for shape in slide.shapes if shape.has_text_frame)
        sizes = re.findall(r' sz="(\d+)"', slide.part.blob.decode())
        assert min(map(int, sizes), default=1000) >= 1000
