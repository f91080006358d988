"""The best sets of rating items to improve together, allowing for their interactions."""

from functools import cache, reduce
from itertools import combinations

import pandas as pd

from stagewise.analysis.priorities.gains import GainEstimator, tabulate_effect
from stagewise.modeling.response.ensemble import Effect
from stagewise.name_lists import join_names
from stagewise.schemas import TABLES

_PACKAGE_SIZES = (2, 3)
_MAX_CANDIDATES = 7


def build_packages_table(estimator: GainEstimator) -> pd.DataFrame:
    """Search all sets of the leading items. A size has no row if no set needs all its members."""
    candidates, rows = list(estimator.gains)[:_MAX_CANDIDATES], []

    @cache
    def estimate_package(items: tuple[int, ...]) -> Effect:
        return estimator.estimate_shift(items) if len(items) > 1 else estimator.gains[items[0]]

    def needs_every_item(items: tuple[int, ...]) -> bool:
        subsets = map(estimate_package, combinations(items, len(items) - 1))
        return all(estimator.is_beneficial(estimate_package(items).add(x, -1)) for x in subsets)

    for size in _PACKAGE_SIZES:
        packages = sorted(
            combinations(candidates, size),
            key=lambda items: -estimator.get_benefit(estimate_package(items)),
        )
        if items := next(filter(needs_every_item, packages), None):
            gain = estimate_package(items)
            sum_of_gains = reduce(Effect.add, (estimator.gains[item] for item in items))
            rows.append(
                {
                    "size": size,
                    "variables": join_names(estimator.sample.regressors[i].name for i in items),
                    **tabulate_effect(gain, "gain"),
                    "sum_of_gains": sum_of_gains.estimate.value,
                    **tabulate_effect(gain.add(sum_of_gains, -1), "interaction", "interaction_"),
                    **estimator.target.tabulate(),
                }
            )
    return TABLES["packages"].conform(rows)
