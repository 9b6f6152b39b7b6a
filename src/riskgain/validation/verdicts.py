"""What may be claimed for a model against its reference."""

from dataclasses import replace

import numpy as np

from riskgain.inference import intervals
from riskgain.inference.analysis import Analysis, Contrast
from riskgain.inference.estimation import Inference
from riskgain.inference.finding import Finding
from riskgain.measures.views import ranking
from riskgain.records import Comparison
from riskgain.records.record import Verdict

# What a claim of gain may rest on. Never the NRI family or the IDI.
_BASIS = ("auc", "brier", "net_benefit")
_LEAST_FOR_A_CLAIM = 10


def basis_of(analysis: Analysis) -> tuple[str, ...]:
    cohort = analysis.masses.cohort
    if cohort.labels:
        return "vus", "pdi", "brier"
    return ("c_harrell",) if cohort.time is not None and cohort.horizon is None else _BASIS


def verdict(inference: Inference, contrast: Contrast, chosen_cuts: bool) -> Comparison:
    """What may be claimed for a model. Net benefit counts only at cuts that the user chose."""
    analysis, names = inference.analysis, (contrast.model, contrast.reference)
    nested, alpha = contrast.nesting is not None, 1 - inference.level
    new, old = (analysis.models[name].predictions for name in names)
    own, basis = _findings_of(inference, contrast), set(basis_of(analysis))
    # The predictions are one repeat's or one imputed set's, and the findings are those of all.
    differing = {f.slot.measure.id for f in own if (np.abs(f.apparent) > 0).any()}
    if np.array_equal(new.values, old.values) and not differing & basis:
        return Comparison(*names, "identical", nested)
    if nested or not chosen_cuts:
        basis.discard("net_benefit")
    if contrast.calibration_differs:
        basis -= {"brier", "net_benefit"}
    gains = [finding for finding in own if finding.slot.measure.id in basis]
    test = _nested_test(own, contrast)
    if test and np.isfinite(test.p_value[0]):
        found = _from_nested_test(contrast, test, gains, alpha)
    else:
        found = _from_differences(names, gains, alpha)
        alike = new.probabilities is None and not differing & {"auc", "c_harrell"}
        if alike and np.array_equal(ranking(new).dense(), ranking(old).dense()):
            return replace(found, verdict="same_ranking", nested=nested)
    if contrast.judged_by:
        why = f"Its verdict is against {contrast.judged_by}, so that recalibration earns no credit."
    elif not found.basis:
        why = _why_untested(contrast, [test] if test else gains)
    elif (fewest := analysis.masses.cohort.class_sizes.min()) < _LEAST_FOR_A_CLAIM:
        why = f"Only {fewest} of the rows have the rarest outcome: too few to trust the tests."
    else:
        return found
    return Comparison(*names, "untested", nested, why=why)


def _findings_of(inference: Inference, contrast: Contrast) -> list[Finding]:
    """The pair's findings on all rows; for a fitted model, at the last horizon alone."""
    whole = inference.analysis.panels[0]
    return [
        finding
        for (panel, _, *names), finding in inference.findings.items()
        if names == [contrast.model, contrast.reference]
        and (panel is whole if contrast.fitted else panel.subgroup is None)
    ]


def _nested_test(findings: list[Finding], contrast: Contrast) -> Finding | None:
    tests = [finding for finding in findings if finding.slot.measure.family == "tests"]
    if contrast.nesting and not contrast.nesting.ratio_is_the_test:
        tests = [test for test in tests if test.slot.measure.id == "wald_test"]
    return tests[0] if tests else None


def _why_untested(contrast: Contrast, findings: list[Finding]) -> str:
    notes = (note for finding in findings for note in finding.notes[0] if "p-value" in note)
    usual = "None of the measures that a claim may rest on has a p-value."
    if contrast.nesting and not any(own.slot.measure.family == "tests" for own in findings):
        return f"Nested models are judged by their test. Add {contrast.nesting.test} to measures=."
    return next(notes, contrast.untested or usual)


def _sign(finding: Finding) -> int:
    return 1 if finding.slot.measure.better == "higher" else -1


def _from_nested_test(
    contrast: Contrast, test: Finding, gains: list[Finding], alpha: float
) -> Comparison:
    """The test shows information. That is a gain only if every difference favours the larger."""
    names, basis = (contrast.model, contrast.reference), [test.slot.measure.id]
    if test.p_value[0] >= alpha:
        return Comparison(*names, "unclear", True, basis)
    signed = {
        finding.slot.measure.id: finding.estimate[0] * _sign(finding)
        for finding in gains
        if np.isfinite(finding.estimate[0])
    }
    better = [name for name, value in signed.items() if value > 0]
    worse = [name for name, value in signed.items() if value < 0]
    if contrast.larger and len(better) == len(signed):
        return Comparison(*names, "gain", True, basis, better=basis)
    if not contrast.larger and len(worse) == len(signed):
        return Comparison(*names, "loss", True, basis, worse=basis)
    return Comparison(*names, "information", True, basis, better, worse)


def _from_differences(names: tuple[str, str], gains: list[Finding], alpha: float) -> Comparison:
    """A claim needs Holm's adjustment; to contradict one, a plain p-value is enough."""
    tests = [
        (finding.slot.measure.id, estimate * _sign(finding) > 0, p_value)
        for finding in gains
        for estimate, p_value in zip(finding.estimate, finding.p_value, strict=True)
        if np.isfinite(p_value)
    ]
    adjusted = intervals.step_adjusted(np.array([test[2] for test in tests]), false_discovery=False)
    claimed = {up for (_, up, _), p_value in zip(tests, adjusted, strict=True) if p_value < alpha}
    shown = [
        (name, up)
        for (name, up, plain), p_value in zip(tests, adjusted, strict=True)
        if claimed and (p_value if up in claimed else plain) < alpha
    ]
    better, worse = (
        list(dict.fromkeys(name for name, up in shown if up == side)) for side in (True, False)
    )
    outcome: Verdict = (
        ("mixed" if worse else "gain") if better else ("loss" if worse else "unclear")
    )
    return Comparison(
        *names, outcome, False, list(dict.fromkeys(test[0] for test in tests)), better, worse
    )
