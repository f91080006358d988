"""The entry point for reading an indicator file in any supported format."""

import functools
import re
from dataclasses import replace
from pathlib import Path

from stagewise.config.indicators import IndicatorSpec
from stagewise.readers.binary_formats import read_binary_table
from stagewise.readers.encoding import decode_text
from stagewise.readers.files import read_data_file
from stagewise.readers.indicators import eurostat
from stagewise.readers.indicators.layouts import RegionPredicate, extract_observations, score_header
from stagewise.readers.indicators.observations import Observations
from stagewise.readers.sheets import read_sheets, select_sheet
from stagewise.readers.table import TextTable

# An opening brace, after any byte order mark and in any encoding.
_JSON_SIGNATURE = re.compile(rb"[\xef\xbb\xbf\xff\xfe\s\0]*\{")


def read_observations(
    name: str, path: Path, spec: IndicatorSpec, is_region: RegionPredicate
) -> Observations:
    """Read every series in the file of indicator `name`. `is_region` identifies region texts."""
    table, source = _read_table(path, spec, is_region)
    observations = extract_observations(table, is_region, name, spec, source is not None)
    source = eurostat.format_citation(spec.eurostat) if spec.eurostat else source
    return replace(observations, source=source or "")


def _read_table(
    path: Path, spec: IndicatorSpec, is_region: RegionPredicate
) -> tuple[TextTable, str | None]:
    """Return a long or wide table and its source, or None unless the format is Eurostat's."""
    data = read_data_file(path, spec.sheet)
    if _JSON_SIGNATURE.match(data):
        return eurostat.read_json_stat(path, decode_text(data, path, spec))
    if table := read_binary_table(path, data, spec, None):
        return eurostat.normalize_table(table) or (table, None)
    sheets = read_sheets(path, data, spec)
    scorer = functools.partial(score_header, is_region=is_region)
    if exports := eurostat.find_browser_sheets(sheets):
        selected = [select_sheet(exports, spec.sheet, scorer)] if spec.sheet else exports
        table, source = eurostat.read_browser_sheets(selected, sheets)
        return replace(table, decimal=spec.decimal), source
    # Cap the score, so that a sheet is not preferred for having more years.
    sheet = select_sheet(sheets, spec.sheet, lambda row: min(scorer(row) // 2, 1))
    table = sheet.read_table(scorer, decimal=spec.decimal)
    # Eurostat writes decimal points. Semicolons indicate that a spreadsheet saved the file again.
    as_published = replace(table, default_decimal=".") if sheet.separator in (",", "\t") else table
    return eurostat.normalize_table(as_published) or (table, None)
