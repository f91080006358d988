"""A synthetic multi-country survey for the tests of indicator screening."""

import itertools

import numpy as np

from stagewise.modeling.screening import IndicatorScreen, list_unsupported_indicators

# 20 countries of 6 regions, with 60 respondents in each region.
_COUNTRY_CODES = ["".join(letters) for letters in itertools.product("ABCD", "ABCDE")]
_REGION_CODES = np.array([f"{country}1{i}" for country in _COUNTRY_CODES for i in range(6)])
REGION_COUNT = len(_REGION_CODES)
ROW_REGION = np.repeat(np.arange(REGION_COUNT), 60)
ROW_COUNTRY = ROW_REGION // 6


def simulate_survey(rng, indicator, effect=0.0):
    """Return columns in which `y` has random country and region effects, besides that of `x`."""
    country_effects = rng.normal(0, 0.1, len(_COUNTRY_CODES))
    region_effects = rng.normal(0, 0.04, REGION_COUNT)
    probabilities = 0.4 + country_effects[ROW_COUNTRY] + region_effects[ROW_REGION]
    outcome = rng.random(len(ROW_REGION)) < probabilities + effect * np.nan_to_num(indicator)
    return {"region": _REGION_CODES[ROW_REGION], "x": indicator, "y": outcome}


def is_indicator_supported(make_wave, columns):
    p_values = IndicatorScreen(make_wave(columns, indicators=["x"])).compute_p_values()
    return not list_unsupported_indicators(p_values)
