"""A job sees only the settings that its rule declares, and exactly those rerun it."""

import copy
import pickle

import pytest

from stagewise.bundle import ROOT
from stagewise.config.schema import Study
from stagewise.runtime.context import RunContext
from stagewise.runtime.output_directory import OutputDirectory
from stagewise.runtime.params import build_job_params

SETTINGS = ["survey.waves.{wave}", "variables", "!variables.*.label", "model.missing"]
WILDCARDS = {"wave": "v1.0"}


@pytest.fixture
def document(tmp_path):
    (tmp_path / "survey.csv").write_text("y\n1\n")
    waves = {name: {"file": tmp_path / "survey.csv", "year": 2020} for name in ["v1.0", "v2.0"]}
    return {
        "outcome": "y",
        "title": "Title",
        "survey": {"waves": copy.deepcopy(waves)},
        "variables": {"y": {"label": "Label", "levels": ["Low", "High"]}},
        "model": {"missing": "level", "seed": 0},
    }


def resolve_params(document):
    context = RunContext(Study.model_validate(document), OutputDirectory(ROOT), "run", False)
    params = build_job_params(context, "harmonize_wave", SETTINGS, untracked_settings=["title"])
    return {name: resolve(WILDCARDS) for name, resolve in params.items()}


def test_job_reads_declared_settings_and_no_others(document):
    study = pickle.loads(pickle.dumps(resolve_params(document)["context"])).study
    assert (study.title, study.model.missing) == ("Title", "level")
    assert study.survey.waves["v1.0"].year == 2020
    assert study.variables["y"].declared_levels == ("Low", "High")
    for section, name in [
        (study, "outcome"),
        (study.model, "seed"),
        (study.variables["y"], "label"),
        (study.survey.waves["v2.0"], "year"),
    ]:
        with pytest.raises(AttributeError, match=name):
            getattr(section, name)


@pytest.mark.parametrize(
    ("path", "value", "expects_rerun"),
    [
        (["model", "missing"], "drop", True),
        (["variables", "y", "levels"], ["High", "Low"], True),
        (["survey", "waves", "v1.0", "year"], 2021, True),
        (["survey", "waves", "v2.0", "year"], 2021, False),
        (["survey", "waves", "v3.0"], {"file": "new.csv", "year": 2022}, False),
        (["variables", "y", "label"], "Other", False),
        (["model", "seed"], 1, False),
        (["title"], "Other", False),
    ],
)
def test_only_tracked_settings_trigger_a_rerun(document, path, value, expects_rerun):
    # Snakemake compares the `repr` of each param.
    original = repr(resolve_params(document)["triggers"])
    section = document
    for key in path[:-1]:
        section = section[key]
    section[path[-1]] = value
    assert (repr(resolve_params(document)["triggers"]) != original) == expects_rerun
