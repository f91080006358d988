"""Argument parsing, calls to R, and table printing for the benchmarks."""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
R_TIMEOUT_SECONDS = 4 * 3600


def create_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data",
        type=Path,
        default=BENCHMARK_DIRECTORY.parents[1] / "shared",
        help="the directory of real surveys and reference tables",
    )
    return parser


def has_r_package(package: str) -> bool:
    command = ["Rscript", "-e", f"library({package})"]
    return bool(shutil.which("Rscript")) and (
        subprocess.run(command, capture_output=True, timeout=R_TIMEOUT_SECONDS).returncode == 0
    )


def run_r_script(script_name: str, table: pd.DataFrame, *arguments: object) -> list[float]:
    """Run the script on a CSV file of `table` and `arguments`. Return the numbers it prints."""
    with tempfile.TemporaryDirectory() as directory:
        table.to_csv(path := Path(directory, "table.csv"), index=False)
        command = ["Rscript", *map(str, [BENCHMARK_DIRECTORY / script_name, path, *arguments])]
        output = subprocess.check_output(command, text=True, timeout=R_TIMEOUT_SECONDS)
    return [float(token) for token in output.split()]


def print_table(title: str, table: pd.DataFrame, digits: int = 4) -> None:
    text = table.to_string(float_format=lambda value: f"{value:,.{digits}f}", na_rep="")
    print(f"\n{title}\n{text}", flush=True)
