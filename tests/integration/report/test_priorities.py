"""One run of a synthetic ratings survey: its advice, workbook and `whatif`."""

import re
from html import unescape

import pandas as pd
import pytest
from support.priorities import ITEMS, compute_context_logit, draw_survey

LABEL = "Food <b>& drink</b>"


def extract_text(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


@pytest.fixture(scope="module")
def run(run_study, tmp_path_factory):
    directory = tmp_path_factory.mktemp("priorities")
    table = draw_survey(lambda x: compute_context_logit(x) + 0.5 * (x["b"] - 2))
    table.assign(shadow=table["c"] > 2).to_csv(directory / "survey.csv", index=False)
    rating = {"levels": list(range(5))}
    study = {
        "outcome": "y",
        "synthetic": True,
        "survey": {"waves": {"one": {"file": "survey.csv", "year": 2020}}},
        "variables": dict.fromkeys(ITEMS[:3], rating)
        | {
            "b": rating | {"label": LABEL},
            "group": {"levels": {"Leisure": [0], "Business": [1]}, "ordered": False},
            "shadow": {},
            "y": {"levels": {"Low": [0], "High": [1]}},
        },
        "model": {"learners": ["adaptive"], "folds": 0, "replicates": 8},
        "scenarios": {
            "Better": {"improve": ["a", "b"]},
            "Impossible": {"set": {"c": 4}},
            "Business": {"given": {"group": "Business"}},
        },
    }
    return run_study(directory, study)


def test_first_screen_gives_the_leader_and_its_gain(run, open_page):
    leader = run.read_table("priorities").iloc[0]
    advice = open_page(run.page_path).page.locator(".advice")
    gain, low, high = (f"{100 * leader[name]:.1f}" for name in ("gain", "low", "high"))
    assert f"Improve “{LABEL}” first" in advice.inner_text()
    assert f"by about {gain} points (likely range {low} to {high})" in advice.inner_text()
    box = advice.bounding_box()
    assert box["y"] + box["height"] < 800


def test_page_fits_a_phone(run, open_page):
    page = open_page(run.page_path, width=390).page
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_page_names_the_context_and_states_the_assumption_once(run):
    text = extract_text(run.page_path.read_text("utf-8"))
    assert "“A” matters among respondents for whom “Group” is “Business”" in text
    assert text.count("nothing the survey did not ask about") == 1
    assert "Refused as an extrapolation" in text
    figures = {path.name for path in run.page_path.with_name("figures").iterdir()}
    assert {"priorities-gains.png", "priorities-failure-and-excellence.svg"} <= figures


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"leading": [True, True, False]}, "” and “A” are tied for first"),
        ({"leading": False}, "No item comes first"),
        ({"direction": "down", "gain": -0.05, "low": -0.07, "high": -0.03}, "lower the share"),
    ],
)
def test_advice_follows_the_table(run, tmp_path, changes, expected):
    priorities = run.read_shareable_tables()["priorities"].assign(**changes)
    assert expected in extract_text(run.render_section("summary", tmp_path, priorities=priorities))


def test_changed_item_has_todays_rating_beside_the_assumed_one(run):
    survey = pd.read_csv(run.directory / "survey.csv")
    text = extract_text(run.page_path.read_text("utf-8"))
    today, assumed = (survey["a"] == 4).mean(), (survey["a"] >= 3).mean()
    assert f"higher; the scenario takes “4” from {today:.1%} today to about {assumed:.0%}." in text
    assert f"C: “4” from {(survey['c'] == 4).mean():.1%} today to 100%." in text


def test_workbook_page_and_whatif_agree_on_a_scenario(run):
    exact = run.read_table("scenarios").query("scenario == 'Better' and level == 'High'").iloc[0]
    sheets = run.read_workbook()
    shared = sheets["scenarios"].query("scenario == 'Better' and level == 'High'").iloc[0]
    assert (shared["source"], shared["estimate"]) == ("model", round(exact["estimate"], 3))
    assert exact["change"] == pytest.approx(run.read_table("packages")["gain"][0], abs=1e-6)
    assert f"to {exact['estimate']:.1%}, by about" in run.page_path.read_text("utf-8")
    output = run.run_command("whatif", "results", "--improve", "a", "--improve", "b").stdout
    assert re.search(r"High +{estimate:.1%} +{low:.1%} +{high:.1%}".format(**exact), output)
    pd.testing.assert_series_equal(
        sheets["priorities"]["gain"], run.read_table("priorities")["gain"].round(3)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "c=4"], "Refused as an extrapolation"),
        (["--improve", "group"], "the levels of group have no order"),
        (["--improve", "a", "group=Business"], "Ask those two questions separately"),
    ],
)
def test_whatif_refuses_with_the_cause(run, arguments, message):
    process = run.run_command("whatif", "results", *arguments)
    assert process.returncode == 1 and message in process.stderr
