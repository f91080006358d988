"""A synthetic tracking survey with two outcomes, breakdowns and question sets, end to end."""

import doctest
import inspect
import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support.layout import list_layout_defects
from support.slides import assert_valid_layout, list_charts, read_chart, read_slides, read_text

import stagewise as sw
from stagewise.api.results import load_results
from stagewise.report.groups.data import GroupData
from stagewise.report.groups.writer import write_group_report
from stagewise.schemas import TABLES

AREAS = ["<b>North</b>", "=1+1", "Tiny"]
WAVES = ["2019", "2020", "2021"]


def simulate_wave(index):
    """Food drives both outcomes, and `overall` rises after the first wave. In the last wave, the
    second area recommends less."""
    rng, size = np.random.default_rng(index), 1200
    food, staff = rng.integers(1, 6, (2, size))
    area = np.append(rng.choice(AREAS[:2], size - 3), [AREAS[2]] * 3)
    fall = 3 * (index == 2) * (area == AREAS[1])
    return pd.DataFrame(
        {
            "status": np.where(np.arange(size) < 30, "Preview", "Complete"),
            "area": area,
            "food": food,
            "staff": staff,
            "modes": ["Bus;Write-in", *rng.choice(["Bus", "Bus;Rail"], size - 1)][::-1],
            "overall": (0.5 * food + rng.normal(1.5 + 0.5 * (index > 0), 1, size))
            .round()
            .clip(1, 5),
            "recommend": (food + rng.normal(5 - fall, 2, size)).round().clip(0, 10),
        }
    )


@pytest.fixture(scope="module")
def run(run_study, tmp_path_factory):
    directory = tmp_path_factory.mktemp("tracker")
    for index, name in enumerate(WAVES):
        simulate_wave(index).to_csv(directory / f"{name}.csv", index=False)
    waves = {name: {"file": f"{name}.csv", "year": int(name)} for name in WAVES}
    waves["2019"]["not_asked"] = ["recommend"]
    study = {
        "outcome": ["overall", "recommend"],
        "synthetic": True,
        "survey": {"exclude": {"status": ["Preview"]}, "waves": waves},
        "variables": {
            "overall": {"scale": [1, 5], "measures": ["top2", "mean"]},
            "recommend": {"scale": [0, 10], "measures": ["nps"], "label": "Would recommend"},
            "area": {"levels": AREAS},
        },
        "question_sets": {
            "services": {"type": "rating", "columns": ["food", "staff"], "scale": [1, 5]},
            "modes": {"type": "multiple_response", "columns": ["modes"]},
        },
        "model": {"learners": ["k2"], "folds": 0, "replicates": 5, "what_if": "consensus"},
        "scenarios": {"Better food": {"improve": ["food"]}},
        "report": {"breakdowns": ["area"]},
    }
    return run_study(directory, study)


def read_answers(index):
    return simulate_wave(index).query("status == 'Complete'")


def compute_nps(rows):
    return 100 * ((rows["recommend"] >= 9).mean() - (rows["recommend"] <= 6).mean())


def test_each_outcome_has_its_own_models_and_rows(run):
    models = run.directory / "results" / "models"
    names = {path.relative_to(models).as_posix() for path in models.rglob("*.json")}
    assert names == {
        *(f"{wave}.json" for wave in WAVES),
        "recommend/2020.json",
        "recommend/2021.json",
    }
    drivers = run.read_table("drivers").groupby("outcome")["variable"].agg(set).to_dict()
    assert drivers == {name: {"area", "food", "staff"} for name in ("overall", "recommend")}


def test_first_screen_names_the_fall_its_source_and_the_change_since_the_first_wave(run, open_page):
    session = open_page(run.page_path)
    cards = session.page.locator("#summary .changes")
    assert cards.bounding_box()["y"] + cards.bounding_box()["height"] < 800
    before, after = (
        f"{compute_nps(read_answers(index)):.1f}".replace("-", "\N{MINUS SIGN}") for index in (1, 2)
    )
    first, last = ((read_answers(index)["overall"] >= 4).mean() for index in (0, 2))
    text = cards.inner_text()
    assert f"Net Promoter Score fell from {before} to {after}" in text
    assert "Area “=1+1” accounts for" in text
    assert f"rose from {first:.1%} to {last:.1%}" in text
    assert "Without status “Preview”" in session.page.locator(".dateline").inner_text()
    assert not session.events


