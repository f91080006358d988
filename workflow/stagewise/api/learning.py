"""The functions that learn a model or an order of the variables from a DataFrame."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from stagewise.api.fit import Fit
from stagewise.api.model import StagedTree
from stagewise.arguments import LearningOptions, accept_learning_options
from stagewise.errors import InputError
from stagewise.missing_levels import MISSING_LEVELS
from stagewise.trees.bootstrap.order_vote import learn_order
from stagewise.trees.bootstrap.resampling import ResamplingConfig
from stagewise.trees.compiled import AVAILABLE_CORES
from stagewise.trees.data.dataset import EncodedDataset, encode_dataset, require_columns
from stagewise.trees.data.missing import mask_missing_levels
from stagewise.trees.learning.em import Imputer, learn_model
from stagewise.trees.learning.fitting import fit_model
from stagewise.trees.learning.learner import LearnerConfig
from stagewise.trees.learning.registry import configure_learner
from stagewise.trees.learning.selection import NetworkSelection
from stagewise.trees.networks.graphs import sort_topologically

Groups = Mapping[str, Sequence[str]] | Sequence[Sequence[str]]


@accept_learning_options("order", "dag", "weight", "count", "smoothing")
def learn(
    table: pd.DataFrame, learner: str = "adaptive", *_: Any, **options: Unpack[LearningOptions]
) -> StagedTree:
    """Learn one staged tree from the whole sample.

    Parameters
    ----------
    table : pandas.DataFrame
        The sample. A variable's levels are its categories, or else its sorted values. A
        DataFrame of another library, such as Polars, is converted through the Arrow interface.
    learner : str, default "adaptive"
        The structure learning algorithm, as docs/methods.md describes it:

        - "adaptive" selects as many parents as the data support, and merges shrunk contexts.
        - "k1", "k2", ... select k parents, and merge stages by backward hill climbing.
        - "bhc", "hc", "hclust" and "kmeans" stage the contexts of all earlier variables.
        - "csbhc" merges only stages that make one parent irrelevant in some context.
        - "simple_bhc" learns a simple staged tree, whose stages are positions.
        - "bhc_dag" merges stages over the parents that "tabu" finds.
        - "tabu", "pc" and "mmhc" learn a Bayesian network.
        - "saturated" is the full tree, and "dag" is the network in the option `dag`.

    Returns
    -------
    StagedTree

    References
    ----------
    Leonelli and Varando, "Robust learning of staged tree models: A case study in evaluating
    transport services", section 3.1.

    Leonelli and Varando, "Highly efficient structural learning of sparse staged trees",
    section 2.4.

    Examples
    --------
    >>> import pandas as pd
    >>> import stagewise as sw
    >>> table = pd.DataFrame({"y": [0, 0, 0, 1] * 50, "a": [0, 0, 1, 1] * 50, "b": [0, 1] * 100})
    >>> sw.learn(table, "bhc", last="y").dag
    {'a': [], 'b': [], 'y': ['a', 'b']}
    """
    return StagedTree._from_model(learn_model(*_prepare_learning(table, learner, options)))


@accept_learning_options()
def bootstrap(
    table: pd.DataFrame,
    learner: str = "adaptive",
    replicates: int = 200,
    seed: int = 1,
    cores: int | None = None,
    *,
    threshold: float = 0.5,
    **options: Unpack[LearningOptions],
) -> Fit:
    """Learn a staged tree on each non-parametric bootstrap replicate of the sample.

    Parameters
    ----------
    table : pandas.DataFrame
        The sample. A variable's levels are its categories, or else its sorted values. A
        DataFrame of another library, such as Polars, is converted through the Arrow interface.
    learner : str, default "adaptive"
        The structure learning algorithm. See `learn`.
    replicates : int, default 200
        The number of bootstrap replicates.
    seed : int, default 1
        The seed of the resampling.
    cores : int, optional
        The number of threads, which changes no result. By default, all available cores.
    threshold : float, default 0.5
        The share of replicates at which the consensus is cut. See `Fit.consensus`.

    Returns
    -------
    Fit

    References
    ----------
    Leonelli and Varando, "Robust learning of staged tree models: A case study in evaluating
    transport services", section 3.3.

    Examples
    --------
    >>> import pandas as pd
    >>> import stagewise as sw
    >>> table = pd.DataFrame({"y": [0, 0, 0, 1] * 50, "a": [0, 0, 1, 1] * 50, "b": [0, 1] * 100})
    >>> sw.bootstrap(table, replicates=8, last="y").consensus.dag["y"]
    ['a', 'b']
    """
    data, config = _prepare_learning(table, learner, options)
    data = Imputer(data, config.order).complete_dataset(data)
    searches_network = isinstance(config.learner.selection, NetworkSelection)
    if options["order"] is None and searches_network and not config.learner.is_network:
        # Stagings can be combined only under one order, so the sample's own network sets it.
        order = [data.get_index(name) for name in fit_model(data, config).variables]
        config = config.restrict_to_order(data, order)
    return Fit(data, config, _configure_resampling(replicates, seed, cores), threshold)


@accept_learning_options("last", "weight", "count")
def best_order(
    table: pd.DataFrame,
    learner: str = "adaptive",
    groups: Groups | None = None,
    *_: Any,
    replicates: int = 0,
    seed: int = 1,
    cores: int | None = None,
    **options: Unpack[LearningOptions],
) -> list[str]:
    """Find the order of the variables under which `learner` scores best.

    The search is exact (dynamic programming) for up to 16 variables or groups if that takes about
    20 seconds or less. Otherwise it is a local search.

    Parameters
    ----------
    table : pandas.DataFrame
        The sample. A variable's levels are its categories, or else its sorted values. A
        DataFrame of another library, such as Polars, is converted through the Arrow interface.
    learner : str, default "adaptive"
        The structure learning algorithm. See `learn`.
    groups : list of list of str, or dict of str to list of str, optional
        Variables that stay adjacent. Each group is ordered internally, and then the groups are.
    replicates : int, default 0
        The number of bootstrap replicates that vote on the order. 0 uses the sample alone.
    seed : int, default 1
        The seed of the resampling.
    cores : int, optional
        The number of threads, which changes no result. By default, all available cores.

    Returns
    -------
    list of str
        The variables in order, to pass as `order` to `learn` or `bootstrap`.

    References
    ----------
    Leonelli and Varando, "Robust learning of staged tree models: A case study in evaluating
    transport services", sections 3.1 and 3.2.

    Examples
    --------
    >>> import pandas as pd
    >>> import stagewise as sw
    >>> table = pd.DataFrame({"y": [0, 0, 0, 1] * 50, "a": [0, 0, 1, 1] * 50, "b": [0, 1] * 100})
    >>> sw.best_order(table, required=[("b", "a")], last="y")
    ['b', 'a', 'y']
    """
    resampling = _configure_resampling(replicates, seed, cores) if replicates else None
    return list(_compute_precedence(table, learner, groups, resampling, options).columns)


@accept_learning_options("last", "weight", "count")
def precedence(
    table: pd.DataFrame,
    learner: str = "adaptive",
    groups: Groups | None = None,
    *_: Any,
    replicates: int = 200,
    seed: int = 1,
    cores: int | None = None,
    **options: Unpack[LearningOptions],
) -> pd.DataFrame:
    """Compute how often each variable precedes each other one in a replicate's best order.

    Parameters
    ----------
    table : pandas.DataFrame
        The sample. A variable's levels are its categories, or else its sorted values. A
        DataFrame of another library, such as Polars, is converted through the Arrow interface.
    learner : str, default "adaptive"
        The structure learning algorithm. See `learn`.
    groups : list of list of str, or dict of str to list of str, optional
        Variables that stay adjacent. Each group is ordered internally, and then the groups are.
    replicates : int, default 200
        The number of bootstrap replicates.
    seed : int, default 1
        The seed of the resampling.
    cores : int, optional
        The number of threads, which changes no result. By default, all available cores.

    Returns
    -------
    pandas.DataFrame
        The share of replicates that put the row's variable before the column's. Both axes are in
        the order that `best_order` returns for the same arguments.

    References
    ----------
    Leonelli and Varando, "Robust learning of staged tree models: A case study in evaluating
    transport services", section 3.2.

    Examples
    --------
    >>> import pandas as pd
    >>> import stagewise as sw
    >>> table = pd.DataFrame({"y": [0, 0, 0, 1] * 50, "a": [0, 0, 1, 1] * 50, "b": [0, 1] * 100})
    >>> sw.precedence(table, replicates=8, required=[("b", "a")], last="y")
         b    a    y
    b  0.0  1.0  1.0
    a  0.0  0.0  1.0
    y  0.0  0.0  0.0
    """
    resampling = _configure_resampling(replicates, seed, cores)
    return _compute_precedence(table, learner, groups, resampling, options)


def _encode_table(table: pd.DataFrame, options: LearningOptions) -> EncodedDataset:
    """Separate the design columns from the variables, and encode both."""
    design = options["weight"], options["count"], options["cluster"], options["strata"]
    design_names = [name for name in design if name is not None]
    order = options["order"]
    names = (
        [name for name in table.columns if name not in design_names]
        if order is None
        else list(order)
    )
    require_columns(table, [*design_names, *names])
    for name in filter(None, design[:2]):
        # A row with weight or count 0 must not add levels, nor be a sampling unit.
        table = table[table[name].ne(0).fillna(True)]
    if options["missing"] == "drop":
        table = _drop_incomplete_rows(table, names)
    columns = (None if name is None else table[name] for name in design)
    data = encode_dataset(table[names], *columns)
    if options["missing"] == "em":
        return mask_missing_levels(data, dict.fromkeys(names, MISSING_LEVELS))
    return data


def _drop_incomplete_rows(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    is_incomplete = (table[names].isna() | table[names].isin(MISSING_LEVELS)).any(axis=1)
    if len(table) and is_incomplete.all():
        raise InputError('Every row has a missing value. Use `missing="em"` or `missing="level"`.')
    return table[~is_incomplete]


def _prepare_learning(
    table: pd.DataFrame, learner: str, options: LearningOptions
) -> tuple[EncodedDataset, LearnerConfig]:
    """Encode `table`, and set up `learner` with the given order or that of the columns."""
    data = _encode_table(table, options)
    config = configure_learner(data, learner, options)
    if learner == "dag" and options["dag"] is None:
        raise InputError("The learner `dag` needs the argument `dag`.")
    order = sorted(config.order, key=lambda index: data.names[index] == options["last"])
    if options["order"] is None:
        order = sort_topologically(config.constraints.predecessors, order) or order
        if isinstance(config.learner.selection, NetworkSelection):
            return data, replace(config, order=order)
    return data, config.restrict_to_order(data, order)


def _compute_precedence(
    table: pd.DataFrame,
    learner: str,
    groups: Groups | None,
    resampling: ResamplingConfig | None,
    options: LearningOptions,
) -> pd.DataFrame:
    """Learn the order, and return the precedence matrix with both axes in that order."""
    data = _encode_table(table, options)
    config = configure_learner(data, learner, options)
    data = Imputer(data, config.order).complete_dataset(data)
    group_lists = groups.values() if isinstance(groups, Mapping) else groups or []
    return learn_order(data, config, group_lists, options["last"], resampling).precedence


def _configure_resampling(replicates: int, seed: int, cores: int | None) -> ResamplingConfig:
    return ResamplingConfig(replicates, seed, cores=cores or AVAILABLE_CORES)
