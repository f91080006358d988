"""A script's view of its Snakemake job, and the context that every script runs in."""

import logging
import os
import pickle
import sys
import tempfile
import time
import traceback
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stagewise.config.schema import Study
from stagewise.runtime.context import RunContext, format_job_name
from stagewise.runtime.error_reporting import get_user_messages, print_errors
from stagewise.runtime.garbage_collection import reduce_collection_frequency
from stagewise.runtime.manifest import list_files
from stagewise.runtime.output_directory import OutputDirectory, remove_path

_PROGRESS_INTERVAL_SECONDS = 5

# Its messages go to the terminal. Everything else that a job prints goes to the job's log file.
logger = logging.getLogger("stagewise")
# Only scripts import this module, and they do so before any library.
reduce_collection_frequency()


@dataclass(frozen=True)
class Job:
    """What a rule declares. `study` has only its `settings`, and `params` its other values.

    The paths in `outputs` are temporary. They move to the rule's outputs if the job succeeds.
    """

    study: Study
    params: Mapping[str, Any]
    inputs: Mapping[str, list[Path]]
    outputs: Mapping[str, list[Path]]
    wildcards: Mapping[str, str]
    threads: int

    def get_input(self, name: str) -> Path:
        (path,) = self.inputs[name]
        return path

    def find_input(self, name: str) -> Path | None:
        """Return the path of an optional input, or None if the rule lists none."""
        return self.get_input(name) if self.inputs[name] else None

    def get_output(self, name: str) -> Path:
        (path,) = self.outputs[name]
        return path

    def load_input(self, name: str) -> Any:
        """Return the object in input `name`, or None if the rule lists no such file."""
        return load_object(path) if (path := self.find_input(name)) else None

    def save_output(self, name: str, value: object) -> None:
        """Write `value` to output `name`, for `load_input` or `load_object` in a later job."""
        self.get_output(name).write_bytes(pickle.dumps(value))


def load_object(path: Path) -> Any:
    """Read what `Job.save_output` wrote.

    The format need not be stable: a change to the code or to a library reruns the job that wrote
    the file, and a run deletes the files in `work/` if they come from another location.
    """
    return pickle.loads(path.read_bytes())


def log_progress[Item](items: Collection[Item], noun: str) -> Iterator[Item]:
    """Yield `items`, and log every few seconds how many are done."""
    last_log_time = time.monotonic()
    for done_count, item in enumerate(items):
        if time.monotonic() - last_log_time >= _PROGRESS_INTERVAL_SECONDS:
            logger.info(f"{done_count} of {len(items)} {noun}")
            last_log_time = time.monotonic()
        yield item


@contextmanager
def open_job(script_globals: Mapping[str, Any]) -> Iterator[Job]:
    """Yield the job that Snakemake describes in `script_globals`, and report any error."""
    snakemake = script_globals["snakemake"]
    context: RunContext = snakemake.params.context
    with os.fdopen(os.dup(sys.stderr.fileno()), "w") as terminal:
        handler = logging.StreamHandler(terminal)
        job_name = format_job_name(snakemake.rule, snakemake.wildcards)
        handler.setFormatter(
            logging.Formatter("  %(job)s: %(message)s", defaults={"job": job_name})
        )
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            _redirect_output(Path(snakemake.log[0]))
            yield from _write_atomically(snakemake, context)
        except KeyboardInterrupt:
            sys.exit(130)
        except Exception as error:
            if context.is_current():
                with redirect_stderr(terminal):
                    _report_error(context.output_directory, error)
            raise


def _redirect_output(log_path: Path) -> None:
    """Redirect the file descriptors of stdout and stderr, as C libraries print warnings too."""
    with log_path.open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())


def _write_atomically(snakemake: Any, context: RunContext) -> Iterator[Job]:
    """Yield a job that writes to a scratch directory, then move its files to the rule's outputs."""
    output_directory = context.output_directory
    scratch_directory = Path(tempfile.mkdtemp(dir=output_directory.scratch_root / context.run_id))
    temporary_paths = {}
    for index, path in enumerate(map(Path, snakemake.output)):
        temporary_paths[path] = scratch_directory / str(index) / path.name
        temporary_paths[path].parent.mkdir()
    job = Job(
        study=context.study,
        params=snakemake.params.triggers["values"],
        inputs=_get_named_paths(snakemake.input),
        outputs={
            name: [temporary_paths[path] for path in paths]
            for name, paths in _get_named_paths(snakemake.output).items()
        },
        wildcards=dict(snakemake.wildcards.items()),
        threads=snakemake.threads,
    )
    try:
        yield job
        if not context.is_current():
            sys.exit(1)
        output_directory.manifest.record_files(_map_destinations(temporary_paths))
        for path, temporary_path in temporary_paths.items():
            remove_path(path)
            temporary_path.replace(path)
    finally:
        remove_path(scratch_directory)


def _map_destinations(temporary_paths: Mapping[Path, Path]) -> dict[Path, Path]:
    """Map each file's destination to its source. Snakemake adds a timestamp to a directory."""
    sources: dict[Path, Path] = {}
    for output, source in temporary_paths.items():
        sources |= {output / file.relative_to(source): file for file in list_files(source)}
        if source.is_dir():
            sources[output / ".snakemake_timestamp"] = source
    return sources


def _get_named_paths(files: Any) -> dict[str, list[Path]]:
    return {
        name: [Path(value)] if isinstance(value, str) else [Path(item) for item in value]
        for name, value in files.items()
    }


def _report_error(output_directory: OutputDirectory, error: Exception) -> None:
    """Print a bug's traceback, or save an input error for the main process to print last."""
    if not (messages := get_user_messages(error)):
        traceback.print_exception(error)
        return
    try:
        output_directory.save_errors(messages)
    except OSError:
        print_errors(messages)
