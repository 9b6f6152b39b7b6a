"""The rows and the record of a screen of markers."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from riskgain.inference import intervals
from riskgain.inference.bootstrap import Resampling
from riskgain.measures import catalogue
from riskgain.models.regression import RegressionTraining
from riskgain.records import Estimate, MeasureInfo, Record, Sample, Table, Validation
from riskgain.records.parts import Part
from riskgain.results import coefficients
from riskgain.results.rows import describe
from riskgain.results.sample import describe_sample
from riskgain.validation.dataset import Dataset
from riskgain.validation.schemes.optimism import OptimismBootstrap

#: Each marker's rows, by its name.
Found = Mapping[str, list[Estimate]]

BASE, FULL = "base", "full model"
_TESTS = ("lr_test", "wald_test")
_RATIOS = {
    f"{kind}_ratio{suffix}": MeasureInfo(
        f"{kind.capitalize()} ratio{label}",
        f"The factor on the {kind} of the event, for each {unit} of the marker.",
        "association",
        "estimate",
    )
    for kind in ("odds", "hazard")
    for suffix, label, unit in (("", "", "unit"), ("_per_sd", " per SD", "standard deviation"))
}
_DIFFERENCE = ["n", "estimate", "se", "lower", "upper", "p_value"]
_DIFFERENCE_COLUMNS = ["n", "difference", "se", "lower", "upper", "p_value"]


def is_performance(row: Estimate) -> bool:
    """Whether a row judges a marker's model, and is not its test or its ratio."""
    return row.measure not in _TESTS and row.measure not in _RATIOS


def with_note(row: Estimate, *notes: str) -> Estimate:
    return replace(row, note=" ".join(filter(None, [row.note, *notes])) or None)


def marker_rows(found: Iterable[Estimate], has_base: bool) -> list[Estimate]:
    """Of a marker's comparison with the base, or with no predictor, the rows that it keeps."""
    own = [row for row in found if row.model != BASE]
    if has_base:
        return own
    kept = (row for row in own if row.reference is None or row.measure in _TESTS)
    return [replace(row, reference=None) for row in kept]


def ratios(
    training: RegressionTraining, base: RegressionTraining, test: Estimate, level: float
) -> Iterator[Estimate]:
    """The odds or hazard ratios of the terms that a marker adds."""
    name, every = training.specification.name, training.coefficients()
    measure = "hazard_ratio" if training.patients.cohort.kind == "survival" else "odds_ratio"
    known = base.model.matrix.names
    added = [c for c in every if c.outcome == every[0].outcome and c.term not in known]
    for term, _, value, se, spread, df in added:
        row = Estimate(
            measure,
            name,
            horizon=test.horizon,
            group=term if len(added) > 1 or term != name else None,
            n=test.n,
            events=test.events,
            method="Wald",
            note=coefficients.NO_INTERVAL if np.isnan(df) else None,
        )
        if value is None or se is None:
            yield replace(row, note=coefficients.SEPARATES)
            continue
        units = {"": 1.0, "_per_sd": spread} if len(added) == 1 else {"": 1.0}
        for suffix, unit in units.items():
            ratio, low, high, _ = coefficients.exponentiated(value * unit, se * unit, level, df)
            own = replace(row, measure=measure + suffix, lower=low, upper=high)
            yield replace(own, estimate=ratio, apparent=ratio)


def ranked(found: Found, test: str) -> dict[str, list[Estimate]]:
    """With q-values, in order of the evidence that each adds anything; the full model last.

    A gain would not do: on few rows it is mostly chance, and a marker that separates has none.
    """
    tests = {name: next(r for r in rows if r.measure == test) for name, rows in found.items()}
    tested = [name for name, row in tests.items() if row.p_value is not None and name != FULL]
    p_values = np.array([tests[name].p_value for name in tested], float)
    adjusted = intervals.step_adjusted(p_values, false_discovery=True).tolist()
    q_values = dict(zip(tested, adjusted, strict=True))

    def place(name: str) -> tuple[bool, float]:
        row = tests[name]
        if row.p_value is None or row.statistic is None or row.df is None:
            return name == FULL, np.inf
        return name == FULL, intervals.log_p_value(row.p_value, row.statistic, row.df)

    return {
        name: [
            replace(r, q_value=q_values.get(name)) if r is tests[name] else r for r in found[name]
        ]
        for name in sorted(found, key=place)
    }


