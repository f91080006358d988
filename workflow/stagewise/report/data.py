"""The inputs of the report's sections and of the workbook."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from stagewise.config.schema import Study
from stagewise.disclosure.model_masking import relabel_host_levels
from stagewise.i18n import _
from stagewise.modeling.storage import load_model
from stagewise.report.figures import FigureExporter
from stagewise.report.labels import ReportLabels, get_variable_label
from stagewise.report.levels import translate_level
from stagewise.report.tables import ReportTables
from stagewise.report.theme import Theme
from stagewise.trees.model.staged_tree import Model

type Frames = Mapping[str, pd.DataFrame]
type TemplateVariables = dict[str, Any]


class ReportData:
    """One outcome's `study` and shareable `tables`, with its `labels`, `theme` and model.

    `outcome_index` is its position among the outcomes. `overview` is absent in a section that is
    rendered ahead of the page.
    """

    def __init__(
        self,
        study: Study,
        frames: Frames,
        model_path: Path | None = None,
        boundaries_path: Path | None = None,
        outcome_index: int = 0,
        overview: StudyData | None = None,
    ) -> None:
        self.study, self.boundaries_path, self._model_path = study, boundaries_path, model_path
        self.outcome_index, self._overview = outcome_index, overview
        self.tables = ReportTables(study, frames)
        self.labels, self.theme = ReportLabels(self.tables), Theme(self.tables)
        self.section_cache: dict[Hashable, tuple[TemplateVariables, FigureExporter]] = {}

    @property
    def id_suffix(self) -> str:
        """What distinguishes this outcome's element ids and figure names from the first's."""
        return f"-outcome{self.outcome_index + 1}" if self.outcome_index else ""

    @property
    def overview(self) -> StudyData:
        assert self._overview is not None
        return self._overview

    @cached_property
    def model(self) -> Model:
        """The latest wave's consensus model."""
        assert self._model_path is not None
        model = load_model(self._model_path)
        levels = {name: tuple(map(translate_level, model.levels[name])) for name in model.levels}
        model = Model(levels, model.nodes, model.loglik, model.effective_size)
        return relabel_host_levels(model, self.tables.get_latest("variables"))


class StudyData:
    """The whole `study`: the `tables` of all outcomes together, and each of its `outcomes`."""

    def __init__(
        self,
        study: Study,
        shared_frames: Frames,
        outcome_frames: Sequence[Frames],
        model_paths: Sequence[Path],
    ) -> None:
        if "title" not in study.model_fields_set:
            study = study.model_copy(update={"title": _("Survey study")})
        self.study = study
        self.outcomes: list[ReportData] = []
        for index, name in enumerate(study.outcomes):
            # It keeps the variables outside its model, for their labels.
            own_study = study.select_outcome(name).model_copy(update={"variables": study.variables})
            frames = {**shared_frames, **outcome_frames[index]}
            self.outcomes.append(
                ReportData(own_study, frames, model_paths[index], None, index, self)
            )
        parts = [*outcome_frames, shared_frames]
        combined = {
            name: pd.concat([part[name] for part in parts if name in part], ignore_index=True)
            for name in outcome_frames[0]
        }
        self.tables = ReportTables(
            study, {**shared_frames, **combined, "variables": shared_frames["variables"]}
        )

    def get_label(self, variable: str) -> str:
        return get_variable_label(self.tables, variable)
