"""The public result of `bootstrap`."""

from functools import cached_property

from stagewise.api.model import StagedTree
from stagewise.trees.bootstrap.fit import BootstrapFit


class Fit(BootstrapFit):
    """The results of `bootstrap`, which is the way to create one.

    Parameters
    ----------
    data : EncodedDataset
        The sample.
    config : LearnerConfig
        The learner and its constraints.
    resampling : ResamplingConfig
        The replicates to draw.
    threshold : float, default 0.5
        The share of replicates at which the consensus is cut.
    summary : ReplicateSummary, optional
        The structures of the replicates. By default, they are learned.

    Attributes
    ----------
    consensus : StagedTree
        One interpretable model that summarizes the replicates.
    ensemble : Ensemble
        The average of the replicates' models, for prediction.
    edges : pandas.DataFrame
        The strength and the labels of each edge.

    Methods
    -------
    dissimilarity(variable)
        The share of replicates that put two contexts in different stages.

    References
    ----------
    Leonelli and Varando, "Robust learning of staged tree models: A case study in evaluating
    transport services", section 3.3.

    Examples
    --------
    >>> import pandas as pd
    >>> import stagewise as sw
    >>> table = pd.DataFrame({"y": [0, 0, 0, 1] * 50, "a": [0, 0, 1, 1] * 50, "b": [0, 1] * 100})
    >>> fit = sw.bootstrap(table, replicates=8, last="y")
    >>> fit.edges.query("child == 'y'")["strength"].tolist()
    [1.0, 1.0]
    """

    @cached_property
    def consensus(self) -> StagedTree:
        """One model whose structure summarizes the replicates, estimated on the whole sample.

        `adaptive` keeps the parents, and a network the edges, of at least `threshold` of the
        replicates. The other learners cluster the contexts by `dissimilarity`, with complete
        linkage cut at `threshold`.

        Returns
        -------
        StagedTree

        Examples
        --------
        >>> import stagewise as sw
        >>> table = sw.random_tree(3, max_parents=2, seed=1).sample(500, seed=1)
        >>> sw.bootstrap(table, replicates=8).consensus.variables
        ('X1', 'X2', 'X3')
        """
        return StagedTree._from_model(super().consensus)
