"""Simulated studies: both models are fitted on each, and the classical tests applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from riskgain.cohort.cohort import Cohort, Masses, time_order
from riskgain.errors import InputError
from riskgain.formulas.design import Matrix
from riskgain.inference import intervals
from riskgain.inference.analysis import Analysis, Contrast, Model, Panel, Subjects
from riskgain.measures import catalogue
from riskgain.measures.declare import Measure
from riskgain.measures.views import Nesting, Options, Pair, Predictions, View, quantiles_of
from riskgain.models.fitted import FittedModel
from riskgain.models.nesting import nested_tests
from riskgain.numerics.jit import Array
from riskgain.numerics.logistic import fit_logistic, reach_of
from riskgain.numerics.sums import combine, expit
from riskgain.planning.population import Population

_CALIBRATION = (
    "hosmer_lemeshow",
    "rc",
    "rc_adjusted",
    "rc_j2",
    "rc_e5",
    "rc_adjusted_e5",
    "rc_j2_e5",
)
_GAINS = (
    "lr_test",
    "wald_test",
    "auc",
    "auc_rosner_glynn",
    "idi",
    "nri",
    "ari",
    "nri_continuous",
    "nri_clinical",
    "nri_clinical_crude",
    "reclassified",
    "reclassified_correctly",
)


class Tracked(NamedTuple):
    """A row of the power table: a measure of the "reference", the "model", or their "gain"."""

    measure: Measure
    of: str


def tracked(trials: Sequence["Trial"]) -> dict[str, Tracked]:
    """Everything that these simulations can report, by its name in the table."""
    known = catalogue(False)
    found = {name: Tracked(known[name], "gain") for name in _GAINS}
    found |= {name: Tracked(known[name], "reference") for name in _CALIBRATION}
    found |= {f"{name}_model": Tracked(known[name], "model") for name in _CALIBRATION}
    found |= {f"auc_{side}": Tracked(known["auc"], side) for side in ("reference", "model")}
    if any(len(trial.cuts) < 2 for trial in trials):
        del found["nri_clinical"], found["nri_clinical_crude"]
    if any(trial.population.censored for trial in trials):
        del found["auc_rosner_glynn"]
    return found


class _Fitted(NamedTuple):
    """Both models in a block of studies. Those that are not `sound` could not be fitted."""

    masses: Masses
    model: Predictions
    reference: Predictions
    nesting: Nesting | None
    sound: Array


@dataclass(frozen=True)
class Trial:
    """One scenario. Its `cuts` are risks, or else shares at which each study's risks are cut."""

    population: Population
    n: int
    cuts: tuple[float, ...]
    by_quantile: bool
    one_sided: bool
    seed: int

    def run(self, wanted: Sequence[Tracked], start: int, stop: int) -> Array:
        """The value, standard error and p-value in each study: (wanted, 3, studies)."""
        if (self.by_quantile or self.population.censored) and stop > start + 1:
            return np.concatenate([self.run(wanted, i, i + 1) for i in range(start, stop)], axis=2)
        with np.errstate(all="ignore"):
            fitted = self._fit_cox(start) if self.population.censored else self._fit(start, stop)
            if fitted is None:
                return np.full((len(wanted), 3, 1), np.nan)
            subjects = self._analysis(fitted).whole
            found = np.array([self._judge(item, subjects) for item in wanted])
        return np.where(fitted.sound, found, np.nan)

    def _fit(self, start: int, stop: int) -> _Fitted:
        """Logistic models. A family has one design for all its weights, and here each study has
        its own, so the block goes straight to the family's solver."""
        truth = self.population
        columns, signed = truth.draw(self.n, self.seed, start, stop)
        masses, reach = Masses(Cohort(np.zeros(self.n, np.int8)), signed=signed), reach_of(columns)
        guess = np.array([truth.intercept, truth.base, truth.marker])
        designs = columns, np.ascontiguousarray(columns[:, :2])
        fits = [fit_logistic(x, signed, reach[: x.shape[1]], guess[: x.shape[1]]) for x in designs]
        new, old = (
            Predictions(expit(combine(fit.coefficients, x)))
            for fit, x in zip(fits, designs, strict=True)
        )
        sound = ~np.any([fit.diverged | fit.unconverged | fit.singular for fit in fits], axis=0)
        for predictions in (new, old):
            predictions.values[~sound] = 0.5
        large, small = fits
        variance = np.linalg.pinv(large.information, hermitian=True)[:, 2, 2]
        ratio = np.maximum(2 * (large.log_likelihood - small.log_likelihood), 0)
        nesting = Nesting(1, ratio, large.coefficients[:, 2] ** 2 / variance)
        return _Fitted(masses, new, old, nesting, sound)

    def _fit_cox(self, study: int) -> _Fitted | None:
        """Cox models, as `compare` fits them; None if it could not."""
        columns, time, codes = self.population.draw_timed(self.n, self.seed, study)
        order = time_order(time, codes)
        cohort = Cohort(codes[order], time=time[order], horizon=1.0)
        if cohort.empty_class():
            return None
        masses, columns = Masses(cohort), columns.take(order, axis=1)
        try:
            old = FittedModel("reference", Matrix(columns[:1], ["base"]), masses)
            new = FittedModel("model", Matrix(columns, ["base", "marker"]), masses, old)
        except InputError:
            return None
        sound = np.array([not (new.separating or old.separating)])
        return _Fitted(masses, new.predictions, old.predictions, nested_tests(new, old), sound)

    def _analysis(self, fitted: _Fitted) -> Analysis:
        cuts, old = self.cuts, fitted.reference
        if self.by_quantile:
            cuts = tuple(quantiles_of(View(old, fitted.masses), old.values, np.array(cuts))[0])
        models = {
            "model": Model(fitted.model, fitted_here=True),
            "reference": Model(old, fitted_here=True),
        }
        contrast = Contrast("model", "reference", fitted.nesting)
        return Analysis(models, [contrast], [Panel(fitted.masses)], Options(cuts))

    def _judge(self, item: Tracked, subjects: Subjects) -> Array:
        measure, pair = item.measure, subjects.pairs["model", "reference"]
        own = subjects.pairs["reference", "model"] if item.of == "reference" else pair
        value = measure.values(own if measure.pair else own.model)
        blank = np.full(len(value), np.nan)
        if measure.kind == "test":
            return np.array([value[:, 0], blank, intervals.chi_square_p(*value.T)])
        value = value[:, 0]
        if item.of != "gain" or measure.kind == "description":
            return np.array([value, blank, blank])
        if not measure.pair:
            value = value - measure.values(pair.reference)[:, 0]
        se = _standard_error(measure, pair)
        z = np.where(np.abs(value) < 1e-12, 0, value / se)
        return np.array([value, se, ndtr(-z) if self.one_sided else intervals.two_sided(z)])


def _standard_error(measure: Measure, pair: Pair) -> Array:
    if measure.standard_error:
        return measure.standard_error(pair)
    # Cook and Paynter test the corrected clinical NRI with the crude one's standard error.
    measure = catalogue(False)["nri_clinical_crude"] if measure.id == "nri_clinical" else measure
    if measure not in pair.cache:
        influence = measure.influence
        assert influence is not None
        rows = (
            influence(pair, 0)
            if measure.pair
            else influence(pair.model, 0) - influence(pair.reference, 0)
        )
        pair.cache[measure] = np.sqrt(intervals.variance(pair.masses, rows, measure.unbiased))
    return pair.cache[measure]
