"""The learners that a study may name, for modules that must not import the numerical code.

`trees/learning/registry.py` defines them. It also has `saturated` and `dag`, which search for no
structure and so are offered by the Python API only.
"""

import re
from typing import Literal

STUDY_LEARNERS = (
    *("adaptive", "bhc", "bhc_dag", "csbhc", "simple_bhc", "hc", "hclust", "kmeans"),
    *("tabu", "pc", "mmhc"),
)
# The settings of `hclust`.
Linkage = Literal["complete", "average", "single", "weighted", "ward"]
Distance = Literal["total_variation", "hellinger", "euclidean"]


def parse_parent_limit(name: str) -> int | None:
    """Return k for the k-parents learners `k1` to `k99`, and None for any other `name`."""
    return int(name[1:]) if re.fullmatch(r"k[1-9]\d?", name) else None
