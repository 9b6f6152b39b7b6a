"""Where each model's risks came from, and so which tests are valid and what the reader is told."""

from collections.abc import Iterator
from itertools import pairwise

from riskgain.cohort import checks
from riskgain.cohort.cohort import Masses
from riskgain.errors import InputError
from riskgain.inference.analysis import Contrast, Model
from riskgain.inference.estimation import Inference
from riskgain.measures.calibration import is_own_fit
from riskgain.measures.views import View
from riskgain.results.notes import cause_notes, design_notes, fit_notes, refit_notes
from riskgain.studies.lineup import Lineup

_FITTED_HERE = (
    "The risks were fitted on these rows, so the values are apparent (too good) and differences "
    "get no p-value. Pass the formulas as models= (--model) to have them corrected and tested."
)
_SAME_ROWS = (
    "The test data are the rows that the models were fitted on, so the values are apparent (too "
    "good) and differences get no p-value. Leave out test_data= to have them corrected."
)
_CROSS_VALIDATED = (
    "Risks come from shared 10-fold cross-validation. The intervals leave out the variation from "
    "training, so differences get no p-value."
)
_APPARENT = "With bootstrap=0 the fitted models' values are apparent (too good), with no intervals."
_ASSUMED = (
    "This assumes that the models never saw these rows; say so with origin='held-out' "
    "(--origin), or else 'fitted-here'."
)


def fitted_on_these_rows(lineup: Lineup, origin: str | None) -> list[str]:
    """The models taken as given, yet fitted on these rows by the user's word or their look."""
    supplied = {name: model for name, model in lineup.models.items() if name not in lineup.recipes}
    refitted = list(lineup.recipes) * lineup.tested_on_training
    if origin is not None:
        return refitted + list(supplied) * (origin == "fitted-here")
    masses = Masses(lineup.selection.cohort)
    return refitted + [
        name
        for name, model in supplied.items()
        if model.predictions.is_risk and is_own_fit(View(model.predictions, masses))
    ]


def contrasts_of(
    lineup: Lineup, against: str | None, origin: str | None, own_fits: list[str], resamples: int
) -> Iterator[Contrast]:
    names = list(lineup.models)
    if against is not None and len(names) == 1:
        raise InputError("against= names a reference, but there is only one model. Leave it out.")
    if against == "previous" and against not in names:
        pairs = [(model, reference) for reference, model in pairwise(names)]
    else:
        reference = (
            names[0] if against is None else checks.one_of("against", against, [*names, "previous"])
        )
        pairs = [(model, reference) for model in names if model != reference]
    for pair in pairs:
        models: list[Model] = [lineup.models[name] for name in pair]
        nesting, untested = None, None
        if all(model.refit for model in models):
            nesting = lineup.fitted[pair[0]].nesting(lineup.fitted[pair[1]])
        if set(pair) & set(own_fits):
            untested = _SAME_ROWS if lineup.tested_on_training else _FITTED_HERE
        elif lineup.cross_validated and set(pair) & lineup.recipes.keys():
            untested = _CROSS_VALIDATED
        elif not resamples and any(model.refit for model in models):
            untested = _APPARENT
        held_out = origin == "held-out" or set(pair) <= lineup.recipes.keys()
        yield Contrast(*pair, nesting, untested, held_out)


def validation_of(
    lineup: Lineup, origin: str | None, own_fits: list[str], external: bool, resamples: int
) -> str:
    if external:
        return "fitted-here" if lineup.tested_on_training else "external"
    if lineup.cross_validated:
        return "cross-validated"
    if lineup.recipes:
        return "corrected" if resamples else "apparent"
    return "fitted-here" if own_fits else origin or "assumed held-out"


def caveats(
    lineup: Lineup, inference: Inference, origin: str | None, own_fits: list[str], validation: str
) -> Iterator[str]:
    for slot, finding in inference.findings.items():
        leading = slot.measure.id in ("auc", "c_harrell", "vus") and slot.reference is None
        note = leading and slot.panel is inference.analysis.panels[0] and slot.measure.note
        # An AUC a little under a half is what a useless score gives half of the time.
        doubtful = finding.apparent[0] > 0.4 and finding.upper[0] > 0.5 if note else True
        if note and not doubtful and (text := note(inference.analysis.subject(slot))):
            yield f"{slot.model!r}: {text[0].lower()}{text[1:]}"
    if lineup.tested_on_training:
        yield _SAME_ROWS
    elif own_fits:
        detected = f"{', '.join(map(repr, own_fits))} fits these rows exactly. " * (origin is None)
        yield detected + _FITTED_HERE
    elif origin is None and any(info.kind == "risk" for info in lineup.infos):
        yield _ASSUMED
    if caveat := {"cross-validated": _CROSS_VALIDATED, "apparent": _APPARENT}.get(validation):
        yield caveat
    if validation == "external":
        costs = ", ".join(f"{name!r} {count:,}" for name, count in lineup.learning.missing.items())
        used = f"The models were fitted on {len(lineup.learning.cohort):,} other rows"
        yield f"{used} (left out for missing values: {costs})." if costs else f"{used}."
    if any(contrast.nesting for contrast in inference.analysis.contrasts):
        yield from cause_notes(inference.analysis.masses)
    for model in lineup.fitted.values():
        yield from fit_notes(model)
    yield from refit_notes(inference.troubles, inference.plan.count, lineup.fitted)
    yield from design_notes(lineup.design, inference.analysis.masses)
    for panel in inference.analysis.panels:
        if panel.unusable:
            yield f"In {panel.subgroup!r}, nothing is estimated. {panel.unusable}"
