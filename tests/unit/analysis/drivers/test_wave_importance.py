from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.analysis import simulate_population

from stagewise.analysis.drivers.wave_importance import estimate_wave_importance
from stagewise.survey.respondents import Respondents


def estimate_importance(wave, minimum_base=20):
    return estimate_wave_importance(Respondents(wave, minimum_base), list(wave.variables)[:-1], 1)


@pytest.mark.parametrize(("is_ordered", "expected"), [(True, [1, 0]), (False, [0.25, 0.75])])
def test_response_is_the_level_index_only_for_an_ordered_outcome(make_wave, is_ordered, expected):
    # `slope` moves 0.1 between the ends, and `bend` 0.1 from each end to the middle. The sums of
    # the squared changes in the three shares are 0.02 and 0.06.
    rows = [
        (slope, bend, y)
        for slope, bend in np.ndindex(2, 2)
        for y in np.repeat([0, 1, 2], [4 - slope - bend, 3 + 2 * bend, 3 + slope - bend])
    ]
    wave = make_wave(pd.DataFrame(rows, columns=["slope", "bend", "y"]).assign(count=10))
    variables = wave.variables | {"y": replace(wave.variables["y"], ordered=is_ordered)}
    table = estimate_importance(replace(wave, variables=variables))
    assert table["importance"].tolist() == pytest.approx(expected, abs=1e-9)


def test_rare_level_counts_as_its_host(make_wave):
    table = simulate_population(1, 500)
    expected = estimate_importance(make_wave(table))
    table.loc[table.index[table["z"] == 2][:10], "z"] = 3
    pd.testing.assert_frame_equal(estimate_importance(make_wave(table)), expected)


def test_answer_of_the_one_respondent_between_two_levels_changes_nothing(make_wave):
    table = simulate_population(1, 500)
    table.insert(0, "copy", table["x"] ^ (table.index == 0))
    waves = [make_wave(table.assign(y=table["y"].mask(table.index == 0, y))) for y in (0, 1)]
    pd.testing.assert_frame_equal(*map(estimate_importance, waves))
    unprotected = [estimate_importance(wave, 0).loc["copy", "importance"] for wave in waves]
    assert abs(unprotected[0] - unprotected[1]) > 0.002
