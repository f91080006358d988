"""The output directory: one run at a time, and no leftovers of an interrupted run."""

import csv
import json
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from stagewise.errors import InputError
from stagewise.result_files import list_published_microdata, list_result_patterns
from stagewise.runtime.manifest import Manifest, list_files
from stagewise.runtime.migration import record_first_release_files

# A file in the scratch directory of the run that last locked the output directory.
_RUN_MARKER = "current"
# Increment this when a rule stops writing a path in `work/`, so that no obsolete file stays there.
_WORK_LAYOUT_VERSION = 3


@dataclass(frozen=True)
class OutputDirectory:
    """The paths under `root` that the workflow reserves."""

    root: Path

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def manifest(self) -> Manifest:
        return Manifest(self.root)

    @property
    def scratch_root(self) -> Path:
        """The parent of each run's scratch directory, where jobs write their incomplete outputs."""
        return self.work / "partial"

    @property
    def error_directory(self) -> Path:
        """The directory where this run's jobs save their input errors."""
        return self.scratch_root / self.get_run_id() / "errors"

    @property
    def origin_file(self) -> Path:
        """The file that marks `work/` as Stagewise's, and records where it was created."""
        return self.work / "origin.txt"

    @property
    def lock_file(self) -> Path:
        return self.root / ".stagewise.lock"

    def get_run_id(self) -> str:
        """Return the ID of the run that last locked the directory, or "" if none has."""
        markers = self.scratch_root.glob(f"run-*/{_RUN_MARKER}")
        return next((marker.parent.name for marker in markers), "")

    def check_result_paths(self, waves: Collection[str], is_split: bool = False) -> None:
        """Raise `InputError` if a run of `waves` could destroy a file. Nothing is written."""
        if not self.origin_file.exists() and self.work.is_dir() and any(self.work.iterdir()):
            raise InputError(
                f"{self.work} holds files that Stagewise did not write, and it needs that name. "
                "Choose another output directory with --out."
            )
        patterns = list_result_patterns(waves, is_split)
        # Snakemake deletes a job's log before the job can record it, so all logs are reserved.
        if not (self.origin_file.exists() or self.manifest.path.exists()):
            patterns.append("logs/**/*.log")
        paths = [self.scratch_root / "*", self.root / "logs" / "*"]
        for pattern in patterns:
            paths += [self.root / pattern, *self.root.glob(pattern)]
        self.manifest.require_own_files(paths)

    def check_before_first_use(self, waves: Collection[str]) -> None:
        """Check a new directory before the lock file is written. Others are checked under lock."""
        if not self.lock_file.exists():
            self.check_result_paths(waves)

    def check_rule_outputs(self, is_output: Callable[[str], bool]) -> None:
        """Raise `InputError` for a user's file at or in a rule's output: Snakemake deletes it."""
        files = [*list_files(self.work), *list_files(self.root / "simulation")]
        self.manifest.require_own_files(
            file
            for file in self.manifest.find_foreign_files(files)
            if any(is_output(str(path)) for path in (file, *file.parents))
        )

    def acquire_lock(self) -> FileLock:
        """Block until no other run has the directory. The system releases a killed run's lock."""
        lock = FileLock(self.lock_file)
        self.root.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print(f"Another run is using {self.root}. Waiting for it.", file=sys.stderr)
            lock.acquire()
        return lock

    def prepare_run(self, metadata_directory: Path) -> None:
        """Delete stale files, and create the scratch directory of a new run.

        Snakemake treats a file without an entry in `metadata_directory` as up to date. So our files
        in `work/` are deleted if the directory was moved or copied, if the metadata is gone, or
        if they have an earlier layout.
        """
        manifest, origin_file = self.manifest, self.origin_file
        origin = f"{self.root}\n{metadata_directory}\n{_WORK_LAYOUT_VERSION}\n"
        previous_origin = origin_file.read_text("utf-8") if origin_file.exists() else None
        if previous_origin is not None and not manifest.is_recorded(origin_file):
            record_first_release_files(manifest)
        manifest.drop_missing_entries()
        manifest.record_files({origin_file: origin_file})
        self.work.mkdir(exist_ok=True)
        if previous_origin != origin or not metadata_directory.is_dir():
            manifest.delete_files(
                set(list_files(self.work)) - {origin_file, *list_published_microdata(self.root)}
            )
            origin_file.write_text(origin, encoding="utf-8")
        for directory in self.scratch_root.glob(f"run-{'[0-9a-f]' * 32}"):
            remove_path(directory)
        scratch_directory = self.scratch_root / f"run-{uuid.uuid4().hex}"
        scratch_directory.mkdir(parents=True)
        (scratch_directory / _RUN_MARKER).touch()
        self._invalidate_incomplete_results()

    def save_errors(self, messages: Sequence[str]) -> None:
        """Save a job's input errors atomically, for the main process to print when it exits."""
        directory = self.error_directory
        directory.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=directory.parent, delete=False) as file:
            json.dump(list(messages), file)
        Path(file.name).move_into(directory)

    def read_errors(self) -> list[str]:
        """Return the distinct input errors of this run's jobs."""
        files = sorted(self.error_directory.glob("*"))
        return list(dict.fromkeys(text for file in files for text in json.loads(file.read_bytes())))

    def read_warnings(self) -> list[str]:
        """Return the analyst's messages of the prominent notices of a finished run."""
        with (self.root / "tables" / "notices.csv").open(encoding="utf-8", newline="") as file:
            return [row["message"] for row in csv.DictReader(file) if row["prominent"] == "True"]

    def _invalidate_incomplete_results(self) -> None:
        """Delete the output of `publish_results` if a file that it lists is missing."""
        file_list = self.work / "published.json"
        names = json.loads(file_list.read_bytes()) if file_list.exists() else []
        if not all((self.root / name).exists() for name in names):
            file_list.unlink()


def remove_path(path: Path) -> None:
    """Delete a file or a directory, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
