"""The one test of nested regressions: do the added terms carry any information on the risk?"""

from dataclasses import replace

import numpy as np

from riskgain.cohort.coding import EVENT
from riskgain.cohort.cohort import Masses
from riskgain.measures.views import Nesting
from riskgain.models import sandwich
from riskgain.models.fitted import FittedModel
from riskgain.numerics.jit import Array
from riskgain.numerics.newton import EXACT, maximise

_FEW_EVENTS = 20


def nested_tests(large: FittedModel, small: FittedModel) -> Nesting | None:
    """The tests of what one model adds to another, if it contains it."""
    if large.basis.expressing(small.basis) is None:
        return None
    df = large.slope_count - small.slope_count
    ratio = None if large.robust else max(2 * (large.log_likelihood - small.log_likelihood), 0.0)
    tested = tested_model(large)
    if not df:
        return Nesting(0, ratio, 0.0, wald_df=0, ratio_is_the_test=tested is large)
    added = AddedTerms(tested, small)
    statistic, method, units_df = added.test()
    return Nesting(df, ratio, statistic, units_df, len(added.effect), method, tested is large)


def tested_model(model: FittedModel) -> FittedModel:
    """The fit whose coefficients are tested.

    Under competing risks the question is whether the terms change the event's cumulative
    incidence, which Fine and Gray's model asks and the cause-specific ones do not.
    """
    if model.family.kind != "cause_specific":
        return model
    masses = Masses(replace(model.masses.cohort, fine_gray=True))
    return FittedModel(model.name, model.matrix, masses, lenient=model.lenient)