def test_ids_are_unique_and_every_link_and_explorer_works(run, open_page):
    page = open_page(run.page_path).page
    ids = page.eval_on_selector_all("[id]:not(svg *)", "nodes => nodes.map(node => node.id)")
    links = page.eval_on_selector_all("a[href^='#']", "nodes => nodes.map(node => node.hash)")
    assert len(ids) == len(set(ids)) and {link[1:] for link in links} <= set(ids)
    shares = page.locator("[data-part=share]").all_inner_texts()
    assert len(set(shares)) == 2 and all(share.endswith("%") for share in shares)


def test_phone_shows_every_link_the_latest_wave_and_legible_text(run, open_page):
    page = open_page(run.page_path, 390).page
    assert page.locator("nav").bounding_box()["height"] < 120
    for selector in ("nav a", "#scorecard .latest:visible"):
        boxes = [element.bounding_box() for element in page.locator(selector).all()]
        assert boxes and all(0 < box["x"] < 390 - box["width"] for box in boxes)
    assert page.locator("#changes-trend svg:visible").bounding_box()["width"] < 390
    assert list_layout_defects(page) == []


def test_gain_is_in_the_units_of_the_first_measure(run):
    """The expected gain moves every food rating below 5 in the model that drew the answers."""
    rows, rng = (
        read_answers(2).sample(200_000, replace=True, random_state=1),
        np.random.default_rng(1),
    )
    noise = rng.normal(5 - 3 * (rows["area"] == AREAS[1]), 2)
    before, after = (
        compute_nps({"recommend": (food + noise).round()})
        for food in (rows["food"], (rows["food"] + 1).clip(upper=5))
    )
    selection = "wave == '2021' and outcome == 'recommend' and rank == 1"
    (best,) = run.read_table("priorities").query(selection).to_dict("records")
    assert (best["variable"], best["measure"]) == ("food", "nps")
    assert best["low"] < after - before < best["high"]
    groups = run.read_table("group_priorities").query(selection)
    assert list(groups["variable"]) == ["food"] * 2
    assert groups["gain"].mean() == pytest.approx(best["gain"], rel=0.05)
    assert (
        f"Net Promoter Score would rise by about {best['gain']:.1f} points"
        in run.page_path.read_text("utf-8")
    )
    output = run.run_command("whatif", "results", "--improve", "food", "--outcome", "recommend")
    assert f"Change in nps: {best['gain']:+.1f}" in output.stdout


def test_banner_agrees_in_the_page_the_workbook_and_the_explorer(run, open_page):
    rows = read_answers(2)
    workbook = openpyxl.load_workbook(run.page_path.with_suffix(".xlsx"))
    lines = [line for line in workbook["Breakdowns"].iter_rows(values_only=True) if any(line)]
    assert lines[3][3:] == ("All", f"{AREAS[0]} (a)", f"{AREAS[1]} (b)")
    index = [line[1] for line in lines].index("Net Promoter Score")
    figures, letters, bases = (line[4:] for line in lines[index : index + 3])
    # The three respondents of the third area count with the larger of the others.
    larger = rows["area"].mode().item()
    pooled = rows.groupby(rows["area"].replace(AREAS[2], larger))
    assert list(figures) == [round(compute_nps(pooled.get_group(area))) for area in AREAS[:2]]
    assert letters[0] == "b" and not letters[1]
    assert list(bases) == [round((rows["area"] == area).sum() + 0.1, -1) for area in AREAS[:2]]

    table = open_page(run.page_path).page.locator("#breakdowns table").first
    assert AREAS[0] in table.inner_text()
    row_text = (
        table.locator("tr", has_text="Net Promoter").inner_text().replace("\N{MINUS SIGN}", "-")
    )
    assert re.search(rf"b {figures[0]:.0f}\b.*{figures[1]:.0f}", row_text, re.DOTALL)

    sheets = run.read_workbook()
    explorer = sheets["explorer"].query("variable_1 == 'area' and outcome_level == '4 or 5'")
    crosstabs = sheets["crosstabs"].query(
        "wave == '2021' and variable == 'overall' and measure == 'Share answering “4 or 5”'"
    )
    assert list(explorer[explorer["variable_2"].isna()]["estimate"]) == list(crosstabs["estimate"])


