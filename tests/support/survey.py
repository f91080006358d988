"""Synthetic sampling designs."""

import numpy as np
import pandas as pd

from stagewise.survey.design import SurveyDesign


def build_design(row_count, **columns):
    return SurveyDesign.from_frame(
        pd.DataFrame({"weight": np.ones(row_count), "count": 1, **columns})
    )
