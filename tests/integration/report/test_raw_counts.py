"""Every share and base of whole studies, recomputed from the raw survey with pandas alone.

Only the regions' indicator levels and populations are taken from the run. Other tests check those.
"""

import json
import pickle
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from stagewise.api.results import load_results
from stagewise.demo.files import write_demo

REAL_STUDIES = [
    pytest.param(name, marks=pytest.mark.external_data)
    for name in ("ratings", "airport", "climate", "wellbeing")
]
QUICK_MODEL = {"learners": ["adaptive"], "folds": 0, "replicates": 24}
# In these studies, pooling changes no share by more than one percentage point.
MAX_POOLING_SHIFT = 0.01
AIRPORT_RATINGS = [
    *["Q7ART", "Q7FOOD", "Q7STORE", "Q7SIGN", "Q7WALKWAYS", "Q7SCREENS", "Q7INFODOWN", "Q7INFOUP"],
    *["Q7WIFI", "Q7ROADS", "Q7PARK", "Q7AIRTRAIN", "Q7LTPARKING", "Q7RENTAL", "Q9BOARDING"],
    *["Q9FOOD", "Q9RESTROOM", "Q10SAFE", "Q14FIND", "Q14PASSTHRU"],
]


def build_ratings_study(shared):
    rating = {"levels": {"Low": [1, 2, 3], "High": [4, 5]}, "missing": [0, 6, "Blank"]}
    wave = {"file": str(shared / "data" / "sfo" / "sfo_2017.csv.gz"), "year": 2017}
    return {
        "outcome": "Q7ALL",
        "survey": {"weight": "WEIGHT", "strata": "STRATA", "waves": {"2017": wave}},
        "variables": dict.fromkeys([*AIRPORT_RATINGS, "Q7ALL"], rating),
        "scenarios": {"Unsafe": {"given": {"Q10SAFE": "Low"}}},
    }


def recode_column(column, spec):
    text = column.astype(str).str.removesuffix(".0")
    text = text.replace({raw: str(new) for raw, new in spec.get("recode", {}).items()})
    if "cuts" in spec:
        edges = [-np.inf, *spec["cuts"], np.inf]
        bins = pd.cut(
            pd.to_numeric(text, errors="coerce"), edges, right=False, labels=spec["labels"]
        )
        return bins.astype(object)
    levels = spec["levels"]
    if isinstance(levels, list):
        return text.where(text.isin(levels))
    return text.map({str(raw): level for level, raws in levels.items() for raw in raws})


def scale_to_population(weights, regions, populations):
    """Scale each country to its population, and its NUTS1 regions too if over 10% misallocated."""
    countries, result = regions.str[:2], weights.copy()
    for country, country_weights in weights.groupby(countries):
        nuts1 = regions[country_weights.index].str[:3]
        sizes = country_weights.groupby(nuts1).agg(["sum", "size"]).query("size >= 30")["sum"]
        inhabitants = populations.reindex(sizes.index[sizes.index.str.len() == 3]).dropna()
        targets = inhabitants / inhabitants.sum() * sizes[inhabitants.index].sum()
        if (targets - sizes).abs().sum() / 2 > 0.1 * country_weights.sum():
            country_weights = country_weights * nuts1.map(targets / sizes).fillna(1.0)
        total = country_weights.sum()
        result[country_weights.index] = country_weights / total * populations[country]
    return result


@dataclass
class Reference:
    """A run, its study file, and each wave's recoded raw answers with their weights in `w`."""

    run: object
    study: dict
    waves: dict

    def compute_shares(self, wave, conditions=(), mask=True, weights=None):
        """Return the outcome's shares, the base and the share of total weight of matching rows."""
        survey = self.waves[wave]
        weights = (survey["w"] if weights is None else weights) * mask
        for name, levels in dict(conditions).items():
            weights = weights * survey[name].isin(np.atleast_1d(levels))
        shares = weights.groupby(survey[self.study["outcome"]]).sum() / weights.sum()
        return shares, (weights > 0).sum(), weights.sum() / survey["w"].sum()


