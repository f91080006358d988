"""Tables for the prediction benchmark. Each has a `fold` column, and its outcome last."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLD_COUNT = 5


def read_reference_tables(data_directory: Path) -> dict[str, pd.DataFrame]:
    return {
        name: pd.read_csv(data_directory / "reference" / "prediction" / f"{name}.csv")
        for name in ("airline7", "airline13", "airport", "wellbeing")
    }


def build_extra_tables(data_directory: Path) -> dict[str, pd.DataFrame]:
    """Build tables with other questions, codings and sizes from the same surveys."""
    directory = data_directory / "data" / "surveys"
    tables = {
        "climate": _read_climate(directory),
        "germany": _read_germany(directory),
        "airport_raw": _read_airport(directory),
        "airline_small": _sample_airline(directory, 3_000, 10, cuts=[2, 3]),
        "airline_large": _sample_airline(directory, 60_000, 6, cuts=[1, 2, 3, 4]),
        "airline_wide": _sample_airline(directory, 12_000, 14, cuts=[3]),
        "airline_mid": _sample_airline(directory, 25_000, 9, cuts=[2, 3]),
        "airline_raw": _sample_airline(directory, 9_000, 8, cuts=[1, 2, 3, 4]),
        # These two were defined after the learner's settings were fixed.
        "airline_fresh": _sample_airline(directory, 16_000, 10, cuts=[2, 4]),
        "airline_coarse": _sample_airline(directory, 5_000, 12, cuts=[2]),
    }
    for name, table in tables.items():
        codes = table.apply(lambda column: pd.factorize(column, True, use_na_sentinel=False)[0])
        codes.columns = [f"V{index:02}" for index in range(codes.shape[1])]
        folds = np.random.default_rng(1).permutation(len(codes)) % FOLD_COUNT
        tables[name] = codes.assign(fold=folds)
    return tables


def _discretize(column: pd.Series, cuts: list[int]) -> pd.Series:
    return pd.cut(pd.to_numeric(column, errors="coerce"), [-np.inf, *cuts, np.inf], labels=False)


def _read_climate(directory: Path) -> pd.DataFrame:
    survey = pd.read_csv(directory / "eurobarometer_climate_2017.csv.gz")
    survey["age_exact"] = _discretize(survey["age_exact"], [24, 39, 54, 69])
    survey["education"] = _discretize(survey["education"], [15, 19])
    columns = ["isocntry", "age_exact", "education", "respondent_occupation_scale_c_14"]
    return survey[[*columns, "type_of_community", "serious_world_problems_climate_change"]]


def _read_germany(directory: Path) -> pd.DataFrame:
    survey = pd.read_csv(directory / "ess9_germany.csv")
    human_values = survey[["imprich", "impsafe", "ipgdtim", "imptrad"]]
    scales = survey[["stfeco", "stfgov", "stfdem", "stfedu", "stfhlth", "stflife"]]
    scales = scales.where(scales <= 10).apply(_discretize, cuts=[4, 7])
    demographics = [survey[["gndr", "vote"]], _discretize(survey["yrbrn"], [1955, 1980])]
    table = pd.concat([*demographics, human_values.apply(_discretize, cuts=[2]), scales], axis=1)
    return table.dropna(subset="stflife")


def _read_airport(directory: Path) -> pd.DataFrame:
    items = ["Q7ART", "Q7FOOD", "Q7STORE", "Q7SIGN", "Q7WALKWAYS", "Q7SCREENS", "Q7WIFI", "Q7ALL"]
    survey = pd.concat(
        pd.read_csv(directory / f"sfo_{year}.csv", usecols=items, encoding="latin-1")[items]
        for year in (2014, 2015, 2016)
    )
    ratings = survey.where(survey.isin([1, 2, 3, 4, 5])).clip(lower=2)
    return ratings.dropna(subset="Q7ALL").reset_index(drop=True)


def _sample_airline(
    directory: Path, row_count: int, item_count: int, cuts: list[int]
) -> pd.DataFrame:
    survey = pd.read_csv(directory / "airline.zip").sample(row_count, random_state=row_count)
    ratings = survey.select_dtypes("integer").loc[:, lambda table: table.max() == 5]
    selected = ratings.sample(item_count, axis=1, random_state=row_count).apply(
        _discretize, cuts=cuts
    )
    outcome = survey.filter(regex="(?i)^satisfaction")
    return pd.concat([survey[["Type of Travel", "Class"]], selected, outcome], axis=1)
