import pandas as pd
import pytest
from support.preprocessing import build_waves

from stagewise.bundle import RESOURCES
from stagewise.config.loader import load_study, read_study
from stagewise.demo.files import write_demo
from stagewise.demo.railway import RANGES, generate_population


@pytest.fixture(scope="module")
def study_file(tmp_path_factory):
    return write_demo(tmp_path_factory.mktemp("demo"))


def test_demo_is_reproducible_and_keeps_edited_files(study_file, tmp_path):
    (tmp_path / "study.yaml").write_text("edited")
    assert write_demo(tmp_path).read_text() == "edited"
    first, second = (
        {file.name: file.read_bytes() for file in (directory / "data").iterdir()}
        for directory in (study_file.parent, tmp_path)
    )
    assert first == second


def test_preprocessing_recovers_the_generated_sample(study_file):
    both_waves = study_file.with_name("both.yaml")
    both_waves.write_text(study_file.read_text().replace('# "2022"', '"2022"'))
    railway = generate_population()
    names = ["area", *RANGES, *railway.truth["variables"]]
    for name, wave in build_waves(load_study(both_waves)).items():
        assert len(wave.answers) == railway.truth["respondents"]
        pd.testing.assert_series_equal(
            wave.answers[names].astype(str).value_counts().sort_index(),
            railway.samples[int(name)][names].value_counts().sort_index(),
        )


# The variable counts are those of the two studies in "Robust learning of staged tree models".
@pytest.mark.parametrize(("name", "variable_count"), [("railway", 13), ("airline", 7)])
def test_the_papers_studies_lack_only_their_files(name, variable_count):
    study, errors = read_study(RESOURCES / "studies" / f"{name}.yaml")
    assert len(study.variables) == variable_count
    assert errors
    assert [error for error in errors if "data/" not in error] == []
