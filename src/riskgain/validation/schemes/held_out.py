"""Training every model again without some patients, and predicting those."""

from collections.abc import Mapping, Sequence

from riskgain.cohort.patients import Patients
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.workers import spread_over_workers
from riskgain.measures.views import Predictions
from riskgain.models.imputation.sets import ChainedSets
from riskgain.models.specification import Training
from riskgain.numerics.jit import Array


def predict_held_out(
    trainings: Mapping[str, Training],
    patients: Patients,
    held_out: Sequence[Array],
    plan: Resampling,
    label: str,
) -> dict[str, list[Predictions]]:
    """For each model, its predictions for each set of places, learned from all the others."""
    sets = patients.imputed if isinstance(patients.imputed, ChainedSets) else None
    learning = {
        name: own
        for name, own in trainings.items()
        if own.specification.learns or (sets and sets.vary_in(own.specification.columns))
    }
    answers = list(
        spread_over_workers(
            _predict,
            (learning, patients),
            held_out,
            len(held_out),
            plan.n_jobs,
            label if plan.progress else None,
        )
    )
    for name, training in learning.items():
        training.chosen_in_folds = [answer[name][1] for answer in answers]
    return {
        name: [answer[name][0] for answer in answers]
        if name in learning
        else [training.predictions.take(places) for places in held_out]
        for name, training in trainings.items()
    }


def _predict(
    shared: tuple[Mapping[str, Training], Patients], places: Array
) -> dict[str, tuple[Predictions, Sequence[str]]]:
    trainings, patients = shared
    if isinstance(patients.imputed, ChainedSets):
        weights = patients.masses.w[0].copy()
        weights[places] = 0
        patients = patients.with_rows(patients.imputed.by_rule(weights))
    others, rows = patients.without(places), patients.rows.subset(places)
    retrained = ((name, own.retrain(others)) for name, own in trainings.items())
    return {name: (own.fit.predict(rows), own.chosen) for name, own in retrained}
