"""Whether a predictor's association with the outcome remains given all other predictors.

The statistic is the remaining fraction: the weighted slope of the levels' adjusted effects on their
unadjusted ones. It is 1 if adjustment changes nothing, and 0 under conditional independence. It
uses all levels and has one degree of freedom, so its test has more power than that of one contrast.
"""

from collections.abc import Collection, Mapping

import numpy as np

from stagewise.analysis.drivers.adjustment import AdjustedEffects
from stagewise.analysis.drivers.dummies import build_contrast_basis
from stagewise.arrays import FloatArray, IndexArray
from stagewise.schemas.values import Link
from stagewise.survey.estimators import (
    ALPHA,
    UNKNOWN_ESTIMATE,
    Estimate,
    ShareEstimates,
    adjust_holm,
)

# A link disappears if the remaining fraction's 95% interval includes 0 and stays this close to it.
MAX_NEGLIGIBLE_FRACTION = 0.25


def estimate_remaining_fraction(
    effects: AdjustedEffects,
    codes: IndexArray,
    eligible_codes: IndexArray,
    shares: ShareEstimates,
    loadings: FloatArray,
) -> Estimate:
    """Estimate the remaining fraction over the `eligible_codes` of a predictor with `codes`.

    `shares` are the outcome's by code, and `loadings` map the outcome's levels to the response.
    """
    level_shares = shares.weight[eligible_codes] / shares.weight.sum()
    means = shares.share[eligible_codes] @ loadings
    means -= level_shares @ means / level_shares.sum()
    contrasts = level_shares[:, None] * means
    unadjusted_variance = float((contrasts * means).sum())
    if unadjusted_variance < 1e-18:
        return UNKNOWN_ESTIMATE
    covariance = effects.estimate_sum(eligible_codes, contrasts, loadings)
    # Both sets of effects share their sampling error, which adds its variance to their covariance.
    basis = np.zeros((len(shares.weight), len(eligible_codes) - 1))
    basis[eligible_codes] = build_contrast_basis(level_shares)
    bias = sum(
        effects.design.estimate_mean_variances(basis[codes] * residuals[:, None]).sum()
        for residuals in (effects.residuals @ loadings).T
    )
    # The estimate of `bias` is noisy with few clusters, so it may not make a link reverse.
    value = covariance.value - np.clip(covariance.value, 0, bias)
    return Estimate(
        value / unadjusted_variance,
        covariance.standard_error / unadjusted_variance,
        covariance.df,
    )


def classify_links(
    fractions: Mapping[str, Estimate], supported_items: Collection[str] = ()
) -> dict[str, Link]:
    """Classify each predictor's remaining fraction, with Holm's adjustment over the predictors.

    `supported_items` have a supported gain. That test is the more powerful, and it too holds the
    other predictors equal, so their links never disappear.
    """
    p_values = adjust_holm([fraction.compute_p_value() for fraction in fractions.values()])
    links = {}
    for (name, fraction), p_value in zip(fractions.items(), p_values, strict=True):
        size, margin = abs(fraction.value), fraction.compute_margin()
        if p_value <= ALPHA:
            links[name] = Link.REMAINS if fraction.value > 0 else Link.REVERSES
        elif name in supported_items:
            links[name] = Link.REMAINS if fraction.value > 0 else Link.UNCLEAR
        elif size <= margin and size + margin < MAX_NEGLIGIBLE_FRACTION:
            links[name] = Link.DISAPPEARS
        else:
            links[name] = Link.UNCLEAR
    return links
