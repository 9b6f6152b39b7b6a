"""From a cohort and its models to an analysis: censoring, panels and cuts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from riskgain.cohort.censoring import stratify_by_dependence, unsupported_horizon
from riskgain.cohort.cohort import Cohort, Masses
from riskgain.cohort.selection import Design, Selection
from riskgain.errors import check_limit
from riskgain.inference.analysis import Analysis, Contrast, Model, Panel
from riskgain.measures.views import (
    NEGLIGIBLE,
    Options,
    Predictions,
    View,
    logits,
    ranking,
)
from riskgain.numerics.bands import FEWEST
from riskgain.numerics.jit import Array
from riskgain.numerics.ranks import rank
from riskgain.validation.thresholds import (
    decision_grid,
    settle_cuts,
)


@dataclass(frozen=True)
class Prepared:
    analysis: Analysis
    cuts_from: str | None
    #: The p-value for censoring that depends on the predictions, if that was tested.
    dependence: float | None


def prepare(
    design: Design,
    selection: Selection,
    models: Mapping[str, Model],
    contrasts: Sequence[Contrast],
    cuts: Any,
    options: Options,
    *,
    test_censoring: bool = True,
    with_cuts: bool = True,
    with_grid: bool = False,
) -> Prepared:
    """Settle everything that stays fixed over the resamples."""
    models = merge_identical(models)
    if selection.cohort.matched:
        models = {
            name: replace(model, predictions=replace(model.predictions, is_risk=False))
            for name, model in models.items()
        }
    automatic = test_censoring and design.automatic_censoring
    panels, dependence = _panels(design, selection, models if automatic else {})
    cuts_from = None
    if with_cuts:
        risks = [model.predictions for model in models.values() if model.predictions.is_risk]
        references = [models[c.reference].predictions for c in contrasts[:1]]
        first = next((p for p in [*references, *risks] if p.is_risk), None)
        settled, cuts_from = settle_cuts(cuts, panels[0].masses, first)
        check_limit("models × cuts", len(risks) * len(settled), "Use fewer models, or fewer cuts.")
        views = [View(predictions, panels[0].masses) for predictions in risks] if with_grid else []
        options = replace(
            options, cuts=settled, grid=decision_grid(views, settled) if views else ()
        )
    work = len(panels) * len(models) * max(len(options.cuts), 1)
    check_limit("subgroups × horizons × models × cuts", work, "Split the study into several calls.")
    return Prepared(Analysis(models, contrasts, panels, options), cuts_from, dependence)


def merge_identical(models: Mapping[str, Model]) -> dict[str, Model]:
    """Give models that differ only by rounding the same values, so that their ties agree too."""
    merged: dict[str, Model] = {}
    for name, model in models.items():
        own = model.predictions
        for other in (earlier.predictions for earlier in merged.values()):
            if own.is_risk == other.is_risk and own.probabilities is None and _same(own, other):
                model = replace(model, predictions=replace(own, values=other.values, cache={}))
                break
        merged[name] = model
    return merged


def _same(first: Predictions, second: Predictions) -> bool:
    a, b = first.values[0], second.values[0]
    if (np.abs(a[:64] - b[:64]) > NEGLIGIBLE).any():
        return False
    # A score may be in any unit, so small ones are judged against their own size.
    return bool(np.abs(a - b).max() <= NEGLIGIBLE * min(1, np.abs(a).max()))


def _panels(
    design: Design, selection: Selection, models: Mapping[str, Model]
) -> tuple[list[Panel], float | None]:
    panels: list[Panel] = []
    whole, dependence = selection.cohort, None
    earlier = [replace(whole, horizon=horizon) for horizon in design.horizons[:-1]]
    directions = _directions(models) if models and whole.censored else []
    for at_horizon in [whole, *earlier]:
        cohort, p_value = stratify_by_dependence(at_horizon, directions)
        masses = Masses(cohort)
        dependence = dependence if panels else p_value
        panels.append(Panel(masses))
        for label, rows in selection.subgroups.items():
            part = at_horizon.take(rows)
            if not (unusable := _unusable(part, design, "subgroup")):
                part, _ = stratify_by_dependence(part, [values[rows] for values in directions])
            panels.append(Panel(masses.restricted(part, rows), rows, label, unusable))
    return panels, dependence


def site_panel(cohort: Cohort, label: str, models: Mapping[str, Model], design: Design) -> Panel:
    """One site's rows as a study of their own, with censoring as it is there."""
    if design.automatic_censoring:
        cohort = replace(cohort, strata=None, loss_hazards=None)
    unusable = _unusable(cohort, design, "site")
    if design.automatic_censoring and cohort.censored and not unusable:
        cohort, _ = stratify_by_dependence(cohort, _directions(models))
    return Panel(Masses(cohort), None, label, unusable)


def _directions(models: Mapping[str, Model]) -> list[Array]:
    """The ranks of the first model, and of each other model's change in logit."""
    first, *others = (model.predictions for model in models.values())
    orders = [ranking(first)] + [
        rank(np.round(logits(other) - logits(first), 10))
        if first.is_risk and other.is_risk
        else ranking(other)
        for other in others
    ]
    return [order.midranks()[0] for order in orders]


def _unusable(cohort: Cohort, design: Design, what: str) -> str | None:
    if len(cohort) < FEWEST:
        return f"This {what} has under five patients, whose risks its estimates would tell."
    if cohort.time is not None and cohort.time[-1] < (cohort.horizon or 0):
        return f"Nobody in this {what} was followed to the horizon."
    if empty := cohort.empty_class():
        return f"This {what} has no {empty}."
    return unsupported_horizon(cohort, design.strata.labels if design.strata else [])
