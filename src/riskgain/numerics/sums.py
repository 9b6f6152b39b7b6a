"""Weighted sums over blocks."""

import numpy as np

from riskgain.numerics.jit import Array, kernel

_CHUNK = 1024


@kernel
def class_sums(values: Array, signed: Array) -> Array:
    """The sum of `values` over the positive masses and over the negative ones: (2, block)."""
    block = max(len(values), len(signed))
    sums = np.empty((2, block))
    for r in range(block):
        value, mass = values[r % len(values)], signed[r % len(signed)]
        positive = negative = 0.0
        for i in range(len(value)):
            positive += value[i] * max(mass[i], 0.0)
            negative += value[i] * max(-mass[i], 0.0)
        sums[0, r], sums[1, r] = positive, negative
    return sums


@kernel
def class_totals(signed: Array) -> Array:
    """The total positive and negative mass: (2, block)."""
    totals = np.empty((2, len(signed)))
    for r in range(len(signed)):
        mass = signed[r]
        positive = negative = 0.0
        for i in range(len(mass)):
            positive += max(mass[i], 0.0)
            negative += max(-mass[i], 0.0)
        totals[0, r], totals[1, r] = positive, negative
    return totals


@kernel
def class_products(if_positive: Array, if_negative: Array, signed: Array, out: Array) -> None:
    """Fill `out` with each mass's size times the value for its sign."""
    for r in range(len(out)):
        up, down = if_positive[r % len(if_positive)], if_negative[r % len(if_negative)]
        mass, product = signed[r % len(signed)], out[r]
        for i in range(len(mass)):
            product[i] = up[i] * max(mass[i], 0.0) + down[i] * max(-mass[i], 0.0)


@kernel
def class_squares(values: Array, signed: Array) -> Array:
    """The sum of squared `values` where the mass is positive, negative and zero, then the number
    of positive and of negative masses: (5, block)."""
    sums = np.empty((5, len(values)))
    for r in range(len(values)):
        value, mass = values[r], signed[r % len(signed)]
        positive = negative = neither = positives = negatives = 0.0
        for i in range(len(value)):
            square = value[i] * value[i]
            positive += square if mass[i] > 0 else 0.0
            negative += square if mass[i] < 0 else 0.0
            neither += square if mass[i] == 0 else 0.0
            positives += 1.0 if mass[i] > 0 else 0.0
            negatives += 1.0 if mass[i] < 0 else 0.0
        sums[0, r], sums[1, r], sums[2, r] = positive, negative, neither
        sums[3, r], sums[4, r] = positives, negatives
    return sums


@kernel
def binned_sums(bins: Array, signed: Array, size: int) -> Array:
    """The positive and the negative mass in each of `size` bins: (2, block, size)."""
    block = max(len(bins), len(signed))
    sums = np.zeros((2, block, size))
    for r in range(block):
        bin_, mass = bins[r % len(bins)], signed[r % len(signed)]
        for i in range(len(mass)):
            sums[np.uint8(mass[i] < 0), r, bin_[i]] += abs(mass[i])
    return sums


@kernel
def edges_reached(values: Array, edges: Array) -> Array:
    """How many of the few `edges` each value equals or exceeds."""
    reached = np.zeros(values.shape, np.uint16)
    for r in range(len(values)):
        for start in range(0, values.shape[1], _CHUNK):
            value, count = values[r, start : start + _CHUNK], reached[r, start : start + _CHUNK]
            for edge in edges:
                for i in range(len(value)):
                    count[i] += np.uint16(value[i] >= edge)
    return reached


@kernel
def combine(coefficients: Array, columns: Array) -> Array:
    """Linear combinations of (1 or block, k, n) columns: (block, n).

    Unlike BLAS, it gives equal rows exactly equal results, so ties stay ties.
    """
    combined = np.zeros((len(coefficients), columns.shape[2]))
    for r in range(len(coefficients)):
        for start in range(0, columns.shape[2], _CHUNK):
            total = combined[r, start : start + _CHUNK]
            for j in range(columns.shape[1]):
                column = columns[r % len(columns), j, start : start + _CHUNK]
                coefficient = coefficients[r, j]
                for i in range(len(total)):
                    total[i] += coefficient * column[i]
    return combined


@kernel
def triangular_factor(columns: Array, negligible: float) -> Array:
    """R of the QR decomposition, by modified Gram-Schmidt. It overwrites the (k, n) columns.

    A column with a `negligible` length left over is passed by, and its row of R is zero.
    """
    triangle = np.zeros((len(columns), len(columns)))
    for j in range(len(columns)):
        x, length = columns[j], 0.0
        for k in range(j, len(columns)):
            other, product = columns[k], 0.0
            for i in range(len(x)):
                product += x[i] * other[i]
            if k == j:
                length = triangle[j, j] = np.sqrt(product) if product > negligible**2 else 0.0
            elif length > 0:
                triangle[j, k], share = product / length, product / length**2
                for i in range(len(x)):
                    other[i] -= share * x[i]
    return triangle


def ratio(numerator: Array, denominator: Array | float, otherwise: float = np.nan) -> Array:
    """The quotient, or `otherwise` where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(denominator == 0, otherwise, numerator / denominator)


def expit(logits: Array) -> Array:
    """The logistic function, through NumPy's vectorised `exp`."""
    odds = np.negative(logits)
    with np.errstate(over="ignore"):
        np.exp(odds, out=odds)
    odds += 1
    return np.reciprocal(odds, out=odds)
