"""Load the inputs that the modeling and analysis scripts share."""

from stagewise.runtime.job import Job, log_progress
from stagewise.errors import InputError
from stagewise.modeling.pipeline import ModelDiagnostics, ModelPipeline, ModelSelection
from stagewise.modeling.problem import LearningProblem
from stagewise.preprocessing.level_validation import find_unknown_levels
from stagewise.survey.respondents import Respondents


def load_respondents(job: Job, check_levels: bool = False) -> Respondents:
    """Load the rows of the input `data` that answer the job's outcome.

    With `check_levels`, they must have every level that the study names.
    """
    wave = job.load_input("data").select_outcome(job.study.outcome)
    if check_levels and (messages := find_unknown_levels(job.study, wave)):
        raise InputError(*messages)
    return Respondents(wave, job.study.report.minimum_base)


def load_pipeline(job: Job, check_levels: bool = False) -> ModelPipeline:
    problem = LearningProblem(load_respondents(job, check_levels), job.study.model)
    return ModelPipeline(problem, job.threads, log_progress)


def load_selection(job: Job) -> ModelSelection:
    return ModelSelection.model_validate_json(job.get_input("selection").read_bytes())


def load_diagnostics(job: Job) -> ModelDiagnostics:
    return ModelDiagnostics.model_validate_json(job.get_input("diagnostics").read_bytes())
