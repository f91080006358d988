"""Explain the choice of learner, by the rule in `modeling.model_selection`."""

import math
from functools import cached_property

import numpy as np
import pandas as pd
from markupsafe import Markup

from stagewise.analysis.validation_summary import average_fold_scores
from stagewise.i18n import _, ngettext
from stagewise.modeling.model_selection import (
    Shortlist,
    build_shortlist,
    list_better_references,
    select_candidates,
)
from stagewise.name_lists import split_names
from stagewise.report.data import ReportData
from stagewise.report.formatting import format_labelled, format_number, quote
from stagewise.report.learners import (
    REFERENCE_NAMES,
    LearnerKind,
    describe_learner,
    format_learner,
    format_learners,
)
from stagewise.report.tables import to_records
from stagewise.schemas.table import Row
from stagewise.schemas.values import SelectionReason, ValidationScore


class ModelChoice:
    """The choice of one outcome's `learner`. `row` is the baseline wave's row of `choice`."""

    def __init__(self, data: ReportData) -> None:
        self.data = data
        (self.row,) = to_records(data.tables.get_baseline("choice"))
        self.learner: str = self.row["learner"]
        self.is_validated: bool = self.row["reason"] == SelectionReason.VALIDATION
        self.oversized_learners = split_names(self.row["oversized"])
        self._validation = data.tables.get_baseline("validation")

    @cached_property
    def _shortlist(self) -> Shortlist:
        shortlist = build_shortlist(self._validation, self.oversized_learners)
        # The shareable scores are rounded, which could move the selected learner past the limit.
        return shortlist._replace(learners=list(dict.fromkeys([*shortlist.learners, self.learner])))

    @cached_property
    def _candidates(self) -> list[str]:
        return list(select_candidates(self._validation)["learner"].unique())

    def get_fold_scores(self, wave: str) -> pd.DataFrame:
        """Return the scores of the learners and references in `wave`, with their `kind`.

        The column `learner` has a reference's translated name.
        """
        folds = self.data.tables.get_rows("validation", wave=wave)
        references = self.data.tables.get_rows("references", wave=wave)
        kinds = np.where(folds["staged"], LearnerKind.STAGED_TREE, LearnerKind.NETWORK)
        labels = references["reference"].map(format_learner)
        return pd.concat(
            [
                folds.assign(kind=kinds),
                references.assign(learner=labels, kind=LearnerKind.REFERENCE),
            ]
        )

    def list_mean_scores(self, wave: str) -> list[Row]:
        """Return each learner's mean scores, its `label` and, in the baseline, its `verdict`."""
        rows = to_records(average_fold_scores(self.get_fold_scores(wave)))
        for row in rows:
            name, is_reference = row["learner"], row["kind"] == LearnerKind.REFERENCE
            row["label"] = name if is_reference else format_learner(name)
            row["verdict"] = self._describe_verdict(name) if wave == self.row["wave"] else ""
            row["kind"] = _(row["kind"])
        return rows

    def _describe_verdict(self, learner: str) -> str:
        """Name the step of the rule at which a candidate lost."""
        if learner == self.learner or learner not in self._candidates:
            return ""
        if learner in self.oversized_learners:
            return _("Ruled out: too many parameters")
        if learner in self._shortlist.learners:
            return _("Within the limit, but lower log-likelihood")
        return _("Ruled out: log-loss over the limit")

    def describe_learners(self) -> dict[str, str]:
        """Map the label of each learner and reference that was fitted to its description."""
        references = self.data.tables.get_baseline("references")["reference"]
        names = [*self._validation["learner"], self.learner, *references]
        return {format_learner(name): describe_learner(name) for name in dict.fromkeys(names)}

    def describe_model(self) -> str:
        return ngettext(
            "The model has {count} parameter. It is the consensus of bootstrap fits by the learner "
            "{learner}.",
            "The model has {count} parameters. It is the consensus of bootstrap fits by the "
            "learner {learner}.",
            self.data.model.n_parameters,
            learner=format_learner(self.learner),
        )

    def describe_eligibility(self) -> list[str]:
        """Say which learners were no candidates, whatever their scores."""
        sentences = []
        if self._validation["staged"].any():
            sentences.append(
                _("Only staged trees are candidates. Other models are for comparison.")
            )
        if self.oversized_learners:
            sentences.append(
                _(
                    "A model with more parameters than the sample has effective respondents is too "
                    "large. That rules out {learners}.",
                    learners=format_learners(self.oversized_learners),
                )
            )
        return sentences

    def explain_selection(self) -> list[str]:
        """Return a sentence for each step of the rule that applied."""
        steps, shortlist = self.describe_eligibility(), self._shortlist
        learner = format_learner(self.learner)
        has_competitors = len(self._candidates) > len(self.oversized_learners) + 1
        if has_competitors and math.isfinite(shortlist.max_loss):
            steps.append(
                _(
                    "The lowest log-loss of the outcome is {loss}, by {learner}. A candidate must "
                    "be within one standard error of that, so the limit is {limit}.",
                    loss=format_number(shortlist.min_loss, 4),
                    learner=format_learner(shortlist.best_predictor),
                    limit=format_number(shortlist.max_loss, 4),
                )
            )
        if len(shortlist.learners) == 1:
            return [*steps, _("The only candidate left is {learner}.", learner=learner)]
        return [
            *steps,
            _(
                "That leaves {learners}. Of these, {learner} is chosen because it has the highest "
                "log-likelihood: it predicts all the answers together best.",
                learners=format_learners(shortlist.learners),
                learner=learner,
            ),
        ]

    def describe_better_models(self) -> Markup:
        """Say which other kinds of model validated better, in the baseline and the latest wave."""
        waves = dict.fromkeys([self.data.study.baseline, self.data.study.latest])
        paragraphs = []
        for wave in waves:
            sentences = self._describe_better_network(wave) + self._describe_better_references(wave)
            if text := Markup(" ").join(sentences):
                label = _("Wave {wave}", wave=wave)
                paragraphs.append(format_labelled(label, text) if len(waves) > 1 else text)
        return Markup(" ").join(paragraphs)

    def _describe_better_network(self, wave: str) -> list[str]:
        (row,) = to_records(self.data.tables.get_rows("choice", wave=wave))
        if not row["beaten_by"]:
            return []
        names = {
            "network": format_learner(row["beaten_by"]),
            "outcome": quote(self.data.labels.outcome),
        }
        if row["beaten_on"] == ValidationScore.JOINT:
            result = _(
                "A Bayesian network ({network}) beat the model at predicting all the answers "
                "together, but not {outcome}.",
                **names,
            )
        else:
            result = _(
                "A Bayesian network ({network}) beat the model at predicting {outcome}.", **names
            )
        if row["beaten_clearly"]:
            sentences = [result, _("Its lead is more than two standard errors.")]
        else:
            sentences = [result, _("Its lead could be chance.")]
        if row["beaten_on"] == ValidationScore.BOTH:
            sentences.append(_("It is also ahead on all the answers together."))
        return sentences

    def _describe_better_references(self, wave: str) -> list[str]:
        return [
            _(
                "A simpler model ({reference}) predicted {outcome} clearly better.",
                reference=_(REFERENCE_NAMES[name]),
                outcome=quote(self.data.labels.outcome),
            )
            for name in self._list_better_references(wave)
        ]

    def _list_better_references(self, wave: str) -> list[str]:
        """Return those that clearly won, except the ensemble, which consists of staged trees."""
        validation = self.data.tables.get_rows("validation", wave=wave)
        references = self.data.tables.get_rows("references", wave=wave)
        names = list_better_references(validation, references, self.learner)
        return [name for name in names if name != "ensemble"]

    def find_clearly_lost_scores(self) -> set[ValidationScore]:
        """Return the scores on which another kind of model clearly won in the latest wave."""
        (row,) = to_records(self.data.tables.get_latest("choice"))
        scores = set()
        if self._list_better_references(row["wave"]):
            scores.add(ValidationScore.OUTCOME)
        if row["beaten_clearly"]:
            # With `BOTH`, only the lead on the outcome is tested.
            is_joint = row["beaten_on"] == ValidationScore.JOINT
            scores.add(ValidationScore.JOINT if is_joint else ValidationScore.OUTCOME)
        return scores
