from itertools import product

import numpy as np
import pandas as pd
import pytest

from stagewise.analysis.segments.segmentation import Segmentation
from stagewise.analysis.stages import build_stages_table
from stagewise.report.graphs.branches import Subtree
from stagewise.survey.respondents import Respondents
from stagewise.trees.model.staged_tree import Model, Node


def build_model(wave, stages):
    """Make all predictors the outcome's parents. `stages` maps their codes to a stage."""
    levels = {
        name: tuple(column.cat.categories) for name, column in wave.build_model_table().items()
    }
    *parents, outcome = levels
    grid = np.asarray(stages(*np.indices([len(levels[name]) for name in parents])), np.int64)
    node = Node(tuple(parents), grid, np.full((grid.max() + 1, 2), 0.5))
    return Model(levels, {outcome: node})


def build_tables(wave, stages, unsupported=(), confirm_group=lambda *_: True):
    respondents = Respondents(wave, 20)
    segmentation = Segmentation(
        respondents, build_model(respondents.pooling.wave, stages), unsupported
    )
    table = segmentation.build_table(confirm_group)
    return table[table["outcome_level"] == "1"], segmentation.build_rules_table()


def get_conditions(rules, row):
    rows = rules[(rules["segment"] == row["segment"]) & (rules["rule"] == row["rule"])]
    return rows.groupby("variable")["level"].agg(list).to_dict()


def test_rule_of_planted_segment_is_recovered(make_wave):
    rng = np.random.default_rng(1)
    area, income, demand = (rng.integers(size, size=4000) for size in (4, 2, 2))

    def is_planted(area, income, demand):
        return (area < 2) & (income == 0) & (demand == 1)

    y = (rng.random(4000) < np.where(is_planted(area, income, demand), 0.2, 0.6)) * 1
    wave = make_wave({"area": area, "income": income, "demand": demand, "y": y})
    table, rules = build_tables(wave, is_planted)
    lowest = table[table["headline"] == "lowest"].iloc[0]
    assert get_conditions(rules, lowest) == {"area": ["0", "1"], "income": ["0"], "demand": ["1"]}
    assert lowest["low"] < 0.2 < lowest["high"] and lowest["segment"] == 2
    assert table["kind"].tolist() == ["segment", "rule", "rule", "rule", "segment", "rule"]


@pytest.mark.parametrize("seed", range(12))
def test_rules_are_disjoint_and_select_the_rows_of_their_estimates(make_wave, seed):
    rng, n = np.random.default_rng(seed), 1500
    choices = [["a", "b", "c", None], ["a", "b"], ["a", "b", "c"], ["a", "b", None]]
    columns = {
        f"x{index}": rng.choice(levels, n, p=rng.dirichlet(np.full(len(levels), 3)))
        for index, levels in enumerate(choices)
    }
    # With `missing: drop`, in every other seed, an incomplete row is in no segment.
    is_modelled = pd.DataFrame(columns).notna().all(axis=1).to_numpy() | (seed % 2 == 0)
    design = {"weight": rng.lognormal(0, 0.5, n), "modelled": is_modelled}
    wave = make_wave(design | columns | {"y": rng.integers(2, size=n)})
    staging = rng.integers(2 + seed % 4, size=(4, 2, 3, 3))
    table, rules = build_tables(wave, lambda *codes: staging[codes])

    answers = wave.answers.astype(object).fillna("No answer")
    stage = np.where(is_modelled, staging[tuple(wave.answers[n].cat.codes for n in columns)], -1)
    weight, is_covered = design["weight"], np.zeros(len(answers), bool)
    for _, row in table.iterrows():
        is_member = stage == row["stage"]
        if row["kind"] == "rule":
            allowed = get_conditions(rules, row)
            selected = answers[list(allowed)].isin(allowed).all(axis=1).to_numpy()
            assert is_member[selected].all() and not is_covered[selected].any()
            is_member, is_covered = selected, is_covered | selected
        elif row["kind"] == "rest":
            is_member &= ~is_covered
        assert row["base"] == is_member.sum()
        if not row["hidden"]:
            share = np.average(answers["y"][is_member] == "1", weights=weight[is_member])
            assert (row["share"], row["size"]) == pytest.approx(
                (share, weight @ is_member / weight.sum())
            )
    assert table.loc[table["kind"] != "segment", "base"].sum() == is_modelled.sum()
    assert table.loc[
        table["kind"].eq("segment") & table["finding"], "share"
    ].is_monotonic_decreasing


