"""The markers that a panel may choose from, as columns of numbers."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from riskgain.cohort.patients import Patients, Rows
from riskgain.formulas import terms as formula_terms
from riskgain.formulas.categories import levels_present
from riskgain.formulas.formula import Coding, Formula, PanelTerm
from riskgain.models.extremes import extreme_value_notes
from riskgain.numerics.jit import Array
from riskgain.numerics.wide import Standardised, Store
from riskgain.tables.columns import Column

#: What a column's gaps are filled with: its median, or the label of its commonest category.
Fill = float | str


@dataclass(frozen=True)
class PanelMember:
    """One marker of a panel, and the places of its columns among all the panel's."""

    label: str
    places: range
    #: None for a plain column of numbers, which is coded only if it is chosen.
    coding: Coding | None = None

    def coded(self, rows: Rows) -> Coding:
        return self.coding or Formula.of_column(self.label, ()).coding(rows)


class Candidates:
    """A panel's markers in some `rows`, read once for every fit on any part of those.

    `read` gives a column without keeping it, so that the table is never held twice. The `free`
    columns are those of the formula's other terms, whose gaps are not the panel's to fill.
    """

    def __init__(
        self, term: PanelTerm, free: Collection[str], read: Callable[[str], Column], rows: Rows
    ) -> None:
        self.rows, self._free = rows, free
        self._store = Store(len(term.columns), len(rows))
        self._numeric: list[str] = []
        self._others = list(term.others)
        #: The markers with under two values, which nothing can be learned from.
        self.constant: list[str] = []
        #: How many values each column lacks, if any.
        self.gaps: dict[str, int] = {}
        #: A sentence for each marker with a value that looks like a code for missing.
        self.extremes: list[str] = []
        for name in term.columns:
            self._take(name, read(name))
        self._store = self._store.first(len(self._numeric))
        self._coded = [name for other in self._others for name in other.columns]
        for name in self._coded:
            if name not in free and (lacking := rows.take(rows.column(name).missing()).sum()):
                self.gaps[name] = int(lacking)

    def __len__(self) -> int:
        return len(self._numeric) + len(self._others)

    def _take(self, name: str, column: Column) -> None:
        if column.is_categorical():
            if len(levels_present(self.rows, name)) < 2:
                self.constant.append(name)
            else:
                self._others.append(Formula.of_column(name, ()))
            return
        values = self.rows.take(column.numbers())
        if not np.fmin.reduce(values) < np.fmax.reduce(values):
            self.constant.append(name)
            return
        self._store.put(len(self._numeric), values)
        if lacking := self._store.gaps[len(self._numeric)]:
            self.gaps[name] = int(lacking)
        self._numeric.append(name)
        known = values[~np.isnan(values)] if lacking else values
        self.extremes += extreme_value_notes(Rows(lambda _: column, None, 0, {name: known}), [name])

    def places_of(self, rows: Rows) -> Array | None:
        """Where some rows lie among these; None unless they are all here, each once."""
        if rows.picked is self.rows.picked:
            return np.arange(len(rows))
        own, theirs = (
            np.arange(len(r)) if r.picked is None else r.picked for r in (self.rows, rows)
        )
        lookup = np.full(max(own.max(), theirs.max()) + 1, -1)
        lookup[own] = np.arange(len(own))
        places = lookup[theirs]
        return places if places.min() >= 0 and np.bincount(places).max() == 1 else None

    def among(self, patients: Patients, places: Array) -> tuple[list[PanelMember], Standardised]:
        """The markers as these patients alone would have them filled, coded and scaled."""
        members = [PanelMember(name, range(j, j + 1)) for j, name in enumerate(self._numeric)]
        stores = [(self._store, places)]
        if self._others:
            rows = filled(patients.rows, self.fills(patients.rows, self._coded))
            codings = [other.coding(rows, self.rows) for other in self._others]
            store, start = Store(sum(len(own.products) for own in codings), len(rows)), 0
            for other, coding in zip(self._others, codings, strict=True):
                for place, column in enumerate(coding.matrix(rows).columns, start):
                    store.put(place, column)
                first, start = len(self._numeric) + start, start + len(coding.products)
                own = range(first, first + len(coding.products))
                members.append(PanelMember(label_of(other), own, coding))
            stores.append((store, np.arange(len(rows))))
        return members, Standardised(stores, patients.masses.w[0])

    def fills(self, rows: Rows, names: Iterable[str]) -> dict[str, Fill]:
        """What these training rows would put in the gaps of some columns."""
        categories = {
            factor.node.value
            for other in self._others
            for term in other.terms
            for factor in term
            if factor.function == "C"
        }
        return {
            name: _fill(rows, name, name in categories, self.rows)
            for name in dict.fromkeys(names)
            if name not in self._free
        }


def label_of(marker: Formula) -> str:
    """A marker in the user's words."""
    return " + ".join(map(formula_terms.label_of, marker.terms))


def _fill(rows: Rows, name: str, as_categories: bool, whole: Rows) -> Fill:
    column = rows.column(name)
    if as_categories or column.is_categorical():
        levels = column.levels()
        codes = rows.take(levels.codes)
        if codes.max() < 0:
            codes = np.array(levels_present(whole, name)[:1] or [0])
        commonest = np.bincount(codes[codes >= 0]).argmax()
        if column.is_categorical():
            return levels.labels[commonest]
        return float(levels.values[commonest])
    values = rows.take(column.numbers())
    known = values[~np.isnan(values)]
    # With no value at all, the column is constant whatever it holds, and is never chosen.
    return float(np.median(known)) if known.size else 1.0


def filled(rows: Rows, fills: Mapping[str, Fill]) -> Rows:
    """The rows with some columns as they were recorded, and their gaps filled."""
    found = {name: values for name, values in rows.filled.items() if name not in fills}
    for name, fill in fills.items():
        column = rows.column(name)
        if isinstance(fill, str):
            levels = column.levels()
            codes, level = rows.take(levels.codes), levels.find(fill)
            if level is not None and codes.min(initial=0) < 0:
                found[name] = np.where(codes < 0, level, codes)
        elif (gaps := np.isnan(values := rows.take(column.numbers()))).any():
            found[name] = np.where(gaps, fill, values)
    return replace(rows, filled=found)


def joined(free: Coding, chosen: Sequence[Coding]) -> Coding:
    """The free terms' coding, then that of each chosen marker."""
    factors, products, terms = list(free.factors), list(free.products), dict(free.terms)
    for coding in chosen:
        for label, places in coding.terms.items():
            terms[label] = [len(products) + place for place in places]
        products += [
            tuple((len(factors) + factor, column) for factor, column in product)
            for product in coding.products
        ]
        factors += coding.factors
    return replace(free, factors=factors, products=products, terms=terms)
