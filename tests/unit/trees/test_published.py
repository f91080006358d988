"""Published results on classic tables, and reruns of R stagedtrees 2.3.0.9999, all unsmoothed.

`../shared/reference/README.md` gives each expected figure with its source.
"""

from pathlib import Path

import pandas as pd
import pytest

import stagewise as sw

MIXED5 = pd.read_csv(Path(__file__).parent / "peers" / "mixed5.csv")
# The network of "Highly efficient structural learning of sparse staged trees", Figure 6.
COVID_DAG = {
    "VULNERABILITY": ["HAZARD"],
    "COMMERCIAL": ["HAZARD"],
    "COPING": ["HAZARD", "VULNERABILITY"],
    "BUSINESS": ["VULNERABILITY", "COPING"],
    "ECONOMIC": ["COPING", "BUSINESS"],
    "FINANCING": ["ECONOMIC"],
    "POLITICAL": ["BUSINESS", "FINANCING"],
    "RISK": ["HAZARD", "COPING"],
}


@pytest.fixture
def fit_published(shared):
    def fit(name, learner, order="", **options):
        table = pd.read_csv(shared / "reference" / "published" / f"{name}.csv")
        return sw.learn(table, learner, order.split() or None, smoothing=0, **options)

    return fit


def fit_mixed5(learner):
    return sw.learn(MIXED5, learner, count="count", smoothing=0)


def count_positions(model):
    return [model.get_positions(name).nunique() for name in model.variables]


@pytest.mark.parametrize(
    ("order", "learner", "options", "expected"),
    [
        ("Sex Age Class Survived", "saturated", {}, 10533.93),
        ("Sex Age Class Survived", "bhc", {}, 10461.76),
        ("Sex Age Class Survived", "hc", {}, 10461.02),
        ("Class Sex Survived Age", "bhc", {}, 10432.84),
        ("Class Sex Survived Age", "tabu", {}, 10502.28),
        ("Class Sex Age Survived", "bhc", {}, 10451.18),
        ("Class Sex Age Survived", "csbhc", {}, 10477.67),
        ("Class Sex Age Survived", "simple_bhc", {}, 10470.87),
        ("Class Sex Age Survived", "hclust", {"linkage": "ward"}, 10458.77),
    ],
)
def test_titanic_bic(fit_published, order, learner, options, expected):
    assert round(fit_published("Titanic", learner, order, **options).bic, 2) == expected


def test_titanic_positions(fit_published):
    assert count_positions(fit_published("Titanic", "bhc", "Class Sex Age Survived")) == [
        1,
        4,
        8,
        7,
    ]


def test_chds_network_and_the_staged_tree_in_its_order(fit_published):
    network = fit_published("chds", "tabu")
    assert round(network.bic, 2) == 2831.56
    assert round(fit_published("chds", "bhc", " ".join(network.variables)).bic, 2) == 2824.87


def test_mixed5_intervention_positions_and_comparison():
    model = fit_mixed5("bhc")
    expected = [0.340488893578, 0.412548664479, 0.246962441943]
    assert model.query("E", do={"C": "c0"}).tolist() == pytest.approx(expected, abs=1e-12)
    assert count_positions(model) == [1, 4, 8, 23, 6]
    assert model.aic == pytest.approx(25144.80073756, abs=1e-7)
    test = sw.compute_lr_test(model, fit_mixed5("saturated"))
    assert (round(test.statistic, 5), test.df) == (95.00351, 117)


@pytest.mark.parametrize(
    ("learner", "expected"), [("csbhc", 25515.95195117), ("simple_bhc", 25936.83415038)]
)
def test_mixed5_bic(learner, expected):
    assert fit_mixed5(learner).bic == pytest.approx(expected, abs=1e-7)


def test_covid_tree_has_the_13_edges_and_figure_7(fit_published):
    network, model = (
        fit_published("covid_matching_margins", learner, dag=COVID_DAG, count="count")
        for learner in ("dag", "bhc")
    )
    # The table is a reconstruction, so these are not the paper's BICs.
    assert (round(network.bic, 2), round(model.bic, 2)) == (1503.75, 1478.89)
    edges = {(parent, child) for child, parents in COVID_DAG.items() for parent in parents}
    assert set(model.aldag().set_index(["parent", "child"]).index) == edges and len(edges) == 13
    # In Figure 7, the risk is independent of the hazard only if the lack of coping capacity is low.
    stages = model.subtree("RISK")["stage"].unstack("COPING")
    assert stages["low"].nunique() == 1 and stages.stack().nunique() == 3
    assert all(name in model.draw("RISK") for name in ("HAZARD", "COPING"))
