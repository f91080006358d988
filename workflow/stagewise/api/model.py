"""The public model class, and the functions that load or generate one."""

from dataclasses import fields
from pathlib import Path
from typing import Self

import pandas as pd

from stagewise.api.drawing import IMAGE_SUFFIXES, Drawing
from stagewise.arguments import IntervalMethod, validate_arguments
from stagewise.errors import InputError
from stagewise.modeling import storage
from stagewise.trees.model.positions import tabulate_positions
from stagewise.trees.model.random_trees import generate_random_tree
from stagewise.trees.model.staged_tree import Model
from stagewise.trees.model.summary import compute_stage_intervals, summarize_stages


class StagedTree(Model):
    """A staged tree model over categorical variables.

    `learn`, `load`, `random_tree` and `Fit.consensus` return one.

    Parameters
    ----------
    levels : dict of str to tuple
        Each variable's levels, with the variables in the tree's order.
    nodes : dict of str to Node
        Each variable's parents, the stages of their contexts, and the stages' probabilities.
    loglik : float, optional
        The log-likelihood of the training sample.
    effective_size : float, optional
        The effective size of the training sample.
    max_loglik : float, optional
        What `loglik` would be with the same stages and no smoothing.
    marginalizes_missing : bool, default False
        Whether `score` sums a missing value out, as for a model from ``missing="em"``.

    Attributes
    ----------
    variables : tuple of str
        The variables in the tree's order.
    dag : dict of str to list of str
        Each variable's parents in the minimal Bayesian network that contains the model.
    n_parameters : int
        The number of free parameters.
    bic : float
        ``-2 * loglik + n_parameters * log(effective_size)``. Lower is better.
    aic : float
        ``-2 * loglik + 2 * n_parameters``.

    References
    ----------
    Leonelli and Varando, "Robust learning of staged tree models: A case study in evaluating
    transport services", sections 2.3 and 2.4.

    Examples
    --------
    >>> import pandas as pd
    >>> import stagewise as sw
    >>> table = pd.DataFrame({"y": [0, 0, 0, 1] * 50, "a": [0, 0, 1, 1] * 50, "b": [0, 1] * 100})
    >>> model = sw.learn(table, "bhc", last="y", smoothing=0)
    >>> model.query("y", given={"a": 1}).round(6).tolist()
    [0.5, 0.5]
    """

    @classmethod
    def _from_model(cls, model: Model) -> Self:
        return cls(**{f.name: getattr(model, f.name) for f in fields(Model) if f.init})

    @validate_arguments
    def save(self, path: str | Path) -> None:
        """Write the model as versioned JSON, or as a Bayesian network in BIF.

        Parameters
        ----------
        path : str or pathlib.Path
            The file to write. The suffix `.bif` selects BIF, which loses the stages.

        Examples
        --------
        >>> import tempfile
        >>> import stagewise as sw
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     sw.random_tree(3, max_parents=2, seed=1).save(f"{directory}/model.bif")
        """
        suffix = Path(path).suffix.lower()
        if suffix in IMAGE_SUFFIXES:
            raise InputError(f"A model is saved as JSON or BIF. For {path}, use draw().save(path).")
        (storage.export_bif if suffix == ".bif" else storage.save_model)(self, path)

    @validate_arguments
    def get_summary(self, variable: str | None = None) -> pd.DataFrame:
        """Tabulate the stages, each with its size, its probabilities and its rule.

        Parameters
        ----------
        variable : str, optional
            The variable whose stages are listed. By default, all variables.

        Returns
        -------
        pandas.DataFrame
            One row per stage, with the columns ``variable``, ``stage``, ``n_contexts`` (the
            combinations of the parents' levels in it), ``size`` (its effective sample size),
            ``probabilities`` (a dict by level) and ``rule`` (its observed contexts, as up to
            eight conjunctions joined by "or").

        Examples
        --------
        >>> import stagewise as sw
        >>> summary = sw.random_tree(3, max_parents=2, seed=21).get_summary("X3")
        >>> summary[["stage", "n_contexts", "rule"]]
           stage  n_contexts               rule
        0      0           2             X2 = 0
        1      1           1  X1 = 0 and X2 = 1
        2      2           1  X1 = 1 and X2 = 1
        """
        names = self.variables if variable is None else [self.check_variable(variable)]
        return pd.concat([summarize_stages(self, name) for name in names], ignore_index=True)

    @validate_arguments
    def get_confidence_intervals(
        self, variable: str, confidence: float = 0.95, method: IntervalMethod = "wilson"
    ) -> pd.DataFrame:
        """Compute a confidence interval for each probability in each stage of a variable.

        The intervals take the stages as given, so they omit the uncertainty of learning them.

        Parameters
        ----------
        variable : str
            The variable whose stages are used.
        confidence : float, default 0.95
            The confidence level.
        method : {"wilson", "wald", "goodman"}, default "wilson"
            Wilson's score interval, the normal approximation that is R's default, or Goodman's
            intervals, which hold for all levels of a stage at once.

        Returns
        -------
        pandas.DataFrame
            One row per stage and level, with the columns ``stage``, ``level``, ``probability``,
            ``low``, ``high`` and ``size``. A stage without observations has the interval 0 to 1.

        Raises
        ------
        InputError
            If the model was not fitted to data.

        Examples
        --------
        >>> import pandas as pd
        >>> import stagewise as sw
        >>> model = sw.learn(pd.DataFrame({"coin": ["heads", "tails"] * 50}))
        >>> model.get_confidence_intervals("coin").round(3)
           stage  level  probability    low   high   size
        0      0  heads          0.5  0.404  0.596  100.0
        1      0  tails          0.5  0.404  0.596  100.0
        """
        return compute_stage_intervals(self, self.check_variable(variable), confidence, method)

    @validate_arguments
    def impute(self, table: pd.DataFrame, seed: int | None = None) -> pd.DataFrame:
        """Fill each missing value with an answer, given the other values in its row.

        "No answer" and "No data" count as missing, and are never filled in.

        Parameters
        ----------
        table : pandas.DataFrame
            A column for every variable of the model. Other columns are left as they are.
        seed : int, optional
            By default, each value is its most probable level. With a seed, each row's values are
            drawn from their joint distribution, as multiple imputation needs.

        Returns
        -------
        pandas.DataFrame
            A copy of `table`.

        Examples
        --------
        >>> import pandas as pd
        >>> import stagewise as sw
        >>> table = pd.DataFrame({"a": ["x", "y", "y"] * 50, "b": ["u", "v", None] * 50})
        >>> sw.learn(table, missing="em").impute(table[:3])["b"].tolist()
        ['u', 'v', 'v']
        """
        from stagewise.trees.model.imputation import impute_table

        return impute_table(self, table, seed)

    @validate_arguments
    def get_positions(self, variable: str) -> "pd.Series[int]":  # noqa: UP037 (see `query`)
        """Compute the position in the chain event graph of each vertex at a variable's depth.

        Two vertices share a position if they share a stage, and so do all the vertices that equal
        levels lead to from them. Unobserved contexts count as one stage.

        Parameters
        ----------
        variable : str
            The variable whose levels label the edges that leave the vertices.

        Returns
        -------
        pandas.Series
            The positions, numbered from 0 by first appearance. The index has the levels of all
            earlier variables, with the first changing slowest. Past 20,000 vertices, it leaves out
            the variables on which no position depends. Without a variable, there is one entry.

        Raises
        ------
        InputError
            If the positions of `variable`, or of a later variable, depend on more than 4,194,304
            combinations of levels.

        Examples
        --------
        >>> import stagewise as sw
        >>> sw.random_tree(3, max_parents=2, seed=21).get_positions("X3").reset_index()
           X1  X2  position
        0   0   0         0
        1   0   1         1
        2   1   0         0
        3   1   1         2
        """
        return tabulate_positions(self, self.check_variable(variable))

    @validate_arguments
    def draw(self, variable: str | None = None) -> Drawing:
        """Draw the asymmetry-labelled DAG (ALDAG), or one variable's dependence subtree.

        Parameters
        ----------
        variable : str, optional
            The variable whose subtree is drawn. By default, the ALDAG is drawn.

        Returns
        -------
        Drawing

        References
        ----------
        Leonelli and Varando, "Robust learning of staged tree models: A case study in evaluating
        transport services", section 2.4.

        Examples
        --------
        >>> import stagewise as sw
        >>> "X3" in sw.random_tree(3, max_parents=2, seed=1).draw()
        True
        """
        from stagewise.report import draw

        if variable is None:
            return Drawing(*draw.draw_aldag(self))
        return Drawing(*draw.draw_subtree(self, self.check_variable(variable)))

    def draw_tree(self) -> Drawing:
        """Draw the whole staged tree, which must be small.

        Returns
        -------
        Drawing

        Examples
        --------
        >>> import stagewise as sw
        >>> sw.random_tree(3, max_parents=2, seed=1).draw_tree().startswith("<svg")
        True
        """
        from stagewise.report import draw

        return Drawing(*draw.draw_tree(self))

    def draw_ceg(self) -> Drawing:
        """Draw the chain event graph: the staged tree with the vertices of each position merged.

        A position has the number and the colour of its stage, as in `draw_tree`. An edge lists its
        levels, with their probabilities if it has at most six. Unobserved positions are grey.

        Returns
        -------
        Drawing

        Raises
        ------
        InputError
            If the graph has more than 64 edges for one variable, or more than 1,000 in all.

        Examples
        --------
        >>> import stagewise as sw
        >>> "82%" in sw.random_tree(3, max_parents=2, seed=21).draw_ceg()
        True
        """
        from stagewise.report import draw

        return Drawing(*draw.draw_ceg(self))

    def _repr_svg_(self) -> str:
        return self.draw()


