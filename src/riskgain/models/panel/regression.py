"""A formula with a `lasso`, `ridge` or `best` term."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from riskgain.cohort.patients import Patients, Rows
from riskgain.errors import InputError
from riskgain.formulas.formula import Coding, Formula, PanelTerm
from riskgain.measures.views import Predictions
from riskgain.models.fitted import FittedModel
from riskgain.models.panel.candidates import Candidates, Fill, PanelMember, filled, joined
from riskgain.models.panel.likelihood import likelihood_of
from riskgain.models.panel.penalised import Penalised, Shrunk
from riskgain.models.panel.score_tests import score_tests, strongest
from riskgain.models.regression import Regression, RegressionFit, RegressionTraining, some_of
from riskgain.models.specification import Coefficient, Specification, Training
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import ratio
from riskgain.numerics.wide import Standardised
from riskgain.records import ModelInfo
from riskgain.tables.columns import Column

_MOST_EXTREMES = 5


class PanelRegression(Specification):
    """`read` gives a column without keeping it. `term` stands in for the formula's own panel."""

    flexible = True

    def __init__(
        self,
        name: str,
        formula: Formula,
        read: Callable[[str], Column],
        seed: int,
        term: PanelTerm | None = None,
    ) -> None:
        super().__init__(name, formula.text, formula.columns)
        term = term or formula.panel
        assert term
        self.formula, self.term, self.read, self.seed = formula, term, read, seed
        self.free = Regression(name, formula.with_members([]))

    @property
    def predictors(self) -> list[str]:
        others = [name for other in self.term.others for name in other.columns]
        return list(dict.fromkeys([*self.columns, *self.term.columns, *others]))

    def gaps(self, column: Callable[[str], Column]) -> dict[str, Array]:
        for other in self.term.others:
            # This declares the columns that it takes as codes. Its gaps cost no row.
            other.gaps(column)
        return self.formula.gaps(column)

    def train(self, patients: Patients, start: Training | None = None) -> "PanelTraining":
        free = self.free.train(_as_fitted(patients))
        candidates = Candidates(self.term, self.columns, self.read, patients.rows)
        if not candidates:
            raise InputError(
                f"No marker in {self.term.label} varies in the rows used. Name other markers."
            )
        return PanelTraining(self, patients, free, candidates, np.arange(len(patients)))


@dataclass(frozen=True)
class PanelFit(RegressionFit):
    """The regression on the free terms and the chosen markers, with what fills their gaps."""

    fills: Mapping[str, Fill]

    def predict(self, rows: Rows) -> Predictions:
        return super().predict(filled(rows, self.fills))


