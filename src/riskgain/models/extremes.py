"""Values so far from the rest that they are probably codes for missing, such as -999999999."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from riskgain.cohort.patients import Rows
from riskgain.formulas.formula import Matrix
from riskgain.numerics.jit import Array

# In units of a typical distance from the median.
_EXTREME = 1e4
_SUSPECT_CODE = 30


def _centre_and_scale(values: Array) -> tuple[float, float]:
    """The median, and the median distance from it that is not zero, of some of the values."""
    some = np.sort(values[:: max(1, len(values) // 200)])
    centre = some[len(some) // 2]
    distances = np.sort(np.abs(some[some != centre] - centre))
    return centre, distances[(len(distances) - 1) // 2] if len(distances) else np.inf


def pulled_in(matrix: Matrix) -> tuple[Matrix, Array] | None:
    """The design with its extreme values brought nearer, and their rows; None if it has none.

    Beside such a value, the other rows' differences drown in rounding error. If the fit gives its
    row a risk of 0 or 1 even from the nearer place, its exact place makes no difference.
    """
    columns, moved = matrix.columns, None
    for place, x in enumerate(matrix.columns):
        centre, scale = _centre_and_scale(x)
        low, high = centre - _EXTREME * scale, centre + _EXTREME * scale
        if x.min() < low or x.max() > high:
            if moved is None:
                columns, moved = columns.copy(), np.zeros(len(x), bool)
            columns[place] = x.clip(low, high)
            moved |= columns[place] != x
    return None if moved is None else (replace(matrix, columns=columns), np.flatnonzero(moved))


def extreme_value_notes(rows: Rows, names: list[str]) -> Iterator[str]:
    """A sentence for each numeric column that seems to hold a code for missing."""
    for name in names:
        if rows.column(name).is_categorical():
            continue
        values = rows.numbers(name)
        centre, scale = _centre_and_scale(values)
        for value in (values.min(), values.max()):
            distance = abs(value - centre) / scale
            digits = f"{abs(value):.15g}".replace(".", "")
            is_code = len(digits) > 1 and set(digits[:-1]) in ({"9"}, {"8"}, {"7"})
            if distance > (_SUSPECT_CODE if is_code else _EXTREME):
                # Any other value is a patient's own, and stays out of the result.
                shown = f"the value {value:.15g}" if is_code else "a value"
                count = np.count_nonzero(values == value)
                yield (
                    f"{name!r} has {shown} in {count:,} of the rows, far from all its others. If "
                    "that is a code for missing, declare it with missing= (--missing)."
                )
