import numpy as np
import pandas as pd
import pytest

import stagewise as sw

# From ../shared/reference/README.md: the held-out log-likelihood per row of bnlearn's tabu search
# by BIC and by AIC, and the lower outcome log-loss of scikit-learn's logistic regression and
# gradient boosting.
REFERENCE_SCORES = {
    "airline7": (-4.2214, -4.2133, 0.4408),
    "airline13": (-6.7202, -6.6569, 0.2076),
    "airport": (-10.5138, -10.4810, 0.6153),
    "wellbeing": (-7.8884, -7.8673, 0.9062),
}


@pytest.mark.parametrize("name", REFERENCE_SCORES)
def test_adaptive_outperforms_bayesian_networks_on_real_surveys(name, shared):
    table = pd.read_csv(shared / "reference" / "prediction" / f"{name}.csv")
    folds, table = table.pop("fold"), table.astype("category")
    scores = []
    for fold in folds.unique():
        train, test, outcome = table[folds != fold], table[folds == fold], table.columns[-1]
        fit = sw.bootstrap(train, replicates=16, cores=1)
        predictions = fit.ensemble.predict_proba(test, outcome).to_numpy()
        log_loss = -np.log(predictions[np.arange(len(test)), test[outcome].cat.codes]).mean()
        models = sw.learn(train), fit.consensus, fit.ensemble
        scores.append([*(model.score(test) for model in models), log_loss])
    single_loglik, consensus_loglik, ensemble_loglik, log_loss = np.mean(scores, axis=0)
    bic_loglik, aic_loglik, reference_log_loss = REFERENCE_SCORES[name]
    assert min(single_loglik, consensus_loglik) > bic_loglik
    assert ensemble_loglik > aic_loglik
    assert log_loss < 1.02 * reference_log_loss