def find_leaf(root, context):
    while root.children:
        (root,) = (child for child in root.children if context[child.variable] in child.levels)
    return root


@pytest.mark.parametrize("seed", range(10))
def test_rules_tree_and_model_agree_on_every_context_even_unobserved(make_wave, seed):
    rng, n = np.random.default_rng(seed), 1200
    choices = [["a", "b", "c", None], ["a", "b"], ["a", "b", "c"], ["a", "b", None]]
    # All columns but one follow from the profile, so many contexts are unobserved.
    profiles = rng.integers(12, size=n)
    columns = {
        f"x{index}": np.resize(rng.permutation(np.array(levels)), 12)[profiles]
        for index, levels in enumerate(choices)
    }
    columns["x2"] = rng.choice(choices[2], n)
    respondents = Respondents(make_wave(columns | {"y": rng.integers(2, size=n)}), 20)
    scores = sum(np.ix_(*(rng.normal(size=len(levels)) for levels in choices)))
    staging = np.searchsorted(np.quantile(scores, [0.3, 0.7]), scores)
    model = build_model(respondents.pooling.wave, lambda *codes: staging[codes])
    for name in columns:
        model.nodes[name] = Node((), np.array(0), np.ones((1, len(model.levels[name]))))
    segmentation = Segmentation(respondents, model)
    rules = [
        (segment, rows.groupby("variable")["level"].agg(set).to_dict())
        for (segment, _), rows in segmentation.build_rules_table().groupby(["segment", "rule"])
    ]
    root = Subtree(model, "y", rng.random(staging.shape)).select_largest_paths(1000).root

    assert rules and len(pd.DataFrame(columns).drop_duplicates()) <= staging.size / 2
    for levels in product(*(model.levels[name] for name in columns)):
        context = dict(zip(columns, levels, strict=True))
        stage = model.stage("y", context)
        segments = [s for s, rule in rules if all(context[name] in rule[name] for name in rule)]
        assert segments in ([], [segmentation.segment_numbers.get(stage)])
        assert find_leaf(root, context).stage == stage


def test_large_group_gets_a_rule_beyond_the_first_five(make_wave):
    codes = np.repeat(np.arange(8), 50)
    wave = make_wave({"first": codes, "second": codes, "y": np.arange(400) % 2})
    table, _ = build_tables(wave, np.equal)
    assert table["kind"].tolist() == ["segment", *["rule"] * 8]


def test_headline_group_is_largest_rule_of_most_extreme_segment(make_wave):
    bases, success_counts = [500, 300, 300, 40], [450, 60, 60, 40]
    first, second = np.repeat([0, 0, 1, 1], bases), np.repeat([0, 1, 0, 1], bases)
    y = np.concatenate([np.arange(n) < k for n, k in zip(bases, success_counts, strict=True)]) * 1
    table, _ = build_tables(make_wave({"first": first, "second": second, "y": y}), np.not_equal)
    assert table.loc[table["headline"] == "highest", "base"].tolist() == [500]


def test_no_headline_group_without_significant_difference(make_wave):
    wave = make_wave({"x": np.repeat([0, 1], 100), "y": (np.arange(200) % 101 < 50) * 1})
    assert set(build_tables(wave, lambda x: x)[0]["headline"]) == {""}


