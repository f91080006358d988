"""Agreement with R's stagedtrees and bnlearn, whose recorded outputs are in peers/."""

import itertools
import json
from pathlib import Path

import pandas as pd
import pytest

import stagewise as sw

PEERS_DIRECTORY = Path(__file__).parent / "peers"
R_RESULTS = {
    path.stem: json.loads(path.read_text()) for path in sorted(PEERS_DIRECTORY.glob("*.json"))
}


def list_datasets_with(key):
    return [name for name, results in R_RESULTS.items() if key in results]


def read_table(name):
    return pd.read_csv(PEERS_DIRECTORY / f"{name}.csv")


def fit_unsmoothed(name, learner, **options):
    return sw.learn(read_table(name), learner, count="count", smoothing=0, **options)


@pytest.mark.parametrize(
    ("name", "key", "learner", "from_dag"),
    [
        (name, *case)
        for case in [
            ("saturated", "saturated", False),
            ("bhc", "bhc", False),
            ("dag_model", "dag", True),
            ("bhc_from_dag", "bhc", True),
        ]
        for name in list_datasets_with(case[0])
    ],
)
def test_scores_and_edge_labels_match_stagedtrees(name, key, learner, from_dag):
    expected = R_RESULTS[name][key]
    model = fit_unsmoothed(name, learner, dag=R_RESULTS[name]["dag"] if from_dag else None)
    assert model.n_parameters == expected["n_parameters"]
    assert model.loglik == pytest.approx(expected["loglik"], abs=1e-6)
    assert model.bic == pytest.approx(expected["bic"], abs=1e-6)
    if "aldag" in expected:
        assert sorted(model.aldag().to_numpy().tolist()) == sorted(expected["aldag"])


@pytest.mark.parametrize("name", list_datasets_with("bhc"))
def test_bhc_stages_match_stagedtrees(name):
    model, order = fit_unsmoothed(name, "bhc"), R_RESULTS[name]["order"]
    for variable, expected in R_RESULTS[name]["bhc"]["stages"].items():
        earlier = order[: order.index(variable)]
        contexts = itertools.product(*(model.levels[parent] for parent in earlier))
        actual = [
            model.stage(variable, dict(zip(earlier, levels, strict=True))) for levels in contexts
        ]
        assert actual == expected


@pytest.mark.parametrize("name", ["binary7", "mixed5"])
def test_query_matches_stagedtrees(name):
    query = R_RESULTS[name]["bhc"]["query"]
    actual = fit_unsmoothed(name, "bhc").query(query["target"], given=query["given"])
    assert actual.to_dict() == pytest.approx(query["probabilities"], abs=1e-12)


@pytest.mark.parametrize("name", list_datasets_with("best_order"))
def test_best_order_has_the_bic_of_stagedtrees(name):
    order = sw.best_order(read_table(name), "bhc", count="count")
    expected = R_RESULTS[name]["best_order"]["bic"]
    assert fit_unsmoothed(name, "bhc", order=order).bic == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", list_datasets_with("distances"))
def test_distances_match_stagedtrees(name):
    full, sparse = (
        fit_unsmoothed(name, "bhc"),
        fit_unsmoothed(name, "bhc", dag=R_RESULTS[name]["dag"]),
    )
    expected = R_RESULTS[name]["distances"]
    assert sw.hamming_distance(full, sparse) == pytest.approx(expected["normalized_hamming"])
    assert sw.intervention_distance(full, sparse) == pytest.approx(expected["cid"])


@pytest.mark.parametrize("name", list_datasets_with("networks"))
def test_networks_match_bnlearn(name):
    """Heuristic searches may end in different local optima, so BIC has a 0.1% tolerance."""
    expected = R_RESULTS[name]["networks"]
    assert fit_unsmoothed(name, "tabu").bic <= 1.001 * expected["tabu_bic"]
    assert fit_unsmoothed(name, "tabu").bic <= 1.001 * expected["hill_climbing_bic"]
    assert fit_unsmoothed(name, "mmhc").bic <= 1.001 * expected["mmhc_bic"]
    edges = fit_unsmoothed(name, "pc").aldag()[["parent", "child"]].to_numpy().tolist()
    assert sorted(map(sorted, edges)) == expected["pc_stable_skeleton"]
