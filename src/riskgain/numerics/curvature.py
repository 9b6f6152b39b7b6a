"""A penalised likelihood's quadratic model, and the step to its top.

The costly part, a weighted Gram matrix, is shared by a block of fits and kept from one penalty to
the next. Each fit corrects it by BFGS, from the gradients that it meets on its way.
"""

import numpy as np

from riskgain.numerics.jit import Array, kernel

# With more columns than this, only the Gram matrix's diagonal is kept.
_WIDEST = 1500
_CORRECTIONS = 30
_SIGNS = np.tile([1.0, -1.0], _CORRECTIONS)
_SWEEPS = 50
# The share by which the rows' curvatures may change before the Gram matrix is made again.
_DRIFT = 0.3
_ROWS = 4096


class Curvature:
    """For a block of fits on up to `most` standardised columns, the first `free` not penalised."""

    def __init__(self, block: int, free: int, most: int) -> None:
        self._block, self._free = block, free
        self._gram = np.zeros((min(most, _WIDEST),) * 2)
        self._weights: Array | None = None
        self._diagonal = np.zeros(0)
        self.forget(0)

    def forget(self, size: int) -> None:
        """Drop the corrections. They come in pairs: one is added, and one subtracted."""
        self._corrections, self._used = np.zeros((self._block, size, 2 * _CORRECTIONS)), 0

    def follow(self, columns: Array, weights: Array) -> None:
        """Keep up with the columns, which only grow, and with the rows' curvatures."""
        known, size = len(self._diagonal), len(columns)
        if (
            self._weights is None
            or self._used == 2 * _CORRECTIONS
            or np.abs(weights - self._weights).sum() > _DRIFT * weights.sum()
        ):
            self._weights, known = weights, 0
        if known == size:
            return
        self.forget(size)
        typical = self._weights.sum() + 1e-12
        if size > _WIDEST:
            self._diagonal = np.full(size, typical)
            self._diagonal[self._free :] *= 1 + size / columns.shape[1]
            return
        added = _gram_rows(columns, self._weights.astype(columns.dtype), known)
        self._gram[known:size, :size], self._gram[:size, known:size] = added, added.T
        new = np.arange(known, size)
        # Rounding must not leave a direction with no curvature, or less.
        self._gram[new, new] += typical * max(100 * float(np.finfo(columns.dtype).eps), 1e-10)
        self._diagonal = self._gram.diagonal()[:size].copy()

    def step(
        self, r: int, beta: Array, score: Array, l1: Array, l2: Array, tolerance: float
    ) -> tuple[Array, Array]:
        """The step of one fit, and the change in its score that the model expects of it."""
        gram = self._gram if len(beta) <= _WIDEST else self._gram[:0]
        corrections = self._corrections[r]
        model = gram, self._diagonal, corrections, self._used
        moved, bent, settled = _descend(*model, beta, score, l1, l2, tolerance)
        step = moved - beta
        signed = corrections[:, : self._used] * _SIGNS[: self._used]
        bent += signed @ (step @ corrections[:, : self._used])
        if settled or not len(gram):
            return step, bent
        # Coordinate descent crawls among columns that are much alike, but it has found the signs.
        kept = np.flatnonzero((moved != 0) | (l1 == 0))
        rows = gram[kept, : len(beta)] + signed[kept] @ corrections[:, : self._used].T
        slope = (score - bent - l1 * np.sign(moved) - l2 * moved)[kept]
        further = np.linalg.solve(rows[:, kept] + np.diag(l2[kept]), slope)
        crossing = (l1[kept] > 0) & (further * moved[kept] < 0)
        further *= (-moved[kept][crossing] / further[crossing]).min(initial=1)
        step[kept] += further
        return step, bent + further @ rows

    def correct(self, steps: Array, expected: Array, observed: Array) -> None:
        """Learn from how each fit's score fell along its step."""
        for own, step, bent, fall in zip(self._corrections, steps, expected, observed, strict=True):
            modelled, met = step @ bent, step @ fall
            if modelled > 0 and np.isfinite(met):
                # Powell's damping keeps the model's curvature positive.
                share = 1.0 if met > 0.2 * modelled else 0.8 * modelled / (modelled - met)
                damped = share * fall + (1 - share) * bent
                own[:, self._used] = damped / np.sqrt(step @ damped)
                own[:, self._used + 1] = bent / np.sqrt(modelled)
        self._used += 2


def _gram_rows(columns: Array, weights: Array, first: int) -> Array:
    """The rows of X·diag(weights)·Xᵀ from the `first` on."""
    found = np.zeros((len(columns) - first, len(columns)))
    for start in range(0, len(weights), _ROWS):
        part, own = columns[:, start : start + _ROWS], weights[start : start + _ROWS]
        if first:
            found += (part[first:] * own) @ part.T
        else:
            scaled = part * np.sqrt(own)
            found += scaled @ scaled.T
    return found


@kernel
def _descend(
    gram: Array,
    diagonal: Array,
    corrections: Array,
    used: int,
    start: Array,
    score: Array,
    l1: Array,
    l2: Array,
    tolerance: float,
) -> tuple[Array, Array, bool]:
    """Coordinate descent. Gives the coefficients, and the Gram matrix times their change."""
    size = len(start)
    beta, bent, along, order = start.copy(), np.zeros(size), np.zeros(used), np.arange(size)
    state = 1
    for _ in range(_SWEEPS):
        largest = 0.0
        for turn in range(size):
            # In a fixed order, correlated columns would need many times the sweeps.
            state = state * 48271 % 2147483647
            drawn = turn + state % (size - turn)
            j = order[drawn]
            order[drawn], order[turn] = order[turn], j
            own, slope = diagonal[j], score[j] - bent[j]
            for a in range(0, used, 2):
                added, removed = corrections[j, a], corrections[j, a + 1]
                own += added * added - removed * removed
                slope -= added * along[a] - removed * along[a + 1]
            own = max(own, 1e-9 * diagonal[j])
            pull = own * beta[j] + slope
            new = np.sign(pull) * max(abs(pull) - l1[j], 0.0) / (own + l2[j])
            change = new - beta[j]
            if change == 0:
                continue
            beta[j], largest = new, max(largest, abs(change) * (own + l2[j]))
            for a in range(used):
                along[a] += change * corrections[j, a]
            if len(gram):
                row = gram[j]
                for k in range(size):
                    bent[k] += change * row[k]
            else:
                bent[j] += change * diagonal[j]
        if largest <= tolerance:
            return beta, bent, True
    return beta, bent, False
