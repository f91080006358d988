import numpy as np
import pytest
from support.modeling import (
    REGION_COUNT,
    ROW_COUNTRY,
    ROW_REGION,
    is_indicator_supported,
    simulate_survey,
)


def count_supported(make_wave, row_unit, effect, trial_count):
    rng = np.random.default_rng(1)
    surveys = (
        simulate_survey(rng, rng.integers(0, 2, REGION_COUNT)[row_unit], effect)
        for _ in range(trial_count)
    )
    return sum(is_indicator_supported(make_wave, columns) for columns in surveys)


@pytest.mark.parametrize("row_unit", [ROW_REGION, ROW_COUNTRY], ids=["region", "country"])
def test_false_positive_rate_is_consistent_with_five_percent(row_unit, make_wave):
    # Binomial(100, 0.05) exceeds 10 with probability 0.011.
    assert count_supported(make_wave, row_unit, effect=0.0, trial_count=100) <= 10


def test_power_for_a_regional_effect_is_at_least_ninety_percent(make_wave):
    assert count_supported(make_wave, ROW_REGION, effect=0.1, trial_count=20) >= 18
