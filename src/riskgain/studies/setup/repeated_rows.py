"""Patients who would be judged by a model that learned from them: copies, and shared test rows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.cohort.copies import Profiles, multiples, originals
from riskgain.cohort.patients import Patients
from riskgain.errors import InputError
from riskgain.measures.discrimination import area, area_influence
from riskgain.measures.views import View
from riskgain.models.specification import Specification
from riskgain.models.supplied import SuppliedColumn
from riskgain.numerics.jit import Array
from riskgain.numerics.ranks import dense_ranks
from riskgain.studies.setup.inputs import Data
from riskgain.studies.setup.learner_columns import numbers_rows
from riskgain.validation.dataset import Dataset
from riskgain.validation.schemes.external import Overlap

# Rows that agree in this many columns agree in the rest.
_MOST_COLUMNS = 200
# A smaller fall in the AUC is usual from one population to another.
_FLATTERED = 0.05

Sample = tuple[Data, Patients]


def with_copies_together(data: Data, dataset: Dataset, models: Sequence[Specification]) -> Dataset:
    """Copies of a row become one cluster, so that they share a fold and count as one patient."""
    patients, cohort = dataset.patients, dataset.patients.cohort
    samples, outcomes = [(data, patients)], _outcomes([cohort])
    links = []
    for profiles in _profiles(samples, models):
        links += [originals(profiles, outcomes), multiples(profiles, outcomes, cohort.codes)]
    rows = np.arange(len(cohort))
    if not (copies := np.count_nonzero(np.any([link != rows for link in links], axis=0))):
        return dataset
    if cohort.clusters is not None:
        links.append(np.unique(cohort.clusters, return_index=True)[1][cohort.clusters])
    units = _joined(links)
    if units.max() + 1 == cohort.units:
        return dataset
    note = (
        f"{copies:,} rows are copies of others. Each was kept in the fold of its original, and "
        "intervals count them as one patient. If they were added to balance the classes, take "
        "them out: they also distort the risks."
    )
    return replace(with_clusters(dataset, units), notes=[note])


def with_clusters(dataset: Dataset, clusters: Array) -> Dataset:
    """The same patients in other clusters, which are numbered from 0 without gaps."""
    patients = dataset.patients
    cohort = replace(patients.cohort, clusters=clusters)
    return replace(
        dataset,
        selection=replace(dataset.selection, cohort=cohort),
        patients=Patients(cohort, patients.rows, patients.imputed),
    )


def _joined(links: list[Array]) -> Array:
    """Each row's group, where every link joins each row to another."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size, ends = len(links[0]), np.concatenate(links)
    graph = coo_array((np.ones(len(ends)), (np.arange(len(ends)) % size, ends)), (size, size))
    return dense_ranks(connected_components(graph, directed=False)[1])


def overlap_of(training: Sample, judged: Sample, models: Sequence[Specification]) -> Overlap | None:
    """What the test data share with the training data, if anything."""
    trained, size = len(training[1]), len(judged[1])
    outcomes = _outcomes([training[1].cohort, judged[1].cohort])
    shared = np.zeros(size, bool)
    for profiles in _profiles([training, judged], models):
        rows = profiles.codes * (int(outcomes.max()) + 1) + outcomes
        if np.array_equal(np.sort(rows[:trained]), np.sort(rows[trained:])):
            return Overlap(size, size)
        own, tested = profiles.codes[:trained], profiles.codes[trained:]
        in_both = np.zeros(profiles.codes.max() + 1, bool)
        in_both[np.intersect1d(own, tested)] = True
        shared |= profiles.copied(outcomes, among=in_both)[tested]
    if shared.any():
        return Overlap(size, int(shared.sum()))
    for role in ("cluster", "matched"):
        if role in judged[0].roles:
            known, ids = (_ids(sample, role) for sample in (training, judged))
            if count := len(known & ids):
                return Overlap(size, 0, count, judged[0].roles[role])
    return None


def trained_on(
    models: Sequence[Specification],
    training: Patients,
    judged: Patients,
    has_column: Callable[[str], bool],
) -> list[str]:
    """The columns of supplied models that seem to have been fitted on the training rows.

    Recalibrated there, such a model would become overconfident, and any rival would gain.
    """
    found = []
    for model in (own for own in models if isinstance(own, SuppliedColumn) and own.is_risk):
        if has_column(model.columns[0]) and _ranks_far_better(model, training, judged):
            found += model.columns
            note = (
                f"{model.name!r} ranks the training rows far better than the test rows, as if it "
                "had been fitted on them."
            )
            model.notes = [*model.notes, note]
    return found


def _ranks_far_better(model: SuppliedColumn, training: Patients, judged: Patients) -> bool:
    areas, variance = [], 0.0
    for patients in (training, judged):
        view = View(model.predict(patients.rows), patients.masses)
        areas.append(float(area(view)[0]))
        variance += float(np.square(patients.masses.by_unit(area_influence(view))).sum())
    return bool(areas[0] - areas[1] > max(_FLATTERED, 3 * variance**0.5))


def _ids(sample: Sample, role: str) -> set[str]:
    data, patients = sample
    levels = data.column(data.roles[role]).identifiers()
    return {levels.labels[code] for code in np.unique(patients.rows.take(levels.codes))}


def _outcomes(cohorts: Sequence[Cohort]) -> Array:
    """A number for each row's outcome, with its time if it has one."""
    codes = np.concatenate([cohort.codes for cohort in cohorts]).astype(np.int64)
    times = [cohort.time for cohort in cohorts if cohort.time is not None]
    if not times:
        return codes
    return dense_ranks(np.concatenate(times).astype(np.float32)).astype(np.int64) * 3 + codes


def _profiles(samples: Sequence[Sample], models: Sequence[Specification]) -> Iterator[Profiles]:
    """The rows by the models' predictors; and by every column, which tells coarse rows apart."""
    data, size = samples[0][0], sum(len(patients) for _, patients in samples)
    used = list(dict.fromkeys(name for m in models if m.learns for name in m.predictors))
    by_predictors = Profiles.of(_columns(samples, used[:_MOST_COLUMNS]), size)
    yield by_predictors
    if by_predictors.codes.max() == size - 1:
        return
    taken = {*used, *data.names_of()}
    others = [name for name in data.table.names if name not in taken]
    if others and len(used) < _MOST_COLUMNS:
        yield Profiles.of(_columns(samples, [*used, *others][:_MOST_COLUMNS]), size)


def _columns(samples: Sequence[Sample], names: Sequence[str]) -> Iterator[Array]:
    """The values of the columns that all the samples have. A copy may have a new row number."""
    for name in names:
        with suppress(InputError):
            columns = [data.table.glance(name) for data, _ in samples]
            if numbers_rows(columns[0]):
                continue
            coded = columns[0].is_categorical()
            values = (own.levels().codes if coded else own.numbers() for own in columns)
            pairs = zip(samples, values, strict=True)
            yield np.concatenate([patients.rows.take(own) for (_, patients), own in pairs])