def read_raw_wave(run, study, wave):
    path = run.directory / study["survey"]["waves"][wave]["file"]
    raw = pd.read_spss(path) if path.suffix == ".sav" else pd.read_csv(path, low_memory=False)
    joins = run.read_table("regions").query("wave == @wave").set_index("region")
    survey = pd.DataFrame({"w": raw[study["survey"]["weight"]].astype(float)})
    for name, spec in study["variables"].items():
        if "indicator" in spec:
            levels = joins.loc[joins["indicator"] == spec["indicator"], "level"]
            survey[name] = (
                raw[study["survey"]["region"]].map(levels).replace("", None).fillna("No data")
            )
        else:
            survey[name] = recode_column(raw[spec.get("from", name)], spec).fillna("No answer")
    survey = survey[survey[study["outcome"]].ne("No answer") & (survey["w"] > 0)]
    if "region" in study["survey"]:
        wave_path = run.page_path.parent / "work" / "waves" / wave / "wave.pickle"
        populations = pd.Series(pickle.loads(wave_path.read_bytes()).populations)
        regions = raw[study["survey"]["region"]][survey.index].map(
            joins["code"].groupby(level=0).first()
        )
        survey["w"] = scale_to_population(survey["w"], regions, populations)
    return survey


@pytest.fixture(scope="module", params=[*REAL_STUDIES, "demo"])
def reference(request, run_study, tmp_path_factory):
    directory, yaml = tmp_path_factory.mktemp(request.param), YAML(typ="safe")
    if request.param == "demo":
        study = yaml.load(write_demo(directory))
    elif request.param == "ratings":
        study = build_ratings_study(request.getfixturevalue("shared"))
    else:
        shared = request.getfixturevalue("shared")
        text = (shared / "studies" / f"{request.param}.yaml").read_text("utf-8")
        study = yaml.load(text.replace("../data", str(shared / "data")))
    study["model"] = study.get("model", {}) | QUICK_MODEL
    if request.param == "climate":
        study["model"] |= {"missing": "em", "learners": ["csbhc"]}
    study.get("geography", {}).pop("boundaries", None)
    run = run_study(directory, study)
    waves = {wave: read_raw_wave(run, study, wave) for wave in study["survey"]["waves"]}
    return Reference(run, study, waves)


def assert_group_matches(rows, published, expected, column, level_column="outcome_level"):
    """The analyst's `rows` are exact. The `published` ones are rounded, and may be pooled."""
    shares, base, _ = expected
    assert set(rows["base"]) == {base}
    is_shown = published[column].notna().all() and len(published)
    assert is_shown or base < 100
    if rows[column].notna().all():
        np.testing.assert_allclose(rows[column], shares[rows[level_column]], atol=1e-9)
    if is_shown:
        tolerance = 0.005 + 1e-9 + published["pooled"].any() * MAX_POOLING_SHIFT
        np.testing.assert_allclose(
            published[column], shares[published[level_column]], atol=tolerance
        )
        assert (abs(published["base"] - base) <= 5).all()


@pytest.mark.filterwarnings("error")
def test_loaded_respondents_match_the_raw_rows_and_the_models_sample(reference):
    results, outcome = load_results(reference.run.page_path.parent), reference.study["outcome"]
    weight = f"weight_{outcome}"
    for wave, survey in reference.waves.items():
        respondents, model = results.get_respondents(wave), results.get_model(wave)
        rows = respondents[respondents[weight] > 0]
        header_count = not reference.study["survey"]["waves"][wave]["file"].endswith(".sav")
        assert list(rows["source_row"]) == list(survey.index + 1 + header_count)
        assert list(rows[outcome]) == list(survey[outcome])
        np.testing.assert_allclose(
            rows[weight] / rows[weight].sum(), survey["w"] / survey["w"].sum()
        )
        expected_score = model.loglik / model.effective_size
        assert model.score(respondents, weight) == pytest.approx(expected_score)


def get_conditions(row):
    pairs = (row["variable_1"], row["level_1"]), (row["variable_2"], row["level_2"])
    return {name: level for name, level in pairs if name}


def test_explorer_matches_raw_counts_in_tables_workbook_and_page(reference):
    run, keys = reference.run, ["variable_1", "level_1", "variable_2", "level_2"]
    latest, data = list(reference.waves)[-1], run.load_data()
    sheet = run.read_workbook()["explorer"].fillna(dict.fromkeys(keys, ""))
    published = dict(list(sheet.groupby(keys)))
    embedded = {
        frozenset(conditions.items()): values for conditions, *values in run.read_explorer_cells()
    }
    for key, rows in run.read_table("explorer").query("wave == @latest").groupby(keys):
        conditions, cell = get_conditions(rows.iloc[0]), published.get(key, sheet.iloc[:0])
        assert_group_matches(rows, cell, reference.compute_shares(latest, conditions), "estimate")
        if cell["estimate"].notna().any():
            labelled = frozenset(
                (data.labels.get_label(n), level) for n, level in conditions.items()
            )
            base, shares = embedded.pop(labelled)
            estimates = cell.set_index("outcome_level")["estimate"][data.tables.outcome_levels]
            assert [base, *shares] == pytest.approx([cell["base"].iloc[0], *estimates])
    assert not embedded


