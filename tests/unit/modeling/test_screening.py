import numpy as np
import pandas as pd
from support.modeling import (
    REGION_COUNT,
    ROW_COUNTRY,
    ROW_REGION,
    is_indicator_supported,
    simulate_survey,
)

from stagewise.modeling.screening import IndicatorScreen, list_unsupported_indicators


def test_missingness_of_an_indicator_gives_it_no_support(make_wave):
    rng, is_missing = np.random.default_rng(1), ROW_COUNTRY < 8
    indicator = np.where(is_missing, np.nan, rng.integers(0, 2, REGION_COUNT)[ROW_REGION])
    columns = simulate_survey(rng, indicator)
    columns["y"] |= is_missing
    assert not is_indicator_supported(make_wave, columns)


def test_countries_are_compared_within_their_macro_area(make_wave):
    area = ROW_COUNTRY // 10
    columns = simulate_survey(np.random.default_rng(1), area, effect=0.4)
    assert is_indicator_supported(make_wave, columns)
    assert not is_indicator_supported(make_wave, {"area": area, **columns})


def test_proxy_is_unsupported_given_the_true_driver(make_wave):
    rng = np.random.default_rng(1)
    driver = rng.integers(0, 2, REGION_COUNT)
    proxy = np.where(rng.random(REGION_COUNT) < 0.8, driver, 1 - driver)[ROW_REGION]
    columns = simulate_survey(rng, driver[ROW_REGION], effect=0.3)
    assert is_indicator_supported(make_wave, columns | {"x": proxy})
    wave = make_wave({"proxy": proxy, **columns}, indicators=["proxy", "x"])
    assert list_unsupported_indicators(IndicatorScreen(wave).compute_p_values()) == ["proxy"]


def test_two_countries_cannot_support_a_national_indicator(make_wave):
    table = pd.DataFrame(simulate_survey(np.random.default_rng(1), ROW_COUNTRY % 2, effect=0.5))
    assert not is_indicator_supported(make_wave, table[ROW_COUNTRY < 2])
