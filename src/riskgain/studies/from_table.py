"""`from_table`: what follows from a paper's reclassification table?"""

from dataclasses import replace

import numpy as np

from riskgain.cohort import checks
from riskgain.errors import InputError, check_limit
from riskgain.records import Estimate, Table
from riskgain.results.result import Result
from riskgain.studies import inputs
from riskgain.studies.compare import compare
from riskgain.tables.counts import read_counts
from riskgain.typing import Counts, Numbers, Origin
from riskgain.validation import thresholds


def from_table(
    events: Counts,
    nonevents: Counts,
    *,
    cuts: Numbers | None = None,
    origin: Origin | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Result:
    """The NRI, ARI and changes in sensitivity, specificity and net benefit, from counts alone.

    Args:
        events: The counts of patients with the event: a row for each of the old model's categories
            and a column for each of the new model's, lowest risk first. A list of rows, text such
            as "10,2; 3,40", or a file.
        nonevents: The same for patients without it.
        cuts: The risks between the categories, which net benefit needs.
        origin: "held-out" if the models never saw these patients, else "fitted-here".
        bootstrap: The resamples for the clinical NRI's interval; 1,000 by default.
        level: The intervals' level.
        seed: Fixes the resamples.
        n_jobs: The number of workers.

    Returns:
        A result whose model is `new` and whose reference is `old`.

    >>> round(from_table([[10, 6], [2, 32]], [[150, 10], [20, 20]]).get("nri").estimate, 2)
    0.13
    """
    (with_event, first), (without, second) = (
        read_counts("events", events),
        read_counts("non-events", nonevents),
    )
    size = len(with_event)
    if len(without) != size:
        raise InputError(
            f"The events table has {size} categories and the non-events table {len(without)}. They "
            "must agree."
        )
    for name, table in (("events", with_event), ("non-events", without)):
        if not table.any():
            raise InputError(
                f"Every count of the {name} table is 0. Check that it was typed in full."
            )
    counts = np.stack([without, with_event])
    check_limit("rows", int(counts.sum()), "Check the counts.")
    given = None if cuts is None else thresholds.fixed_cuts(cuts)
    if given and len(given) != size - 1:
        raise InputError(f"{size} categories have {size - 1} cuts, but {len(given)} were given.")
    if given and list(given) != checks.numbers("cuts", cuts):
        raise InputError(
            "Give the cuts, and the tables' categories, from the lowest risk to the highest."
        )

    # One row for each patient, with a risk inside their category, gives exactly these tables.
    edges = given or tuple(np.arange(1, size) / size)
    middles = np.convolve([0, *edges, 1], [0.5, 0.5], mode="valid")
    outcome, old, new = (
        np.repeat(index.ravel(), counts.ravel()) for index in np.indices(counts.shape)
    )
    measures = ["nri", "ari", "reclassified", "sensitivity", "specificity"]
    measures += ["nri_clinical", "nri_clinical_crude"] * (size > 2) + ["net_benefit"] * bool(given)
    record = compare(
        {"event": outcome, "old": middles[old], "new": middles[new]},
        "event",
        risks=["old", "new"],
        cuts=edges,
        measures=measures,
        origin=origin or "held-out",
        bootstrap=bootstrap,
        level=level,
        seed=seed,
        n_jobs=n_jobs,
    ).record

    def as_published(row: Estimate) -> Estimate:
        if origin is None and record.measures[row.measure].family == "reclassification":
            row = replace(row, statistic=None, p_value=None)
        if given or row.at is None:
            return row
        boundary = edges.index(row.at) + 1
        return replace(row, at=None, group=f"categories {boundary} | {boundary + 1}")

    kept = ("bootstrap", "level", "seed", "validation")
    settings = {
        "events": with_event,
        "nonevents": without,
        "cuts": given,
        "cuts_from": given and "user",
        "origin": origin,
    }
    settings |= {name: record.settings[name] for name in kept} | (
        {} if origin else {"validation": "assumed held-out"}
    )
    notes = record.notes + [_ASSUMED] * (origin is None)
    published = replace(
        record,
        study="from_table",
        rows=[as_published(row) for row in record.rows],
        settings=inputs.described(settings),
        tables=[_counts_only(record.tables[0], size, bool(given))],
        curves=[],
        notes=notes,
    )
    return Result(published, [path for path in (first, second) if path])


_ASSUMED = (
    "The intervals assume that the models never saw these patients; say so with "
    "origin='held-out' (--origin) to get p-values for the NRI."
)


def _counts_only(table: Table, size: int, labelled: bool) -> Table:
    """The table without the risks that stood in for the paper's."""
    cells = table.dicts()
    for place, cell in enumerate(cells):
        cell["reference_risk"] = cell["model_risk"] = None
        if not labelled:
            cell["reference_category"], cell["model_category"] = (
                str(i + 1) for i in divmod(place, size)
            )
    return replace(table, rows=[list(cell.values()) for cell in cells])