def test_headline_and_drivers_match_raw_counts(reference):
    for row in reference.run.read_table("headline").itertuples():
        shares, base, _ = reference.compute_shares(row.wave)
        assert (row.share, row.base) == pytest.approx((shares[row.outcome_level], base))
    tables = reference.run.read_table("drivers"), reference.run.read_workbook()["drivers"]
    for table, is_rounded in zip(tables, (False, True), strict=True):
        assert not table["hidden"].any()
        for row in table.itertuples():
            start, end = (
                reference.compute_shares(row.wave, {row.variable: level})
                for level in (row.from_level, row.to_level)
            )
            shares = start[0][row.outcome_level], end[0][row.outcome_level]
            tolerance = 1e-9 + (is_rounded and 0.005 + row.pooled * MAX_POOLING_SHIFT)
            assert (row.from_observed, row.to_observed, row.observed_change) == pytest.approx(
                (*shares, shares[1] - shares[0]), abs=tolerance
            )


def select_segment(reference, wave, stage):
    """Return the row mask of an outcome `stage`, computed from the documented model file."""
    survey, document = (
        reference.waves[wave],
        (reference.run.page_path.parent / "models" / f"{wave}.json"),
    )
    nodes = {node["name"]: node for node in json.loads(document.read_bytes())["variables"]}
    node = nodes[reference.study["outcome"]]
    contexts = pd.MultiIndex.from_product([nodes[name]["levels"] for name in node["parents"]])
    return pd.MultiIndex.from_frame(survey[node["parents"]]).isin(
        contexts[np.equal(node["stages"], stage)]
    )


def get_rule_conditions(run, wave, segment, rule):
    rules = run.read_table("segment_rules").query(
        "wave == @wave and segment == @segment and rule == @rule"
    )
    return rules.groupby("variable")["level"].agg(list).to_dict()


def test_segments_and_rules_match_raw_counts(reference):
    run, keys = reference.run, ["wave", "segment", "rule"]
    published = dict(list(run.read_workbook()["segments"].groupby(keys)))
    for key, rows in run.read_table("segments").groupby(keys):
        wave, kind = key[0], rows["kind"].iloc[0]
        if kind == "segment":
            remainder = select_segment(reference, wave, rows["stage"].iloc[0])
            expected = reference.compute_shares(wave, mask=remainder)
        elif kind == "rule":
            conditions = get_rule_conditions(run, *key)
            remainder = remainder & ~reference.waves[wave][list(conditions)].isin(conditions).all(
                axis=1
            )
            expected = reference.compute_shares(wave, conditions)
        else:
            expected = reference.compute_shares(wave, mask=remainder)
        assert_group_matches(rows, published[key], expected, "share")
        if not rows["hidden"].any():
            assert rows["size"].iloc[0] == pytest.approx(expected[2])
            assert published[key]["size"].iloc[0] == pytest.approx(expected[2], abs=0.0051)


def rake_weights(survey, stated_shares, drops_missing):
    """Rake to `stated_shares` over complete rows. The rest are dropped or keep their share."""
    weights = survey["w"].copy()
    has_answered = {name: survey[name].isin(shares) for name, shares in stated_shares.items()}
    for name in stated_shares if drops_missing else ():
        weights *= has_answered[name]
    answered_shares = {
        name: weights[mask].sum() / weights.sum() for name, mask in has_answered.items()
    }
    for name, shares in list(stated_shares.items()) * 50:
        current = weights.groupby(survey[name]).sum() / weights.sum()
        targets = (pd.Series(shares) * answered_shares[name]).reindex(current.index)
        if not drops_missing:
            targets = targets.fillna(1 - answered_shares[name])
        weights *= survey[name].map(targets / current).fillna(0.0)
    return weights


