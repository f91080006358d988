"""How the column `link` describes 14 ratings that share a halo, of which 5 affect the outcome."""

import itertools

import numpy as np
import pandas as pd
from common import create_parser, print_table
from scipy.special import expit

import stagewise as sw
from stagewise.analysis.drivers.table import build_drivers_table
from stagewise.preprocessing.wave import Variable, Wave
from stagewise.survey.respondents import Respondents

EFFECTS = np.array([0.6, 0.5, 0.4, 0.3, 0.2])
ITEMS = [f"q{index}" for index in range(14)]
TRUTHS = ["additive", "weakest link", "non-users, weights"]


def simulate_wave(truth: str, row_count: int, rng: np.random.Generator) -> Wave:
    """Draw five-level ratings with latent correlations of 0.5, and a logistic binary outcome."""
    latent = rng.normal(size=row_count) + rng.normal(size=(len(ITEMS), row_count))
    ratings = np.digitize(latent / np.sqrt(2), [-1.5, -0.8, 0, 0.9])
    causes, weights = ratings[: len(EFFECTS)] - 2.5, np.ones(row_count)
    if truth == "non-users, weights":
        # Every third item is used and rated by 40%, and does not affect the others.
        ratings[::3][rng.random(ratings[::3].shape) > 0.4] = -1
        causes[ratings[: len(EFFECTS)] < 0] = 0
        weights = rng.lognormal(0, 0.5, row_count)
    log_odds = 1.3 * (causes.min(axis=0) + 1) if truth == "weakest link" else EFFECTS @ causes
    codes = dict(zip(ITEMS, ratings, strict=True))
    codes["y"] = (rng.random(row_count) < expit(log_odds)) * 1
    levels = {name: tuple("01" if name == "y" else "12345") for name in codes}
    answers = pd.DataFrame(
        {name: pd.Categorical.from_codes(codes[name], levels[name]) for name in codes}
    )
    design = pd.DataFrame({"weight": weights, "count": 1, "modelled": True})
    variables = {name: Variable(name, levels[name], True) for name in codes}
    return Wave("synthetic", 2000, "y", variables, answers, answers[[]], design, {})


def classify_items(wave: Wave) -> pd.DataFrame:
    respondents = Respondents(wave, minimum_base=20)
    table = respondents.pooling.wave.build_model_table()
    model = sw.learn(table, "adaptive", order=list(table))
    # No link depends on the what-if model, so the fastest one stands in.
    independent = sw.learn(table, "dag", dag={})
    drivers = build_drivers_table(respondents, independent, model.nodes["y"].parents)
    return drivers.drop_duplicates("variable").assign(
        kind=lambda rows: np.where(rows["variable"].isin(ITEMS[: len(EFFECTS)]), "effect", "none")
    )


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--samples", type=int, default=20)
    sample_count = parser.parse_args().samples
    rows = {}
    for truth, row_count in itertools.product(TRUTHS, (800, 3_000, 20_000)):
        rng = np.random.default_rng(1)
        waves = (simulate_wave(truth, row_count, rng) for _ in range(sample_count))
        items = pd.concat(map(classify_items, waves))
        rows[truth, row_count] = 100 * items.groupby("kind")["link"].value_counts(normalize=True)
    title = f"Percent of the items in {sample_count} samples, by their true effect and `link`"
    print_table(title, pd.DataFrame(rows).sort_index().T.fillna(0), digits=1)


if __name__ == "__main__":
    main()
