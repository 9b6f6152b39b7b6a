"""The user's own imputations: sets stacked in one table, as mice, Stata and SPSS write them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from riskgain.cohort.imputed import ImputedSets, Spread
from riskgain.cohort.patients import Patients, Rows
from riskgain.cohort.selection import Design
from riskgain.errors import InputError, check_limit
from riskgain.numerics.jit import Array
from riskgain.studies.setup.inputs import Data
from riskgain.tables.columns import Column

#: What mice, Stata and SPSS call the set's column; and what the first two call the patient's.
_SET_COLUMNS = (".imp", "_mi_m", "Imputation_")
_PATIENT_COLUMNS = (".id", "_mi_id")


class Stack:
    """Where each set's patients lie in the table, in one order: `places` is (sets, patients)."""

    def __init__(self, data: Data, name: str) -> None:
        self.data, self.column = data, data.column(name)
        levels = self.column.levels()
        if (levels.codes < 0).any():
            row = self.column.row(int(levels.codes.argmin()))
            raise InputError(
                f"{name!r} is missing in {row}. Every row must say which set it is in."
            )
        check_limit("imputations", len(levels.labels) - 1, f"Does {name!r} number the sets?")
        sets = {
            label: np.flatnonzero(levels.codes == code) for code, label in enumerate(levels.labels)
        }
        zero = levels.find(0)
        #: The rows as they were before imputation, if the table has them as set 0.
        self.original = None if zero is None else sets.pop(levels.labels[zero])
        if len(sets) < 2:
            raise InputError(
                f"imputed={name!r} has {len(sets)} imputed set, and pooling needs two or more. "
                "Stack them all, or pass the data with their gaps to have them imputed here."
            )
        self.labels = list(sets)
        self.places = np.array(self._aligned(sets))

    def within_first(self, design: Design) -> Design:
        """The design of one set's rows, once the sets are known to agree on it."""
        lacking = np.zeros(design.size, bool)
        for role, column in design.columns.items():
            values = column.identifiers().codes
            differs = (values[self.places] != values[self.places[0]]).any(axis=0)
            if self.original is not None and role in ("outcome", "status", "time"):
                # An outcome that was imputed says nothing of how the models do.
                absent = column.missing()[self.original]
                lacking[self.places[0][absent]], differs = True, differs & ~absent
            if differs.any():
                raise self._mismatch(column, values, int(differs.argmax()))
        return design.within(self.places[0], lacking)

    def in_any_set(self, gap: Array) -> Array:
        """A column's gaps, gathered in the rows of the first set."""
        gathered = np.zeros(len(gap), bool)
        gathered[self.places[0]] = gap[self.places].any(axis=0)
        return gathered

    def patients(self, first: Patients, columns: Sequence[str], spread: Spread) -> Patients:
        """The first set's patients, with the other sets of some columns."""
        patient_of = np.empty(len(self.column), np.intp)
        patient_of[self.places[0]] = np.arange(self.places.shape[1])
        chosen = first.rows.take(patient_of)
        places, gaps = self.places[:, chosen], {}
        for name in columns:
            column = self.data.column(name)
            values = column.levels().codes if column.is_categorical() else column.numbers()
            values = np.nan_to_num(values[places], nan=np.inf)
            lacking = (values != values[0]).any(axis=0)
            if self.original is not None:
                absent = column.missing()[self.original[chosen]]
                # A risk that was computed afterwards is empty throughout set 0.
                lacking |= absent & ~absent.all()
            if lacking.any():
                gaps[name] = np.flatnonzero(lacking)
        return Patients(first.cohort, first.rows, StackedSets(first.rows, places, gaps, spread))

    def _aligned(self, sets: dict[str, Array]) -> list[Array]:
        named = [name for name in _PATIENT_COLUMNS if name in self.data.table.names]
        if named:
            return self._aligned_by(self.data.column(named[0]), sets)
        (first, size), *others = ((label, len(rows)) for label, rows in sets.items())
        if self.original is not None:
            others.append(("0", len(self.original)))
        for label, other in others:
            if other != size:
                raise self._uneven(f"set {first} has {size:,} rows, and set {label} has {other:,}")
        return list(sets.values())

    def _aligned_by(self, column: Column, sets: dict[str, Array]) -> list[Array]:
        """Each set's rows in the order of the patients' ids. Stata's mlong style repeats only the
        incomplete patients, so a patient who is in no set but 0 has that row in all."""
        ids, found = column.identifiers(), []
        if (ids.codes < 0).any():
            raise InputError(
                f"{column.name!r} is missing in {column.row(int(ids.codes.argmin()))}."
            )
        every = sets if self.original is None else sets | {"0": self.original}
        for label, rows in every.items():
            places = np.full(len(ids.counts), -1)
            places[ids.codes[rows]] = rows
            if np.count_nonzero(places >= 0) < len(rows):
                raise self._uneven(f"set {label} has the same {column.name!r} twice")
            found.append(places)
        never = (np.array(found[: len(sets)]) < 0).all(axis=0)
        for label, places in zip(every, found, strict=True):
            if column.name == "_mi_id":
                places[never] = found[-1][never]
            if (places < 0).any():
                patient = ids.labels[int(places.argmin())]
                raise self._uneven(f"set {label} lacks {column.name} = {patient}")
        if self.original is not None:
            self.original = found.pop()
        return found

    def _uneven(self, fault: str) -> InputError:
        return InputError(
            f"The sets of imputed={self.column.name!r} do not match: {fault}. Each must hold the "
            "same patients once. Leave patients out of all sets or of none."
        )

    def _mismatch(self, column: Column, values: Array, patient: int) -> InputError:
        rows = self.places[:, patient]
        other = int((values[rows] != values[rows[0]]).argmax())
        return InputError(
            f"The sets of imputed={self.column.name!r} do not match: {column.name!r} differs "
            f"between set {self.labels[0]} ({column.row(int(rows[0]))}) and set "
            f"{self.labels[other]} ({column.row(int(rows[other]))}). Only predictors may differ. "
            "Put the patients in the same order in every set, or give them a column '.id'; and "
            "leave out any whose outcome was imputed."
        )


class StackedSets(ImputedSets):
    def __init__(self, first: Rows, places: Array, gaps: dict[str, Array], spread: Spread) -> None:
        super().__init__(len(places), gaps, spread)
        self._first, self._places = first, places

    def rows(self, number: int) -> Rows:
        return replace(self._first, picked=self._places[number])


def refuse_undeclared_stack(data: Data) -> None:
    """Taken as one table, stacked sets would count every patient several times."""
    for name in _SET_COLUMNS:
        if name in data.table.names and len(data.column(name).levels().labels) > 1:
            raise InputError(
                f"The column {name!r} numbers stacked imputations, so each patient has several "
                f"rows. Give imputed={name!r} (--imputed) to pool them, or keep one set."
            )