class AddedTerms:
    """The directions that a fit has beyond a smaller design's, and its `effect` along them."""

    def __init__(self, model: FittedModel, small: FittedModel) -> None:
        self.model, self.small = model, small
        spanned, basis = model.basis.expressing(small.basis), model.family.basis
        assert spanned is not None
        cross, shift = spanned
        if basis is not model.basis:
            change = basis.from_original @ model.basis.to_original
            cross, shift = np.linalg.qr(change @ cross)[0], change @ shift
        axes = np.linalg.eigh(cross @ cross.T)[1]
        #: In the fit's basis: (added, rank).
        self.directions = axes[:, : len(cross) - cross.shape[1]].T
        self._shift = shift
        slopes = [beta - shift for _, beta, _ in model.slopes()]
        self.contrast = np.kron(np.eye(len(slopes)), self.directions)
        self.effect = self.contrast @ np.concatenate(slopes)

    def test(self) -> tuple[float, str, float]:
        """The chi-square, its method, and the degrees of freedom of its variance."""
        model, masses = self.model, self.model.masses
        separates = bool(
            any(np.abs(self.directions @ way).max() > 1e-3 for *_, way in model.slopes())
        )
        if not model.robust:
            return np.nan if separates else self._wald(), "chi-square", np.inf
        units = sandwich.effective_units(masses, self.contrast @ model.influence)
        df = sandwich.degrees_of_freedom(masses, units, self.directions, model.family.basis)
        few = sandwich.rests_on_few(masses, units)
        if separates or self._has_few_events() or (few and masses.cohort.weights is not None):
            # Its variance is taken under the null, and grows with the score: no t is called for.
            return self._score(), "robust score test", df if np.isnan(df) else np.inf
        if few:
            # One large cluster would hold the score test under any critical value.
            influence = self.contrast @ model.influence
            terms = sandwich.jackknifed(masses, influence, model.family.basis, power=0.5)
            return self._wald(terms @ terms.T), "chi-square, bias-reduced sandwich variance", df
        return self._wald(), "chi-square, sandwich variance", df

    def _wald(self, variance: Array | None = None) -> float:
        if variance is None:
            variance = self.contrast @ self.model.covariance @ self.contrast.T
        if np.linalg.matrix_rank(variance) < len(self.effect):
            return np.nan
        return float(self.effect @ np.linalg.solve(variance, self.effect))

    def _has_few_events(self) -> bool:
        """Whether few events inform an added column, as in a rare category or its reference."""
        model, cohort = self.model, self.model.masses.cohort
        if cohort.kind == "survival":
            classes = [cohort.ends_in_fits(EVENT)]
        else:
            classes = [cohort.codes == code for code in range(len(cohort.class_sizes))]
        added = ~np.isin(model.matrix.names, self.small.matrix.names)
        for rows in classes:
            columns = model.matrix.columns[np.ix_(added, rows)]
            if columns.shape[1] < _FEW_EVENTS * max(1, len(self.effect) / 2):
                return True
            off_centre = columns != np.median(columns, axis=1, keepdims=True)
            if (off_centre.sum(axis=1) < _FEW_EVENTS).any() or self._reference_is_rare(columns):
                return True
        return False

    @staticmethod
    def _reference_is_rare(columns: Array) -> bool:
        indicators = columns[((columns == 0) | (columns == 1)).all(axis=1)]
        exclusive = len(indicators) > 1 and indicators.sum(axis=0).max() <= 1
        return bool(exclusive and np.count_nonzero(~indicators.any(axis=0)) < _FEW_EVENTS)

    def _score(self) -> float:
        """The score test at the smaller model, with the larger of two variances.

        The rows' own shares give one that holds under any weights and clusters, but vanishes
        where a category has no event. The information, scaled for the design, does not.
        """
        model, masses = self.model, self.model.masses
        (likelihood,) = model.family.likelihoods
        added, others, beta = self._null_fit()
        information = likelihood.derivatives(masses, beta[None], np.arange(1))[2][0]
        root = sandwich.inverse_root(others @ information @ others.T)
        efficient = added - added @ information @ others.T @ root @ root.T @ others
        residuals = likelihood.score_residuals(masses, beta)
        shares = efficient @ residuals
        score, expected = shares.sum(axis=1), efficient @ information @ efficient.T
        terms = sandwich.jackknifed(masses, shares, model.family.basis, power=0.5)
        observed = terms @ terms.T
        if masses.cohort.weighted or masses.cohort.clusters is not None:
            expected *= self._design_effect()
        else:
            # Halfway between the two, the test of a rare category behaves as a likelihood ratio.
            observed = (observed + expected) / 2
        statistics = [
            np.square(sandwich.inverse_root(variance).T @ score).sum()
            for variance in (observed, expected)
        ]
        return float(min(statistics))

    def _design_effect(self) -> float:
        """How much the weights enlarge a score's variance. The rarest outcome carries most."""
        masses, cohort = self.model.masses, self.model.masses.cohort
        weights, rarest = masses.w[0], cohort.codes == EVENT
        if cohort.kind != "survival":
            rarest = cohort.codes == np.bincount(cohort.codes, weights).argmin()
        return float(weights[rarest] @ weights[rarest] / weights[rarest].sum())

    def _null_fit(self) -> tuple[Array, Array, Array]:
        """The added and the other directions among all coefficients, and the maximum of the same
        likelihood with no effect along the added ones."""
        masses, (likelihood,) = self.model.masses, self.model.family.likelihoods
        null, count = likelihood.null(masses)[0], len(self.directions)
        added, origin = np.zeros((len(self.effect), len(null))), np.zeros(len(null))
        for outcome, (_, place) in enumerate(likelihood.slopes):
            added[outcome * count : (outcome + 1) * count, place] = self.directions
            origin[place] = self._shift
        others = np.linalg.eigh(added.T @ added)[1][:, : len(null) - len(added)].T

        def derivatives(free: Array, resamples: Array) -> tuple[Array, Array, Array]:
            beta = origin + free @ others
            value, score, information = likelihood.derivatives(masses, beta, resamples)
            return value, score @ others.T, others @ information @ others.T

        fit = maximise(derivatives, (others @ null)[None], np.abs(others) @ likelihood.reach, EXACT)
        return added, others, origin + fit.coefficients[0] @ others
