"""Garbage collector settings for Stagewise's own short-lived processes."""

import atexit
import gc


def reduce_collection_frequency() -> None:
    """Raise the collector's thresholds, and skip the collection at exit.

    Imports allocate many objects and no garbage. Scanning them takes a third of a small job's time.
    """
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