def test_group_that_fails_confirmation_is_no_headline(make_wave):
    wave = make_wave({"x": np.repeat([0, 1], 100), "y": (np.arange(200) < 110) * 1})
    table, _ = build_tables(wave, lambda x: x, confirm_group=lambda _, __, sign: sign < 0)
    assert set(table["headline"]) == {"", "lowest"}


def test_rare_level_is_in_the_segment_and_rules_of_its_host(make_wave):
    wave = make_wave({"x": np.repeat([0, 1, 2], [3, 60, 80]), "y": np.arange(143) % 2})
    table, rules = build_tables(wave, lambda x: x)
    assert set(table["base"]) == {63, 80} and not table["hidden"].any()
    assert get_conditions(rules, table.query("base == 63").iloc[-1]) == {"x": ["0", "1"]}


def simulate_countries(make_wave, rng, country_count=24):
    """Return a wave with large country effects that are independent of the indicator."""
    country = np.repeat(np.arange(country_count), 200)
    columns = {
        "region": [f"A{chr(65 + number)}" for number in country],
        "income": country % 2,
        "y": (rng.random(len(country)) < rng.beta(3, 3, country_count)[country]) * 1,
    }
    return make_wave(columns, indicators=["income"])


def test_share_of_indicator_segment_has_respondent_level_standard_error(make_wave):
    row = build_tables(simulate_countries(make_wave, np.random.default_rng(2)), lambda x: x)[
        0
    ].iloc[1]
    margin = 1.96 * np.sqrt(row["share"] * (1 - row["share"]) / 2400)
    assert row["high"] - row["low"] == pytest.approx(2 * margin, rel=0.01)


def test_segment_defined_by_unsupported_indicator_is_not_a_key_finding(make_wave):
    wave = simulate_countries(make_wave, np.random.default_rng(3))
    wave.answers["y"] = wave.answers["income"]
    assert build_tables(wave, lambda x: x)[0]["headline"].ne("").sum() == 2
    table, _ = build_tables(wave, lambda x: x, unsupported=["income"])
    assert set(table["unsupported"]) == {"income"}
    assert not table["finding"].any() and set(table["headline"]) == {""}


@pytest.mark.parametrize(("indicators", "finding_count"), [(["track"], 0), ([], 2)])
def test_segment_defined_by_missing_level_is_not_a_key_finding(
    make_wave, indicators, finding_count
):
    """An indicator's presence counts as missingness too. A question's presence does not."""
    country = np.repeat(np.arange(24), 100)
    columns = {
        "region": [f"A{chr(65 + number)}" for number in country],
        "track": np.array(["High", "Low", None])[country % 3],
        "y": (country % 3 == 2) * 1,
    }
    table, rules = build_tables(make_wave(columns, indicators=indicators), lambda track: track == 2)
    assert table["finding"].sum() == finding_count
    assert "highest" not in set(table["headline"])
    assert rules["answered"].tolist() == [True, True, False]


def test_outcome_without_parents_has_one_segment(make_wave):
    table, rules = build_tables(make_wave({"y": np.arange(50) % 2}), lambda: 0)
    assert table.loc[table["kind"] == "segment", ["share", "size"]].to_numpy().tolist() == [
        [0.5, 1]
    ]
    assert rules.empty and set(table["headline"]) == {""}


def test_small_missing_level_suppresses_no_other_group(make_wave):
    wave = make_wave({"x": np.repeat(["a", "b", None], [60, 80, 3]), "y": np.arange(143) % 2})
    for stages, expected_bases in (([0, 1, 2], {60, 80}), ([0, 1, 1], {60, 80, 83})):
        table, _ = build_tables(wave, np.array(stages).take)
        assert set(table.dropna(subset="share")["base"]) == expected_bases
    stages = build_stages_table(Respondents(wave, 20), build_model(wave, lambda x: x), {})
    assert stages["hidden"].tolist() == [False, False, True]
