"""Measures, crosstabs and their changes, against pandas and SciPy on the raw answers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stagewise.analysis.tracking.pipeline import track_answers
from stagewise.survey.design import SurveyDesign
from stagewise.survey.means import estimate_means

VARIABLES = """
variables:
  y: {scale: [1, 5], measures: [top2, top1, top3, bottom2, mean]}
  recommend: {scale: [0, 10], missing: [11], measures: [nps]}
  grade: {scale: [4, 1], measures: [top1, mean]}
  staff: {levels: [Poor, Fair, Good], favourable: [Fair, Good], rating: true}
  area: {levels: [A, B, C, D]}
question_sets:
  modes: {type: multiple_response, columns: [modes]}
"""


def draw_answers(seed, size=800, area_shift=0):
    """Draw independent answers. In area A, `y` is up to `area_shift` points lower."""
    rng = np.random.default_rng(seed)
    area = rng.choice(list("ABCD"), size)
    y = (rng.integers(1, 6, size) - area_shift * (area == "A")).clip(1)
    return pd.DataFrame(
        {
            "weight": rng.uniform(0.5, 2, size).round(3),
            "y": pd.Series(y, dtype="Int64").mask(rng.random(size) < 0.1),
            "recommend": rng.integers(12, size=size),
            "grade": rng.choice([1, 2, 3, 4], size, p=[0.5, 0.3, 0.1, 0.1]),
            "staff": rng.choice(["Poor", "Fair", "Good"], size),
            "area": area,
            "modes": ["Bus;Zeppelin", *rng.choice(["Bus", "Bus;Rail", "Rail", ""], size - 1)],
        }
    )


@pytest.fixture
def track(build_study):
    def build_tables(*samples, weight="weight", **not_asked):
        """Track `samples` as the waves w0, w1, ... `not_asked` maps a wave to what it lacks."""
        waves = {
            f"w{index}": {
                "file": f"w{index}.csv",
                "year": 2020,
                "not_asked": not_asked.get(f"w{index}", []),
            }
            for index in range(len(samples))
        }
        text = f"outcome: [y, recommend]\nsurvey: {{weight: {weight}, waves: {waves}}}{VARIABLES}"
        files = {f"w{index}_csv": sample for index, sample in enumerate(samples)}
        whole_waves = [result.wave for result in build_study(text, **files).values()]
        return track_answers(whole_waves, {"y": None, "recommend": None}, ["area"], 20)

    return build_tables


def compute_scores(raw):
    y, recommend = raw["y"].dropna(), raw["recommend"][raw["recommend"] <= 10]
    return {
        ("y", "top1"): y == 5,
        ("y", "top2"): y >= 4,
        ("y", "top3"): y >= 3,
        ("y", "bottom2"): y <= 2,
        ("y", "mean"): y,
        ("recommend", "nps"): 100 * (recommend >= 9) - 100 * (recommend <= 6),
        ("grade", "top1"): raw["grade"] == 1,
        ("grade", "mean"): raw["grade"],
        ("staff", "favourable"): raw["staff"] != "Poor",
    }


def test_every_measure_counts_all_who_answered_its_question(track):
    raw = draw_answers(1)
    tables = track(raw)
    for name, rows in (("measures", raw), ("crosstabs", raw[raw["area"] == "B"])):
        table = tables[name].query("group == 'B'") if name == "crosstabs" else tables[name]
        table, expected = table.set_index(["variable", "measure"]), compute_scores(rows)
        assert set(table.index) == set(expected)
        for key, scores in expected.items():
            mean = np.average(scores.astype(float), weights=rows["weight"][scores.index])
            assert table.loc[key, "estimate"] == pytest.approx(mean)
            assert table.loc[key, "low"] < mean < table.loc[key, "high"]
            assert table.loc[key, "base"] == len(scores)


def test_changes_match_welchs_test_against_the_waves_that_asked(track):
    samples = [draw_answers(seed) for seed in range(4)]
    tables = track(*samples, weight="null", w0=["recommend"], w2=["recommend", "area"])
    assert set(tables["crosstabs"].query("wave == 'w3'")["previous"]) == {"w1"}
    rows = tables["measures"].query("wave == 'w3'").set_index(["variable", "measure"])
    scores = [compute_scores(sample) for sample in samples]
    for key, previous, first in [(("y", "mean"), 2, 0), (("recommend", "nps"), 1, 1)]:
        row = rows.loc[key]
        assert (row["previous"], row["first"]) == (f"w{previous}", f"w{first}")
        for suffix, earlier in (("", previous), ("_from_first", first)):
            pair = (scores[index][key].astype(float) for index in (3, earlier))
            expected = stats.ttest_ind(*pair, equal_var=False).confidence_interval()
            limits = row[f"change_low{suffix}"], row[f"change_high{suffix}"]
            assert limits == pytest.approx(tuple(expected), rel=1e-3)


def test_identical_waves_have_no_change_and_no_source(track):
    tables = track(draw_answers(1), draw_answers(1))
    for name in ("measures", "crosstabs", "mentions"):
        assert not tables[name]["significant"].any()
        assert tables[name]["change"].abs().max() == pytest.approx(0)
    assert tables["change_sources"].empty


def test_change_in_one_group_gets_its_letters_and_is_located(track):
    tables = track(draw_answers(1, 3000), draw_answers(2, 3000, area_shift=2))
    selection = "wave == 'w1' and variable == 'y' and measure == 'mean'"
    groups = tables["crosstabs"].query(selection)
    assert list(groups["higher_than"]) == ["", "A", "A", "A"]
    assert list(groups["notable"]) == [True, False, False, False]
    sources = tables["change_sources"].query(selection)
    assert list(sources["leading"]) == [True, False, False, False]
    assert sources["share_of_change"].sum() == pytest.approx(1, abs=0.05)


def test_change_in_every_group_names_none(track):
    later = draw_answers(2, 3000)
    sources = track(draw_answers(1, 3000), later.assign(y=later["y"].clip(upper=3)))[
        "change_sources"
    ]
    assert len(sources) and not sources["leading"].any()


def test_rarely_mentioned_choice_has_no_figure(track):
    raw = draw_answers(1)
    mentions = track(raw)["mentions"].set_index("choice")
    expected = np.average(raw["modes"].str.contains("Rail"), weights=raw["weight"])
    assert mentions.loc["Rail", "estimate"] == pytest.approx(expected)
    assert mentions.loc["Zeppelin", "hidden"] and np.isnan(mentions.loc["Zeppelin", "estimate"])


@pytest.mark.parametrize("is_share", [False, True])
def test_letters_control_the_familywise_error_rate_under_clustering(is_share):
    rng, error_count, trial_count = np.random.default_rng(1), 0, 200
    cluster = np.repeat(np.arange(150), 8)
    design = SurveyDesign.from_frame(
        pd.DataFrame({"weight": rng.uniform(0.5, 2, 1200), "count": 1, "cluster": cluster})
    )
    for _ in range(trial_count):
        latent = rng.normal(size=150)[cluster] + rng.normal(size=1200)
        scores = (latent > 0) * 1.0 if is_share else latent.round()
        means = estimate_means(scores, is_share, design, cluster % 6, 6)
        error_count += means.compare_groups(np.ones(6, bool)).any()
    assert 0 < error_count <= stats.binom.ppf(0.99, trial_count, 0.05)
