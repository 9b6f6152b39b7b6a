"""Predictive mean matching, for a block of chains: regressions' moments, and the choice of donors.

`features` are (block, k, n). Rows of no weight are neither learned from nor filled.
"""

import numpy as np

from riskgain.numerics.jit import Array, kernel

_CHUNK = 256
#: A class of donors is split for as long as it has more than this many, and each part the fewest.
_MOST_DONORS, _FEWEST_DONORS = 7, 3
#: Past about this many classes, finer ones cost time and match no better.
_MOST_CLASSES = 1000


@kernel
def weighted_moments(
    features: Array, places: Array, centre: Array, rows: Array, weights: Array
) -> Array:
    """The sums of products of ones and some centred features, over some rows."""
    size = len(places) + 1
    moments = np.zeros((len(features), size, size))
    chunk, taken = np.empty((size, _CHUNK)), np.empty(len(rows) + 1, np.uint32)
    for r in range(len(features)):
        weight, count = weights[r % len(weights)], 0
        for row in rows:
            taken[count] = row
            count += weight[row] > 0
        for start in range(0, count, _CHUNK):
            some = taken[start : min(start + _CHUNK, count)]
            root = chunk[0]
            for i in range(len(some)):
                root[i] = np.sqrt(weight[some[i]])
            for j in range(1, size):
                x, mean, target = features[r, places[j - 1]], centre[places[j - 1]], chunk[j]
                for i in range(len(some)):
                    target[i] = (x[some[i]] - mean) * root[i]
            for j in range(size):
                for k in range(j + 1):
                    first, second, total = chunk[j], chunk[k], 0.0
                    for i in range(len(some)):
                        total += first[i] * second[i]
                    moments[r, j, k] += total
                    moments[r, k, j] = moments[r, j, k]
    return moments


@kernel
def predicted_means(features: Array, places: Array, slopes: Array, rows: Array) -> Array:
    """One chain's (scores, rows), from (scores, 1 + places) slopes that start with an intercept."""
    scores = np.empty((len(slopes), len(rows)))
    for d in range(len(slopes)):
        score = scores[d]
        for i in range(len(rows)):
            score[i] = slopes[d, 0]
        for j in range(len(places)):
            x, slope = features[places[j]], slopes[d, j + 1]
            for i in range(len(rows)):
                score[i] += slope * x[rows[i]]
    return scores


@kernel
def _with_weight(rows: Array, weight: Array) -> tuple[Array, Array]:
    """The rows that have weight, and their places among `rows`."""
    kept, places, count = np.empty(len(rows) + 1, np.uint32), np.empty(len(rows) + 1, np.uint32), 0
    for i in range(len(rows)):
        kept[count], places[count] = rows[i], i
        count += weight[rows[i]] > 0
    return kept[:count], places[:count]


@kernel
def _partition(order: Array, score: Array, cut: float) -> int:
    """Move to the front the members whose score is at most the cut, and count them."""
    low = 0
    for i in range(len(order)):
        member = order[i]
        order[i] = order[low]
        order[low] = member
        low += score[member] <= cut
    return low


@kernel
def _best_cut(order: Array, scores: Array, fewest: int) -> tuple[int, float]:
    """The score that varies most among some donors, and a cut near its mean; or -1, if none."""
    widest, spread, cut = -1, 1e-18, 0.0
    for d in range(len(scores)):
        score, total, squares = scores[d], 0.0, 0.0
        origin = score[order[0]]
        for i in range(len(order)):
            x = score[order[i]] - origin
            total += x
            squares += x * x
        variance = squares / len(order) - (total / len(order)) ** 2
        if variance > spread:
            widest, spread, cut = d, variance, origin + total / len(order)
    if widest < 0:
        return widest, cut
    score = scores[widest]
    # An outlier draws the mean after it. The cut then moves inward, one distinct value at a time.
    direction = 0
    while True:
        low, below, above = 0, -np.inf, np.inf
        for i in range(len(order)):
            low += score[order[i]] <= cut
        wanted = 1 if low < fewest else -1 if len(order) - low < fewest else 0
        if wanted == 0:
            return widest, cut
        if wanted == -direction:
            return -1, cut
        direction = wanted
        for i in range(len(order)):
            x = score[order[i]]
            if x <= cut:
                below = max(below, x)
            else:
                above = min(above, x)
        cut = above + 1e-12 if direction > 0 else below - 1e-12
        if not (cut >= above or cut < below):
            return -1, cut


@kernel
def _draw_among(
    donors: Array, members: Array, weight: Array, waiting: Array, chance: Array, chosen: Array
) -> None:
    """Give each of the waiting a donor among the members, with a chance that follows its weight."""
    running, total = np.empty(len(members)), 0.0
    for i in range(len(members)):
        running[i] = total = total + weight[donors[members[i]]]
    for place in waiting:
        target, first, span = chance[place] * total, 0, len(members)
        while span > 1:
            half = span // 2
            first += half * (running[first + half - 1] <= target)
            span -= half
        chosen[place] = donors[members[first]]


