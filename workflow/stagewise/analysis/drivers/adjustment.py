"""A predictor's effects on the outcome with all other predictors held equal.

They are coefficients of a weighted linear probability model. It has a main effect for each level of
each predictor, with "no answer" as a level. A fixed effect for each context of the outcome's other
parents adds the interactions that the staged tree found.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

from stagewise.analysis.drivers.dummies import compute_gram_matrix, encode_dummies
from stagewise.arrays import FloatArray, IndexArray, divide_or_nan, factorize_rows
from stagewise.survey.design import SurveyDesign
from stagewise.survey.estimators import UNKNOWN_ESTIMATE, Estimate, estimate_mean
from stagewise.survey.respondents import Respondents

# With fewer degrees of freedom, the regression nearly interpolates the units.
_MIN_DF = 2
# Only this many of the largest contexts get a fixed effect, and only with this many respondents.
_MAX_CONTEXTS, _MIN_CONTEXT_BASE = 200, 20
# Relative to the diagonal of the Gram matrix, which full sets of dummies make singular.
_RIDGE = 1e-9
# A contrast is not estimable if the ridge accounts for more than this share of its variance.
_MAX_RIDGE_SHARE = 1e-3
_MAX_CLUSTER_LEVERAGE = 0.95


class OutcomeRegression:
    """The regression of each outcome level on all predictors and the contexts of `parents`."""

    def __init__(self, respondents: Respondents, parents: Collection[str]) -> None:
        wave, design, codes = respondents.wave, respondents.design, respondents.encoding.codes
        names = [name for name in wave.variables if name != wave.outcome]
        columns = [codes[name] for name in names]
        if len(parents) > 1:
            columns.append(_assign_contexts([codes[name] for name in sorted(parents)], design))
        self.dummies, offsets = encode_dummies(columns)
        self.offsets = dict(zip(names, offsets, strict=False))
        self.weights = design.total_weight / design.total_weight.sum()
        gram = compute_gram_matrix(self.dummies, self.weights)
        is_used = gram.diagonal() > 0
        # Each set of dummies after the first repeats the intercept.
        self.parameter_count = int(is_used.sum()) - len(columns) + 1
        self.ridge = _RIDGE * np.where(is_used, gram.diagonal(), 1)
        self._factor = cho_factor(gram + np.diag(self.ridge))
        y = np.eye(len(respondents.outcome_levels))[codes[wave.outcome]]
        self.coefficients = self.solve(self.dummies.T @ (self.weights[:, None] * y))
        self.residuals = y - self.dummies @ self.coefficients

    def solve(self, targets: FloatArray) -> FloatArray:
        """Multiply `targets` by the inverse of the Gram matrix."""
        return np.asarray(cho_solve(self._factor, targets, check_finite=False))

    def correct_residuals(self, design: SurveyDesign) -> FloatArray:
        """Return the residuals, scaled up for the degrees of freedom that the fit has used.

        With clusters, each one's mean residual is also scaled for its leverage, as in CR2. That
        matters when several predictors are constant within the clusters.
        """
        size = design.count.sum()
        residuals = self.residuals * np.sqrt(size / max(size - self.parameter_count, 1))
        if design.cluster is None:
            return np.asarray(residuals)
        totals = sparse.csr_array((self.weights, (design.cluster, np.arange(len(residuals)))))
        weights = np.maximum(totals.sum(axis=1), np.finfo(float).tiny)
        sums = totals @ self.dummies
        inverse = self.solve(np.eye(len(self.ridge)))
        leverages = sums.multiply(sums @ inverse).sum(axis=1) / weights
        factors = (1 - np.minimum(leverages, _MAX_CLUSTER_LEVERAGE)) ** -0.5 - 1
        corrections = factors[:, None] * (totals @ residuals) / weights[:, None]
        return np.asarray(residuals + corrections[design.cluster])


class AdjustedEffects:
    """The coefficients of predictor `name`, with sandwich standard errors under `design`."""

    def __init__(
        self, regression: OutcomeRegression, name: str, design: SurveyDesign, minimum_base: int
    ) -> None:
        self._regression, self._offset = regression, regression.offsets[name]
        self.design, self._minimum_base = design, minimum_base
        self.residuals = regression.correct_residuals(design)

    def estimate_contrast(self, level: int, from_code: int, to_code: int) -> Estimate:
        """Estimate the adjusted share of outcome `level` at `to_code` minus that at `from_code`."""
        loadings = np.eye(self.residuals.shape[1])[:, [level]]
        codes, contrasts = np.array([from_code, to_code]), np.array([[-1.0], [1.0]])
        return self.estimate_sum(codes, contrasts, loadings)

    def estimate_sum(
        self, codes: IndexArray, contrasts: FloatArray, loadings: FloatArray
    ) -> Estimate:
        """Estimate a sum of m contrasts, each in a linear combination of the outcome's levels.

        `contrasts` has shape (`codes`, m), and `loadings` has shape (outcome levels, m). The result
        is unknown if the other predictors determine the levels, or do so for nearly everyone.
        """
        regression, design = self._regression, self.design
        targets = np.zeros((len(regression.ridge), contrasts.shape[1]))
        targets[self._offset + codes] = contrasts
        solution = regression.solve(targets)
        if (regression.ridge @ solution**2).sum() >= _MAX_RIDGE_SHARE * (targets * solution).sum():
            return UNKNOWN_ESTIMATE
        # The estimate is the weighted mean of `multipliers` times the response.
        multipliers = regression.dummies @ solution
        leverages = (multipliers**2).sum(axis=1)
        # Two groups of this size each would give an unadjusted contrast the same variance.
        variance_factor = design.total_squared_weight @ leverages / design.total_weight.sum() ** 2
        effective_base = (np.abs(contrasts).sum(axis=0) ** 2).sum() / 2 / variance_factor
        is_saturated = design.count.sum() < regression.parameter_count + _MIN_DF
        if is_saturated or effective_base < max(self._minimum_base, 2) - 1e-3:
            return UNKNOWN_ESTIMATE
        # As a mean under the weights w * leverage, its degrees of freedom and its jackknife reflect
        # how few units may determine it.
        scores = (multipliers * (self.residuals @ loadings)).sum(axis=1)
        values = divide_or_nan(scores * (regression.weights @ leverages), leverages)
        estimate = estimate_mean(np.nan_to_num(values), design.scale_weights(leverages))
        value = float((targets * (regression.coefficients @ loadings)).sum())
        return estimate._replace(value=value) if estimate.df >= _MIN_DF else UNKNOWN_ESTIMATE


class EffectAdjuster:
    """Fits the regressions on demand. All predictors outside the outcome's `parents` share one."""

    def __init__(self, respondents: Respondents, parents: Sequence[str]) -> None:
        self._respondents, self._parents = respondents, frozenset(parents)
        self._fit_regression = lru_cache(2)(lambda names: OutcomeRegression(respondents, names))

    def adjust_effects(self, name: str, design: SurveyDesign) -> AdjustedEffects:
        """Return the effects of `name`. `design` may differ from the survey's in its clusters."""
        regression = self._fit_regression(self._parents - {name})
        return AdjustedEffects(regression, name, design, self._respondents.minimum_base)


def _assign_contexts(columns: list[IndexArray], design: SurveyDesign) -> IndexArray:
    """Return each row's context by descending size. The small contexts share the last code."""
    contexts = factorize_rows(columns)[0]
    bases = np.bincount(contexts, design.count)
    ranks = np.argsort(np.argsort(-bases, kind="stable"))
    return np.minimum(ranks, min(int((bases >= _MIN_CONTEXT_BASE).sum()), _MAX_CONTEXTS))[contexts]