def test_scenarios_match_raked_raw_counts(reference):
    is_outcome, keys = f"variable == '{reference.study['outcome']}'", ["wave", "scenario"]
    table = reference.run.read_table("scenarios").query(is_outcome)
    assert set(table["scenario"]) == set(reference.study.get("scenarios", ()))
    sheet = reference.run.read_workbook().get("scenarios", table).query(is_outcome)
    for (wave, name), rows in table.groupby(keys):
        spec, drops_missing = (
            reference.study["scenarios"][name],
            reference.study["model"].get("missing", "level") != "level",
        )
        weights = rake_weights(reference.waves[wave], spec.get("shares", {}), drops_missing)
        expected = reference.compute_shares(wave, spec.get("given", {}), weights=weights)
        published = sheet.query("wave == @wave and scenario == @name")
        assert_group_matches(rows, published, expected, "estimate", "level")
        np.testing.assert_allclose(rows["before"], reference.compute_shares(wave)[0][rows["level"]])


def test_page_repeats_the_workbooks_share_for_each_group(reference):
    run, data = reference.run, reference.run.load_data()
    html, workbook, wave = run.page_path.read_text("utf-8"), run.read_workbook(), data.study.latest
    text = " ".join(re.sub(r"<(svg|script|style).*?</\1>|<[^>]+>", " ", html, flags=re.S).split())
    summary, level = text[: text.index("A driver is a factor")], data.tables.headline_level
    shares, base, _ = reference.compute_shares(wave)
    assert f"{shares[level]:.1%} of {data.labels.respondents} answer" in summary

    cells = workbook["explorer"].query("outcome_level == @level and level_2 != level_2")
    level_shares = cells.set_index(["variable_1", "level_1"])["estimate"]
    drivers = workbook["drivers"].query("wave == @wave and outcome_level == @level")
    cards = []
    for row in drivers.itertuples():
        assert row.to_observed == level_shares[row.variable, row.to_level]
        assert row.from_observed == level_shares[row.variable, row.from_level]
        cards.append(
            f"{data.labels.get_label(row.variable)} {100 * row.observed_change:.0f}-point gap "
            f"{row.to_level} {row.to_observed:.0%} {row.from_level} {row.from_observed:.0%}"
        )
    assert sum(card in summary for card in cards) == summary.count("-point gap") > 0

    segments = workbook["segments"].query("wave == @wave and outcome_level == @level")
    assert segments["headline"].count() == summary.count("belong to segment") > 0
    for row in segments.dropna(subset="headline").itertuples():
        assert f"likely {row.share:.0%} answer" in summary
        assert (
            f"{row.size:.0%} of the {base:,} {data.labels.respondents} (about {row.base:,.0f} in"
            in summary
        )
    for row in segments.query("kind == 'segment' and finding").itertuples():
        assert f"Segment {row.segment} {row.share:.0%} answer" in text
    for row in workbook.get("scenarios", run.read_table("scenarios")).itertuples():
        if (row.wave, row.variable, row.level) == (wave, reference.study["outcome"], level):
            assert f"about {row.base:,.0f} in the sample" in text
            assert f"{row.estimate:.0%} {row.low:.0%} to {row.high:.0%}" in text


def test_model_has_the_level_no_answer_only_under_missing_level(reference):
    model = load_results(reference.run.page_path.parent).get_model()
    survey, method = (
        reference.waves[[*reference.waves][-1]],
        reference.study["model"].get("missing"),
    )
    expected = {name for name in model.variables if survey[name].eq("No answer").any()}
    actual = {name for name in model.variables if "No answer" in model.levels[name]}
    assert actual == (set() if method else expected)
    assert expected or not method


def test_no_area_with_100_respondents_is_suppressed(reference):
    places = reference.run.read_table("places")
    published = reference.run.read_shareable_tables()["places"]
    assert not (published["share"].isna() & (places["base"] >= 100)).any()


@pytest.mark.parametrize("reference", REAL_STUDIES[:1], indirect=True)
def test_ensemble_and_whatif_agree_with_the_counts_of_twenty_ratings(reference):
    singles = reference.run.read_table("explorer").query("variable_1 != '' and variable_2 == ''")
    assert singles["probability"].between(singles["low"], singles["high"]).mean() >= 0.9
    shares, base, _ = reference.compute_shares("2017", {"Q10SAFE": "Low"})
    output = reference.run.run_command("whatif", "results", "Q10SAFE=Low").stdout
    # 335 rows of sfo_2017.csv.gz have Q10SAFE from 1 to 3, a valid Q7ALL and a positive weight.
    assert re.search(rf"High +{shares['High']:.0%} ", output) and base == 335
