"""`prognosis`: what does this marker value say about this patient?"""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.cohort import Masses
from riskgain.cohort.outcomes import Binary, Groups, Survival, as_outcome
from riskgain.errors import InputError, check_limit
from riskgain.inference import posteriors
from riskgain.measures import shapes
from riskgain.measures.views import Predictions, View
from riskgain.models.prognostic_marker import PrognosticMarker
from riskgain.numerics.jit import Array
from riskgain.records import Curve, Record
from riskgain.results.curves import curve
from riskgain.results.prognosis import MEASURES, prognosis_curves, prognosis_rows
from riskgain.results.result import Result
from riskgain.results.sample import describe_sample, versions
from riskgain.studies.setup import inputs
from riskgain.studies.setup.inputs import Data, Reading
from riskgain.typing import Code, ColumnLike, Numbers, TableLike


def prognosis(
    data: TableLike | None = None,
    outcome: ColumnLike | Binary | Groups | None = None,
    marker: ColumnLike | None = None,
    *,
    values: Code | Iterable[Code] | None = None,
    prevalence: Numbers | None = None,
    frequencies: Numbers | None = None,
    likelihood_ratios: Numbers | None = None,
    groups: Sequence[str] | None = None,
    level: float = 0.95,
    **reading: Unpack[Reading],
) -> Result:
    """Likelihood ratios and each group's probability, from data or from published figures.

    Args:
        data: A table or a file's path.
        outcome: `Groups`, or a binary outcome.
        marker: The marker's column. Categories, and numbers with up to six values, are counted;
            others are smoothed by multinomial regression on a spline.
        values: The patients' marker values, within the observed range.
        prevalence: Each group's share of the patient's population; by default the sample's. With
            two groups, the worse group's share will do.
        frequencies: Without data: how common the patient's finding is in each group.
        likelihood_ratios: Without data: its ratio in each later group against the first.
        groups: Without data: the groups' names.
        level: The intervals' level.
        **reading: `sheet`, `decimal`, `encoding`, `separator`, `missing` and `below_limit`.

    Returns:
        The `posterior` of each group and the `likelihood_ratio` of each pair, at each value.

    >>> result = prognosis(prevalence=[0.5, 0.3, 0.2], frequencies=[0.1, 0.2, 0.4])
    >>> round(19 * result.get("posterior", group=3).estimate, 9)
    8.0
    """
    level = checks.proportion("level", level)
    if data is None:
        _refuse("needs data", outcome=outcome, marker=marker, values=values, **reading)
        _refuse(
            "needs data, as published figures give no interval",
            level=None if level == 0.95 else level,
        )
        return _from_figures(prevalence, frequencies, likelihood_ratios, groups)
    _refuse(
        "is for published figures, without data",
        frequencies=frequencies,
        likelihood_ratios=likelihood_ratios,
        groups=groups,
    )
    if outcome is None or marker is None or isinstance(outcome, Survival):
        raise InputError(
            "With data, give the groups (or a binary outcome) and the marker's column."
        )
    if isinstance(values, Iterator | Set):
        values = list(values)
    table = Data(data, as_outcome(outcome), {}, [marker], reading)
    return _from_data(table, marker, values, prevalence, level, reading)


def _from_data(
    table: Data, marker: Any, values: Any, prevalence: Any, level: float, reading: Reading
) -> Result:
    design, column = table.design(None), table.fetch("marker", marker)
    if column.name in table.outcome_names:
        raise InputError(f"{column.name!r} is the outcome itself, and cannot predict it.")
    selection = design.select({column.name: column.missing()})
    cohort = selection.cohort
    labels = cohort.labels or sorted(
        design.coded.reading, key=lambda k: design.coded.reading[k] == "event"
    )
    sizes = cohort.class_sizes
    shares = sizes / sizes.sum() if prevalence is None else _prevalences(prevalence, len(labels))
    marked = PrognosticMarker(column, selection, len(labels))
    local = None if prevalence is None else shares

    def estimate(places: Array) -> tuple[Array, Array]:
        return posteriors.from_sample(marked.densities.at(places), sizes, local, level)

    asked = marked.locate(values)
    rows = [
        replace(row, model=name, at=at, n=len(cohort), method=marked.densities.method)
        for name, at, place in asked
        for row in prognosis_rows(*estimate(np.array([place])), labels)
    ]
    curves: list[Curve] = []
    if marked.grid is not None:
        axis, places = marked.grid
        curves += prognosis_curves(column.name, axis, *estimate(places), labels, shares)
        view = View(Predictions(marked.values[None], is_risk=False), Masses(cohort))
        for group, series in shapes.distributions(view).items():
            curves.append(curve("distribution", series, model=column.name, group=group))
    settings: dict[str, Any] = {
        "data": table.table.source,
        "outcome": table.outcome,
        "marker": inputs.column_label(marker),
        "values": values,
        "prevalence": None if prevalence is None else shares,
        "level": level,
        **reading,
    }
    own = "These are for a population like the sample; for another, give its prevalences."
    record = Record(
        "prognosis",
        rows,
        inputs.described(settings),
        versions(),
        describe_sample(design, selection, Masses(cohort)),
        measures=MEASURES,
        curves=curves,
        notes=[own, *table.table.notes] if prevalence is None else table.table.notes,
    )
    return Result(record, [table.table.path] if table.table.path else [])


def _prevalences(given: Any, count: int) -> Array:
    shares = checks.numbers("prevalence", given)
    if count == 2 and len(shares) == 1:
        shares = [1 - checks.proportion("prevalence", shares[0]), shares[0]]
    return checks.prevalences(shares, count)


def _from_figures(
    prevalence: Any, frequencies: Any, ratios: Any, groups: Sequence[str] | None
) -> Result:
    if prevalence is None or (frequencies is None) == (ratios is None):
        raise InputError(
            "Give data; or else prevalence= with either frequencies= or likelihood_ratios=."
        )
    count = max(2, len(checks.numbers("prevalence", prevalence)))
    check_limit("groups", count)
    shares, option = (
        _prevalences(prevalence, count),
        "frequencies" if ratios is None else "likelihood_ratios",
    )
    found = checks.numbers(option, frequencies if ratios is None else ratios)
    found = [1.0, *found] if ratios is not None and len(found) == count - 1 else found
    unnamed = ["no event", "event"] if count == 2 else range(1, count + 1)
    labels = [str(label) for label in (unnamed if groups is None else groups)]
    inputs.refuse_repeats("groups", labels)
    for what, given in ((option, found), ("groups", labels)):
        if len(given) != count:
            raise InputError(
                f"{what} has {len(given)} values for {count} groups. Give one for each."
            )
    if min(found) < 0 or not any(found):
        raise InputError(f"{option} must be 0 or more, and not all 0, but got {found}.")
    chances, pairwise = posteriors.from_figures(found, shares)
    rows = [
        replace(row, method="published figures")
        for row in prognosis_rows(chances, pairwise, labels)
    ]
    settings = inputs.described({"prevalence": shares, option: found, "groups": labels})
    notes = ["Published figures carry no sample sizes, so there are no intervals."]
    return Result(Record("prognosis", rows, settings, versions(), measures=MEASURES, notes=notes))


def _refuse(reason: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name}= {reason}. Leave it out.")
