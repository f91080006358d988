"""Every table, for tiny and skewed waves: no exception, no warning and no invalid estimate."""

import numpy as np
import pandas as pd
import pytest

import stagewise as sw
from stagewise.analysis.descriptives import describe_wave
from stagewise.analysis.drivers.table import build_drivers_table
from stagewise.analysis.explorer import build_explorer_table
from stagewise.analysis.tracking.pipeline import track_answers
from stagewise.analysis.trends.comparison import compare_waves
from stagewise.analysis.trends.wave_pair import FittedWave
from stagewise.config.schema import ModelSpec
from stagewise.disclosure.tables import WaveDisclosure
from stagewise.schemas import DESCRIPTION_TABLES
from stagewise.survey.respondents import Respondents

REGIONS = ["AT1", "AT2", "BE1", "BE2", "DE1", "FR1", None]


def draw_degenerate_sample(rng):
    size = rng.choice([3, 30, 150, 600])

    def draw(values):
        drawn = rng.choice(
            np.array(values, object), size, p=rng.dirichlet(np.full(len(values), 0.6))
        )
        return pd.Categorical(drawn, [value for value in values if value is not None])

    region = draw(REGIONS)
    sample = {
        "weight": rng.lognormal(size=size),
        "count": rng.integers(1, 4, size),
        "cluster": rng.integers(rng.integers(1, 30), size=size),
        "stratum": rng.integers(3, size=size),
        "region": region,
        "income": pd.Categorical.from_codes(
            np.array([0, 1, 1, 0, 1, -1, -1])[region.codes], ["a", "b"]
        ),
        "food": draw(["a", "b", "c", None]),
        "age": draw(["a", "b"]),
    }
    sample = {name: column for name, column in sample.items() if rng.random() < 0.7}
    if "region" not in sample:
        sample.pop("income", None)
    is_complete = pd.DataFrame(sample, range(size)).filter(["income", "food"]).notna().all(axis=1)
    if rng.random() < 0.5 and is_complete.any():
        sample["modelled"] = is_complete
    outcome = draw(["a", "b", "c"])
    for name in sample.keys() & {"income", "food"}:
        outcome[(sample[name] == "b") & (np.arange(size) % 4 > 0)] = "b"
    return sample | {"y": outcome}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(8))
def test_degenerate_waves_give_valid_tables(make_wave, seed):
    rng = np.random.default_rng(seed)
    minimum_base, waves, tables = rng.choice([0, 20]), [], []
    for name in "ab":
        sample = draw_degenerate_sample(rng)
        wave = make_wave(
            sample, name, sample.keys() & {"income"}, ["food"], {"AT": 9, "BE": 11, "DE": 80}
        )
        respondents = Respondents(wave, minimum_base)
        model = sw.learn(
            respondents.pooling.wave.build_model_table(), "bhc", smoothing=rng.integers(2)
        )
        drivers = build_drivers_table(respondents, model, model.nodes["y"].parents)
        wave_tables = describe_wave(wave, respondents, model, drivers, ModelSpec())
        memberships = wave_tables.pop("memberships")
        wave_tables["drivers"] = drivers
        wave_tables["explorer"] = build_explorer_table(respondents, model, drivers)
        disclosure = WaveDisclosure(respondents, wave_tables, memberships)
        shareable = [disclosure.disclose_table(key) for key in ("places", "segments")]
        tables += [("shareable", table.assign(base=minimum_base)) for table in shareable]
        for key in ("drivers", "explorer", "ratings", "segment_rules"):
            assert not np.isinf(disclosure.disclose_table(key).select_dtypes(float)).any(axis=None)
        edges = model.aldag().astype("str").assign(strength=1.0, in_model=True)
        waves.append(FittedWave(wave, model, drivers, edges))
        tables += [(key, wave_tables[key]) for key in DESCRIPTION_TABLES]

    whole_waves = [fitted.wave for fitted in waves]
    answers = track_answers(whole_waves, {"y": None}, ["age", "income"], minimum_base)
    for name, table in [*tables, *compare_waves(waves, minimum_base).items(), *answers.items()]:
        assert not np.isinf(table.select_dtypes(float)).any(axis=None), name
        assert table.select_dtypes("str").notna().all(axis=None), name
        if "share" in table:
            assert table["share"].isna().equals(table["hidden"]), name
            published = table[~table["hidden"]]
            assert (published["base"] >= minimum_base).all(), name
            assert published["share"].between(published["low"], published["high"]).all(), name
        if "estimate" in table:
            published = table[~table["hidden"]]
            assert published["estimate"].between(published["low"], published["high"]).all(), name
        if "significant" in table:
            assert table.loc[table["significant"], "change"].abs().gt(0).all(), name
