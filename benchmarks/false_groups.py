"""False positive rate and power of the key finding that a segment stands out."""

import numpy as np
import pandas as pd
from common import create_parser, print_table

from stagewise.analysis.segments.confirmation import HeldOutConfirmation
from stagewise.analysis.segments.segmentation import Segmentation
from stagewise.config.schema import ModelSpec
from stagewise.modeling.problem import LearningProblem
from stagewise.preprocessing.wave import Variable, Wave
from stagewise.survey.respondents import Respondents
from stagewise.trees.bootstrap.fit import BootstrapFit
from stagewise.trees.bootstrap.resampling import ResamplingConfig

LEVELS = ("a", "b", "c")
QUESTIONS = [f"q{index}" for index in range(10)]


def simulate_wave(row_count: int, effect: float, rng: np.random.Generator) -> Wave:
    """Simulate a weighted survey in which `q0 == "a"` adds `effect` to the outcome's share."""
    codes = {name: rng.integers(len(LEVELS), size=row_count) for name in QUESTIONS}
    answers = pd.DataFrame({n: pd.Categorical.from_codes(c, LEVELS) for n, c in codes.items()})
    is_high = rng.random(row_count) < 0.4 + effect * (codes["q0"] == 0)
    answers["y"] = pd.Categorical.from_codes(is_high * 1, ("Low", "High"))
    variables = {n: Variable(n, tuple(c.cat.categories), False) for n, c in answers.items()}
    weights = rng.lognormal(0, 0.4, row_count)
    design = pd.DataFrame({"weight": weights, "count": 1, "modelled": True})
    return Wave("synthetic", 2000, "y", variables, answers, answers[[]], design, {})


def check_segment_reported(wave: Wave, learner: str) -> dict[str, bool]:
    """Return whether a segment is a key finding, without and with held-out confirmation."""
    respondents = Respondents(wave, minimum_base=20)
    problem, order = LearningProblem(respondents, ModelSpec()), list(wave.variables)
    config = problem.apply_order(problem.build_config(learner), order)
    segmentation = Segmentation(
        respondents, BootstrapFit(problem.data, config, ResamplingConfig(48)).consensus
    )
    checks = {
        "unconfirmed": lambda *_: True,
        "confirmed": HeldOutConfirmation(problem, [], order).confirm_group,
    }
    return {
        name: segmentation.build_table(check)["headline"].ne("").any()
        for name, check in checks.items()
    }


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--trials", type=int, default=200)
    trial_count, rows = parser.parse_args().trials, {}
    for row_count, effect in ((500, 0.0), (2000, 0.0), (500, 0.25), (2000, 0.15)):
        for learner in ("adaptive", "k2"):
            rng = np.random.default_rng(1)
            waves = (simulate_wave(row_count, effect, rng) for _ in range(trial_count))
            results = pd.DataFrame(check_segment_reported(wave, learner) for wave in waves)
            rows[row_count, effect, learner] = 100 * results.mean()
    title = f"Percent of {trial_count} trials that name a segment, by size, effect and learner"
    print_table(title, pd.DataFrame(rows).T, digits=1)


if __name__ == "__main__":
    main()
