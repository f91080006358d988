"""Select the reported model's learner from the cross-validation, by a one-standard-error rule.

See "Validation" in docs/methods.md. Every `validation` argument is the table of that name.
"""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from stagewise.schemas.table import Row
from stagewise.schemas.values import ValidationScore

# A smaller difference is a tie: it would not show in the four decimals that are reported.
_TIE_TOLERANCE = 1e-4
_UNBEATEN = {"beaten_by": "", "beaten_on": "", "beaten_clearly": False}


class Shortlist(NamedTuple):
    """The candidates whose mean outcome log-loss is at most `max_loss`.

    That is one standard error above `min_loss`, the loss of `best_predictor`. It is NaN after an
    infinite loss, and every candidate is then in `learners`.
    """

    learners: list[str]
    best_predictor: str
    min_loss: float
    max_loss: float


def compare_with_networks(validation: pd.DataFrame, learner: str) -> Row:
    """Return the `beaten_*` columns of the table `choice`.

    They name the network, if any, that validated better than the staged tree `learner`. Its lead is
    clear if it exceeds two standard errors of the paired differences.
    """
    means = _average_folds(validation)
    if learner not in means.index or not means.at[learner, "staged"]:
        return _UNBEATEN
    # Positive where a network is better, on either score.
    gains = means.loc[means["staged"] == 0] - means.loc[learner]
    gains["outcome_log_loss"] *= -1
    is_better = gains[["outcome_log_loss", "test_loglik"]] > _TIE_TOLERANCE
    for score, column, is_winner in (
        (ValidationScore.BOTH, "outcome_log_loss", is_better.all(axis=1)),
        (ValidationScore.OUTCOME, "outcome_log_loss", is_better["outcome_log_loss"]),
        (ValidationScore.JOINT, "test_loglik", is_better["test_loglik"]),
    ):
        if is_winner.any():
            network = str(gains[column][is_winner].idxmax())
            by_fold = validation.pivot(index="fold", columns="learner", values=column)
            is_clear = _is_clear_difference(by_fold[network] - by_fold[learner])
            return {"beaten_by": network, "beaten_on": score, "beaten_clearly": is_clear}
    return _UNBEATEN


def list_better_references(
    validation: pd.DataFrame, references: pd.DataFrame, learner: str
) -> list[str]:
    """Return the `references` whose outcome log-loss is clearly lower than that of `learner`."""
    losses = validation[validation["learner"] == learner].set_index("fold")["outcome_log_loss"]
    by_fold = references.pivot(index="fold", columns="reference", values="outcome_log_loss")
    return [
        str(name)
        for name, gains in by_fold.rsub(losses, axis=0).items()
        if gains.mean() > _TIE_TOLERANCE and _is_clear_difference(gains)
    ]


def list_oversized_learners(validation: pd.DataFrame, sample_size: float) -> list[str]:
    """Return the candidates with more parameters than `sample_size`, except the smallest one."""
    sizes = select_candidates(validation).groupby("learner", sort=False)["n_parameters"].mean()
    return list(sizes.index[sizes > max(sample_size, sizes.min())])


def select_learner(validation: pd.DataFrame, sample_size: float) -> str:
    """Return the candidate with the best joint log-likelihood among the best outcome predictors.

    Those are within one standard error of the lowest outcome log-loss. `sample_size` is the
    effective sample size, which bounds the number of parameters.
    """
    shortlist = build_shortlist(validation, list_oversized_learners(validation, sample_size))
    return str(_average_folds(validation)["test_loglik"][shortlist.learners].idxmax())


def build_shortlist(validation: pd.DataFrame, oversized_learners: Collection[str]) -> Shortlist:
    validation = select_candidates(validation[~validation["learner"].isin(oversized_learners)])
    losses = _average_folds(validation)["outcome_log_loss"]
    best_predictor = str(losses.idxmin())
    best_losses = validation.loc[validation["learner"] == best_predictor, "outcome_log_loss"]
    max_loss = losses.min() + _compute_standard_error(best_losses)
    # The negation keeps every candidate if `max_loss` is NaN.
    learners = list(losses.index[~(losses > max_loss)])
    return Shortlist(learners, best_predictor, losses.min(), max_loss)


def select_candidates(validation: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the staged trees, or all rows if every learner is a network."""
    return validation[validation["staged"]] if validation["staged"].any() else validation


def _average_folds(validation: pd.DataFrame) -> pd.DataFrame:
    scores = validation.set_index("learner")[["outcome_log_loss", "test_loglik", "staged"]]
    return scores.astype(float).groupby("learner", sort=False).mean()


def _is_clear_difference(differences: pd.Series[float]) -> bool:
    """Return whether the mean of the paired `differences` exceeds two standard errors."""
    return bool(abs(differences.mean()) > 2 * _compute_standard_error(differences))


def _compute_standard_error(values: pd.Series[float]) -> float:
    return float(values.std() / len(values) ** 0.5)
