"""Diagnostics of a wave's weights: their efficiency, and notices about them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from stagewise.config.schema import Study
from stagewise.config.survey import SampleSpec
from stagewise.preprocessing.notices import Notice, ReportNote
from stagewise.preprocessing.replicate_factors import decode_replicates
from stagewise.preprocessing.wave import Wave
from stagewise.schemas.values import NoticeTopic

# A notice reports replicates whose variance of a single respondent is wrong by over this ratio.
_MAX_VARIANCE_RATIO = 1.45


class WeightSummary(NamedTuple):
    """A row of the `weights` table."""

    method: Literal["none", "supplied", "raked"]
    base: int
    effective_base: float  # Kish's effective sample size
    efficiency: float  # effective_base / base
    max_ratio: float  # the largest weight over the mean weight
    trimmed: int  # the number of respondents at the cap
    replicates: int


def summarize_weights(wave: Wave, spec: SampleSpec) -> WeightSummary:
    """Summarize the weights in `wave.design`, which must have at least one row."""
    weights, counts = (wave.design[name].to_numpy(np.float64) for name in ("weight", "count"))
    ratios = weights / np.average(weights, weights=counts)
    efficiency = 1 / float(np.average(ratios**2, weights=counts))
    is_trimmed = bool(spec.raking) & np.isclose(ratios, spec.max_weight_ratio, rtol=1e-8)
    replicates = decode_replicates(wave.design)
    return WeightSummary(
        method="raked" if spec.raking else "supplied" if spec.weight else "none",
        base=int(counts.sum()),
        effective_base=float(counts.sum()) * efficiency,
        efficiency=efficiency,
        max_ratio=float(ratios.max()),
        trimmed=int(counts @ is_trimmed),
        replicates=replicates[0].shape[1] if replicates else 0,
    )


def build_weighting_notices(study: Study, wave: Wave) -> Iterator[Notice]:
    """Report countries that raking leaves unscaled, and replicates that contradict their scale."""
    spec = study.survey.waves[wave.name]
    country_count = wave.design["country"].nunique() if "country" in wave.design else 0
    if spec.raking and study.survey.scale_to_population and country_count > 1:
        message = (
            f"Wave {wave.name} is raked, so its {country_count} countries are not scaled to their "
            "populations, which would undo the raking. To fix their shares, add a variable of "
            "countries to `survey.raking`. `scale_to_population: false` removes this notice."
        )
        note = ReportNote(NoticeTopic.UNSCALED_COUNTRIES)
        yield Notice("weighting", message, prominent=True, note=note)
    if spec.replicate_weights and (replicates := decode_replicates(wave.design)):
        factors, formula = replicates
        # Under every method, this sum is about 1 for each row if the coefficients are right.
        ratio = float(np.median((factors - 1) ** 2 @ np.array(formula.coefficients)))
        if not 1 / _MAX_VARIANCE_RATIO < ratio < _MAX_VARIANCE_RATIO:
            message = (
                f"In wave {wave.name}, the replicate weights do not fit `method: "
                f"{spec.replicate_weights.method}` and its scale: standard errors may be about "
                f"{np.sqrt(ratio):.2g} times their true size. Check `method`, `rho`, `scale` and "
                "`rscales` against the survey's documentation."
            )
            note = ReportNote(NoticeTopic.INCONSISTENT_REPLICATES)
            yield Notice("weighting", message, prominent=True, note=note)