def test_workbook_starts_with_the_latest_headline_in_each_measures_format(run):
    workbook = openpyxl.load_workbook(run.page_path.with_suffix(".xlsx"), read_only=True)
    first, *_ = workbook["Headline"].iter_rows(min_row=5, max_col=3, values_only=True)
    assert first == ("2021", "Overall", "4 or 5")
    titles, *rows = workbook["Scorecard"].iter_rows(min_row=4, max_row=7)
    result, change = ([cell.value for cell in titles].index(name) for name in ("Result", "Change"))
    assert [(row[result].number_format, row[change].number_format) for row in rows] == [
        ("0.0%", '+0.0" pts";-0.0" pts";0.0" pts"'),
        ("0.00", "+0.00;-0.00;0.00"),
        ("0.0", "+0.0;-0.0;0.0"),
    ]
    before, after = ((read_answers(index)["overall"] >= 4).mean() for index in (1, 2))
    assert rows[0][result].value == round(after, 3)
    assert rows[0][change].value == round(100 * (after - before), 1)
    workbook.close()


def test_rare_group_and_write_in_are_named_nowhere(run):
    sheets = run.read_workbook()
    texts = [run.page_path.read_text("utf-8"), run.read_workbook_text()]
    assert not [text for text in texts if "Tiny" in text or "Write-in" in text]
    assert set(sheets["mentions"]["choice"]) == {"Bus", "Rail"}


def find_slide(run, title_pattern):
    slides = read_slides(run.page_path.with_suffix(".pptx"))
    return next(slide for slide in slides if re.match(title_pattern, slide.shapes.title.text))


def test_slides_state_the_findings_of_the_raw_answers(run):
    path, rows = run.page_path.with_suffix(".pptx"), read_answers(2)
    assert_valid_layout(path)
    shares = [(read_answers(index)["overall"] >= 4).mean() for index in range(3)]
    headline = find_slide(run, f"Overall: {shares[2]:.1%} of respondents answer “4 or 5”")
    assert f"Wave 2021 · {len(rows):,} answers · Without status “Preview”" in read_text(headline)
    (trend,) = list_charts(find_slide(run, "Overall: .* since 2020"))
    assert read_chart(trend) == {
        wave: (pytest.approx(100 * share, abs=0.05), f"{share:.1%}")
        for wave, share in zip(WAVES, shares, strict=True)
    }
    assert find_slide(run, "Would recommend: \N{MINUS SIGN}.* points since 2020")
    (groups,) = list_charts(find_slide(run, "Overall: .*“Area”"))
    assert set(read_chart(groups)) == {"All", *AREAS[:2]}
    assert not any(AREAS[2] in read_text(slide) for slide in read_slides(path))


def test_page_slides_and_workbook_agree(run, open_page):
    page = open_page(run.page_path).page
    workbook = openpyxl.load_workbook(run.page_path.with_suffix(".xlsx"), read_only=True)
    cover = " ".join(str(cell) for row in workbook.worksheets[0].values for cell in row)
    slide_text = read_text(find_slide(run, "Overall: .*%")).replace("\n", " ")
    for selector in (".headline > p", ".advice .statement"):
        sentence = page.locator(f"#summary {selector}").first.inner_text().replace("\n", " ")
        assert "answer" in sentence and sentence in slide_text and sentence in cover
    # The workbook has a gain in points, and an importance as a fraction.
    for name, title, column, factor in (
        ("Priorities", "“Food” has", "Gain", 1),
        ("Drivers", "“Food” is", "Importance", 100),
    ):
        slide, figure = find_slide(run, title), page.locator(f"#{name.lower()} figure").first
        assert slide.shapes.title.text in figure.inner_text()
        bars = read_chart(*list_charts(slide))
        assert "Food" in bars and len(bars) == figure.locator("tbody tr").count()
        headings, *rows = workbook[name].iter_rows(min_row=4, values_only=True)
        for label, (value, text) in bars.items():
            assert figure.locator("tr", has_text=label).locator("b").inner_text() == text
            assert float(text.removesuffix("%").replace("\N{MINUS SIGN}", "-")) == value
            row = next(row for row in rows if {"2021", "Overall", label} <= set(row))
            assert factor * row[headings.index(column)] == pytest.approx(value)


