"""The number needed to screen, from the events prevented per test that are estimated for it."""

from collections.abc import Mapping

import numpy as np

from riskgain.inference.analysis import Slot
from riskgain.inference.finding import Finding
from riskgain.measures import impact


def inverted(finding: Finding) -> Finding:
    """The reciprocal of a finding, wherever that is positive."""
    found = Finding(finding.slot, finding.points, finding.method)
    found.notes = [list(notes) for notes in finding.notes]
    sources = {"estimate": "estimate", "apparent": "apparent", "lower": "upper", "upper": "lower"}
    for target, source in sources.items():
        values = getattr(finding, source)
        getattr(found, target)[:] = 1 / np.where(values > 0, values, np.nan)
    found.note("No events are estimated to be prevented.", finding.estimate <= 0)
    unbounded = (finding.lower <= 0) & (finding.upper > 0)
    found.note("Its interval has no upper limit, as testing may prevent none.", unbounded)
    return found


def reconcile(findings: Mapping[Slot, Finding]) -> None:
    """A ratio that was corrected or averaged is not quite the ratio of its corrected or averaged
    terms. Those are what the reader sees, so the ratio and its interval are moved onto them."""
    for slot, finding in findings.items():
        if slot.measure is impact.number_needed_to_screen:
            prevented, tested = (
                findings[slot._replace(measure=measure)].estimate
                for measure in (impact.events_prevented, impact.tested)
            )
            with np.errstate(all="ignore"):
                shift = prevented / tested - finding.estimate
            for values in (finding.estimate, finding.lower, finding.upper):
                values += shift
