"""Direct domain estimates of the outcome by country and by region: the table `places`."""

import pandas as pd

from stagewise.geography.countries import get_country_name
from stagewise.schemas import TABLES
from stagewise.schemas.values import AreaKind
from stagewise.survey.respondents import Respondents


def build_places_table(respondents: Respondents) -> pd.DataFrame:
    """Estimate the outcome's shares in each country, and in each region at its joined NUTS level.

    A respondent whose region or country is unknown is in no row of that kind.
    """
    if not respondents.weighting.country_count:
        return TABLES["places"].conform([])
    wave, parts = respondents.wave, []
    for kind in AreaKind:
        groups, codes = pd.factorize(wave.design[kind], sort=True)
        rows = respondents.tabulate_outcome(groups, len(codes))
        parts.append(rows.assign(kind=kind, code=codes[rows.index]))
    table = pd.concat(parts)
    names = [wave.region_names.get(code) or get_country_name(code) for code in table["code"]]
    return TABLES["places"].conform(table.assign(name=names, country=table["code"].str[:2]))
