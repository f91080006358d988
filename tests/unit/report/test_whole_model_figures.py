"""Disclosure control in the analysts' staged tree and chain event graph, on synthetic data."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from support.preprocessing import write_study
from support.report import build_report_data

from stagewise.analysis.stages import build_path_bases_table, build_stages_table
from stagewise.report.figures import FigureExporter
from stagewise.report.sections.analysts import _draw_whole_model
from stagewise.survey.respondents import Respondents
from stagewise.trees.model.staged_tree import Model, Node

STUDY = """
outcome: y
survey: {waves: {a: {file: a.csv, year: 2017}}}
variables: {x: {}, z: {}, w: {}, y: {}}
"""
LEVELS = {"x": ("xa", "xb", "xc"), "z": ("za", "zb"), "w": ("wa", "wb"), "y": ("ya", "yb")}


@pytest.fixture(scope="module")
def draw_figures(make_wave, tmp_path_factory):
    """A function that draws a model in which the context (xc, zb) of `w` has 4 respondents."""
    cells = pd.DataFrame(product(*LEVELS.values()), columns=list(LEVELS))
    is_small = cells["x"].eq("xc") & cells["z"].eq("zb")
    survey = cells.loc[cells.index.repeat(np.where(is_small, 1, 25))].reset_index(drop=True)
    respondents = Respondents(make_wave(survey), 20)
    data = build_report_data(write_study(tmp_path_factory.mktemp("whole"), STUDY, a_csv=survey))

    def draw(learner, small_context_stage, x_shares=(0.4, 0.4, 0.2)):
        stages = np.array([[0, 1], [2, 1], [3, small_context_stage]])
        independent = Node((), np.array(0), np.full((1, 2), 0.5))
        nodes = {
            "x": Node((), np.array(0), np.array([x_shares]), np.array([len(survey)])),
            "z": independent,
            "w": Node(("x", "z"), stages, np.full((stages.max() + 1, 2), 0.5)),
            "y": independent,
        }
        data.model = Model(LEVELS, nodes)
        tables = {
            "stages": build_stages_table(respondents, data.model, {0: 1}),
            "path_bases": build_path_bases_table(respondents, data.model),
            "choice": pd.DataFrame({"learner": [learner]}),
        }
        data.tables.frames |= {name: table.assign(wave="a") for name, table in tables.items()}
        return _draw_whole_model(data, FigureExporter("analysts", data.theme, is_synthetic=True))

    return draw


@pytest.mark.parametrize("name", ["tree", "ceg"])
@pytest.mark.parametrize(("learner", "is_withheld"), [("bhc", True), ("adaptive", False)])
def test_figure_is_independent_of_a_small_context_that_its_own_answers_staged(
    draw_figures, name, learner, is_withheld
):
    # Stages 0 and 2 are large. Stage 4 has only the small context.
    figures = [draw_figures(learner, stage)[name] for stage in (0, 2, 4)]
    assert len({figure.drawing for figure in figures}) == (1 if is_withheld else 3)
    has_notes = ["have no number" in figure.caption.note for figure in figures]
    assert has_notes == [is_withheld, is_withheld, True]
    assert not any("%" in figure.drawing for figure in figures)


@pytest.mark.parametrize("name", ["tree", "ceg"])
def test_level_under_the_minimum_base_has_no_branch(draw_figures, name):
    figure = draw_figures("adaptive", 0, x_shares=(0.5, 0.49, 0.01))[name]
    assert "xb" in figure.drawing and "xc" not in figure.drawing
    assert "left out" in figure.caption.note
