"""The respondents' table, against synthetic raw files that pandas reads."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from stagewise.survey.respondent_table import build_respondent_table


@pytest.fixture
def raw():
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "y": rng.choice(["No", "Yes"], 60),
            "year": rng.choice([2018, 2019], 60),
            "status": rng.choice(["Complete", "Complete", "Preview"], 60),
            "w": rng.permutation(60) / 4,
        }
    )


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "sav"])
def test_source_row_locates_each_respondent_in_the_file(build_study, tmp_path, raw, suffix):
    path = tmp_path / f"survey.{suffix}"
    if suffix == "sav":
        pyreadstat.write_sav(raw, path)
        cells = pd.read_spss(path)
    else:
        raw["comment"] = "Two\nlines"
        body = raw.to_numpy().tolist()
        blank, title = [""] * 5, ["Synthetic survey", *[""] * 4]
        rows = [blank, title, blank, list(raw), *body[:20], blank, *body[20:]]
        if suffix == "csv":
            text = pd.DataFrame(rows).to_csv(index=False, header=False)
            path.write_text(text.replace(",,,,", ""))
            cells = pd.read_csv(path, names=list(raw), skip_blank_lines=False)
        else:
            pd.DataFrame(rows).to_excel(path, index=False, header=False)
            cells = pd.read_excel(path, header=None, names=list(raw), engine="openpyxl")
    cells.index += 1
    waves = ", ".join(
        f"w{year}: {{file: {path.name}, year: {year}, filter: {{year: [{year}]}}}}"
        for year in (2018, 2019)
    )
    survey = f"survey: {{weight: w, exclude: {{status: [Preview]}}, waves: {{{waves}}}}}"
    results = build_study(
        f"outcome: y\nvariables: {{y: {{}}}}\n{survey}\nreport: {{minimum_base: 0}}"
    )
    cells = cells.assign(**cells[["w", "year"]].apply(pd.to_numeric, errors="coerce"))
    for year in (2018, 2019):
        table = build_respondent_table(results[f"w{year}"].wave, ["y"], 0)
        expected = cells.query("year == @year and status == 'Complete' and w > 0")
        assert list(table["source_row"]) == list(expected.index)
        assert list(table["y"]) == list(expected["y"])
        assert list(table["weight"]) == list(expected["w"])


def test_variables_keep_their_names_and_levels_in_parquet(build_wave, tmp_path, raw):
    variables = (
        "weight: {from: y, levels: ['Yes', Unused, 'No'], ordered: true}, "
        "weight_: {from: year}, "
        "source_row: {from: status, ordered: false}"
    )
    wave = build_wave(raw.assign(w=raw["w"] + 1), variables, "weight: w").wave
    build_respondent_table(wave, ["y"], 0).to_parquet(tmp_path / "table.parquet")
    table = pd.read_parquet(tmp_path / "table.parquet")
    assert table["weight"].dtype == pd.CategoricalDtype(["Yes", "Unused", "No"], ordered=True)
    assert table["source_row"].dtype == pd.CategoricalDtype(["Complete", "Preview"])
    assert list(table["weight__"]) == list(raw["w"] + 1)
    assert list(table["source_row_"]) == list(raw.index + 2)


def test_weights_are_raked(build_wave, raw):
    raking = "raking: {status: {Complete: 0.5, Preview: 0.5}}"
    wave = build_wave(raw, "status: {}", raking, "report: {minimum_base: 0}").wave
    table = build_respondent_table(wave, ["y"], 0)
    totals = table.groupby("status")[["weight", "weight_y"]].sum()
    np.testing.assert_allclose(totals / totals.sum(), 0.5)
