"""The example of Leonelli and Varando, "Robust learning of staged tree models", Tables 1 and 2."""

import itertools

import pandas as pd
import pytest

import stagewise as sw

# P(Country), then P(Length = Low | Country) and P(Income = Low | Country), as in the paper.
COUNTRY_SHARES = {"SE": 0.15, "WE": 0.25, "EE": 0.35, "NE": 0.25}
LOW_LENGTH_SHARES = {"SE": 0.6, "WE": 0.3, "EE": 0.6, "NE": 0.3}
LOW_INCOME_SHARES = {"SE": 0.5, "WE": 0.2, "EE": 0.7, "NE": 0.2}
# Satisfaction (Low, Medium, High) by track length and income.
TABLE_1 = {
    ("High", "High"): (0.1, 0.4, 0.5),
    ("High", "Low"): (0.3, 0.4, 0.3),
    ("Low", "High"): (0.5, 0.3, 0.2),
    ("Low", "Low"): (0.5, 0.3, 0.2),
}
TABLE_2 = {
    ("High", "High"): (0.5, 0.3, 0.2),
    ("High", "Low"): (0.3, 0.4, 0.3),
    ("Low", "High"): (0.7, 0.2, 0.1),
    ("Low", "Low"): (0.5, 0.3, 0.2),
}


def learn_population(satisfaction):
    """Learn from a frequency table in which `satisfaction` holds exactly."""
    rows = []
    for country, (length, income) in itertools.product(COUNTRY_SHARES, satisfaction):
        share = COUNTRY_SHARES[country]
        share *= LOW_LENGTH_SHARES[country] if length == "Low" else 1 - LOW_LENGTH_SHARES[country]
        share *= LOW_INCOME_SHARES[country] if income == "Low" else 1 - LOW_INCOME_SHARES[country]
        for level, probability in zip(
            ("Low", "Medium", "High"), satisfaction[length, income], strict=True
        ):
            rows.append((country, length, income, level, round(1e6 * share * probability)))
    table = pd.DataFrame(rows, columns=["Country", "Length", "Income", "Satisfaction", "n"])
    return sw.learn(table, "bhc", count="n", smoothing=0)


def get_edge_labels(model):
    return {(parent, child): label for parent, child, label in model.aldag().to_numpy()}


def test_path_probability_is_the_product_of_its_conditionals():
    model = learn_population(TABLE_1)
    path = {"Country": "SE", "Length": "Low", "Income": "Low", "Satisfaction": "High"}
    cell = tuple(model.get_level_index(name, level) for name, level in path.items())
    assert model.marginal(*path)[cell] == pytest.approx(0.15 * 0.6 * 0.5 * 0.2)


def test_table_1_has_partial_symmetric_and_context_edges():
    assert get_edge_labels(learn_population(TABLE_1)) == {
        ("Country", "Length"): "partial",
        ("Country", "Income"): "partial",
        ("Length", "Satisfaction"): "symmetric",
        ("Income", "Satisfaction"): "context",
    }


def test_table_2_has_local_edges():
    edge_labels = get_edge_labels(learn_population(TABLE_2))
    assert edge_labels["Length", "Satisfaction"] == edge_labels["Income", "Satisfaction"] == "local"
