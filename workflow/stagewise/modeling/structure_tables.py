"""The result tables of the learned structure: `edges`, `fit` and `dissimilarity`.

The quantities are those of Leonelli and Varando, "Robust learning of staged tree models", section
3.3.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stagewise.name_lists import join_names
from stagewise.schemas import TABLES
from stagewise.schemas.columns import EDGE_LABELS
from stagewise.trees.bootstrap.fit import BootstrapFit

# More would not be legible in a heat map, so the table has only the largest contexts.
_MAX_TABULATED_CONTEXTS = 48


def build_edges_table(fit: BootstrapFit) -> pd.DataFrame:
    """Return the edges of the replicates and of the consensus, whose label takes precedence."""
    model_edges = fit.consensus.aldag().rename(columns={"label": "in_model"}).astype("str")
    replicate_edges = fit.edges.astype({"parent": "str", "child": "str"})
    table = replicate_edges.merge(model_edges, how="outer", on=["parent", "child"])
    table["label"] = table["in_model"].fillna(table["label"])
    table["in_model"] = table["in_model"].notna()
    table = table.fillna(dict.fromkeys(["strength", *EDGE_LABELS], 0.0))
    return TABLES["edges"].conform(table.sort_values("strength", ascending=False, kind="stable"))


def build_fit_table(
    fit: BootstrapFit, outcome: str, excluded_parents: Sequence[str]
) -> pd.DataFrame:
    return TABLES["fit"].conform(
        {
            "variable": name,
            "parents": join_names(node.parents),
            "n_contexts": node.stages.size,
            "n_stages": len(node.probabilities),
            "n_parameters": node.probabilities.size - len(node.probabilities),
            "bounded": name in fit.bounded_variables,
            "barred": join_names(excluded_parents) if name == outcome else "",
        }
        for name, node in fit.consensus.nodes.items()
    )


def build_dissimilarity_table(fit: BootstrapFit) -> pd.DataFrame:
    """Return the dissimilarity matrix, in long form, of each variable that has parents."""
    names = [] if fit.config.learner.is_network else fit.consensus.variables
    tables = [_tabulate_dissimilarities(fit, name) for name in names if fit.consensus.dag[name]]
    return TABLES["dissimilarity"].conform(pd.concat(tables) if tables else [])


def _tabulate_dissimilarities(fit: BootstrapFit, name: str) -> pd.DataFrame:
    node, data = fit.consensus.nodes[name], fit.data
    pattern_contexts = data.compute_pattern_contexts([data.get_index(p) for p in node.parents])
    stages = node.stages.ravel()
    weights = np.bincount(pattern_contexts, data.weights)
    context_count = min(_MAX_TABULATED_CONTEXTS, (weights > 0).sum())
    largest = np.argsort(-weights.round(6), kind="stable")[:context_count]
    contexts = largest[np.lexsort((largest, stages[largest]))]  # sorted by stage
    matrix = fit.dissimilarity(name, list(node.parents), contexts)
    rows, columns = np.divmod(np.arange(matrix.size), len(contexts))
    return pd.DataFrame(
        {
            "variable": name,
            "row": rows,
            "column": columns,
            "context": np.array([", ".join(levels) for levels in matrix.index])[rows],
            "base": np.bincount(pattern_contexts, data.respondent_counts)[contexts][rows],
            "stage": stages[contexts][rows],
            "share": matrix.to_numpy().ravel(),
        }
    )
