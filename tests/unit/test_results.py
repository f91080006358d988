"""`load_results` on a directory that is written in-process, from a synthetic survey."""

import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stagewise as sw
from stagewise.api.results import load_results
from stagewise.result_files import get_respondents_file
from stagewise.runtime.publishing import publish_results
from stagewise.survey.respondent_table import build_respondent_table

ANSWERS = pd.DataFrame(
    [
        *[("Low", "Poor", "No")] * 40,
        *[("High", "Rich", "Yes")] * 30,
        *[("High", "Poor", "No")] * 20,
        *[("Low", "Rich", "No")] * 25,
        *[("Low", None, "Yes")] * 20,
        *[("Rare", "Rich", "Yes")] * 3,
        *[("High", "Rich", None)] * 5,
    ],
    columns=["rating", "income", "y"],
)
# What the run models. "Low" is the larger of the two levels that are adjacent to "Rare".
SAMPLE = ANSWERS.dropna(subset="y").replace("Rare", "Low").fillna("No data")


def publish_run(root, wave, sample):
    """Publish the files that `load_results` needs, with the saturated model of `sample`."""
    (work := root / "work" / "waves" / "2018").mkdir(parents=True, exist_ok=True)
    (work / "sample").write_text("wave,step,respondents\n2018,read,143\n")
    (work / "fit").write_text("wave\n2018\n")
    sw.learn(sample, "saturated", smoothing=0).save(work / "model")
    wave = replace(wave, row_numbers=pd.Series(ANSWERS.index + 1))
    build_respondent_table(wave, ["y"], 20).to_parquet(work / "respondents")
    sources = {
        "tables/sample.csv": work / "sample",
        "tables/fit.csv": work / "fit",
        "models/2018.json": work / "model",
        get_respondents_file("2018"): work / "respondents",
    }
    publish_results(root, sources, work / "published.json", ["2018"], ["y"])


def compute_mean_log_frequency(sample):
    shares = sample.value_counts(normalize=True)
    return shares @ np.log(shares)


@pytest.fixture
def wave(make_wave):
    return make_wave(ANSWERS, indicators=["income"])


@pytest.fixture
def results(tmp_path, wave):
    publish_run(tmp_path, wave, SAMPLE)
    return load_results(tmp_path)


@pytest.mark.filterwarnings("error")
def test_model_recodes_pooled_levels_and_missing_indicators(results):
    model, respondents = results.get_model(2018), results.get_respondents(2018)
    expected = SAMPLE["y"].eq("Yes").groupby([SAMPLE["rating"], SAMPLE["income"]]).transform("mean")
    np.testing.assert_allclose(model.predict_proba(respondents, "y")["Yes"][SAMPLE.index], expected)
    assert model.score(respondents) == pytest.approx(compute_mean_log_frequency(SAMPLE))
    pd.testing.assert_frame_equal(respondents[list(ANSWERS)].astype("str"), ANSWERS)


def test_score_leaves_out_the_rows_that_the_run_dropped(tmp_path, make_wave):
    is_complete = ANSWERS["income"].notna()
    sample = SAMPLE.query("income != 'No data'")
    publish_run(tmp_path, make_wave(ANSWERS.assign(modelled=is_complete)), sample)
    results = load_results(tmp_path)
    score = results.get_model().score(results.get_respondents())
    assert score == pytest.approx(compute_mean_log_frequency(sample))


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("get_table", ["samples"], "no table 'samples'. Did you mean 'sample'"),
        ("get_table", ["drivers"], "lacks tables/drivers.csv"),
        ("get_respondents", [2019], "no wave '2019'. Did you mean '2018'"),
        ("get_model", ["2018", "Y"], "no outcome 'Y'. Did you mean 'y'"),
    ],
)
def test_unknown_name_is_an_input_error(results, method, arguments, message):
    with pytest.raises(sw.InputError, match=message):
        getattr(results, method)(*arguments)


@pytest.mark.parametrize("name", ["absent", "tables", "tables/fit.csv"])
def test_other_path_is_no_finished_run(results, name):
    with pytest.raises(sw.InputError, match="holds no finished run"):
        load_results(results.path / name)


def test_directory_without_respondents_has_its_tables_and_models(results):
    shutil.rmtree(results.path / "work")
    assert results.get_table("sample").to_numpy().tolist() == [["2018", "read", 143]]
    assert results.get_model().variables == tuple(ANSWERS)
    with pytest.raises(sw.InputError, match="Run the study again"):
        results.get_respondents()


def test_damaged_file_is_an_input_error(results):
    (results.path / "tables" / "fit.csv").write_text("")
    (results.path / get_respondents_file("2018")).write_text("truncated")
    for read_file in (results.get_respondents, lambda: results.get_table("fit")):
        with pytest.raises(sw.InputError, match="cannot be read"):
            read_file()


def test_results_never_mix_two_runs(results, wave, monkeypatch):
    def move_tables_only(source, destination):
        if destination.suffix != ".csv":
            raise KeyboardInterrupt
        source.replace(destination)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "move", move_tables_only)
        publish_run(results.path, wave, SAMPLE)
    with pytest.raises(sw.InputError, match="has not finished"):
        load_results(results.path)

    publish_run(results.path, wave, SAMPLE)
    assert load_results(results.path).waves == ("2018",)
    with pytest.raises(sw.InputError, match="Call `load_results` again"):
        results.get_model()


def test_reading_imports_neither_numba_nor_snakemake(results):
    code = (
        "import sys; from stagewise.api.results import load_results; results = load_results('.'); "
        "results.get_model().score(results.get_respondents()); print(*sys.modules)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", code], cwd=results.path, text=True, timeout=120
    )
    assert {"numba", "snakemake", "pandas"} & set(output.split()) == {"pandas"}
