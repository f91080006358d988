"""A Snakemake logger plugin that prints one line per job, in place of Snakemake's own log."""

import logging
import sys
import threading

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from stagewise.runtime.context import format_job_name

# Snakemake constructs the handler, so the launcher shares these with it.
has_jobs = threading.Event()
is_interrupted = threading.Event()


class LogHandler(LogHandlerBase):
    """Also prints Snakemake's errors, except after Ctrl-C, when every running job fails."""

    writes_to_stream = True
    writes_to_file = False
    has_filter = True
    has_formatter = False
    needs_rulegraph = False
    min_level = logging.ERROR

    def __post_init__(self) -> None:
        self._job_count = self._target_count = self._finished_count = 0
        self._running_jobs: dict[int, tuple[str, float]] = {}

    def emit(self, record: logging.LogRecord) -> None:
        match vars(record):
            case {"event": LogEvent.RUN_INFO, "stats": {"total": total, "all": target_count}}:
                self._job_count, self._target_count = total - target_count, target_count
            case {"event": LogEvent.PROGRESS, "total": total}:
                # A checkpoint adds jobs.
                self._job_count = total - self._target_count
            case {"event": LogEvent.JOB_INFO, "rule_name": rule, "jobid": job_id} if rule != "all":
                has_jobs.set()
                name = format_job_name(rule, vars(record)["wildcards"].values())
                self._running_jobs[job_id] = name, record.created
                if self.common_settings.dryrun:
                    print(f"Would run: {name}")
            case {"event": LogEvent.JOB_FINISHED, "job_id": job_id} if job_id in self._running_jobs:
                self._print_finished_job(job_id, record.created)
        if record.levelno >= self.min_level and not is_interrupted.is_set():
            print(self.format(record), file=sys.stderr)

    def _print_finished_job(self, job_id: int, end_time: float) -> None:
        name, start_time = self._running_jobs.pop(job_id)
        self._finished_count += 1
        counter = f"{self._finished_count:>{len(str(self._job_count))}}/{self._job_count}"
        print(f"[{counter}] {name:<28} {end_time - start_time:5.1f} s", file=sys.stderr)
