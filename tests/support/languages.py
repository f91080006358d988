"""A pseudo-language without Latin letters, in which any untranslated word stands out."""

import json
import re
import string

import lxml.html
import openpyxl
import pptx
from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from stagewise.report.extraction import extract_messages

_CYRILLIC = "".join(map(chr, range(0x430, 0x430 + 26)))
_TRANSLITERATION = str.maketrans(string.ascii_letters, _CYRILLIC + _CYRILLIC.upper())


def transliterate(message):
    parts = re.split(r"(\{\w+\})", message)
    return "".join(part if part[:1] == "{" else part.translate(_TRANSLITERATION) for part in parts)


def write_catalogue(path, translations, locale="de"):
    """Write `translations`, which are (message, translation, context), as a user's PO file."""
    catalogue = Catalog(locale=locale, fuzzy=False)
    for message, translation, context in translations:
        catalogue.add(message, translation, context=context)
    with path.open("wb") as file:
        write_po(file, catalogue)
    return path


def write_pseudo_catalogue(path):
    """Bulgarian has two plural forms, a decimal comma, and Cyrillic lists and country names."""
    translations = [
        (
            message.id,
            tuple(map(transliterate, message.id))
            if message.pluralizable
            else transliterate(message.id),
            message.context,
        )
        for message in extract_messages()
        if message.id
    ]
    return write_catalogue(path, translations, "bg")


def find_latin_words(text):
    return set(re.findall(r"[a-z]{2,}", text.lower()))


def read_report_text(directory):
    """Return all that a reader can see or hear in the pages, slides and workbook under it."""
    readers = {"html": _read_page, "pptx": _read_slides, "xlsx": _read_workbook}
    paths = directory.rglob("report.*")
    return " ".join(text for path in paths for text in readers[path.suffix[1:]](path))


def _read_page(path):
    page = lxml.html.parse(path)
    verbatim = "self::style or self::script or self::code or self::cite"
    yield from page.xpath(f"//text()[not(ancestor::*[{verbatim}])]")
    yield from page.xpath("//@alt | //@title | //@aria-label | //@placeholder")
    for script in page.xpath("//script[@type='application/json']"):
        yield from _list_strings(json.loads(script.text))


def _list_strings(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _list_strings(item)
    elif isinstance(value, str):
        yield re.sub(r"\{\w+\}", "", value)


def _read_slides(path):
    for slide in pptx.Presentation(path).slides:
        charts = [shape.chart._chartSpace for shape in slide.shapes if shape.has_chart]
        for element in [slide.element, slide.notes_slide.element, *charts]:
            yield from element.xpath(".//a:t/text() | .//c:v/text() | .//@descr")


def _read_workbook(path):
    """Skip the glossary's last two columns, which name the CSV files and their columns."""
    for sheet in openpyxl.load_workbook(path, read_only=True):
        yield sheet.title
        column_count = -2 if sheet.title == transliterate("Glossary") else None
        for row in sheet.values:
            yield from (cell for cell in row[:column_count] if isinstance(cell, str))
