"""Model diagnostics: the choice of learner, variable order, edges and each variable's staging."""

from functools import partial

import numpy as np
import pandas as pd

from stagewise.analysis.validation_summary import compute_calibration_error
from stagewise.disclosure.model_masking import can_expose_small_contexts, mask_stagings
from stagewise.i18n import N_, _, ngettext
from stagewise.name_lists import split_names
from stagewise.report import palette
from stagewise.report.charts.canvas import Chart
from stagewise.report.charts.matrices import MAX_ANNOTATED_SIZE, plot_matrix
from stagewise.report.charts.validation import plot_calibration, plot_fold_scores
from stagewise.report.data import ReportData, TemplateVariables
from stagewise.report.figures import FigureExporter, ReportFigure
from stagewise.report.formatting import (
    format_number,
    format_percent,
    join_sentences,
    join_words,
    quote,
)
from stagewise.report.graphs import aldag, subtrees, trees
from stagewise.report.graphs.branches import Subtree, get_path_bases
from stagewise.report.graphs.ceg import build_ceg_graph
from stagewise.report.graphs.ceg_positions import find_drawable_positions
from stagewise.report.learners import LearnerKind
from stagewise.report.levels import translate_level
from stagewise.report.model_choice import ModelChoice
from stagewise.report.svg import Caption
from stagewise.report.tables import to_records
from stagewise.schemas.table import Row
from stagewise.schemas.values import SegmentKind
from stagewise.trees.model.positions import find_oversized_layer

# For each score column: the figure's title, and the label of its axis.
_SCORE_LABELS = {
    "outcome_log_loss": (N_("Predicting the outcome"), N_("Held-out log-loss (lower is better)")),
    "test_loglik": (
        N_("Predicting all answers"),
        N_("Held-out log-likelihood per row (higher is better)"),
    ),
    "train_bic": (N_("Fit to the training rows"), N_("BIC (lower is better)")),
}
# An edge that is not in the model is shown only from this strength.
_MIN_EDGE_STRENGTH = 0.25
# A chain event graph with more edges is too large to read on the page.
_MAX_CEG_EDGES = 150


def build_section(data: ReportData, exporter: FigureExporter) -> TemplateVariables:
    tables = data.tables
    edges = tables.get_latest("edges").sort_values("strength", ascending=False, kind="stable")
    edges = edges[edges["in_model"] | (edges["strength"] >= _MIN_EDGE_STRENGTH)]
    choice = ModelChoice(data)
    return {
        "choice": choice.row,
        "introduction": choice.describe_model(),
        "beaten": choice.describe_better_models(),
        "n_parameters": data.model.n_parameters,
        "validation": _build_validation(choice, exporter),
        "learners": choice.describe_learners(),
        "calibration": _draw_calibration(data, exporter),
        "order": to_records(tables.get_latest("order")),
        "precedence": _draw_precedence(data, exporter),
        "edges": to_records(edges),
        "edge_kinds": aldag.EDGE_STYLES,
        "graphs": _draw_graphs(data, exporter, edges) if len(edges) else None,
        "variables": [
            row
            | {
                "parents": (parents := data.model.nodes[row["variable"]].parents),
                "barred": split_names(row["barred"]),
                "figures": _draw_staging(data, exporter, row) if parents else [],
            }
            for row in to_records(tables.get_latest("fit"))
        ],
        **_draw_whole_model(data, exporter),
        "situations": trees.count_situations(data.model),
    }


def _build_validation(choice: ModelChoice, exporter: FigureExporter) -> TemplateVariables | None:
    """Return the baseline wave's scores, on which the choice was made, and the latest wave's."""
    if not choice.is_validated:
        return None
    study, accent = choice.data.study, choice.data.theme.accent
    fold_scores = choice.get_fold_scores(study.baseline)
    staged_learners = set(fold_scores["learner"][fold_scores["kind"] == LearnerKind.STAGED_TREE])
    subtitle = ngettext(
        "Scores in {count} fold of wave {wave}.",
        "Scores in {count} folds of wave {wave}.",
        fold_scores["fold"].nunique(),
        wave=study.baseline,
    )
    figures = []
    for column, (title, axis_label) in _SCORE_LABELS.items():
        groups = fold_scores[np.isfinite(fold_scores[column])].groupby("learner", sort=False)
        if scores := {str(learner): list(rows[column]) for learner, rows in groups}:
            plot = partial(plot_fold_scores, scores, staged_learners, _(axis_label), accent)
            caption = Caption(_(title), subtitle, _("Filled boxes are single staged trees."))
            alt_text = _("Box plots by learner. The table gives the means.")
            figures.append(exporter.export_image(column, Chart(plot), caption, alt_text))
    waves = dict.fromkeys([study.baseline, study.latest])
    means = {wave: choice.list_mean_scores(wave) for wave in waves}
    return {
        "explanation": choice.explain_selection(),
        "figures": figures,
        "means": means[study.latest],
        "means_by_wave": means,
    }


