"""Split folds and replicates into batches, one per job. The split changes no result."""

from collections.abc import Mapping
from typing import Any

from stagewise.errors import InputError
from stagewise.runtime.error_reporting import exit_on_input_error


def get_config_count(config: Mapping[str, Any], key: str, default: int) -> int:
    """Return the integer under `key` in Snakemake's `config`, or exit if it is not positive."""
    count = config.get(key, default)
    with exit_on_input_error():
        if not isinstance(count, int) or count < 1:
            raise InputError(f"--config {key} is '{count}'. Use a whole number, 1 or more.")
    return int(count)


def list_batches(total: int, batch_size: int) -> list[str]:
    """Return inclusive ranges such as `1-5` that cover 1 to `total`."""
    starts = range(1, total + 1, batch_size)
    return [f"{start}-{min(start + batch_size - 1, total)}" for start in starts]


def parse_batch(batch: str) -> range:
    """Return the numbers in an inclusive range such as `1-5`."""
    first, last = map(int, batch.split("-"))
    return range(first, last + 1)
