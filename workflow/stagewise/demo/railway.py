"""The demo's synthetic population: regions, indicators, and respondents from a staged tree."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from stagewise.bundle import RESOURCES

SEED = 463
# The lowest and highest value of each indicator.
RANGES = {
    "income": (8_000, 28_000),
    "unemployment": (2.5, 18),
    "density": (25, 600),
    "track": (15, 140),
    "demand": (120, 1_500),
    "fares": (4, 16),
}
# The fraction of each range left empty at the median, so that no region crosses it between waves.
_MEDIAN_MARGIN = 0.06
_MEAN_INCOME_SCORES = {"Southern": -0.2, "Eastern": -0.5, "Western": 0.3, "Northern": 0.3}
Specification = dict[str, Any]


@dataclass(frozen=True)
class RailwayPopulation:
    countries: pd.DataFrame
    tiles: list[list[str]]  # a grid of region codes, with "." for an empty tile
    regions: pd.DataFrame  # the survey's regions, with each indicator's level
    values: pd.DataFrame  # the indicators' values in those regions
    parts: pd.DataFrame  # the NUTS2 regions of the indicator tables, by the region they are part of
    samples: dict[int, pd.DataFrame]  # the respondents, by year
    truth: Specification  # the staged tree in truth.yaml


def generate_population() -> RailwayPopulation:
    geography, truth = (
        YAML(typ="safe").load(RESOURCES / "demo" / name) for name in ("regions.yaml", "truth.yaml")
    )
    rng = np.random.default_rng(SEED)
    countries = pd.DataFrame.from_dict(geography["countries"], orient="index")
    tiles = [row.split() for row in geography["tiles"].splitlines()]
    codes = sorted({code for row in tiles for code in row} - {"."})
    parts = pd.DataFrame(
        [(part, code) for code in codes for part in geography["parts"].get(code, code).split()],
        columns=["part", "region"],
    ).set_index("part")
    parts["population"] = rng.integers(800_000, 2_800_000, len(parts))

    regions = pd.DataFrame({"country": [code[:2] for code in codes]}, index=codes)
    regions["area"] = regions["country"].map(countries["area"])
    regions["respondents"] = _allocate_sample(truth["respondents"], regions["country"], parts)
    values = pd.DataFrame(index=codes)
    scores = _draw_scores(regions, countries, rng)
    for name, limits in RANGES.items():
        regions[name], values[name] = _split_at_median(scores[name], regions["respondents"], limits)
    samples = {
        year: _draw_sample(regions, truth["variables"], changes, rng)
        for year, changes in truth["waves"].items()
    }
    return RailwayPopulation(countries, tiles, regions, values, parts, samples, truth)


def _allocate_sample(total: int, country: pd.Series[str], parts: pd.DataFrame) -> pd.Series[int]:
    """Allocate `total` equally to the countries, and within each in proportion to population."""
    population = parts.groupby("region")["population"].sum()
    share = population / population.groupby(country).transform("sum") / country.nunique()
    cumulative = (share.cumsum() * total).round().astype(int)
    return cumulative - cumulative.shift(fill_value=0)


def _draw_scores(
    regions: pd.DataFrame, countries: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw the latent scores that rank the regions on each indicator.

    Unemployment and density are correlated with parents of the outcome, but are not parents.
    """
    residuals = rng.normal(size=(4, len(regions)))
    scores = pd.DataFrame({"income": regions["area"].map(_MEAN_INCOME_SCORES) + residuals[0]})
    scores["unemployment"] = -0.5 * scores["income"] + residuals[1]
    scores["density"] = residuals[2]
    scores["track"] = 0.5 * scores["density"] + 0.25 * scores["income"] + residuals[3]
    for name in ("demand", "fares"):
        national = (countries[name] == "High") + rng.uniform(size=len(countries))
        scores[name] = regions["country"].map(national)
    return scores


def _split_at_median(
    score: pd.Series[float], respondents: pd.Series[int], limits: tuple[float, float]
) -> tuple[pd.Series[str], pd.Series[float]]:
    """Return each region's level, and a value within `limits` that is monotone in `score`."""
    share = respondents.groupby(score).sum() / respondents.sum()
    quantile = score.map(share.cumsum() - share / 2)
    is_high = quantile > 0.5
    lowest, highest = limits
    value = lowest * (highest / lowest) ** (
        quantile * (1 - _MEDIAN_MARGIN) + is_high * _MEDIAN_MARGIN
    )
    return is_high.map({False: "Low", True: "High"}), value


def _draw_sample(
    regions: pd.DataFrame,
    variables: Specification,
    changes: Specification,
    rng: np.random.Generator,
) -> pd.DataFrame:
    sample = regions.loc[regions.index.repeat(regions["respondents"])].reset_index(names="nuts")
    for name, variable in variables.items():
        stages = variable["stages"]
        table = [
            changes.get(name, {}).get(stage, definition["probabilities"])
            for stage, definition in stages.items()
        ]
        thresholds = np.cumsum(table, axis=1)[_assign_stages(sample, stages), :-1]
        codes = (rng.random((len(sample), 1)) >= thresholds).sum(axis=1)
        sample[name] = np.array(variable["levels"])[codes]
    return sample.drop(columns="respondents").assign(weight=_draw_weights(sample, rng))


def _assign_stages(sample: pd.DataFrame, stages: Specification) -> np.ndarray:
    """Return the index of each respondent's first matching stage, or else of the last stage."""
    indices = np.full(len(sample), len(stages) - 1)
    for index, stage in reversed(list(enumerate(stages.values()))):
        for context in stage.get("contexts", ()):
            indices[sample[list(context)].isin(context).all(axis=1)] = index
    return indices


def _draw_weights(sample: pd.DataFrame, rng: np.random.Generator) -> pd.Series[float]:
    """Draw weights with mean 1 in each region, so that both waves weight the regions alike."""
    weight = sample["age"].map({"15-54": 1.1, "55+": 0.85}) * rng.lognormal(0, 0.25, len(sample))
    return (weight / weight.groupby(sample["nuts"]).transform("mean")).round(4)