def _draw_calibration(data: ReportData, exporter: FigureExporter) -> ReportFigure | None:
    bins = data.tables.get_headline_level("calibration").dropna(subset=["predicted", "observed"])
    if len(bins) < 2:
        return None
    error = format_number(100 * compute_calibration_error(bins))
    error_note = _("The average miss, in percentage points, is about {error}.", error=error)
    return exporter.export_image(
        "calibration",
        Chart(lambda: plot_calibration(bins, data.theme.accent)),
        Caption(
            _("Calibration"),
            _(
                "Predicted and observed share answering {answer}, on held-out rows.",
                answer=data.labels.answer,
            ),
            join_sentences(_("A dot on the dashed line is a correct prediction."), error_note),
        ),
        join_sentences(_("Scatter plot of observed against predicted shares."), error_note),
    )


def _draw_precedence(data: ReportData, exporter: FigureExporter) -> ReportFigure | None:
    votes, order = data.tables.get_baseline("precedence"), data.tables.get_baseline("order")
    predictors = [name for name in order["variable"] if name != data.study.outcome]
    if votes.empty or len(predictors) < 2:
        return None
    shares = votes.pivot(index="first", columns="second", values="share")
    matrix = shares.reindex(index=predictors, columns=predictors).to_numpy(float, copy=True)
    np.fill_diagonal(matrix, np.nan)
    labels = [data.labels.get_label(name) for name in predictors]
    return exporter.export_image(
        "precedence",
        Chart(lambda: plot_matrix(matrix, labels, data.theme.accent)),
        Caption(
            _("How firm the order is"),
            _("Share of bootstrap replicates that put the row's variable before the column's."),
            _("A dark upper triangle is a firm order. Orders near 50% fit about equally well."),
        ),
        _("Heat map. The workbook lists its numbers."),
    )


def _draw_graphs(
    data: ReportData, exporter: FigureExporter, edges: pd.DataFrame
) -> TemplateVariables:
    model, get_label, model_edges = data.model, data.labels.get_label, edges[edges["in_model"]]
    shown, note = aldag.select_nearest_variables(model.variables, model_edges, [data.study.outcome])
    alt_text = _("A directed graph. The table lists its edges.")
    dashes_note = _(
        "Dashed edges are not in the model, and are drawn only from {strength}.",
        strength=format_percent(_MIN_EDGE_STRENGTH, 0),
    )
    return {
        "aldag": exporter.export_image(
            "aldag",
            aldag.build_labelled_graph(shown, model_edges, get_label, data.theme.accent),
            Caption(
                _("The model's asymmetry-labelled graph (ALDAG)"),
                _("Arrows follow the order, and are not causes."),
                note,
            ),
            alt_text,
        ),
        "strengths": exporter.export_image(
            "edge-strengths",
            aldag.build_strength_graph(shown, edges, get_label, data.theme.accent),
            Caption(
                _("Edge strengths"),
                _(
                    "Share of bootstrap replicates with each edge. An edge with no figure is in "
                    "all."
                ),
                join_sentences(dashes_note, note),
            ),
            alt_text,
        ),
    }


def _get_stage_shares(
    data: ReportData, variable: str, stage_numbers: dict[int, int]
) -> dict[int, list[float]]:
    """Return each stage's weighted shares by stage index. The outcome's stages are the segments."""
    if variable == data.study.outcome:
        table = data.tables.get_latest("segments", kind=SegmentKind.SEGMENT, hidden=False)
        shares = table.groupby("segment")["share"].agg(list)
        return {stage: shares[n] for stage, n in stage_numbers.items() if n in shares.index}
    table = data.tables.get_latest("stage_shares", variable=variable)
    return dict(table.groupby("stage")["share"].agg(list))


def _build_subtree(data: ReportData, variable: str) -> Subtree:
    """Return the subtree of `variable`, without the paths that disclosure control withholds."""
    minimum_base = data.study.report.minimum_base
    learner = data.tables.get_latest("choice")["learner"].item()
    is_exposed = (
        minimum_base > 0 and variable != data.study.outcome and can_expose_small_contexts(learner)
    )
    sizes = get_path_bases(data.tables, data.model, variable)
    stages = data.tables.get_stage_numbers(variable)
    return Subtree(data.model, variable, sizes, minimum_base, stages, requires_size=is_exposed)


