"""Cluster-robust designs for the effect of a regional indicator.

An indicator is constant within a region, so treating respondents as independent would understate
the variance of its effect (the Moulton problem). Regions or countries are the clusters instead.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from stagewise.arrays import IndexArray, factorize_rows
from stagewise.preprocessing.wave import Wave
from stagewise.schemas.values import SamplingUnit
from stagewise.survey.design import SurveyDesign

# With fewer countries, an interval clustered by country is too wide to be informative.
MIN_COUNTRY_CLUSTERS = 10


def _assign_clusters(wave: Wave, variables: Iterable[str]) -> tuple[IndexArray, SamplingUnit]:
    """Return each row's cluster for the effect of the indicators `variables`, and its kind.

    The regions of a country are correlated, so the clusters are countries if the indicators cover
    enough of them. Otherwise they are the coarsest indicator's distinct values within countries.
    """
    values = wave.values[list(variables)]
    country = np.zeros(len(values), np.intp)
    if "country" in wave.design:
        country = pd.factorize(wave.design["country"], sort=True)[0] + 1
    is_covered = values.notna().all(axis=1).to_numpy()
    country_count = np.count_nonzero(np.bincount(country[is_covered]))
    if country_count >= MIN_COUNTRY_CLUSTERS:
        return country, SamplingUnit.COUNTRIES
    partitions = (
        factorize_rows([country, pd.factorize(values[name], sort=True)[0] + 1])[0]
        for name in values
    )
    units = min(partitions, key=lambda codes: codes.max())
    is_national = len(np.unique(units[is_covered])) == country_count
    return units, SamplingUnit.COUNTRIES if is_national else SamplingUnit.REGIONS


def build_effect_design(
    wave: Wave, variables: Iterable[str], design: SurveyDesign
) -> tuple[SurveyDesign, SamplingUnit]:
    """Return the design for the variance of an effect of `variables`, and its sampling unit.

    `design` covers all rows of `wave`. It is returned as it is unless a variable is an indicator.
    """
    indicators = [name for name in variables if wave.variables[name].indicator]
    if not indicators:
        return design, SamplingUnit.RESPONDENTS
    units, kind = _assign_clusters(wave, indicators)
    return design.cluster_by(units), kind
