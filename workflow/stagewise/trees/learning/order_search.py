"""Search for the permutation that maximizes a sum of scores, one per item and predecessor set.

The exact search is dynamic programming over subsets, as in `search_best` of R stagedtrees ("Robust
learning", section 3.1). The approximate one is a local search with insertion moves.
"""

from collections.abc import Callable

import numpy as np

from stagewise.arrays import FloatArray, IntArray
from stagewise.trees.compiled import SCORE_TOLERANCE, kernel

# Maps (items, masks of their predecessors) to the items' scores.
ScoreFunction = Callable[[IntArray, IntArray], FloatArray]
MAX_EXACT_ITEMS = 16


def enumerate_predecessor_sets(item_count: int) -> tuple[IntArray, IntArray]:
    """Return every pair of an item and a mask of other items, as two parallel arrays."""
    items, predecessors = np.divmod(np.arange(item_count << item_count), 1 << item_count)
    is_valid = predecessors >> items & 1 == 0
    return items[is_valid], predecessors[is_valid]


@kernel
def find_exact_order(
    item_count: int, items: IntArray, predecessors: IntArray, scores: FloatArray
) -> IntArray:
    """Return the best order, given the scores of `enumerate_predecessor_sets`.

    Ties keep the items in index order.
    """
    score_table = np.empty((1 << item_count, item_count))
    for pair in range(len(items)):
        score_table[predecessors[pair], items[pair]] = scores[pair]
    best_score, last_item = np.zeros(1 << item_count), np.full(1 << item_count, -1, dtype=np.int64)
    for subset in range(1, 1 << item_count):
        for item in range(item_count - 1, -1, -1):
            if subset >> item & 1:
                rest = subset & ~(1 << item)
                score = best_score[rest] + score_table[rest, item]
                if last_item[subset] < 0 or score > best_score[subset] + SCORE_TOLERANCE:
                    best_score[subset], last_item[subset] = score, item
    order, subset = np.empty(item_count, dtype=np.int64), (1 << item_count) - 1
    for position in range(item_count - 1, -1, -1):
        order[position] = last_item[subset]
        subset &= ~(1 << last_item[subset])
    return order


def find_local_order(
    initial_order: list[int], score_items: ScoreFunction, max_shift: int, max_sweeps: int
) -> list[int]:
    """Reinsert each item at its best position within `max_shift`, until a sweep moves no item."""
    order = list(initial_order)
    for _ in range(max_sweeps):
        previous_order = list(order)
        for item in previous_order:
            position = order.index(item)
            order.remove(item)
            start, stop = max(position - max_shift, 0), min(position + max_shift, len(order))
            neighbours = np.array(order[start:stop], dtype=np.int64)
            prefixes = np.append(0, np.cumsum(1 << np.array(order, np.int64)))[start : stop + 1]
            # Score each neighbour before and after `item`, and `item` at each position.
            scores = score_items(
                np.concatenate([neighbours, neighbours, np.full(len(prefixes), item)]),
                np.concatenate([prefixes[:-1], prefixes[:-1] | 1 << item, prefixes]),
            )
            before, after, own = np.split(scores, [len(neighbours), 2 * len(neighbours)])
            totals = own + np.append(0, np.cumsum(before - after))
            is_better = totals.max() > totals[position - start] + 100 * SCORE_TOLERANCE
            order.insert(start + int(totals.argmax()) if is_better else position, item)
        if order == previous_order:
            break
    return order


def compute_kemeny_order(votes: FloatArray) -> list[int]:
    """Return the order that agrees with the most pairwise votes; `votes[a, b]` is for a before b.

    The result is exact up to `MAX_EXACT_ITEMS` items, and a local optimum beyond that.
    """
    item_count = len(votes)

    def score_items(items: IntArray, predecessors: IntArray) -> FloatArray:
        is_earlier = predecessors[:, None] >> np.arange(item_count) & 1
        return np.asarray((is_earlier * votes.T[items]).sum(axis=1))

    if item_count > MAX_EXACT_ITEMS:
        borda_order = np.argsort(votes.sum(axis=0), kind="stable").tolist()
        return find_local_order(borda_order, score_items, item_count, item_count)
    pairs = enumerate_predecessor_sets(item_count)
    return list(map(int, find_exact_order(item_count, *pairs, score_items(*pairs))))
