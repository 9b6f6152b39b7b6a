"""What to evaluate: which measures of which models, on which rows; and one block of resamples."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.measures.declare import HORIZON, Measure
from riskgain.measures.views import Nesting, Options, Pair, Predictions, View
from riskgain.models.specification import Refit
from riskgain.numerics.jit import Array


@dataclass(frozen=True)
class Model:
    """A model's predictions on the sample; and, if it was fitted there, how to fit it again."""

    predictions: Predictions
    refit: Callable[[Masses], Refit] | None = None
    fitted_here: bool = False
    #: If `predictions` are held out, those of the fit on all rows, where the two can be compared.
    on_all_rows: Predictions | None = None


@dataclass(frozen=True)
class Contrast:
    """A model against its reference, and which tests of their differences are valid."""

    model: str
    reference: str
    nesting: Nesting | None = None
    #: Why no difference gets a p-value, if none does.
    untested: str | None = None
    #: The risks are known to be held out, so the NRI family and the IDI may be tested too.
    held_out: bool = True
    #: The model has more terms than the reference that it is nested with.
    larger: bool = True
    #: Either model was fitted in this study.
    fitted: bool = False
    #: One was calibrated to these patients and the other was not, which says nothing of its worth.
    calibration_differs: bool = False
    #: The recalibrated model against which the verdict is given instead.
    judged_by: str | None = None


@dataclass(frozen=True, eq=False)
class Panel:
    """All rows or a subgroup, at one horizon. `rows` are its places in the whole cohort."""

    masses: Masses
    rows: Array | None = None
    subgroup: str | None = None
    #: Why nothing can be estimated in it, if so.
    unusable: str | None = None


class Slot(NamedTuple):
    """One measure of one model or pair, in one panel."""

    panel: Panel
    measure: Measure
    model: str
    reference: str | None = None


class Subjects:
    """The views and pairs of one panel under one block of masses."""

    def __init__(self, views: dict[str, View], analysis: "Analysis") -> None:
        self.views, self.pairs = views, {}
        for contrast in analysis.contrasts:
            names = contrast.model, contrast.reference
            supplied = not analysis.is_refitted(*names)
            for model, reference in (names, names[::-1]):
                pair = Pair(views[model], views[reference], contrast.nesting, supplied)
                self.pairs[model, reference] = pair

    def reusing(self, other: "Subjects") -> "Subjects":
        """Take over what the other's pairs have worked out about the same predictions."""
        for names, pair in self.pairs.items():
            known = other.pairs[names].change
            if (known.new, known.old) == (pair.change.new, pair.change.old):
                pair.change = known
        return self

    def of(self, model: str, reference: str | None) -> View | Pair:
        return self.views[model] if reference is None else self.pairs[model, reference]


class Analysis:
    """Models and contrasts, prepared once. The first panel is all rows, at the last horizon."""

    def __init__(
        self,
        models: Mapping[str, Model],
        contrasts: Sequence[Contrast],
        panels: Sequence[Panel],
        options: Options,
    ) -> None:
        self.models, self.contrasts, self.panels, self.options = models, contrasts, panels, options
        self.masses = panels[0].masses
        self.subjects = {
            panel: Subjects(
                {
                    name: View(
                        self.within(panel, model.predictions),
                        panel.masses,
                        options,
                        model.fitted_here,
                    )
                    for name, model in models.items()
                },
                self,
            )
            for panel in panels
            if not panel.unusable
        }

    def with_models(self, models: Mapping[str, Model]) -> "Analysis":
        """The same panels and cuts, for other predictions of the same models."""
        return Analysis(models, self.contrasts, self.panels, self.options)

    def within(self, panel: Panel, predictions: Predictions) -> Predictions:
        """Predictions for all rows at the last horizon, as those of a panel."""
        horizon = panel.masses.cohort.horizon
        if horizon is not None and horizon != self.masses.cohort.horizon:
            predictions = predictions.earlier(horizon)
        return predictions.take(panel.rows)

    @property
    def whole(self) -> Subjects:
        return self.subjects[self.panels[0]]

    def subject(self, slot: Slot) -> View | Pair:
        """The slot's view or pair on the sample itself."""
        return self.subjects[slot.panel].of(slot.model, slot.reference)

    def candidates(self, measure: Measure) -> Iterator[tuple[str, str | None]]:
        """The models or pairs that a measure could be asked of."""
        if not measure.pair:
            yield from ((name, None) for name in self.models)
            return
        for contrast in self.contrasts:
            if measure.both_ways:
                yield contrast.reference, contrast.model
            yield contrast.model, contrast.reference

    def is_refitted(self, *names: str | None) -> bool:
        return any(name is not None and self.models[name].refit for name in names)

    def is_optimistic(self, slot: Slot) -> bool:
        """Whether the value gains from choices that were made on these rows."""
        tuned = slot.measure.tuned and not self.options.cuts
        estimate = slot.measure.kind in ("estimate", "curve")
        return estimate and (tuned or self.is_refitted(slot.model, slot.reference))

    def deviations(
        self,
        masses: Masses,
        apparent: Mapping[Slot, Array],
        refits: Mapping[str, Refit] | None = None,
    ) -> tuple[list[Array], Counter[tuple[str, str]]]:
        """For each slot, its value on each resample minus that of the same fit on the sample;
        and, if it follows the coefficients, minus its apparent value: (1 or 2, block, points)."""
        if refits is None:
            refits = {name: own.refit(masses) for name, own in self.models.items() if own.refit}
        found, current = [], None
        for slot, value in apparent.items():
            if slot.panel is not current:
                current = slot.panel
                resampled, original = self._resampled(current, masses, refits)
            names, measure = (slot.model, slot.reference), slot.measure
            baselines = [measure.values(original.of(*names)) if self.is_optimistic(slot) else value]
            if measure.follows_coefficients:
                baselines.append(value)
            on_resample = measure.values(resampled.of(*names))
            deviation = np.array([on_resample - baseline for baseline in baselines])
            for name in refits.keys() & set(names):
                deviation[:, refits[name].failed] = np.nan
            if HORIZON in measure.needs:
                deviation[:, resampled.of(*names).masses.short_of_horizon] = np.nan
            found.append(deviation)
        troubles = Counter(
            {
                (name, trouble): int(getattr(refit, trouble).sum())
                for name, refit in refits.items()
                for trouble in ("failed", "separated", "singular")
            }
        )
        return found, troubles

    def _resampled(
        self, panel: Panel, masses: Masses, refits: Mapping[str, Refit]
    ) -> tuple[Subjects, Subjects]:
        """Each resample's models, judged on the resample and on the sample."""
        if panel is not self.panels[0]:
            masses = masses.restricted(panel.masses.cohort, panel.rows)
        resampled, original = {}, {}
        for name, sample in self.subjects[panel].views.items():
            refit = refits.get(name)
            predictions = self.within(panel, refit.predictions) if refit else sample.predictions
            resampled[name] = view = View(predictions, masses, self.options, sample=sample)
            if refit and refit.on_sample:
                predictions = self.within(panel, refit.on_sample)
            original[name] = View(predictions, panel.masses, self.options, False, sample, view)
        on_resample = Subjects(resampled, self).reusing(self.subjects[panel])
        return on_resample, Subjects(original, self).reusing(on_resample)
