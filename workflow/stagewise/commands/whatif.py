"""`stagewise whatif`: the outcome's shares under conditions or changes, from a finished run."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from stagewise.commands.terminal import print_table
from stagewise.config.schema import Scenario
from stagewise.disclosure.whatif import evaluate_whatif
from stagewise.errors import InputError
from stagewise.report.units import get_units


def print_whatif(
    output_directory: Path,
    conditions: Iterable[str],
    improved_items: Iterable[str] = (),
    assignments: Iterable[str] = (),
    outcome: str | None = None,
) -> None:
    """Print the answer. Each of `conditions` and `assignments` is `VARIABLE=LEVEL`."""
    scenario = Scenario.model_construct(
        given=_parse_conditions(conditions),
        improve=tuple(improved_items),
        set_levels=_parse_conditions(assignments),
    )
    if not (scenario.given or scenario.changed_variables):
        raise InputError("Ask a question: add VARIABLE=LEVEL, --improve or --set.")
    table, notes = evaluate_whatif(output_directory, scenario, outcome)
    if len(table):
        (_print_changes if scenario.changed_variables else _print_counts)(table)
    for note in notes:
        print(note)


def _print_counts(table: pd.DataFrame) -> None:
    shares = {name: table[name].map("{:.0%}".format) for name in ("estimate", "low", "high")}
    print_table(table[["variable", "level"]].assign(**shares, before=table["before"]), shares)
    print(
        f"Base: about {table['base'].iloc[0]:,.0f} respondents. The estimate is their weighted "
        "share, low to high its 95% interval, and before the share among everyone."
    )


def _print_changes(table: pd.DataFrame) -> None:
    change_columns = ["change", "change_low", "change_high"]
    points = {name: (100 * table[name]).map("{:+z.1f}".format) for name in change_columns}
    shares = table[["variable", "level", "estimate", "low", "high", "before"]]
    print_table(shares.assign(**points), points)
    if measure := table["measure"].iloc[0]:
        units = get_units(measure)
        change, low, high = (table[f"measure_change{end}"].iloc[0] for end in ("", "_low", "_high"))
        interval = units.format_change_range(low, high)
        print(f"Change in {measure}: {units.format_change(change, signed=True)} ({interval}).")
    print(
        "The model estimates these shares with every other predictor as it is. Changes are in "
        "points, and low to high is a 95% interval. They hold only if nothing that the survey did "
        "not ask about moves both the changed answers and the outcome."
    )


def _parse_conditions(conditions: Iterable[str]) -> dict[str, str]:
    levels: dict[str, str] = {}
    for condition in conditions:
        variable, separator, level = (part.strip() for part in condition.partition("="))
        if not separator:
            raise InputError(f"'{condition}' is not a condition. Write VARIABLE=LEVEL.")
        if levels.setdefault(variable, level) != level:
            raise InputError(f"'{variable}' is given two levels. Keep one.")
    return levels
