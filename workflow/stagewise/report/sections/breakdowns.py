"""Each breakdown's banner table, and its groups' trends and priorities."""

from stagewise.analysis.priorities.groups import MIN_EFFECTIVE_BASE
from stagewise.i18n import _
from stagewise.report.banner import LETTERS_NOTE, Banner, BannerRow, list_banners
from stagewise.report.data import ReportData, StudyData, TemplateVariables
from stagewise.report.figures import FigureExporter
from stagewise.report.formatting import format_number
from stagewise.report.series import (
    WITHHELD,
    Cell,
    SeriesRow,
    SeriesTable,
    build_cell,
    build_wave_cells,
)
from stagewise.report.tables import to_records
from stagewise.report.units import get_units
from stagewise.schemas.values import Verdict

_PRIORITY_COUNT = 3


def build_section(data: ReportData, exporter: FigureExporter) -> TemplateVariables:
    overview = data.overview
    if not (banners := list_banners(overview)):
        return {}
    return {
        "breakdowns": [_describe_breakdown(overview, banner) for banner in banners],
        "letters_note": _(LETTERS_NOTE),
        "has_changes": len(overview.study.survey.waves) > 1,
        "min_priority_base": MIN_EFFECTIVE_BASE,
    }


def _describe_breakdown(overview: StudyData, banner: Banner) -> TemplateVariables:
    outcome_rows = []
    other_rows: dict[str, list[TemplateVariables]] = {}
    for row in banner.rows:
        if row.total["variable"] in overview.study.outcomes:
            outcome_rows.append(_format_banner_row(overview, row))
        else:
            other_rows.setdefault(row.measure, []).append(_format_banner_row(overview, row))
    return {
        "label": banner.label,
        "letters": banner.letters,
        "outcome_rows": outcome_rows,
        "other_rows": other_rows,
        "outcomes": [
            {
                "label": data.labels.outcome,
                "measure": data.labels.headline_measure,
                "units": get_units(data.tables.headline_measure["measure"]).name,
                "trend": _tabulate_trend(data, banner),
                "priorities": _list_priorities(data, banner),
            }
            for data in overview.outcomes
        ],
    }


def _format_banner_row(overview: StudyData, row: BannerRow) -> TemplateVariables:
    study, units = overview.study, get_units(row.total["measure"])
    cells = [
        {
            "figure": build_cell(study, cell, units.for_groups) if cell else Cell(_(WITHHELD)),
            "letters": cell["letters"] if cell else "",
            "base": format_number(cell["base"]) if cell and not cell["hidden"] else "",
        }
        for cell in row.cells
    ]
    total = {
        "figure": build_cell(study, row.total, units),
        "letters": "",
        "base": format_number(row.total["base"]),
    }
    return {"label": row.label, "measure": row.measure, "cells": [total, *cells]}


def _tabulate_trend(data: ReportData, banner: Banner) -> SeriesTable | None:
    """Tabulate the outcome's first measure by group and wave, if two waves have the groups."""
    measure = data.tables.headline_measure["measure"]
    table = data.tables.get_rows("crosstabs", breakdown=banner.breakdown, measure=measure)
    if len(waves := list(table["wave"].unique())) < 2:
        return None
    units = get_units(measure).for_groups
    rows = [
        SeriesRow(
            group,
            "",
            build_wave_cells(data.study, to_records(table[table["group"] == group]), waves, units),
        )
        for group in banner.letters
    ]
    return SeriesTable([banner.label, *(f">{wave}" for wave in waves)], rows, len(waves) - 1)


def _list_priorities(data: ReportData, banner: Banner) -> dict[str, list[tuple[str, str]]]:
    """Map each large group to its best supported items, as a label and a gain."""
    table = data.tables.get_latest("group_priorities", breakdown=banner.breakdown)
    return {
        str(group): [
            (
                data.labels.get_label(row["variable"]),
                get_units(row["measure"]).for_groups.format_change(row["gain"], signed=True),
            )
            for row in to_records(rows[rows["verdict"] == Verdict.SUPPORTED].head(_PRIORITY_COUNT))
        ]
        for group, rows in table.groupby("group", sort=False)
    }
