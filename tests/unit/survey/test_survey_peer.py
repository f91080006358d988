"""Agreement with the R package survey. `survey_peer/expected.R` generates the expected values."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from stagewise.survey.design import SurveyDesign
from stagewise.survey.estimators import estimate_shares
from stagewise.survey.rao_scott import compute_rao_scott_p_value

PEER_DIRECTORY = Path(__file__).parent / "survey_peer"
UNUSED_COLUMNS = {"weights": ["cluster", "stratum"], "strata": ["cluster"], "clusters": []}


@pytest.mark.parametrize("name", UNUSED_COLUMNS)
def test_estimates_match_r_survey(name):
    sample = (
        pd.read_csv(PEER_DIRECTORY / "sample.csv")
        .assign(count=1)
        .drop(columns=UNUSED_COLUMNS[name])
    )
    expected = pd.read_csv(PEER_DIRECTORY / "expected.csv", index_col="design").loc[name]
    design = SurveyDesign.from_frame(sample)
    shares = estimate_shares(sample["group"], 3, sample["level"], 3, design)
    contrast, contrast_error, _ = shares.estimate_contrast(0, 0, 2)
    actual = [shares.share[0, 0], np.sqrt(shares.variance[0, 0]), contrast, contrast_error]
    assert actual == pytest.approx(expected.iloc[:4].tolist(), rel=1e-9)
    # R takes design effects at the observed shares, and we under independence. With no sparse
    # cell, the two nearly agree.
    p_value = compute_rao_scott_p_value(sample["group"], 3, sample["level"] == 0, 2, design)
    assert p_value == pytest.approx(expected["p_value"], rel=0.2)
