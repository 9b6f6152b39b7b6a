"""What picking a screen's best marker gains, with the picking repeated in each fold."""

from collections.abc import Sequence
from dataclasses import replace

from riskgain.formulas.formula import PanelTerm
from riskgain.models.panel.candidates import label_of
from riskgain.models.panel.regression import PanelRegression
from riskgain.models.regression import Regression
from riskgain.records import Table
from riskgain.results.markers import BASE, best_marker_table
from riskgain.results.rows import estimates
from riskgain.studies.markers.comparisons import HELD_OUT
from riskgain.studies.markers.listing import Marker
from riskgain.studies.markers.one_marker import Screen
from riskgain.studies.setup.datasets import dataset_of, scheme_for
from riskgain.studies.setup.incomplete import Incomplete
from riskgain.studies.setup.inputs import Data
from riskgain.studies.setup.repeated_rows import with_copies_together
from riskgain.validation.evaluation import Question, evaluate

_BEST = "best marker"
# The most markers' values to hold at once.
_CELLS = 50_000_000


def best_marker(
    screen: Screen, data: Data, ranked: Sequence[Marker], incomplete: Incomplete | None
) -> tuple[Table, list[str]]:
    """The values of `compare` for the base against the base with `best(1, ...)` of the markers,
    and any notes on them."""
    plan, base = replace(screen.question.plan, count=0), Regression(BASE, screen.formula)
    others = {own.name: data.formula(own.source) for own in ranked if not own.appended}

    def label(marker: Marker) -> str:
        return marker.source if marker.appended else label_of(others[marker.name])

    def best_of(markers: Sequence[Marker]) -> PanelRegression:
        columns = list(dict.fromkeys(own.source for own in markers if own.appended))
        formulas = [others[own.name] for own in markers if not own.appended]
        term = PanelTerm("best", "the screen", 1, 1.0, None, columns, formulas)
        return PanelRegression(_BEST, screen.formula, data.table.column, plan.seed, term)

    models = [base, best_of(ranked)]
    dataset = dataset_of(data, screen.design, models, incomplete)
    dataset = with_copies_together(data, dataset, models)
    scheme = scheme_for(models, dataset, None, None, None)

    def winners(markers: Sequence[Marker]) -> list[Marker]:
        training = scheme.train(best_of(markers), dataset.patients, None)
        scheme.judge({_BEST: training}, dataset.patients, plan)
        labels = {own for fold in training.chosen_in_folds for own in fold}
        return [marker for marker in markers if label(marker) in labels]

    # A fold's best of all is the best of its own winners from each part of the markers.
    finalists, size = list(ranked), max(_CELLS // len(dataset.patients), 100)
    if len(ranked) > size:
        parts = (ranked[start : start + size] for start in range(0, len(ranked), size))
        finalists = [marker for part in parts for marker in winners(part)]
    level = screen.question.level
    question = Question([(_BEST, BASE)], HELD_OUT, plan, level, with_cuts=False, with_curves=False)
    evaluation = evaluate([base, best_of(finalists)], scheme, dataset, question)
    rows = [row for finding in evaluation.inference.findings.values() for row in estimates(finding)]
    folds = evaluation.trainings[_BEST].chosen_in_folds
    share = sum(label(ranked[0]) in fold for fold in folds) / len(folds)
    caveat = "They were kept together only in picking the best: each marker's test counts them all."
    return best_marker_table(rows, ranked[0].name, share), [f"{n} {caveat}" for n in dataset.notes]
