"""Models that come fitted, and are used as they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from riskgain.cohort.patients import Rows
from riskgain.errors import InputError
from riskgain.measures.views import Predictions
from riskgain.models.learners.features import frame_of
from riskgain.models.learners.learner import listing
from riskgain.models.learners.libraries import Adapter
from riskgain.models.learners.running import CallGuard
from riskgain.models.learners.survival import at_horizons
from riskgain.models.specification import Fit
from riskgain.models.supplied import SuppliedColumn
from riskgain.numerics.jit import Array

#: How the description of such a model starts, by which a saved result knows it.
FITTED = "a fitted "


@dataclass(frozen=True)
class FittedObject(Fit):
    """The user's fitted model, with the table's columns that it takes."""

    adapter: Adapter
    guard: CallGuard
    columns: list[str]
    #: What the model calls those columns.
    known_as: list[str]

    @property
    def horizons(self) -> Sequence[float]:
        """The times of its risks, if it has a risk for each."""
        return self.adapter.horizons if self.adapter.timed and self.adapter.as_risk else ()

    def values(self, rows: Rows) -> Array:
        """Its predictions as (horizons or 1, rows); NaN in rows whose gaps it cannot take."""
        frame = frame_of(rows, self.columns).set_axis(self.known_as, axis=1)
        complete = frame.notna().all(axis=1).to_numpy()
        try:
            with self.guard.calling("predict", frame):
                values = np.asarray(self.adapter.values(frame), float)
            if values.shape[1:] != (len(frame),):
                raise InputError(f"The model {self.guard.name!r} must predict once for each row.")
        except InputError:
            if complete.all() or not complete.any():
                raise
            some = self.values(rows.subset(np.flatnonzero(complete)))
            values = np.full((len(some), len(frame)), np.nan)
            values[:, complete] = some
        return values

    def predict(self, rows: Rows) -> Predictions:
        return self.as_predictions(self.values(rows))

    def as_predictions(self, values: Sequence[Array] | Array) -> Predictions:
        if self.horizons:
            return at_horizons(dict(zip(self.horizons, values, strict=True)))
        return Predictions(values[0][None], self.adapter.as_risk)


class SuppliedModel(SuppliedColumn):
    """A fitted model. It predicts once, and `predicted` names the columns that then stand for it:
    one for each horizon."""

    def __init__(
        self, name: str, model: FittedObject, predicted: list[str], notes: list[str]
    ) -> None:
        kind = type(getattr(model.adapter, "inner", model.adapter.model)).__name__
        source = f"{FITTED}{kind} on {listing(model.columns)}"
        super().__init__(name, source, predicted[-1], model.adapter.as_risk)
        self.model, self.predicted, self.notes = model, predicted, notes

    def predict(self, rows: Rows) -> Predictions:
        return self.model.as_predictions([rows.numbers(name) for name in self.predicted])
