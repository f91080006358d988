"""In-process preprocessing of studies and indicator tables."""

import pytest

from stagewise.config.loader import load_study
from stagewise.config.schema import Study
from stagewise.errors import ErrorCollector
from stagewise.preprocessing.ingest import ingest_indicators
from stagewise.preprocessing.pipeline import harmonize_valid_waves


def harmonize_study(study):
    """Harmonize every wave, or raise the errors of all files together. Nothing is downloaded."""
    errors = ErrorCollector()
    indicators = ingest_indicators(study, study.indicator_files, errors)
    results = harmonize_valid_waves(study, indicators, errors)
    errors.raise_if_any()
    return results


def build_waves(study):
    """Return the waves of `harmonize_study` without their record tables."""
    return {name: result.wave for name, result in harmonize_study(study).items()}


def write_study(directory, text, **files):
    """Write study.yaml and its data files, and return its path. `a_csv` is written to a.csv."""
    for name, contents in files.items():
        contents = contents if isinstance(contents, str) else contents.to_csv(index=False)
        (directory / ".".join(name.rsplit("_", 1))).write_text(contents, encoding="utf-8")
    (directory / "study.yaml").write_text(text, encoding="utf-8")
    return directory / "study.yaml"


def ingest_file(path, name="x", **spec):
    """Ingest `path` as the only indicator of a study, with the study keys `spec`."""
    survey = {"waves": {"w": {"file": "unused.csv", "year": 2018}}}
    indicator_specs = {name: {"file": path, **spec}}
    study = Study(outcome="y", survey=survey, variables={"y": {}}, indicators=indicator_specs)
    indicators = ingest_indicators(study, {name: path}, errors := ErrorCollector())
    errors.raise_if_any()
    return indicators


def read_values(path, **spec):
    """Return the non-missing values of the indicator file `path`, indexed by code and year."""
    return ingest_file(path, **spec).tables["x"].dropna().set_index(["code", "year"])["value"]


@pytest.fixture
def build_study(tmp_path):
    """A function from a study file's text and data files to its harmonized waves."""
    return lambda text, **files: harmonize_study(load_study(write_study(tmp_path, text, **files)))


@pytest.fixture
def build_wave(build_study):
    """A function that harmonizes a survey of one wave, whose outcome is the column `y`."""

    def build(rows, variables="", survey="", other_keys="", **files):
        text = (
            f"outcome: y\nvariables: {{y: {{}}, {variables}}}\n{other_keys}\n"
            f"survey: {{waves: {{w: {{file: survey.csv, year: 2018}}}}, {survey}}}\n"
        )
        return build_study(text, survey_csv=rows, **files)["w"]

    return build