def test_no_format_has_untranslated_text(run, tmp_path):
    assert run.list_untranslated_words(tmp_path) == set()


def test_whatif_answers_for_the_outcome_that_is_named(run):
    output = run.run_command("whatif", "results", "food=5", "--outcome", "recommend").stdout
    share = (read_answers(2).query("food == 5")["recommend"] >= 9).mean()
    assert re.search(rf"Promoters +{share:.0%}", output)
    error = run.run_command("whatif", "results", "food=5", "--outcome", "recommends").stderr
    assert "Did you mean 'recommend'?" in error


def test_new_wave_reruns_no_job_of_an_earlier_wave(run):
    study = json.loads((run.directory / "study.yaml").read_text("utf-8"))
    study["survey"]["waves"]["2022"] = {"file": "2021.csv", "year": 2022}
    (run.directory / "next.yaml").write_text(json.dumps(study), "utf-8")
    jobs = re.findall(r"(?m)^Would run: (.*)", run.run_command("run", "next.yaml", "-n").stdout)
    assert {"fit_model 2022", "fit_model 2022 recommend"} <= set(jobs)
    assert not [job for job in jobs if re.search("2019|2020|2021|select_model", job)]


def render_group_page(run, group, directory):
    """Write the report of an area for the first outcome, from the tables of the breakdown."""
    study = run.load_study()
    report = study.report.model_copy(update={"split_by": "area"})
    study = study.model_copy(update={"outcomes": study.outcomes[:1], "report": report})
    write_group_report(GroupData(run.load_data(study=study).overview, group), directory)
    return (directory / "report.html").read_text("utf-8")


def test_groups_page_has_its_own_trend_and_priorities(run, tmp_path):
    page = render_group_page(run, AREAS[1], tmp_path)
    shares = []
    for rows in map(read_answers, (0, 2)):
        areas = rows["area"].replace(AREAS[2], rows["area"].mode().item())
        shares.append((rows["overall"][areas == AREAS[1]] >= 4).mean())
    assert f"Area “=1+1”: {shares[0]:.0%} in 2019 and {shares[1]:.0%} in 2021" in page
    assert "What to improve first · Area “=1+1”" in page and "Improve “Food” first" in page


def test_group_without_any_figure_gets_the_whole_surveys_advice_labelled_as_such(run, tmp_path):
    page = render_group_page(run, AREAS[2], tmp_path)
    assert "There are too few answers for a figure." in page and 'id="trend"' not in page
    assert "What to improve first · Whole survey" in page and "Improve “Food” first" in page


def test_loaded_results_have_the_tables_models_and_raw_answers(run):
    results = load_results(run.directory / "results")
    assert (results.waves, results.outcomes) == (tuple(WAVES), ("overall", "recommend"))
    for name in TABLES:
        pd.testing.assert_frame_equal(
            results.get_table(name), run.read_table(name), check_exact=True
        )
    respondents, raw = results.get_respondents(), read_answers(2)
    assert list(respondents["source_row"]) == list(raw.index + 2)
    assert list(respondents["area"]) == list(raw["area"])
    assert list(respondents["recommend_points"]) == list(raw["recommend"])
    assert list(respondents["modes: Rail"]) == list(raw["modes"].str.contains("Rail"))
    assert results.get_model(outcome="recommend").variables[-1] == "recommend"
    with pytest.raises(sw.InputError, match="does not ask the outcome 'recommend'"):
        results.get_model(2019, "recommend")


def test_docstring_examples_of_the_results_run(run, monkeypatch):
    """They need a finished run, so the test of all docstrings skips them."""
    monkeypatch.chdir(run.directory)
    monkeypatch.setitem(vars(sw), "load_results", load_results)
    runner = doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(inspect.getmodule(load_results)):
        for example in test.examples:
            example.options.clear()
        runner.run(test)
    assert runner.tries and not runner.failures