class PanelTraining(Training):
    """`free` is the fit of the other terms alone. The patients lie at `places` in `candidates`."""

    specification: PanelRegression
    fit: PanelFit

    def __init__(
        self,
        specification: PanelRegression,
        patients: Patients,
        free: RegressionTraining,
        candidates: Candidates,
        places: Array,
    ) -> None:
        self.specification, self.patients = specification, patients
        self._free, self.candidates, self.has_offset = free, candidates, free.has_offset
        members, markers = candidates.among(patients, places)
        #: The penalty that was given or chosen. None for `best`, or if tuning chose no marker.
        self.penalty: float | None = None
        self._converged = True
        if specification.term.kind == "best":
            self._fit_best(members, markers)
        else:
            self._fit_shrunk(members, markers)

    @property
    def info(self) -> ModelInfo:
        own, count = self.specification, len(self.fit.coding.products)
        return ModelInfo(own.name, self.fit.parameters.kind, own.source, count)

    def retrain(self, patients: Patients) -> Training:
        """Medians, scales, the penalty and the choice all start afresh."""
        if (places := self.candidates.places_of(patients.rows)) is None:
            return self.specification.train(patients)
        free = self._free.retrain(_as_fitted(patients))
        return PanelTraining(self.specification, patients, free, self.candidates, places)

    def in_set(self, patients: Patients) -> Training:
        other = copy.copy(self)
        other.patients = patients
        vars(other).pop("predictions", None)
        return other

    def contains(self, other: Training) -> bool:
        return self._free.contains(other)

    def coefficients(self) -> list[Coefficient]:
        """They have no standard errors, which would ignore the choosing and the shrinking."""
        fitted = [own._replace(se=None, df=np.nan) for own in self._model.coefficients()]
        return fitted + self._shrunk

    def notes(self) -> Iterator[str]:
        name, term, candidates = self.specification.name, self.specification.term, self.candidates
        if not self._converged:
            yield (
                f"The penalised fit of {name!r} stopped short of its optimum, as when markers "
                "separate the outcome. Give a larger penalty=, or leave it to be chosen."
            )
        if term.count and len(self.chosen) < term.count:
            yield f"In {name!r}, only {len(self.chosen)} of the markers add to the other terms."
        if candidates.constant:
            yield f"{name!r} leaves out what does not vary: {some_of(candidates.constant)}."
        if gaps := candidates.gaps:
            worst = max(gaps, key=gaps.__getitem__)
            yield (
                f"In {name!r}, gaps in {some_of(list(gaps))} were filled with the training rows' "
                f"median or commonest category. {worst!r} lacks the most: {gaps[worst]:,} values."
            )
        if self.patients.cohort.competes_in_fits:
            yield f"Under competing risks, {term.kind}() makes every formula a Fine–Gray model."
        yield from candidates.extremes[:_MOST_EXTREMES]
        free = self._free
        yield from RegressionTraining(free.specification, free.patients, None, self._model).notes()

    def _fit_best(self, members: list[PanelMember], markers: Standardised) -> None:
        free, count = self._free.model, self.specification.term.count or 0
        likelihood = likelihood_of(free.masses, free.family.basis)
        tests = score_tests(free, likelihood, markers, [member.places for member in members])
        chosen = [members[place] for place in strongest(*tests, count)]
        coding, fills = self._choose(chosen)
        matrix = coding.matrix(filled(self.patients.rows, fills))
        model = self._model = FittedModel(free.name, matrix, free.masses, free, lenient=True)
        self._shrunk: list[Coefficient] = []
        self.fit = PanelFit(coding, model.centre, model.parameters, self._free.fit.horizon, fills)

    def _fit_shrunk(self, members: list[PanelMember], markers: Standardised) -> None:
        free, shrunk = self._free.model, self._shrink(markers)
        self.penalty, self._converged = shrunk.penalty, shrunk.converged
        taken = (shrunk.slopes != 0).tolist()
        chosen = [member for member in members if any(taken[place] for place in member.places)]
        coding, fills = self._choose(chosen)
        kept = [place for member in chosen for place in member.places]
        spreads = markers.spreads[kept]
        slopes = ratio(shrunk.slopes[kept], spreads, otherwise=0)
        known = len(free.matrix.names)
        self._shrunk = [
            Coefficient(term, None, float(slope), None, float(spread), np.nan)
            for term, slope, spread in zip(coding.names[known:], slopes, spreads, strict=True)
        ]
        horizon, self._model = self._free.fit.horizon, free
        if not chosen:
            self.fit = PanelFit(coding, free.centre, free.parameters, horizon, fills)
            return
        # With the markers' sum as an offset, the usual fit gives the free slopes and the baseline.
        offset = markers.combined(shrunk.slopes)
        if free.matrix.offset is not None:
            offset += free.matrix.offset
        matrix = replace(free.matrix, offset=offset)
        model = self._model = FittedModel(free.name, matrix, free.masses, lenient=True)
        own, given = model.parameters, int(self.has_offset)
        parameters = replace(
            own,
            slopes=[np.r_[own.slopes[0][0, :known], slopes, np.ones(given)][None]],
            intercepts=[own.intercepts[0] - model.centre[-1]],
        )
        centre = np.r_[model.centre[:known], markers.means[kept], np.zeros(given)]
        self.fit = PanelFit(coding, centre, parameters, horizon, fills)

    def _shrink(self, markers: Standardised) -> Shrunk:
        free, term = self._free.model, self.specification.term
        if term.penalty == 0 and len(markers) + free.slope_count >= markers.size:
            raise InputError(
                f"With penalty=0, {free.name!r} has {len(markers):,} markers' columns for "
                f"{markers.size:,} rows. Give a larger penalty, or leave it out to have it chosen."
            )
        penalised = Penalised(likelihood_of(free.masses, free.family.basis), markers, term.alpha)
        if term.penalty is None:
            return penalised.tuned(self.specification.seed)
        return penalised.at(term.penalty)

    def _choose(self, chosen: Sequence[PanelMember]) -> tuple[Coding, dict[str, Fill]]:
        """Take these markers. Gives the model's coding, and what fills their gaps."""
        rows = self.patients.rows
        self.chosen = [member.label for member in chosen]
        codings = [member.coded(rows) for member in chosen]
        names = [name for coding in codings for name in coding.columns]
        return joined(self._free.fit.coding, codings), self.candidates.fills(rows, names)


def _as_fitted(patients: Patients) -> Patients:
    """One imputed set, if there are any; and Fine and Gray's model under competing risks."""
    cohort = patients.cohort
    if cohort.competes_in_fits and not cohort.fine_gray:
        cohort = replace(cohort, fine_gray=True)
    return Patients(cohort, patients.rows)
