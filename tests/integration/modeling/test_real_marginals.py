import pytest
from support.preprocessing import build_waves

from stagewise.config.loader import load_study
from stagewise.modeling.problem import LearningProblem
from stagewise.survey.respondents import Respondents
from stagewise.trees.bootstrap.fit import BootstrapFit
from stagewise.trees.bootstrap.resampling import ResamplingConfig


@pytest.mark.parametrize("name", ["wellbeing", "airport", "climate"])
def test_outcome_marginal_matches_its_weighted_shares(name, shared):
    study = load_study(shared / "studies" / f"{name}.yaml")
    for whole_wave in build_waves(study).values():
        wave = whole_wave.select_outcome(study.outcome)
        problem = LearningProblem(Respondents(wave, 20), study.model)
        excluded_parents = problem.find_excluded_parents(problem.data)
        config = problem.build_adaptive_config(excluded_parents, list(wave.variables))
        model = BootstrapFit(problem.data, config, ResamplingConfig(16)).consensus
        design = problem.wave.design.query("modelled")
        totals = design["weight"].groupby(wave.answers[wave.outcome]).sum()
        assert model.marginal(wave.outcome) == pytest.approx(totals / totals.sum(), abs=0.005)
        calibrated = problem.calibrate_model(model)
        assert calibrated.marginal(wave.outcome) == pytest.approx(totals / totals.sum(), abs=1e-9)
        assert calibrated.loglik == pytest.approx(model.loglik, abs=2)
        assert not set(excluded_parents) & set(model.dag[wave.outcome])
