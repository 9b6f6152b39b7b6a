"""The record of a power simulation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from riskgain.measures.sources import DELONG
from riskgain.planning.runner import SUMMARY
from riskgain.planning.size_search import FOUND
from riskgain.planning.trials import Tracked
from riskgain.records import MeasureInfo, Record, Table
from riskgain.results.rows import describe
from riskgain.results.sample import versions
from riskgain.validation import thresholds

#: The size of a scenario's studies, its settings by name, and what was found for it.
Line = tuple[int | None, Mapping[str, Any], Sequence[Any]]

_AS_THEY_ARE = (
    "Both models are fitted and judged on each study, and the classical tests are applied as they "
    "are: at an odds ratio of 1, the power is the test's true level."
)


def power_record(
    summaries: Sequence[Line],
    sizes: Sequence[Line],
    wanted: Mapping[str, Tracked],
    settings: dict[str, Any],
    default_cuts: bool,
) -> Record:
    """`summaries` are of each measure in each scenario, and `sizes` of any that were sought."""
    names = ["n", *(summaries or sizes)[0][1]]

    def table(kind: str, columns: list[str], lines: Sequence[Line]) -> Table:
        rows = [[n, *scenario.values(), *found] for n, scenario, found in lines]
        return Table(kind, names + columns, rows)

    tables = [table("power", ["measure", *SUMMARY], summaries)]
    if sizes:
        tables.append(table("sample_size", FOUND, sizes))
    unfitted = [entry["undefined"] for entry in tables[0].dicts() if entry["measure"] == "lr_test"]
    notes = []
    if (worst := max(unfitted, default=0)) > 0.05:
        notes.append(
            f"Up to {worst:.0%} of the studies could not be fitted; power is among the rest."
        )
    notes.append(_AS_THEY_ARE)
    if default_cuts:
        notes.append(thresholds.DEFAULT_CUTS)
    measures = {name: _info(item) for name, item in wanted.items()}
    return Record("power", [], settings, versions(), measures=measures, tables=tables, notes=notes)


def _info(item: Tracked) -> MeasureInfo:
    info = describe(item.measure)
    if item.of != "gain":
        whose = "reference" if item.of == "reference" else "new model"
        return replace(info, label=f"{info.label} ({whose})")
    if item.measure.id == "auc":
        meaning = "The new model's AUC minus the reference's, with DeLong's test."
        return replace(info, label="AUC gain (DeLong)", meaning=meaning, sources=[DELONG])
    return info
