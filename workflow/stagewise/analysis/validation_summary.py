"""Summary statistics of the cross-validation and calibration tables."""

import numpy as np
import pandas as pd

_SCORE_COLUMNS = ["outcome_log_loss", "test_loglik", "train_bic", "n_parameters"]


def average_fold_scores(fold_scores: pd.DataFrame) -> pd.DataFrame:
    """Return the mean of each score over the folds, with one row per `learner` and `kind`."""
    return fold_scores.groupby(["learner", "kind"], sort=False)[_SCORE_COLUMNS].mean().reset_index()


def compute_calibration_error(bins: pd.DataFrame) -> float:
    """Return the expected calibration error: |predicted - observed|, averaged by `base`."""
    return float(np.average((bins["predicted"] - bins["observed"]).abs(), weights=bins["base"]))
