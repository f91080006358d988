"""Synthetic waves for the tests of `analysis.trends`."""

import pandas as pd

import stagewise as sw
from stagewise.analysis.trends.wave_pair import FittedWave

MINIMUM_BASE = 20


def draw_survey(
    rng, size=4000, old_share=0.4, intercept=0.3, age_effect=0.3, food_effect=0.0, cluster_count=0
):
    """Draw binary age, food and y, where P(y = 1) is linear in age and food."""
    age, food = (rng.random(size) < old_share) * 1, rng.integers(2, size=size)
    design = {"weight": rng.lognormal(0, 0.5, size)}
    probability = intercept + age_effect * age + food_effect * food
    if cluster_count:
        design["cluster"] = rng.integers(cluster_count, size=size)
        probability = probability + rng.uniform(-0.15, 0.15, cluster_count)[design["cluster"]]
    y = (rng.random(size) < probability) * 1
    return pd.DataFrame(design | {"age": age, "food": food, "y": y})


def fit_wave(make_wave, sample, name, supported=("age",), learn=True, **options):
    """Return a `FittedWave` with the `supported` drivers. Without `learn` it has no model."""
    wave = make_wave(sample, name, **options)
    verdicts = ["supported" if key in supported else "unsupported" for key in wave.variables]
    drivers = pd.DataFrame({"variable": list(wave.variables), "verdict": verdicts})
    if not learn:
        return FittedWave(wave, None, drivers, None)
    model = sw.learn(wave.build_model_table().assign(w=wave.design["weight"]), "bhc", weight="w")
    return FittedWave(wave, model, drivers, model.aldag().assign(strength=1, in_model=True))
