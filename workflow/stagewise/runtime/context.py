"""The state that the Snakefile passes to each job."""

from collections.abc import Iterable
from dataclasses import dataclass

from stagewise.config.schema import Study
from stagewise.result_files import OUTCOMES_DIRECTORY
from stagewise.runtime.output_directory import OutputDirectory


@dataclass(frozen=True)
class RunContext:
    """One invocation of the workflow. In a job, `study` has only the rule's declared settings.

    `holds_lock` is false in a dry run, and in a cluster job's own Snakemake process.
    """

    study: Study
    output_directory: OutputDirectory
    run_id: str
    holds_lock: bool

    def is_current(self) -> bool:
        """Return false in a job that outlived a killed run, once another run has started."""
        return self.output_directory.get_run_id() == self.run_id


def format_job_name(rule: str, wildcards: Iterable[str]) -> str:
    names = (value.removeprefix(f"{OUTCOMES_DIRECTORY}/").rstrip("/") for value in wildcards)
    return " ".join(filter(None, [rule, *names]))
