"""Whether a gain differs between subgroups."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from riskgain.inference import intervals
from riskgain.inference.concentration import concentration
from riskgain.inference.estimation import Inference
from riskgain.inference.finding import Finding
from riskgain.records import Estimate, MeasureInfo
from riskgain.records.estimate import finite
from riskgain.results.rows import estimates
from riskgain.validation.verdicts import basis_of


def heterogeneity(inference: Inference) -> Iterator[tuple[Estimate, MeasureInfo]]:
    """Wald tests of whether each gain differs between the subgroups."""
    analysis = inference.analysis
    by_gain: dict[tuple[object, ...], list[Finding]] = {}
    tested = {(c.model, c.reference) for c in analysis.contrasts if not c.untested}
    for (panel, measure, *names), finding in inference.findings.items():
        if (
            panel.subgroup is not None
            and measure.id in basis_of(analysis)
            and tuple(names) in tested
        ):
            by_gain.setdefault((panel.masses.cohort.horizon, measure, *names), []).append(finding)
    for findings in by_gain.values():
        measure = findings[0].slot.measure
        meaning = "Whether the gain differs between the subgroups by more than chance."
        info = MeasureInfo(
            f"Subgroup difference in the gain: {measure.label}", meaning, "tests", "test"
        )
        for i, template in enumerate(estimates(findings[0])):
            usable = [finding for finding in findings if finding.se[i] > 0]
            row = Estimate(
                f"heterogeneity_{measure.id}",
                template.model,
                template.reference,
                template.at,
                template.horizon,
                n=sum(len(finding.slot.panel.masses.cohort) for finding in usable),
                method="Wald",
            )
            if len(usable) < 2:
                yield replace(row, note="Under two subgroups have a standard error."), info
                continue
            noise = np.array([finding.noise[i] for finding in usable if finding.noise is not None])
            covariance = noise @ noise.T if len(noise) else np.diag([f.se[i] ** 2 for f in usable])
            statistic, df = intervals.equal_means_test(
                np.array([f.estimate[i] for f in usable]), covariance
            )
            units_df = concentration(analysis.masses.cohort).df
            p_value = intervals.chi_square_p(np.array(statistic), np.array(df), units_df)
            yield replace(row, statistic=statistic, df=df, p_value=finite(float(p_value))), info
