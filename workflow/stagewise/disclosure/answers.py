"""Disclosure control for the tables that all outcomes share."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import pandas as pd

from stagewise.disclosure.crosstabs import CrosstabGroups, combine_crosstabs
from stagewise.disclosure.groups import Tables, protect_group_tables
from stagewise.disclosure.rounding import round_table
from stagewise.disclosure.split_groups import compute_audit_counts
from stagewise.disclosure.tables import disclose_variables, drop_rare_levels
from stagewise.preprocessing.wave import Wave
from stagewise.schemas import SHAREABLE_ANSWER_TABLES
from stagewise.survey.rare_levels import find_host_levels
from stagewise.survey.respondents import Respondents
from stagewise.survey.weighting import select_weighting


def disclose_answers(
    waves: Iterable[Wave],
    tables: Tables,
    outcomes: Collection[str],
    minimum_base: int,
    split_by: str | None = None,
) -> dict[str, pd.DataFrame]:
    """Return the shareable `SHAREABLE_ANSWER_TABLES`. `tables` has the rows of all `waves`.

    The crosstabs of the `outcomes` are left to `disclose_study`, which has their other groups.
    """
    parts = defaultdict(list)
    for wave in waves:
        rows = {name: table[table["wave"] == wave.name] for name, table in tables.items()}
        weighting = select_weighting(wave)
        host_levels = find_host_levels(wave, weighting.design, minimum_base)
        parts["variables"].append(disclose_variables(rows["variables"], host_levels))
        for name in ("waves", "change_sources"):
            parts[name].append(drop_rare_levels(rows[name], host_levels))
        crosstabs = rows["crosstabs"][~rows["crosstabs"]["variable"].isin(outcomes)]
        parts["crosstabs"] += _protect_crosstabs(
            weighting.apply_to(wave), crosstabs, minimum_base, split_by
        )
    protected = {
        name: pd.concat(frames, ignore_index=True) for name, frames in parts.items() if frames
    }
    protected["crosstabs"] = combine_crosstabs(parts["crosstabs"], outcomes)
    protected["mentions"] = tables["mentions"][~tables["mentions"]["hidden"]]
    return {
        name: round_table(name, protected.get(name, tables[name]))
        for name in SHAREABLE_ANSWER_TABLES
    }


def _protect_crosstabs(
    wave: Wave, table: pd.DataFrame, minimum_base: int, split_by: str | None
) -> Iterator[pd.DataFrame]:
    """Audit each variable's groups, among those who answered it."""
    for name in table["variable"].unique():
        sample = wave.select_rows(wave.get_level_codes(name) >= 0)
        crosstabs = CrosstabGroups(sample, table[table["variable"] == name])
        question = replace(sample, outcome=name, variables={name: wave.variables[name]})
        respondents = Respondents(question, minimum_base)
        counts = compute_audit_counts(sample, respondents, split_by)
        tables = protect_group_tables(respondents, {}, sample.design[[]], {}, crosstabs, counts)
        yield tables["crosstabs"]
