"""The logistic and Cox likelihoods with their first two derivatives, in one pass over the rows."""

import numpy as np

from riskgain.numerics.jit import Array, inlined, kernel

CHUNK = 512
_EXP_TERMS = 1 / np.cumprod(np.r_[1.0, 1:15])
_LOG_TERMS = 2 / np.arange(1.0, 32, 2)


@inlined
def _exp_negative(x: float) -> float:
    """exp(-x) for x >= 0, floored at exp(-40). A series, since calls to libm do not vectorise."""
    small, total = min(x, 40.0) * (-1 / 64), 0.0
    for k in range(15):
        total = total * small + _EXP_TERMS[14 - k]
    for _ in range(6):
        total *= total
    return total


@inlined
def _log1p(x: float) -> float:
    """log(1 + x) for x in [0, 1], by the series of artanh."""
    s, total = x / (2 + x), 0.0
    for k in range(16):
        total = total * (s * s) + _LOG_TERMS[15 - k]
    return total * s


@kernel
def accumulate(
    columns: Array, start: int, residual: Array, weight: Array, score: Array, information: Array
) -> None:
    """Add X·residual to the score and X·diag(weight)·Xᵀ to the information, for one chunk."""
    size = len(weight)
    for j in range(len(columns)):
        x = columns[j, start : start + size]
        linear = square = 0.0
        for i in range(size):
            linear += x[i] * residual[i]
            square += x[i] * x[i] * weight[i]
        score[j] += linear
        information[j, j] += square
        for k in range(j):
            other = columns[k, start : start + size]
            product = 0.0
            for i in range(size):
                product += x[i] * other[i] * weight[i]
            information[j, k] += product
            information[k, j] += product


@inlined
def _logistic_row(eta: float, mass: float) -> tuple[float, float, float]:
    """One row's loss, residual and curvature."""
    odds = _exp_negative(abs(eta))
    likelier = 1 / (1 + odds)
    wrong = eta * mass < 0
    loss = abs(mass) * (_log1p(odds) + (abs(eta) if wrong else 0.0))
    residual = mass * (likelier if wrong else odds * likelier)
    return loss, residual, abs(mass) * odds * likelier * likelier


@kernel
def logistic_residuals(eta: Array, signed: Array) -> tuple[Array, Array, Array]:
    """For blocks of one size: the log-likelihood, and each row's residual and curvature."""
    value, residual, weight = np.empty(len(eta)), np.empty(eta.shape), np.empty(eta.shape)
    for r in range(len(eta)):
        loss = 0.0
        for i in range(eta.shape[1]):
            own, residual[r, i], weight[r, i] = _logistic_row(eta[r, i], signed[r, i])
            loss += own
        value[r] = -loss
    return value, residual, weight


@kernel
def logistic_derivatives(
    columns: Array, signed: Array, beta: Array, resamples: Array
) -> tuple[Array, Array, Array]:
    """For (1 or block, k, n) columns, the first of them ones, and signed masses."""
    block, k, n = len(resamples), columns.shape[1], columns.shape[2]
    value, score, information = np.zeros(block), np.zeros((block, k)), np.zeros((block, k, k))
    eta, residual, weight = np.empty(CHUNK), np.empty(CHUNK), np.empty(CHUNK)
    for r in range(block):
        design = columns[resamples[r] % len(columns)]
        for start in range(0, n, CHUNK):
            mass = signed[resamples[r] % len(signed), start : start + CHUNK]
            size = len(mass)
            for i in range(size):
                eta[i] = beta[r, 0]
            for j in range(1, k):
                x, coefficient = design[j, start : start + size], beta[r, j]
                for i in range(size):
                    eta[i] += coefficient * x[i]
            loss = 0.0
            for i in range(size):
                own, residual[i], weight[i] = _logistic_row(eta[i], mass[i])
                loss += own
            value[r] -= loss
            accumulate(design, start, residual[:size], weight[:size], score[r], information[r])
    return value, score, information


@kernel
def risk_set_sums(x: Array, hazard: Array, events: Array, slots: Array, starts: Array) -> Array:
    """The sum of x·hazard over the rows at risk, and over those that fail, at each time.

    Rows come sorted by time. `events` are the rows that fail, `slots` the index of each one's
    time, and `starts` the first row at risk at each time.
    """
    n = len(x)
    running, sums = np.empty(n), np.zeros((2, len(starts)))
    total = 0.0
    for back in range(n):
        i = np.uint64(n - 1 - back)
        running[i] = total = total + x[i] * hazard[i]
    for t in range(len(starts)):
        sums[0, t] = running[starts[t]]
    for e in range(len(events)):
        sums[1, slots[e]] += x[events[e]] * hazard[events[e]]
    return sums


