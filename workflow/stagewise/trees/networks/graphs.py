"""Operations on directed graphs, each an array of shape (nodes,) with a parent mask per node."""

from stagewise.arrays import IntArray
from stagewise.trees.compiled import kernel


@kernel
def find_ancestors(parents: IntArray) -> IntArray:
    """Return a mask of ancestors per node: the transitive closure, by Warshall's algorithm."""
    ancestors = parents.copy()
    for intermediate in range(len(ancestors)):
        for node in range(len(ancestors)):
            if ancestors[node] >> intermediate & 1:
                ancestors[node] |= ancestors[intermediate]
    return ancestors


def sort_topologically(parents: IntArray, preferred: list[int]) -> list[int] | None:
    """Put parents before children, breaking ties by `preferred`. Return None for a cyclic graph."""
    order: list[int] = []
    sorted_mask = 0
    while len(order) < len(preferred):
        remaining = (node for node in preferred if not sorted_mask >> node & 1)
        source = next((node for node in remaining if not parents[node] & ~sorted_mask), None)
        if source is None:
            return None
        order.append(source)
        sorted_mask |= 1 << source
    return order
