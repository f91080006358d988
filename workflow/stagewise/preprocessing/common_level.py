"""Coarsening of two waves to common NUTS levels, so that a change of level is not a trend."""

from dataclasses import replace

import pandas as pd

from stagewise.geography.codes import coarsen_codes
from stagewise.preprocessing.discretization import assign_bins
from stagewise.preprocessing.wave import Wave


def coarsen_to_common_level(earlier: Wave, later: Wave) -> tuple[Wave, Wave]:
    """Return both waves with regions and indicators at the coarser NUTS level in each country."""
    return _coarsen_wave(earlier, later), _coarsen_wave(later, earlier)


def _coarsen_wave(wave: Wave, other: Wave) -> Wave:
    coarsening = coarsen_codes(wave.regions, other.regions)
    if all(code == coarse_code for code, coarse_code in coarsening.items()):
        return wave
    regions = wave.design["region"].map(coarsening).astype("str")
    values = wave.regional_values.reindex(regions, columns=wave.values.columns)
    values, answers = values.set_axis(regions.index), wave.answers.copy()
    for name in values.columns:
        codes = assign_bins(values[name].to_numpy(), wave.variables[name].cuts)
        answers[name] = pd.Categorical.from_codes(codes, answers[name].cat.categories)
    return replace(wave, answers=answers, values=values, design=wave.design.assign(region=regions))
