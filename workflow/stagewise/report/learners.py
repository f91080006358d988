"""The names and one-line descriptions of the learners and of the reference predictors."""

from collections.abc import Iterable
from enum import StrEnum

from markupsafe import Markup

from stagewise.i18n import N_, _, ngettext
from stagewise.learner_names import parse_parent_limit
from stagewise.report.formatting import join_words
from stagewise.report.markup import format_code


class LearnerKind(StrEnum):
    """Each value is the kind's untranslated label."""

    STAGED_TREE = N_("staged tree")
    NETWORK = N_("Bayesian network")
    # Translators: A simple predictor that the models are compared with.
    REFERENCE = N_("reference model")


REFERENCE_NAMES = {
    "ensemble": N_("bootstrap ensemble"),
    "logistic": N_("logistic regression"),
    "shares": N_("overall shares alone"),
}
_DESCRIPTIONS = {
    "adaptive": N_(
        "Takes as many parents as the data support, shrinks small contexts towards coarser ones, "
        "and merges stages."
    ),
    "bhc": N_("Takes all earlier variables as parents, and merges stages while BIC improves."),
    "bhc_dag": N_(
        "Takes the parents from a Bayesian network, and merges stages while BIC improves."
    ),
    "csbhc": N_(
        "Merges only the stages that make one parent irrelevant in some context, while BIC "
        "improves."
    ),
    "simple_bhc": N_(
        "Merges stages only together with everything that follows them, so that the chain event "
        "graph stays small."
    ),
    "hc": N_("Starts from one stage, and moves one context at a time while BIC improves."),
    "hclust": N_("Forms stages by hierarchical clustering of the contexts' probabilities."),
    "kmeans": N_("Forms stages by k-means clustering of the contexts' probabilities."),
    "tabu": N_("Finds a Bayesian network by tabu search on BIC, and merges no stages."),
    "pc": N_("Finds a Bayesian network by tests of independence, and merges no stages."),
    "mmhc": N_(
        "Finds a Bayesian network by tests of independence and then a search on BIC, and merges "
        "no stages."
    ),
    "ensemble": N_("Averages many larger staged trees, so it is too large to read."),
    "logistic": N_("Adds up one effect for each answer, with no interactions."),
    "shares": N_("Predicts the same for everyone, so any useful model does better."),
}


def describe_learner(name: str) -> str:
    """Describe the learner or the reference `name` in one sentence."""
    if limit := parse_parent_limit(name):
        return ngettext(
            "Takes at most {count} parent, the most informative, and merges stages while BIC "
            "improves.",
            "Takes at most {count} parents, the most informative, and merges stages while BIC "
            "improves.",
            limit,
        )
    return _(_DESCRIPTIONS[name])


def format_learner(name: str) -> str:
    """Return a reference's translated name, or a learner's name in the study file as HTML."""
    return _(REFERENCE_NAMES[name]) if name in REFERENCE_NAMES else format_code(name)


def format_learners(names: Iterable[str]) -> Markup:
    return Markup(join_words(map(Markup.escape, map(format_learner, names))))