@validate_arguments
def load(path: str | Path) -> StagedTree:
    """Read a model that `StagedTree.save` or the workflow wrote as JSON.

    Parameters
    ----------
    path : str or pathlib.Path
        The JSON file, such as `models/WAVE.json` of a run.

    Returns
    -------
    StagedTree

    Examples
    --------
    >>> import tempfile
    >>> import stagewise as sw
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     sw.random_tree(3, max_parents=2, seed=1).save(f"{directory}/model.json")
    ...     sw.load(f"{directory}/model.json").variables
    ('X1', 'X2', 'X3')
    """
    return StagedTree._from_model(storage.load_model(path))


@validate_arguments
def random_tree(n_variables: int, max_parents: int, seed: int, levels: int = 2) -> StagedTree:
    """Generate a random k-parents staged tree over the variables X1, X2, ...

    Parameters
    ----------
    n_variables : int
        The number of variables.
    max_parents : int
        The maximum number of parents of a variable.
    seed : int
        The seed of the structure and the probabilities.
    levels : int, default 2
        The number of levels of each variable. They are 0, 1, ...

    Returns
    -------
    StagedTree

    References
    ----------
    Leonelli and Varando, "Highly efficient structural learning of sparse staged trees", section 3.

    Examples
    --------
    >>> import stagewise as sw
    >>> sw.random_tree(4, max_parents=2, seed=1).sample(100, seed=1).shape
    (100, 4)
    """
    return StagedTree._from_model(generate_random_tree(n_variables, max_parents, seed, levels)[0])
