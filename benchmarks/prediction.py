"""Cross-validated fit of `adaptive` with default settings, Bayesian networks and classifiers."""

from collections.abc import Callable

import pandas as pd
from common import create_parser, has_r_package, print_table, run_r_script
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from survey_tables import build_extra_tables, read_reference_tables

import stagewise as sw

# Keyed by the kind of score and the model.
Scores = dict[tuple[str, str], float]


def score_stagewise(train: pd.DataFrame, test: pd.DataFrame) -> Scores:
    outcome, fit = train.columns[-1], sw.bootstrap(train)
    models = {"one fit": sw.learn(train), "consensus": fit.consensus, "ensemble": fit.ensemble}
    scores = {}
    for name, model in models.items():
        predicted = model.predict_proba(test, outcome)
        scores["joint", name] = model.score(test)
        scores["outcome", name] = log_loss(test[outcome], predicted, labels=predicted.columns)
    scores["size", "parameters"] = fit.consensus.n_parameters
    scores["size", "outcome's parents"] = len(fit.consensus.dag[outcome])
    scores["size", "outcome's stages"] = fit.consensus.subtree(outcome)["stage"].nunique()
    return scores


def score_classifiers(train: pd.DataFrame, test: pd.DataFrame) -> Scores:
    scores = {}
    for name, model, encode_features in (
        ("logistic", LogisticRegression(max_iter=2000), pd.get_dummies),
        (
            "boosting",
            HistGradientBoostingClassifier(early_stopping=True, random_state=1),
            pd.DataFrame,
        ),
    ):
        model.fit(encode_features(train.iloc[:, :-1]), train.iloc[:, -1])
        predicted = model.predict_proba(encode_features(test.iloc[:, :-1]))
        scores["outcome", name] = log_loss(test.iloc[:, -1], predicted, labels=model.classes_)
    return scores


def score_networks(table: pd.DataFrame) -> Scores:
    bic, aic = run_r_script("prediction.R", table)
    return {("joint", "tabu BIC"): bic, ("joint", "tabu AIC"): aic}


def cross_validate(
    table: pd.DataFrame, scorer: Callable[[pd.DataFrame, pd.DataFrame], Scores]
) -> Scores:
    answers, fold = table.drop(columns="fold").astype("category"), table["fold"]
    scores = [scorer(answers[fold != index], answers[fold == index]) for index in fold.unique()]
    return pd.DataFrame(scores).mean().to_dict()


def main() -> None:
    data_directory = create_parser(__doc__).parse_args().data
    has_bnlearn = has_r_package("bnlearn")
    tables = read_reference_tables(data_directory) | build_extra_tables(data_directory)
    rows = {}
    for name, table in tables.items():
        rows[name] = {("size", "rows"): len(table), ("size", "variables"): table.shape[1] - 1}
        rows[name] |= cross_validate(table, score_stagewise)
        rows[name] |= cross_validate(table, score_classifiers)
        rows[name] |= score_networks(table) if has_bnlearn else {}
    results = pd.DataFrame(rows).T
    print_table("Log-likelihood per held-out row (higher is better)", results["joint"])
    print_table("Log-loss of the outcome (lower is better)", results["outcome"])
    print_table("Sizes of the tables and of the consensus", results["size"], digits=0)


if __name__ == "__main__":
    main()
