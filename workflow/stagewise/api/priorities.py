"""The priorities of rating items, estimated from a DataFrame."""

from collections.abc import Sequence

import pandas as pd

from stagewise.arguments import validate_arguments
from stagewise.arrays import Level


@validate_arguments
def estimate_priorities(
    table: pd.DataFrame,
    outcome: str,
    items: Sequence[str],
    weight: str | None = None,
    replicates: int = 200,
    seed: int = 1,
    *,
    level: Level = None,
    covariates: Sequence[str] = (),
    count: str | None = None,
    cluster: str | None = None,
    strata: str | None = None,
) -> pd.DataFrame:
    """Estimate what one level better, or worse, on each rating item would do to the outcome.

    The estimates assume that no omitted variable moves both an item and the outcome.
    docs/priorities.md has the method.

    Parameters
    ----------
    table : pandas.DataFrame
        The sample. Rows without an outcome are left out.
    outcome : str
        An ordered categorical column, worst level first, or a numeric one.
    items : list of str
        Columns of the same kind. A missing value means that the item was not rated.
    weight : str, optional
        The column of survey weights.
    replicates : int, default 200
        The number of models in the ensemble. A number under 100 is raised to 100.
    seed : int, default 1
        The seed of the random streams.
    level : optional
        The level of the outcome whose share the gains refer to. By default, the last.
    covariates : list of str, optional
        Other categorical columns to hold equal. No column is used unless it is named.
    count : str, optional
        The column of frequencies. A count of n equals n repeated rows.
    cluster : str, optional
        The column of primary sampling units.
    strata : str, optional
        The column of strata.

    Returns
    -------
    pandas.DataFrame
        A row per item, by rank. It has the columns of `priorities.csv`, and `importance` with its
        interval: the item's Shapley share of the variance that items and covariates explain.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> import stagewise as sw
    >>> rng = np.random.default_rng(1)
    >>> table = pd.DataFrame(rng.integers(1, 6, (1000, 2)), columns=["signs", "food"])
    >>> table["overall"] = table["food"] + rng.logistic(size=1000) > 3
    >>> priorities = sw.estimate_priorities(table, "overall", ["signs", "food"])
    >>> priorities[["variable", "rank", "verdict"]]
      variable  rank      verdict
    0     food     1    supported
    1    signs     2  unsupported
    """
    from stagewise.analysis.priorities import frames

    design = {"weight": weight, "count": count, "cluster": cluster, "stratum": strata}
    columns = frames.FrameColumns(outcome, list(items), list(covariates), design)
    return frames.estimate_frame_priorities(table, columns, level, replicates, seed)
