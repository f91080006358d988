import pytest

from stagewise.errors import InputError
from stagewise.simulation import experiments
from stagewise.simulation.experiments import Trial, run_experiments, run_timing_trial


def test_the_full_tree_is_timed_only_within_the_limit():
    assert [row["method"] for row in run_timing_trial(Trial(20, 2, 0))] == ["bhc_dag"]


@pytest.mark.parametrize("repeats", [1, 2.5, "many"])
def test_invalid_repeats_is_an_input_error(repeats):
    with pytest.raises(InputError, match="--config repeats"):
        run_experiments(2, repeats, lambda trials, _: trials)


def test_experiments_have_a_row_for_each_tree_and_method(monkeypatch):
    monkeypatch.setattr(experiments, "ACCURACY_VARIABLES", [4])
    monkeypatch.setattr(experiments, "ACCURACY_ROWS", [100])
    monkeypatch.setattr(experiments, "TIMING_VARIABLES", [3])
    tables = run_experiments(2, 2, lambda trials, _: trials)
    assert sorted(tables["accuracy"]["method"]) == sorted(experiments.METHODS * 2)
    assert list(tables["timing"]["method"]) == ["bhc_dag", "bhc"] * 2
