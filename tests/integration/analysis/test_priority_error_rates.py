"""Monte Carlo error rates of the priorities, and the real airport survey's ranking."""

import numpy as np
import pandas as pd
import pytest
from support.priorities import (
    ITEMS,
    compute_additive_logit,
    compute_context_logit,
    compute_true_change,
    compute_weakest_link_logit,
    draw_survey,
)

import stagewise as sw


def test_coverage_and_false_priorities_under_informative_weights():
    results = []
    for compute_logit in (
        compute_additive_logit,
        compute_weakest_link_logit,
        compute_context_logit,
    ):
        truth = pd.Series({name: compute_true_change(compute_logit, name) for name in ITEMS})
        for seed in range(12):
            table = draw_survey(compute_logit, 1500, seed)
            # Satisfied respondents are sampled at half the rate of the others.
            table = table[table["y"].eq(0) | (table.index % 2 == 0)].eval("weight = 1 + y")
            rows = sw.estimate_priorities(table, "y", ITEMS, "weight", replicates=100, seed=seed)
            results.append(rows.assign(truth=rows["variable"].map(truth)))
    rows = pd.concat(results)
    assert 0.9 <= rows.eval("low <= truth <= high").mean() <= 0.99
    is_supported = rows["verdict"].eq("supported")
    assert is_supported[rows["truth"] == 0].mean() <= 0.05
    assert is_supported[rows["truth"] > 0].mean() > 0.9


@pytest.mark.parametrize("year", [2017, 2018])
def test_airport_restaurants_come_first_and_the_shuttle_is_no_priority(shared, year):
    survey = pd.read_csv(shared / "data" / "sfo" / f"sfo_{year}.csv.gz", dtype=str)
    survey = survey.rename(columns=str.upper)
    ratings = survey.filter(regex="^Q7").apply(pd.to_numeric, errors="coerce")
    ratings = ratings.where(ratings.isin(np.arange(1, 6))).clip(lower=3)
    ratings["Q7ALL"] = ratings["Q7ALL"].clip(upper=4)
    items = list(ratings.columns.drop("Q7ALL"))
    rows = sw.estimate_priorities(ratings.assign(w=survey["WEIGHT"]), "Q7ALL", items, "w")
    assert rows.loc[0, ["variable", "leading"]].tolist() == ["Q7FOOD", True]
    shuttle = rows.set_index("variable").loc["Q7LTPARKING"]
    assert shuttle["verdict"] == "unsupported" and abs(shuttle["gain"]) < 0.01
