"""A study without regions, scenarios or folds, and with an independent outcome of 11 levels."""

import re

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def run(run_study, tmp_path_factory):
    directory = tmp_path_factory.mktemp("minimal")
    # The design is full factorial and balanced, so the variables are exactly independent.
    grid = pd.MultiIndex.from_product([["a", "b"], ["x", "y"], range(11)]).to_frame(index=False)
    rows = grid.loc[np.repeat(grid.index, 20)].set_axis(["first", "second", "score"], axis=1)
    rows.to_csv(directory / "survey.csv", index=False)
    study = {
        "outcome": "score",
        "survey": {"waves": {"only": {"file": "survey.csv", "year": 2020}}},
        "variables": {"first": {}, "second": {}, "score": {}},
        "model": {"learners": ["k1"], "folds": 0, "replicates": 10},
    }
    return run_study(directory, study)


def test_report_without_findings_states_their_absence(run, open_page):
    session = open_page(run.page_path)
    page = session.page
    assert session.events == []
    assert page.locator("nav a").all_inner_texts() == [
        *["Key findings", "Drivers", "Segments", "Scenarios", "For analysts", "Data and method"]
    ]
    assert page.locator(".big").inner_text() == f"{1 / 11:.1%}"
    assert page.locator("#summary .key li").count() == 11
    assert "No factor shows a gap" in page.locator("#summary").inner_text()
    assert "everyone is in one segment" in page.locator("#segments").inner_text()
    assert "switched off" in page.locator("#analysts").inner_text()
    # Independent variables have one position each, which the sink follows.
    assert page.locator("#analysts-chain-event-graph ellipse").count() == 3 + 1
    assert page.locator(".synthetic").count() == 0
    assert not re.findall(r"\b(nan|None|inf)\b", page.locator("main").inner_text())


def test_eleven_levels_do_not_overflow_a_narrow_viewport(run, open_page):
    page = open_page(run.page_path, 360).page
    assert page.locator("#explorer tbody tr").count() == 11
    assert page.evaluate("document.documentElement.scrollWidth") == 360