@kernel
def efron_terms(
    hazard: Array, weights: Array, counts: Array, events: Array, slots: Array, starts: Array
) -> Array:
    """Efron's sums at each time: the mean weight of its d failures times Σ f^a / D^b.

    D is the hazard at risk, less the share f = 0, 1/d, ... of the failing rows' hazard. The rows
    are (a, b) = (0, 1), (1, 1), (0, 2), (1, 2), (2, 2); then the sum of log D. The first is the
    step of the baseline hazard.
    """
    sums = risk_set_sums(np.ones(len(hazard)), hazard, events, slots, starts)
    failed, terms = np.zeros((2, len(starts))), np.zeros((6, len(starts)))
    for e in range(len(events)):
        failed[0, slots[e]] += counts[events[e]]
        failed[1, slots[e]] += weights[events[e]]
    for t in range(len(starts)):
        ties = int(failed[0, t])
        for k in range(ties):
            share, weight = k / ties, failed[1, t] / ties
            inverse = 1 / (sums[0, t] - share * sums[1, t])
            terms[0, t] += weight * inverse
            terms[1, t] += weight * inverse * share
            terms[2, t] += weight * inverse * inverse
            terms[3, t] += weight * inverse * inverse * share
            terms[4, t] += weight * inverse * inverse * share * share
            terms[5, t] -= weight * np.log(inverse)
    return terms


@kernel
def _cox_rows(
    eta: Array,
    hazard: Array,
    weight: Array,
    terms: Array,
    index: tuple[Array, Array, Array],
    residual: Array,
    expected: Array,
) -> float:
    """The log partial likelihood. It fills in each row's residual and expected events."""
    events, slots, starts = index
    value = cumulative = 0.0
    for i in range(len(eta)):
        expected[i] = 0.0
    for t in range(len(starts)):
        expected[starts[t]] = terms[0, t]
        value -= terms[5, t]
    for i in range(len(eta)):
        cumulative += expected[i]
        expected[i] = cumulative * hazard[i]
        residual[i] = -expected[i]
    for e in range(len(events)):
        row = events[e]
        expected[row] -= terms[1, slots[e]] * hazard[row]
        residual[row] = weight[row] - expected[row]
        value += weight[row] * eta[row]
    return value


@kernel
def cox_residuals(
    eta: Array, hazards: Array, weights: Array, counts: Array, index: tuple[Array, Array, Array]
) -> tuple[Array, Array, Array]:
    """For blocks of one size: the log partial likelihood, the residuals, the expected events."""
    value, residual, expected = np.empty(len(eta)), np.empty(eta.shape), np.empty(eta.shape)
    for r in range(len(eta)):
        terms = efron_terms(hazards[r], weights[r], counts[r], *index)
        value[r] = _cox_rows(eta[r], hazards[r], weights[r], terms, index, residual[r], expected[r])
    return value, residual, expected


@kernel
def cox_derivatives(
    columns: Array,
    eta: Array,
    hazards: Array,
    weights: Array,
    counts: Array,
    resamples: Array,
    events: Array,
    slots: Array,
    starts: Array,
) -> tuple[Array, Array, Array]:
    """For (k, n) columns, and blocks of the linear predictor and of weight·exp(predictor)."""
    block, k, n, times = len(resamples), len(columns), columns.shape[1], len(starts)
    value, score, information = np.zeros(block), np.zeros((block, k)), np.zeros((block, k, k))
    expected, residual, unused = np.empty(n), np.empty(n), np.zeros(k)
    means, lead, rest = np.empty((2, k, times)), np.empty(times), np.empty((2, times))
    for r in range(block):
        hazard, weight = hazards[r], weights[resamples[r] % len(weights)]
        count = counts[resamples[r] % len(counts)]
        terms = efron_terms(hazard, weight, count, events, slots, starts)
        index = events, slots, starts
        value[r] = _cox_rows(eta[r], hazard, weight, terms, index, residual, expected)
        for t in range(times):
            # Completing the square turns each time's sum of outer products into two.
            lead[t] = terms[3, t] / terms[2, t] if terms[2, t] > 0 else 0.0
            rest[0, t], rest[1, t] = -terms[2, t], lead[t] * terms[3, t] - terms[4, t]
        for j in range(k):
            sums = risk_set_sums(columns[j], hazard, events, slots, starts)
            for t in range(times):
                means[0, j, t], means[1, j, t] = sums[0, t] - lead[t] * sums[1, t], sums[1, t]
        for start in range(0, n, CHUNK):
            chunk = slice(start, start + CHUNK)
            accumulate(columns, start, residual[chunk], expected[chunk], score[r], information[r])
        for part in range(2):
            for start in range(0, times, CHUNK):
                factor = rest[part, start : start + CHUNK]
                accumulate(means[part], start, factor, factor, unused, information[r])
    return value, score, information
