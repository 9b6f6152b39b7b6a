"""Counting ordered pairs in n log n, with a tree of prefix sums."""

import numpy as np

from riskgain.numerics.intrinsics import LANES, add_past, prefetch
from riskgain.numerics.jit import Array, inlined, kernel

# Each node of the tree holds running sums of its 16 children. An insertion is then a few vector
# additions and a query a few loads, with none of the unpredictable branches of a Fenwick tree.
_BITS = np.uint64(4)
# A large tree does not fit the cache, so its leaves are fetched this many rows early.
_AHEAD = 24


def _new_tree(size: int) -> tuple[Array, Array]:
    """Room for the ranks up to and including `size`, and where each of its levels starts.

    NumPy asks the system for large pages, which random access needs; a kernel's arrays get none.
    """
    levels = max(-(-size.bit_length() // 4), 1)
    ends = np.cumsum([0] + [(size >> (4 * level + 4)) + 1 for level in range(levels)])
    return np.empty(ends[-1] * LANES), ends[:-1].astype(np.uint64)


@inlined
def _insert(tree: Array, starts: Array, rank: np.uint64, weight: float) -> None:
    for level in range(len(starts)):
        node = (starts[level] + (rank >> _BITS)) << _BITS
        add_past(tree, node, rank & np.uint64(LANES - 1), weight)
        rank >>= _BITS


@inlined
def _below(tree: Array, starts: Array, rank: np.uint64) -> float:
    total = 0.0
    for level in range(len(starts)):
        total += tree[(starts[level] << _BITS) + rank]
        rank >>= _BITS
    return total


def stage_balance(ranks: Array, stages: Array, weights: Array, asked: Array, later: bool) -> Array:
    """For each asked row, among the rows of strictly later (or else earlier) stages: the weight
    ranked below it minus that above it, all their weight, and that tied with it: (3, block, n).

    Rows come sorted by stage; `ranks` are dense.
    """
    out = np.zeros((3, max(len(ranks), len(weights)), len(stages)))
    step = -1 if later else 1
    queries, tree = np.flatnonzero(asked)[::step].copy(), _new_tree(int(ranks.max(initial=0)) + 1)
    _sweep(ranks, stages, weights, queries, step, tree, out)
    return out


@kernel
def _sweep(
    ranks: Array,
    stages: Array,
    weights: Array,
    queries: Array,
    step: int,
    room: tuple[Array, Array],
    out: Array,
) -> None:
    n, (tree, starts) = len(stages), room
    for r in range(out.shape[1]):
        rank, weight = ranks[r % len(ranks)], weights[r % len(weights)]
        tree[:] = 0.0
        inserted, waiting = 0.0, 0 if step > 0 else n - 1
        for i in queries:
            while stages[waiting] != stages[i]:
                ahead = rank[min(max(waiting + _AHEAD * step, 0), n - 1)]
                prefetch(tree, ahead & ~8)
                prefetch(tree, ahead | 8)
                if weight[waiting] != 0:
                    _insert(tree, starts, np.uint64(rank[waiting]), weight[waiting])
                    inserted += weight[waiting]
                waiting += step
            own = np.uint64(rank[i])
            below, reached = _below(tree, starts, own), _below(tree, starts, own + np.uint64(1))
            out[0, r, i], out[1, r, i] = below + reached - inserted, inserted
            out[2, r, i] = reached - below


def crossing_pairs(y: Array, stages: Array, asked: Array) -> float:
    """Count the pairs of an asked row and a later-stage row with a higher x but no higher y.

    Rows come sorted by x and, within its ties, by falling stage; `y` and `stages` are dense ranks.
    Two stages first differ at one bit, so each bit in turn settles its pairs in one sweep over x.
    """
    count, ranks, tree = 0.0, y.astype(np.uint32), _new_tree(len(y))
    keys = stages.astype(np.uint32) * np.uint32(2) + asked
    for bit in range(int(stages.max()).bit_length(), 0, -1):
        count += _pairs_at_bit(ranks, keys, bit, *tree)
        ranks, keys = _split_at_bit(ranks, keys, bit)
    return count


@kernel
def _pairs_at_bit(ranks: Array, keys: Array, bit: int, tree: Array, starts: Array) -> float:
    """A run of rows that share the higher bits outranks all runs before it, so one tree serves."""
    n = len(ranks)
    tree[:] = 0.0
    count = inserted = 0.0
    for i in range(n):
        ahead = ranks[min(i + _AHEAD, n - 1)]
        prefetch(tree, ahead & ~8)
        prefetch(tree, ahead | 8)
        if keys[i] >> bit & 1:
            count += inserted - _below(tree, starts, np.uint64(ranks[i]))
        elif keys[i] & 1:
            _insert(tree, starts, np.uint64(ranks[i]), 1.0)
            inserted += 1
    return count


@kernel
def _split_at_bit(ranks: Array, keys: Array, bit: int) -> tuple[Array, Array]:
    """Each run as two, in order. Their ranks are closed up, so that they stay in the cache."""
    n = len(ranks)
    new_ranks, new_keys = np.empty_like(ranks), np.empty_like(keys)
    renamed = np.zeros((n, 2), np.uint32)
    low = 0
    while low < n:
        high, late = low, 0
        while high < n and keys[high] >> (bit + 1) == keys[low] >> (bit + 1):
            side = keys[high] >> bit & 1
            renamed[ranks[high], side] = 1
            late += side
            high += 1
        front, back = low, high - late
        for rank in range(low, high):
            in_front, in_back = renamed[rank, 0], renamed[rank, 1]
            renamed[rank, 0], renamed[rank, 1] = front, back
            front, back = front + in_front, back + in_back
        front, back = low, high - late
        for i in range(low, high):
            side = keys[i] >> bit & 1
            place = front + side * (back - front)
            new_ranks[place], new_keys[place] = renamed[ranks[i], side], keys[i]
            front, back = front + 1 - side, back + side
        low = high
    return new_ranks, new_keys
