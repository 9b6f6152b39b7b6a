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
_NO_GAIN_SHOWS = (
    "The added terms may be overfitted; or, in a Cox model, they may act at other times than the "
    "horizon, or on a competing event."
)


def basis_of(analysis: Analysis) -> tuple[str, ...]:
    cohort = analysis.masses.cohort
    if cohort.labels:
        return "vus", "pdi", "brier"
    return ("c_harrell",) if cohort.time is not None and cohort.horizon is None else _BASIS


def verdict(
    inference: Inference, contrast: Contrast, larger: bool, chosen_cuts: bool
) -> Comparison:
    """What may be claimed for a model.

    `larger` says that it has more terms than its reference. Net benefit counts only at cuts that
    the user chose.
    """
    analysis, names = inference.analysis, (contrast.model, contrast.reference)
    nested = contrast.nesting is not None
    own = [
        f
        for slot, f in inference.findings.items()
        if slot[2:] == names and slot.panel.subgroup is None
    ]
    new, old = (analysis.models[name].predictions for name in names)
    if np.array_equal(new.values, old.values):
        return Comparison(*names, "identical", nested)
    basis = set(basis_of(analysis)) - ({"net_benefit"} if nested or not chosen_cuts else set())
    gains = [finding for finding in own if finding.slot.measure.id in basis]
    tests = [f for f in own if f.slot.measure.family == "tests" and np.isfinite(f.p_value[0])]
    if tests:
        return _from_nested_test(names, tests[0], gains, larger, 1 - inference.level)
    found = _from_differences(names, gains, 1 - inference.level)
    if new.probabilities is None and np.array_equal(ranking(new).dense(), ranking(old).dense()):
        return replace(found, verdict="same_ranking", nested=nested)
    if not found.basis:
        why = contrast.untested or "None of the measures that a claim may rest on has a p-value."
        return Comparison(*names, "untested", nested, why=why)
    if (fewest := analysis.masses.cohort.class_sizes.min()) < _LEAST_FOR_A_CLAIM:
        why = f"Only {fewest} of the rows have the rarest outcome: too few to trust the tests."
        return Comparison(*names, "untested", nested, why=why)
    return found


def _sign(finding: Finding) -> int:
    return 1 if finding.slot.measure.better == "higher" else -1


def _from_nested_test(
    names: tuple[str, str], test: Finding, gains: list[Finding], larger: bool, alpha: float
) -> Comparison:
    """The test shows information. That is a gain unless the differences speak against it."""
    basis = [test.slot.measure.id]
    if test.p_value[0] >= alpha:
        return Comparison(*names, "unclear", True, basis)
    ahead = [
        np.array([f.estimate[0], f.lower[0], f.upper[0]]) * _sign(f) * (1 if larger else -1)
        for f in gains
    ]
    if ahead and (
        all(values[0] < 0 for values in ahead) or any((values < 0).all() for values in ahead)
    ):
        return Comparison(*names, "information", True, basis, why=_NO_GAIN_SHOWS)
    return Comparison(
        *names, "gain" if larger else "loss", True, basis, basis * larger, basis * (not larger)
    )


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
