"""The second demo's synthetic data: a yearly survey of tram passengers, with known effects.

Each answer is a discretized latent normal score. Effects and shifts are in units of those scores.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

SEED = 2025
YEARS = (2022, 2023, 2024, 2025)
RESPONDENT_COUNT = 2_000
PREVIEW_COUNT = 6
# Each item's mean score, and the effect of one point of its rating on satisfaction.
ITEMS = {
    "punctuality": (-0.3, 0.7),
    "cleanliness": (-0.2, 0.3),
    "comfort": (0.1, 0.2),
    "staff": (0.3, 0.1),
    "information": (-0.3, 0.0),
}
# The only change between waves: the shift in the score of cleanliness in the last year, by line.
CLEANLINESS_SHIFTS = {"Harbour": 1.5, "Hillside": 0.15, "University": 0.15}
# Each problem's log-odds at a rating of 3, and the item whose low ratings make it more likely.
_PROBLEMS = {
    "had_delay": (-0.7, "punctuality"),
    "had_litter": (-1.4, "cleanliness"),
    "had_no_seat": (-1.0, "comfort"),
    "had_wrong_display": (-2.2, "information"),
}
# The sample's shares. They differ from the population's, which tracker.yaml rakes to.
_LINE_SHARES = (0.35, 0.4, 0.25)
_AGE_BAND_SHARES = (0.25, 0.35, 0.4)
_AGE_BAND_EDGES = np.array([16, 35, 55, 85])
_RATING_THRESHOLDS = (-1.7, -0.9, 0.0, 1.0)
_RECOMMEND_THRESHOLDS = (-3.2, -2.9, -2.6, -2.2, -1.8, -1.2, -0.7, 0.0, 0.7, 1.4)
_HALO_LOADING = 0.4
_DONT_KNOW_CODE, _DONT_KNOW_RATE = 9, 0.03


def generate_tracker_wave(year: int) -> pd.DataFrame:
    """Return the raw rows of `year`, from a random stream of their own."""
    rng = np.random.default_rng([SEED, year])
    row_count = PREVIEW_COUNT + RESPONDENT_COUNT
    table = _draw_passengers(row_count, rng)
    # Older passengers rate everything higher, so the unweighted sample overstates each rating.
    halo = _HALO_LOADING * rng.normal(size=row_count) + 0.01 * (table["age"].to_numpy() - 45)
    satisfaction = np.full(row_count, 0.2)
    for name, (mean_score, effect) in ITEMS.items():
        score = mean_score + halo + rng.normal(scale=0.9, size=row_count)
        if name == "cleanliness" and year == YEARS[-1]:
            score += table["line"].map(CLEANLINESS_SHIFTS).to_numpy()
        table[name] = 1 + np.digitize(score, _RATING_THRESHOLDS)
        satisfaction += effect * (table[name].to_numpy() - 3)
    overall_score, recommend_score = satisfaction + rng.normal(scale=0.7, size=(2, row_count))
    table["overall"] = 1 + np.digitize(overall_score, _RATING_THRESHOLDS)
    if year != YEARS[0]:
        table["recommend"] = np.digitize(recommend_score, _RECOMMEND_THRESHOLDS)
    for name, (log_odds, item) in _PROBLEMS.items():
        table[name] = rng.binomial(1, expit(log_odds - 0.8 * (table[item] - 3)))
    for name in ITEMS:
        table.loc[rng.random(row_count) < _DONT_KNOW_RATE, name] = _DONT_KNOW_CODE
    return table


def _draw_passengers(row_count: int, rng: np.random.Generator) -> pd.DataFrame:
    age_bands = rng.choice(len(_AGE_BAND_SHARES), row_count, p=_AGE_BAND_SHARES)
    columns = {
        "status": np.where(np.arange(row_count) < PREVIEW_COUNT, "Preview", "Complete"),
        "line": rng.choice(list(CLEANLINESS_SHIFTS), row_count, p=_LINE_SHARES),
        "age": rng.integers(_AGE_BAND_EDGES[age_bands], _AGE_BAND_EDGES[age_bands + 1]),
        "weekday_trips": rng.binomial(10, rng.beta(1, 1.5, row_count)),
        "weekend_trips": rng.binomial(4, 0.25, row_count),
    }
    return pd.DataFrame(columns)
