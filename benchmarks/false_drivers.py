"""False positive rate and power of the driver test for a random indicator, on a real survey."""

from dataclasses import replace

import numpy as np
import pandas as pd
from common import create_parser, print_table
from fitting import fit_wave

from stagewise.config.loader import load_study
from stagewise.errors import ErrorCollector
from stagewise.modeling.screening import IndicatorScreen, list_unsupported_indicators
from stagewise.preprocessing.ingest import ingest_indicators
from stagewise.preprocessing.pipeline import harmonize_valid_waves
from stagewise.preprocessing.wave import Variable, Wave
from stagewise.survey.respondents import Respondents

LEVELS = ("Low", "High")
# The units that share a value, whether the values are binary or normal, and the true effect.
CASES = {
    "binary per region": (["region"], True, 0.0),
    "binary per country": (["country"], True, 0.0),
    "normal per region": (["region"], False, 0.0),
    "normal per country": (["country"], False, 0.0),
    "sum of both": (["region", "country"], False, 0.0),
    "effect of 10 points, binary per region": (["region"], True, 0.1),
    "effect of 10 points, sum of both": (["region", "country"], False, 0.1),
}


def sample_indicator(
    wave: Wave, units: list[str], is_binary: bool, rng: np.random.Generator
) -> np.ndarray:
    """Return each row's sum of one random value for each of its `units`."""
    values = np.zeros(len(wave.design))
    for unit in units:
        codes, names = pd.factorize(wave.design[unit], sort=True)
        draws = rng.integers(0, 2, len(names)) if is_binary else rng.normal(size=len(names))
        values += draws[codes]
    return values


def add_indicator(wave: Wave, values: np.ndarray, drop_others: bool) -> Wave:
    """Add the indicator `random`, cut at its mean. `drop_others` removes the real indicators."""
    cut = values.mean()
    variables = {
        name: variable
        for name, variable in wave.variables.items()
        if name != wave.outcome and not (drop_others and variable.indicator)
    }
    variables["random"] = Variable("random", LEVELS, True, indicator="random", cuts=(cut,))
    variables[wave.outcome] = wave.variables[wave.outcome]
    answers = wave.answers.assign(random=pd.Categorical.from_codes((values >= cut) * 1, LEVELS))
    return replace(
        wave,
        variables=variables,
        answers=answers[list(variables)],
        values=wave.values.assign(random=values),
    )


def add_effect(wave: Wave, effect: float, rng: np.random.Generator) -> Wave:
    """Raise the share of the outcome's top level by `effect` where `random` is high."""
    outcome = wave.answers[wave.outcome].copy()
    top_level = outcome.cat.categories[-1]
    is_selected = rng.random(len(outcome)) < effect / (outcome != top_level).mean()
    outcome[(wave.answers["random"] == "High") & is_selected] = top_level
    return replace(wave, answers=wave.answers.assign(**{wave.outcome: outcome}))


def is_supported(wave: Wave) -> bool:
    return "random" not in list_unsupported_indicators(IndicatorScreen(wave).compute_p_values())


def is_parent(wave: Wave, screen: bool) -> bool:
    return "random" in fit_wave(Respondents(wave, 20), 24, screen).consensus.dag[wave.outcome]


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--trials", type=int, default=400)
    options = parser.parse_args()
    study = load_study(options.data / "studies" / "wellbeing.yaml")
    errors = ErrorCollector()
    indicators = ingest_indicators(study, study.indicator_files, errors)
    harmonized = harmonize_valid_waves(study, indicators, errors)
    errors.raise_if_any()
    wave = harmonized[study.latest].wave.select_outcome(study.outcome)
    wave = Respondents(wave, minimum_base=20).weighting.apply_to(wave)
    rows = {}
    for case, (units, is_binary, effect) in CASES.items():
        rng, results = np.random.default_rng(1), []
        for trial in range(options.trials):
            values = sample_indicator(wave, units, is_binary, rng)
            with_others, alone = (
                add_effect(add_indicator(wave, values, drop_others), effect, rng)
                for drop_others in (False, True)
            )
            result = {
                "supported": is_supported(with_others),
                "as the only indicator": is_supported(alone),
            }
            if trial < options.trials // 10:
                result["parent"] = is_parent(with_others, screen=True)
                result["parent, unscreened"] = is_parent(with_others, screen=False)
            results.append(result)
        rows[case] = 100 * pd.DataFrame(results).astype(float).mean()
    title = f"Percent of {options.trials} trials (a tenth as many for the parents)"
    print_table(title, pd.DataFrame(rows).T, digits=1)


if __name__ == "__main__":
    main()