def _draw_staging(data: ReportData, exporter: FigureExporter, fit_row: Row) -> list[ReportFigure]:
    """Draw a variable's dependence subtree, and its dissimilarity matrix if it has one."""
    name, model, get_label = fit_row["variable"], data.model, data.labels.get_label
    stage_numbers = data.tables.get_stage_numbers(name)
    tree = _build_subtree(data, name)
    level_colours = data.theme.get_level_colours(name)
    colours = {level: level_colours.get(level, palette.MISSING) for level in model.levels[name]}
    markers = subtrees.build_stage_markers(
        stage_numbers, _get_stage_shares(data, name, stage_numbers)
    )
    graph, note = subtrees.build_subtree_graph(tree, markers, get_label, colours)
    subtree = exporter.export_image(
        f"subtree-{name}",
        graph,
        Caption(
            _("Dependence subtree of {variable}", variable=quote(get_label(name))),
            _("Each branch ends in its stage's number and the weighted shares of those in it."),
            note,
            colours,
        ),
        _(
            "A tree that sorts the combinations of {parents} into stages.",
            parents=join_words(map(get_label, model.nodes[name].parents)),
        ),
    )
    dissimilarity = _draw_dissimilarity(data, exporter, name, fit_row["n_contexts"])
    return [subtree, dissimilarity] if dissimilarity else [subtree]


def _draw_dissimilarity(
    data: ReportData, exporter: FigureExporter, variable: str, context_count: int
) -> ReportFigure | None:
    table = data.tables.get_latest("dissimilarity", variable=variable)
    contexts = table.drop_duplicates("row").sort_values("row")
    if len(contexts) < 2:
        return None
    shares = table.pivot(index="row", columns="column", values="share").to_numpy(float)
    stages = [_("stage {number}", number=stage) for stage in contexts["stage"]]
    if len(contexts) <= MAX_ANNOTATED_SIZE:
        parents = ", ".join(map(data.labels.get_label, data.model.nodes[variable].parents))
        labels = [", ".join(map(translate_level, c.split(", "))) for c in contexts["context"]]
        note = _("Each context gives the levels of: {parents}.", parents=parents)
    else:
        labels, note = [], _("Each row and column is a context. The workbook names them.")
    if len(contexts) < context_count:
        total = format_number(context_count)
        limit_note = _("{shown} of {total} contexts are drawn.", shown=len(contexts), total=total)
        note = join_sentences(note, limit_note)
    return exporter.export_image(
        f"dissimilarity-{variable}",
        Chart(lambda: plot_matrix(shares, labels, data.theme.accent, stages)),
        Caption(
            _(
                "How firm the stages of {variable} are",
                variable=quote(data.labels.get_label(variable)),
            ),
            _(
                "Share of bootstrap replicates that put two contexts in different stages. Outlined "
                "blocks are the model's stages: pale inside and dark outside means firm."
            ),
            note,
        ),
        _("Heat map. The workbook lists its numbers."),
    )


def _draw_whole_model(data: ReportData, exporter: FigureExporter) -> TemplateVariables:
    """Draw the staged tree and the chain event graph, from only what the subtrees may show."""
    figures: TemplateVariables = {"tree": None, "ceg": None}
    if find_oversized_layer(data.model):
        return figures
    names = data.model.variables
    is_shown = {name: _build_subtree(data, name).find_shown_contexts() for name in names}
    model = mask_stagings(data.model, is_shown, data.study.report.minimum_base)
    stage_numbers = {name: data.tables.get_stage_numbers(name) for name in names}
    notes = []
    if any(node.has_unobserved_stage for node in model.nodes.values()):
        notes.append(
            _(
                "Vertices with too few respondents have no number, and are drawn as if they were "
                "one stage."
            )
        )
    if model.levels != data.model.levels:
        notes.append(_("Branches with too few respondents are left out."))
    if 1 < trees.count_situations(model) <= trees.MAX_SITUATIONS:
        figures["tree"] = exporter.export_image(
            "staged-tree",
            trees.build_tree_graph(model, data.labels.get_label, stage_numbers),
            Caption(
                _("The whole staged tree"),
                _(
                    "Within a column, vertices with the same number and colour are one stage: they "
                    "share their probabilities for that column's variable."
                ),
                join_sentences(_("Each word is a level of the column before."), *notes),
            ),
            _("The staged tree, with a column of numbered vertices for each variable."),
        )
    if positions := find_drawable_positions(model, _MAX_CEG_EDGES):
        figures["ceg"] = exporter.export_image(
            "chain-event-graph",
            build_ceg_graph(model, positions, data.labels.get_label, stage_numbers),
            Caption(
                _("The chain event graph"),
                _(
                    "Each circle is a position: it merges the vertices of the staged tree that "
                    "have the same probabilities for their own variable and for all later ones."
                ),
                join_sentences(
                    _("Within a column, positions with the same number and colour are one stage."),
                    *notes,
                ),
            ),
            _("The chain event graph, with a column of numbered positions for each variable."),
        )
    return figures
