import numpy as np
import pandas as pd
import pytest

from stagewise.analysis.ratings import build_ratings_table
from stagewise.survey.design import SurveyDesign

# Expected quadrant -> the share rating the item 4 or 5, its importance, and its verdict.
ITEMS = {
    "improve": (0.2, 0.4, "supported"),
    "maintain": (0.8, 0.4, "supported"),
    "secure": (0.8, 0.05, "supported"),
    "watch": (0.2, 0.5, "unsupported"),
}


def test_items_are_assigned_to_expected_quadrants(make_wave):
    columns = {
        name: [4, 5] * round(50 * favourable_share)
        + [1, 2, 3, 3] * round(25 * (1 - favourable_share))
        + [None] * 20
        for name, (favourable_share, _, _) in ITEMS.items()
    }
    wave = make_wave(columns | {"age": np.arange(120) % 3, "y": np.arange(120) % 2}, ratings=ITEMS)
    drivers = pd.DataFrame(ITEMS, ["favourable_share", "importance", "verdict"]).T.infer_objects()
    drivers = drivers.assign(
        variable=list(ITEMS), outcome_level="1", importance_low=0, importance_high=1, hidden=False
    )
    table = build_ratings_table(wave, SurveyDesign.from_frame(wave.design), drivers, 20)
    assert table["quadrant"].tolist() == table["variable"].tolist() == list(ITEMS)
    assert table["performance"].tolist() == pytest.approx(drivers["favourable_share"].tolist())
    assert table["importance"].tolist() == drivers["importance"].tolist()
    assert set(table["base"]) == {100}

    suppressed = build_ratings_table(wave, SurveyDesign.from_frame(wave.design), drivers, 101)
    assert suppressed[["performance", "importance"]].isna().all(axis=None)
