"""The comparison of one outcome's waves: each against the one before."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import pandas as pd

from stagewise.analysis.trends.decomposition import build_decomposition_table
from stagewise.analysis.trends.driver_changes import build_driver_changes_table
from stagewise.analysis.trends.edge_changes import build_edge_changes_table
from stagewise.analysis.trends.forecast import build_forecast_table
from stagewise.analysis.trends.share_changes import build_trend_table
from stagewise.analysis.trends.wave_pair import FittedPair, FittedWave, WavePair
from stagewise.schemas import TABLES

# These tables have rows only for a wave that can be compared like for like with an earlier one.
_PAIR_TABLE_BUILDERS = {
    "decomposition": build_decomposition_table,
    "driver_changes": build_driver_changes_table,
    "edge_changes": build_edge_changes_table,
    "forecast": build_forecast_table,
}


def compare_waves(waves: Iterable[FittedWave], minimum_base: int) -> dict[str, pd.DataFrame]:
    """Return the `COMPARISON_TABLES` of `waves`, which come oldest first."""
    parts = defaultdict(list)
    earlier: FittedWave | None = None
    for fitted in waves:
        pair = WavePair(earlier, fitted, minimum_base) if earlier else None
        for name, table in _build_tables(fitted, pair, minimum_base):
            parts[name].append(TABLES[name].conform(table, fitted.wave.name, fitted.wave.outcome))
        earlier = fitted
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def _build_tables(
    fitted: FittedWave, pair: FittedPair | None, minimum_base: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield one wave's tables by name, not yet conformed to their schemas."""
    yield "trend", build_trend_table(fitted, pair, minimum_base)
    for name, build_table in _PAIR_TABLE_BUILDERS.items():
        if pair and pair.is_comparable:
            yield name, build_table(pair).assign(previous=pair.earlier.wave.name)
        else:
            yield name, pd.DataFrame()