def with_resampled(screened: Found, resampled: Found, selected: bool) -> dict[str, list[Estimate]]:
    """The screen's tests and ratios, with the resampled performance of those that have it."""
    chosen = f"Selected as a leader of {len(screened):,} markers, and so flattered."
    merged = {}
    for name, rows in screened.items():
        judged = list(filter(is_performance, resampled.get(name, [])))
        if judged:
            notes = [chosen] if selected and name != FULL else []
        else:
            judged = list(filter(is_performance, rows))
            failures = [row.note for row in resampled.get(name, []) if row.note]
            notes = ["Apparent: it was not resampled.", *failures]
        kept = [row for row in rows if not is_performance(row)]
        merged[name] = [*kept, *(with_note(row, *notes) for row in judged)]
    return merged


def _differences(rows: Iterable[Estimate], *labels: str) -> list[list[Any]]:
    return [[getattr(r, name) for name in (*labels, *_DIFFERENCE)] for r in rows if r.reference]


def pairs_table(rows: Iterable[Estimate]) -> Table:
    """The differences between markers."""
    labels = ["measure", "model", "reference"]
    return Table("marker_comparisons", labels + _DIFFERENCE_COLUMNS, _differences(rows, *labels))


def replication_table(records: Iterable[Record]) -> Table:
    """Each leader's gain over the base in the test data."""
    rows = [
        [*row, record.settings["validation"]]
        for record in records
        for row in _differences(record.rows, "measure", "model")
    ]
    return Table("replication", ["measure", "model", *_DIFFERENCE_COLUMNS, "validation"], rows)


def best_marker_table(rows: Iterable[Estimate], leader: str, share: float) -> Table:
    """The cross-validated gain of picking the best. `share` of the folds picked the `leader`."""
    found = [[*row, leader, share] for row in _differences(rows, "measure")]
    return Table("best_marker", ["measure", *_DIFFERENCE_COLUMNS, "leader", "share"], found)


def screened_sample(dataset: Dataset) -> Sample:
    """The rows that the base can use."""
    patients = dataset.patients
    sample = describe_sample(dataset.design, dataset.selection, patients.masses)
    if not (dataset.design.automatic_censoring and patients.cohort.censored):
        return sample
    return replace(
        sample,
        censoring="Censoring was allowed for by inverse Kaplan–Meier weights, in strata for any "
        "marker whose predictions it depends on.",
    )


def screen_validation(plan: Resampling, selected: bool) -> Validation:
    """How far the markers' own values will hold."""
    described = OptimismBootstrap().describe(plan)
    if not selected:
        return described
    kind = "corrected for optimism, but still" if plan.count else "apparent, and"
    return replace(
        described, standing=f"The leaders' own values are {kind} flattered by their selection."
    )


def imputation_notes(found: Found) -> Iterator[str]:
    if count := sum(len({row.n for row in rows}) > 1 for rows in found.values()):
        yield (
            f"For {count:,} of the markers, the resampled values are for all rows, with gaps "
            "imputed. Tests and ratios use each marker's complete rows."
        )


def descriptions(rows: Iterable[Estimate]) -> dict[str, MeasureInfo]:
    known = {
        measure.id_of(part): describe(measure, part)
        for measure in catalogue(False).values()
        if measure.kind != "curve"
        for part in (None, *Part)
    } | _RATIOS
    return {name: known[name] for name in dict.fromkeys(row.measure for row in rows)}
