"""The markers that panels chose, and how often the folds chose the same."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from riskgain.models.panel.regression import PanelTraining
from riskgain.models.specification import Training
from riskgain.records import Table
from riskgain.records.record import Cell

_SELECTION = ["model", "marker", "chosen", "share", "coefficient_per_sd"]
_PANELS = [
    *("model", "kind", "candidates", "chosen", "alpha", "penalty", "tuned"),
    *("folds", "fewest", "most"),
]


def selection_tables(trainings: Mapping[str, Training]) -> list[Table]:
    """`selection` has a row for each marker that any fit chose, and `panels` for each model."""
    panels = {name: own for name, own in trainings.items() if isinstance(own, PanelTraining)}
    if not panels:
        return []
    markers = [[name, *row] for name, own in panels.items() for row in _markers(own)]
    return [
        Table("selection", _SELECTION, markers),
        Table("panels", _PANELS, [[name, *_summary(own)] for name, own in panels.items()]),
    ]


def unchosen(trainings: Iterable[Training]) -> set[str]:
    """The columns that a panel was offered, and that no model's final fit reads."""
    offered, read = set[str](), set[str]()
    for own in trainings:
        offered.update(own.specification.predictors)
        read.update(
            own.fit.coding.columns
            if isinstance(own, PanelTraining)
            else own.specification.predictors
        )
    return offered - read


def _markers(training: PanelTraining) -> Iterator[list[Cell]]:
    folds, chosen = training.chosen_in_folds, set(training.chosen)
    counts = Counter(marker for fold in folds for marker in fold)
    coding = training.fit.coding
    by_column = {c.term: c.value * c.spread for c in training.coefficients() if c.value is not None}
    per_sd = {
        term: by_column.get(coding.names[columns[0]])
        for term, columns in coding.terms.items()
        if len(columns) == 1
    }

    def place(marker: str) -> tuple[bool, int, float]:
        return marker not in chosen, -counts[marker], -abs(per_sd.get(marker) or 0)

    for marker in sorted(dict.fromkeys([*training.chosen, *counts]), key=place):
        share = counts[marker] / len(folds) if folds else None
        yield [marker, marker in chosen, share, per_sd.get(marker)]


def _summary(training: PanelTraining) -> list[Cell]:
    term, sizes = training.specification.term, list(map(len, training.chosen_in_folds))
    shrinks = term.kind != "best"
    return [
        term.kind,
        len(training.candidates),
        len(training.chosen),
        term.alpha if shrinks else None,
        training.penalty,
        shrinks and term.penalty is None,
        len(sizes),
        min(sizes, default=None),
        max(sizes, default=None),
    ]