@kernel
def nearest_donors(donors: Array, own: Array, wanted: Array, weight: Array, chance: Array) -> Array:
    """For each column of the scores `wanted`, one of about five donors whose `own` are like it.

    The donors are split again and again, along the score that varies most among them. That sorts
    them if there is one score, and serves for several. Donors that tie stay together.
    """
    members, waiting = np.empty(len(donors), np.uint32), np.empty(wanted.shape[1], np.uint32)
    for i in range(len(members)):
        members[i] = i
    for i in range(len(waiting)):
        waiting[i] = i
    chosen = np.empty(len(waiting), np.uint32)
    most = max(_MOST_DONORS, len(donors) // _MOST_CLASSES)
    stack, depth = np.empty((64, 4), np.int64), 1
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = 0, len(members), 0, len(waiting)
    while depth:
        depth -= 1
        start, stop, first, last = (
            stack[depth, 0],
            stack[depth, 1],
            stack[depth, 2],
            stack[depth, 3],
        )
        while first < last:
            d, cut = -1, 0.0
            if stop - start > most and depth < len(stack):
                d, cut = _best_cut(members[start:stop], own, _FEWEST_DONORS)
            if d < 0:
                _draw_among(
                    donors, members[start:stop], weight, waiting[first:last], chance, chosen
                )
                break
            middle = start + _partition(members[start:stop], own[d], cut)
            between = first + _partition(waiting[first:last], wanted[d], cut)
            stack[depth, 0], stack[depth, 1] = middle, stop
            stack[depth, 2], stack[depth, 3] = between, last
            stop, last, depth = middle, between, depth + 1
    return chosen


@kernel
def _carry_residuals(
    found: Array, shifts: Array, target: Array, grid: Array, holders: Array, fixed: Array
) -> None:
    """Replace each donor by whoever has the value nearest to the donor's plus its shift."""
    for i in range(len(found)):
        if not fixed[found[i]]:
            wanted, first, span = target[found[i]] + shifts[i], 0, len(grid)
            while span > 1:
                half = span // 2
                first += half * (grid[first + half] <= wanted)
                span -= half
            if first + 1 < len(grid) and grid[first + 1] - wanted < wanted - grid[first]:
                first += 1
            if grid[first] != target[found[i]]:
                found[i] = holders[first]


@kernel
def match_donors(
    features: Array,
    places: Array,
    slopes: Array,
    donors: Array,
    recipients: Array,
    weights: Array,
    chances: Array,
    scale: tuple[Array, Array, Array, Array],
    chosen: Array,
) -> None:
    """Write a donor's row for each recipient into `chosen`, (block, recipients).

    `slopes` are (2, block, scores, 1 + places): those that score the donors, then the recipients.
    The last score is not matched on. It predicts the value on a `scale`, if that has a grid, so
    that a recipient can keep its own prediction and take only the donor's residual.
    """
    for r in range(len(features)):
        weight = weights[r % len(weights)]
        givers, takers = _with_weight(donors, weight)[0], _with_weight(recipients, weight)
        if len(givers):
            own = predicted_means(features[r], places, slopes[0, r, :-1], givers)
            wanted = predicted_means(features[r], places, slopes[1, r, :-1], takers[0])
            found = nearest_donors(givers, own, wanted, weight, chances[r])
            if len(scale[1]):
                shifts = predicted_means(features[r], places, slopes[1, r, -1:], takers[0])[0]
                theirs = predicted_means(features[r], places, slopes[0, r, -1:], found)[0]
                for i in range(len(found)):
                    shifts[i] -= theirs[i]
                _carry_residuals(found, shifts, scale[0], scale[1], scale[2], scale[3])
            for i in range(len(found)):
                chosen[r, takers[1][i]] = found[i]


@kernel
def likeliest_candidates(
    given: Array, partners: Array, linear: Array, quadratic: Array, chances: Array, tries: int
) -> Array:
    """For each recipient, one of `tries` candidates in a row, by the chance exp(d·h − d·Q·d/2).

    Here d is a candidate's (terms, candidates) `given` times the recipient's (terms, recipients)
    `partners`, and h the recipient's `linear`. `chances` are (2, recipients).
    """
    terms, recipients = partners.shape
    chosen, logs = np.empty(recipients, np.uint32), np.empty(tries)
    for i in range(recipients):
        first = int(chances[0, i] * (given.shape[1] - tries + 1))
        for c in range(tries):
            logs[c] = 0.0
        for j in range(terms):
            x, slope = given[j, first : first + tries], partners[j, i] * linear[j, i]
            for c in range(tries):
                logs[c] += slope * x[c]
            for k in range(j + 1):
                other = given[k, first : first + tries]
                curve = partners[j, i] * partners[k, i] * quadratic[j, k] * (0.5 if j == k else 1)
                for c in range(tries):
                    logs[c] -= curve * x[c] * other[c]
        top, total = logs[0], 0.0
        for c in range(tries):
            top = max(top, logs[c])
        for c in range(tries):
            logs[c] = total = total + np.exp(logs[c] - top)
        place = 0
        for c in range(tries - 1):
            place += logs[c] <= chances[1, i] * total
        chosen[i] = first + place
    return chosen
