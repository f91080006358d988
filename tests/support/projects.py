"""Run the workflow in a temporary directory, through the commands that users type."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

# Long enough for a run that compiles every kernel on a busy machine.
TIMEOUT_SECONDS = 400
# It has `stagewise` and `snakemake`, whether or not the environment is activated.
BIN_DIRECTORY = Path(sys.executable).parent
REGIONS = [f"{country}{number}" for country in ("AT", "BE", "NL") for number in (1, 2, 3)]


class Project:
    """A working directory for commands. `study` is saved as `study.yaml` before each one."""

    def __init__(self, directory, study=None):
        self.directory = directory
        self.output_directory = directory / "results"
        self.study = study
        self.environment = os.environ | {"PATH": f"{BIN_DIRECTORY}{os.pathsep}{os.environ['PATH']}"}

    def start_command(self, *command, **options):
        """Start `command` in a new process group, and return its process."""
        if self.study:
            (self.directory / "study.yaml").write_text(json.dumps(self.study), encoding="utf-8")
        return subprocess.Popen(
            command,
            cwd=self.directory,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **options,
        )

    def run_command(self, *command, expected_status=0, **options):
        """Run `command`, and return its stdout and stderr as one string."""
        process = self.start_command(*command, **options)
        output = wait_for_output(process)
        assert process.returncode == expected_status, output
        return output

    def run_workflow(self, *arguments, **options):
        return self.run_command("stagewise", "run", "study.yaml", *arguments, **options)

    def list_pending_jobs(self):
        """Return the names of the jobs that a run would start."""
        return set(re.findall(r"(?m)^Would run: (.*)", self.run_workflow("--dry-run")))

    def read_files(self, *patterns, output_directory=None):
        """Return the bytes of the output files that match `patterns`, by relative path."""
        root = output_directory or self.output_directory
        contents = {
            str(file.relative_to(root)): file.read_bytes()
            for pattern in patterns
            for file in root.glob(pattern)
            if file.is_file()
        }
        assert contents
        return contents

    def read_tables_and_models(self, output_directory=None):
        """Return their bytes from `work/`, which a run that stops before publishing also has."""
        patterns = ("work/tables/*.csv", "work/waves/*/model.*")
        return self.read_files(*patterns, output_directory=output_directory)

    def read_table(self, name):
        return pd.read_csv(self.output_directory / "tables" / f"{name}.csv", dtype={"wave": str})


def wait_for_output(process):
    """Return the output of `process` when it exits. On a timeout or Ctrl-C, kill its group."""
    try:
        return process.communicate(timeout=TIMEOUT_SECONDS)[0]
    except BaseException:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        raise


def write_small_study(directory, waves):
    """Write one indicator, and surveys whose outcome depends on comfort alone. Return the study."""
    rng = np.random.default_rng(1)
    for name in waves:
        comfort, staff = rng.random((2, 600)) < 0.5
        survey = {
            "geo": rng.choice(REGIONS, 600),
            "comfort": np.where(comfort, "Good", "Poor"),
            "staff": np.where(staff, "Good", "Poor"),
            "overall": np.where(rng.random(600) < 0.3 + 0.4 * comfort, "High", "Low"),
        }
        pd.DataFrame(survey).to_csv(directory / f"{name}.csv", index=False)
    income = pd.DataFrame({"geo": REGIONS, "year": 2020, "value": rng.permutation(9) + 10})
    income.to_csv(directory / "income.csv", index=False)
    return {
        "outcome": "overall",
        "survey": {
            "region": "geo",
            "waves": {name: {"file": f"{name}.csv", "year": 2020} for name in waves},
        },
        "variables": {
            "comfort": {"levels": ["Poor", "Good"]},
            "staff": {"levels": ["Poor", "Good"]},
            "income": {"indicator": "income", "quantiles": 2},
            "overall": {"levels": ["Low", "High"]},
        },
        "indicators": {"income": {"file": "income.csv", "kind": "per_person"}},
        "model": {"learners": ["k2"], "folds": 0, "replicates": 10},
    }


def write_files(root, *names, text="The user's own"):
    """Write `text` to each relative path in `names`, and return the full paths."""
    paths = [root / name for name in names]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return paths
