"""A prognostic marker's densities, and where patients' values lie among them."""

from typing import Any

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.selection import Selection
from riskgain.errors import InputError, check_limit
from riskgain.models.densities import Counted, Densities, Smoothed
from riskgain.numerics.bands import FEWEST, curve_points
from riskgain.numerics.jit import Array
from riskgain.tables.columns import Column

_MOST_DISCRETE = 6


class PrognosticMarker:
    """A marker's densities, and how its values are placed among them."""

    def __init__(self, column: Column, selection: Selection, count: int) -> None:
        self.column, groups = column, selection.cohort.codes
        self.densities: Densities
        self.grid: tuple[Array, Array] | None = None
        self.named = column.is_categorical()
        self.values = selection.of(column.levels().codes if self.named else column.numbers())
        self.distinct, sizes = np.unique(self.values, return_counts=True)
        if len(self.distinct) == 1 or (
            self.named and len(self.distinct) > max(20, len(groups) / 5)
        ):
            raise InputError(
                f"The marker {column.name!r} has {len(self.distinct):,} distinct values in "
                f"{len(groups):,} rows, which says nothing of a new patient."
            )
        self.discrete = self.named or len(self.distinct) <= _MOST_DISCRETE
        if self.discrete:
            self.densities = Counted(np.searchsorted(self.distinct, self.values), groups, count)
            common = np.flatnonzero(sizes >= FEWEST)
            if common.size and not self.named:
                self.grid = self.distinct[common], common
        else:
            self.densities = Smoothed(column.name, self.values, groups, count)
            axis = curve_points(self.values)
            self.grid = axis, axis

    def locate(self, values: Any) -> list[tuple[str, float | None, float]]:
        """For each value: the marker's name in a row, the value as a number, and its place."""
        name, distinct = self.column.name, self.distinct
        if self.named:
            levels = self.column.levels()
            seen = [levels.labels[code] for code in distinct]
            asked = seen if values is None else [values] if np.ndim(values) == 0 else values
            found = (levels.find(value) for value in asked)
            chosen = [
                checks.one_of(name, value if code is None else levels.labels[code], seen)
                for value, code in zip(asked, found, strict=True)
            ]
            return [(f"{name} = {label}", None, seen.index(label)) for label in chosen]
        if values is None:
            numbers = distinct.tolist() if self.discrete else []
        else:
            numbers = checks.numbers("values", values)
        check_limit("marker values", len(numbers))
        for value in numbers:
            if not distinct[0] <= value <= distinct[-1]:
                raise InputError(
                    f"{name} = {value:g} is outside the observed range, {distinct[0]:g} to "
                    f"{distinct[-1]:g}, so the data say nothing of it. Check its unit."
                )
            if self.discrete and not np.isclose(distinct, value, rtol=1e-7, atol=0).any():
                raise InputError(
                    f"{name} is never {value:g}. Choose from: "
                    f"{', '.join(f'{v:g}' for v in distinct)}."
                )
        return [
            (name, value, float(np.abs(distinct - value).argmin()) if self.discrete else value)
            for value in numbers
        ]
