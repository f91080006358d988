"""Put the workbook's sheets in order, and write the file."""

from collections.abc import Iterator
from pathlib import Path

import xlsxwriter

from stagewise.i18n import _
from stagewise.report.banner import list_banners
from stagewise.report.data import StudyData
from stagewise.report.formatting import format_labelled, join_sentences
from stagewise.report.slides.archive import CREATION_DATE
from stagewise.report.workbook import headings
from stagewise.report.workbook.banner import build_banner_sheet, write_banners
from stagewise.report.workbook.contexts import build_outcome_sheet, build_predictor_sheet
from stagewise.report.workbook.cover import CoverEntry, write_cover
from stagewise.report.workbook.glossary import build_glossary
from stagewise.report.workbook.grid import write_grid
from stagewise.report.workbook.layout import FONT, Book
from stagewise.report.workbook.sheet import Sheet
from stagewise.report.workbook.specs import SHEET_SPECS
from stagewise.report.workbook.table_sheets import build_table_sheet

_OPTIONS = {"in_memory": True, "default_format_properties": FONT}


def write_workbook(overview: StudyData, path: Path) -> None:
    study, banners = overview.study, list_banners(overview)
    banner_sheet = build_banner_sheet() if banners else None
    marker = _("Synthetic data.") if study.synthetic else ""
    with xlsxwriter.Workbook(path, _OPTIONS) as workbook:
        workbook.set_properties({"title": study.title, "created": CREATION_DATE})
        book = Book(workbook, overview.outcomes[0].theme.accent)
        cover, contents, written = book.add_worksheet(_("Key findings")), [], {}
        for sheet in filter(None, _iterate_sheets(overview, banner_sheet)):
            if not sheet.columns:
                contents.append(CoverEntry(sheet.title, sheet.description))
                continue
            worksheet = book.add_worksheet(sheet.title)
            if sheet is banner_sheet:
                wave = format_labelled(headings.WAVE.text, study.latest)
                write_banners(book, worksheet, banners, join_sentences(marker, wave))
            else:
                write_grid(book, worksheet, sheet, marker)
            contents.append(CoverEntry(sheet.title, sheet.description, worksheet.name))
            written[worksheet.name] = sheet
        glossary = build_glossary(written)
        worksheet = book.add_worksheet(glossary.title)
        write_grid(book, worksheet, glossary, "")
        contents.append(CoverEntry(glossary.title, glossary.description, worksheet.name))
        write_cover(book, cover, overview, contents)


def _iterate_sheets(overview: StudyData, banner_sheet: Sheet | None) -> Iterator[Sheet | None]:
    """Yield the sheets between the cover and the glossary, and None for each that is absent."""
    for name in SHEET_SPECS:
        if name == "crosstabs":
            yield banner_sheet
        yield build_table_sheet(overview, name)
        if name == "segments":
            yield from map(build_outcome_sheet, overview.outcomes)
        if name == "fit" and overview.study.report.has_diagnostics:
            yield build_predictor_sheet(overview)
