"""What the Snakefile does before any rule: load the study and lock the output directory."""

import atexit
import filecmp
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stagewise.config.loader import load_study
from stagewise.config.schema import Study
from stagewise.readers.downloads.catalog import list_downloads
from stagewise.runtime import snakemake_internals as internals
from stagewise.runtime.context import RunContext
from stagewise.runtime.default_study import ensure_demo_study
from stagewise.runtime.error_reporting import exit_on_input_error, print_errors
from stagewise.runtime.garbage_collection import reduce_collection_frequency
from stagewise.runtime.input_paths import validate_path
from stagewise.runtime.output_directory import OutputDirectory


def start_run(workflow: Any, config: Mapping[str, Any]) -> RunContext:
    """Read `study` and `out` from Snakemake's `config`. Without a study, use the demo's."""
    with exit_on_input_error():
        root = validate_path(Path(str(config.get("out", "results"))).resolve())
        directory, is_executing = OutputDirectory(root), internals.is_executing(workflow)
        study = load_study(str(config["study"])) if "study" in config else None
        if is_executing:
            directory.check_before_first_use(study.survey.waves if study else ())
            atexit.register(directory.acquire_lock().release)
        study = study or load_study(ensure_demo_study(root / "demo"))
        if is_executing:
            directory.check_result_paths(study.survey.waves, bool(study.report.split_by))
        if study.report.slides_template:
            # This import is too slow for the runs that do not need it.
            from stagewise.report.slides.template import open_template

            open_template(study.report.slides_template)
        if internals.is_main_snakefile(workflow):
            _configure_own_process(workflow, directory, is_executing)
        if is_executing:
            directory.prepare_run(metadata_directory=Path(".snakemake", "metadata").resolve())
            _delete_outdated_downloads(study, directory)
            atexit.register(lambda: print_errors(directory.read_errors()))
    return RunContext(study, directory, directory.get_run_id(), holds_lock=is_executing)


def protect_user_files(context: RunContext, workflow: Any) -> None:
    """Exit if one of the rules of `workflow` would delete a file of the user's."""
    if context.holds_lock:
        with exit_on_input_error():
            context.output_directory.check_rule_outputs(
                lambda path: internals.find_producer(workflow, path) is not None
            )


def _configure_own_process(workflow: Any, directory: OutputDirectory, is_executing: bool) -> None:
    """Apply the process-wide settings, which a host workflow must not get."""
    # Snakemake's metadata stays with the results, wherever the run is started.
    workflow.workdir(directory.root)
    internals.patch_interpreter_path()
    reduce_collection_frequency()
    if is_executing:
        # Snakemake's report on a job that failed on bad input would bury the error message.
        logger = logging.getLogger("snakemake.logging")
        logger.addFilter(lambda _: not directory.error_directory.exists())


def _delete_outdated_downloads(study: Study, directory: OutputDirectory) -> None:
    """Delete each copy of a download that differs from the cache, which may have been refreshed."""
    for name, download in list_downloads(study).items():
        copy = directory.work / "downloads" / name
        if (
            copy.exists()
            and download.cache_path.exists()
            and not filecmp.cmp(copy, download.cache_path)
        ):
            copy.unlink()
