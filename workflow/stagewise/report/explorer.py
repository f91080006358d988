"""The JSON lookup table of the page's explorer (`reports/explorer.js`)."""

from collections.abc import Mapping

import numpy as np

from stagewise.i18n import _
from stagewise.report.data import ReportData
from stagewise.report.formatting import join_words, quote
from stagewise.report.tables import ReportTables
from stagewise.schemas import CONDITION_COLUMNS

_ESTIMATE_COLUMNS = ["estimate", "low", "high"]


def build_explorer_data(data: ReportData) -> dict[str, object]:
    """Return the lookup table, or {} if it has no conditions or no estimate for the full sample.

    A condition is a (variable, level) pair, and has an integer id.
    """
    table = data.tables.get_latest("explorer")
    singles = table[(table["variable_1"] != "") & (table["variable_2"] == "")]
    conditions = dict.fromkeys(zip(singles["variable_1"], singles["level_1"], strict=True))
    ids = {condition: index for index, condition in enumerate(conditions)}
    cells = _build_cells(data.tables, ids)
    if not ids or not cells.get(""):
        return {}
    names = list(singles["variable_1"].unique())
    paired_names = set(table.loc[table["variable_2"] != "", ["variable_1", "variable_2"]].stack())
    initial_selections = (
        {"variable": names.index(row["variable"]), "level": ids[condition]}
        for row in data.tables.ranked_drivers
        if (condition := (row["variable"], row["to_level"])) in ids
    )
    return {
        "variables": [
            {
                "label": data.labels.get_label(name),
                "levels": [[ids[name, level], level] for other, level in ids if other == name],
                "isPaired": name in paired_names,
            }
            for name in names
        ],
        "initialSelection": next(initial_selections, None),
        "headlineIndex": data.tables.outcome_levels.index(data.tables.headline_level),
        "respondentsLabel": data.labels.respondents,
        "messages": _translate_messages(data.labels.respondents),
        "cells": cells,
    }


def _translate_messages(respondents: str) -> dict[str, str]:
    """Return the script's messages. It fills in the placeholders that remain in them."""
    return {
        "everyone": _("All {respondents}", respondents=respondents),
        "selection": _("Where {conditions}", conditions="{conditions}"),
        "condition": _("{variable} is {level}", variable="{variable}", level=quote("{level}")),
        "pair": join_words(["{first}", "{second}"]),
        "range": _("{low} to {high}", low="{low}", high="{high}"),
        "roundedBase": _("about {number}", number="{number}"),
    }


def _build_cells(tables: ReportTables, ids: Mapping[tuple[str, str], int]) -> dict[str, list[int]]:
    """Return the unsuppressed cells, keyed by their condition ids in ascending order, as "3+7".

    A cell is [base, unsupported, pooled], followed by each outcome level's estimate, low and
    high in per mille.
    """
    rows = tables.get_headline_level("explorer", hidden=False).set_index(CONDITION_COLUMNS)
    wide = tables.get_latest("explorer").pivot(
        index=CONDITION_COLUMNS, columns="outcome_level", values=_ESTIMATE_COLUMNS
    )
    columns = [(column, level) for level in tables.outcome_levels for column in _ESTIMATE_COLUMNS]
    per_mille = np.rint(1000 * wide.reindex(rows.index)[columns].to_numpy(float))
    values = np.hstack([rows[["base", "unsupported", "pooled"]].to_numpy(float), per_mille])
    return {
        "+".join(map(str, sorted(ids[pair] for pair in (key[:2], key[2:]) if pair[0]))): cell
        for key, cell in zip(rows.index, values.astype(int).tolist(), strict=True)
    }
