"""Leave one site out: each site is predicted by models that were fitted on the others."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from riskgain.cohort.groupings import SITE
from riskgain.cohort.patients import Patients
from riskgain.errors import InputError
from riskgain.inference.analysis import Analysis, Contrast, Model, Slot
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.estimation import Inference
from riskgain.inference.finding import Finding
from riskgain.inference.random_effects import FEWEST_SITES
from riskgain.inference.workers import spread_over_workers
from riskgain.measures.views import Nesting, Options, Predictions
from riskgain.models.specification import Training
from riskgain.numerics.jit import Array
from riskgain.records import Comparison, Validation
from riskgain.validation import site_checks
from riskgain.validation.dataset import Dataset
from riskgain.validation.request import Wanted
from riskgain.validation.scheme import Scheme
from riskgain.validation.schemes.as_given import AsGiven
from riskgain.validation.schemes.held_out import predict_held_out
from riskgain.validation.site_estimates import site_findings
from riskgain.validation.site_pooling import SCALES, SitePool, are_many_and_small, pool_sites
from riskgain.validation.verdicts import verdict

_LABEL = "Leaving out each site"
_TOO_FEW = (
    f"Under {FEWEST_SITES} sites have an estimate with a standard error, so nothing is pooled and "
    "no range at a new site is given."
)
_BY_SIZE = (
    "The sites are many and small, so they were weighted by their size and not by their own "
    "variances, which would bias the pooled values. The pooled slope may still be biased."
)
#: The measures of ranking that can count pairs within sites alone.
_WITHIN_SITES = ("auc", "c_harrell", "c_uno")
_ACROSS_SITES = "Over all patients it would rank different sites' fits against each other."
_SEE_THE_POOLED = "It has no p-value, as that would ignore how much the sites differ."


class LeaveSiteOut(Scheme):
    """The sites' estimates are pooled by random effects, and verdicts rest on those."""

    # The rows of all patients are not what the verdicts rest on.
    resamples = 500
    holds_out = True

    def __init__(self, dataset: Dataset, origin: str | None = None) -> None:
        self.design, self.sites, self.origin = dataset.design, dataset.selection.sites, origin
        self.column = dataset.design.columns[SITE].name
        self.codes = np.empty(len(dataset.patients), np.uint16)
        for code, places in enumerate(self.sites.values()):
            self.codes[places] = code
        site_checks.refuse_clusters_across(dataset, self.codes)
        self.by_size = are_many_and_small(len(self.sites), dataset.patients.cohort)
        #: Each site's own findings, and what they come to together.
        self.findings: list[Finding] = []
        self.pools: list[SitePool] = []
        self._fitted, self._unseen = False, list[str]()

    def nesting(self, larger: Training, smaller: Training) -> Nesting | None:
        return larger.nesting_within(smaller, self.codes)

    def judge(
        self, trainings: Mapping[str, Training], judged: Patients, plan: Resampling
    ) -> list[dict[str, Model]]:
        learned = [own.specification for own in trainings.values() if own.specification.learns]
        self._fitted = bool(learned)
        if learned or judged.imputed:
            site_checks.refuse_lone_site(self.sites, judged.cohort, self.column)
        self._unseen = list(site_checks.unseen_categories(learned, judged.rows, self.sites))
        places = list(self.sites.values())
        try:
            found = _predict_sites(trainings, judged, places, plan)
        except InputError as error:
            raise InputError(f"With one site of {self.column!r} left out: {error}") from error
        gathered = {
            name: Predictions.gathered(list(zip(places, parts, strict=True)), len(judged))
            for name, parts in found.items()
        }
        folds = self.codes if learned else None
        return [{name: Model(replace(own, folds=folds)) for name, own in gathered.items()}]

    def infer(
        self, analyses: Sequence[Analysis], wanted: Wanted, plan: Resampling, level: float
    ) -> Inference:
        (analysis,) = analyses
        # With groups, the AUC has a value for each pair of them, and is left to the whole sample.
        skipped = "auc" if analysis.masses.cohort.labels else None
        poolable = [each for each in wanted if each[0].id in SCALES.keys() - {skipped}]
        if not poolable:
            raise InputError(
                f"site= pools {', '.join(SCALES)}, and measures= has none of them. Add one."
            )
        findings = site_findings(analysis, self.design, self.sites, poolable, plan, level)
        self.take_pooled(findings, analysis.options, level)
        inference = Inference(analysis, wanted, plan, level)
        for slot, finding in inference.findings.items():
            ranks = slot.measure.family in ("discrimination", "groups")
            if self._fitted and ranks and slot.measure.id not in _WITHIN_SITES:
                finding.withhold()
                finding.estimate[:] = finding.apparent[:] = finding.p_value[:] = np.nan
                finding.notes = [[_ACROSS_SITES] for _ in finding.points]
            if slot.reference is not None and slot.measure.kind == "estimate":
                finding.note(_SEE_THE_POOLED, np.isfinite(finding.p_value))
                finding.statistic[:] = finding.p_value[:] = np.nan
        return inference

    def own_findings(self) -> list[Finding]:
        return self.findings

    def take_pooled(self, findings: list[Finding], options: Options, level: float) -> None:
        self.findings = findings
        self.pools = list(pool_sites(findings, options, level, self.by_size))

    def verdict(self, inference: Inference, contrast: Contrast, chosen_cuts: bool) -> Comparison:
        pooled = copy.copy(inference)
        pooled.findings = inference.findings | dict(self._pooled_differences(inference, contrast))
        found = verdict(pooled, contrast, chosen_cuts)
        unpooled = not any(pool.pooled for pool in self.pools)
        if found.verdict == "untested" and unpooled and not contrast.judged_by:
            return replace(found, why=contrast.untested or _TOO_FEW)
        return found

    def _pooled_differences(
        self, inference: Inference, contrast: Contrast
    ) -> Iterator[tuple[Slot, Finding]]:
        names = contrast.model, contrast.reference
        pools = {
            (pool.measure.id, pool.horizon, pool.point): pool.pooled
            for pool in self.pools
            if (pool.model, pool.reference) == names
        }
        for slot, overall in inference.findings.items():
            if slot[2:] != names or slot.panel.subgroup is not None:
                continue
            horizon, finding = slot.panel.masses.cohort.horizon, Finding(slot, overall.points)
            for place, point in enumerate(overall.points):
                if pooled := pools.get((slot.measure.id, horizon, point)):
                    finding.estimate[place] = pooled.estimate
                    finding.p_value[place] = np.nan if contrast.untested else pooled.p_value
            if np.isfinite(finding.estimate).any():
                yield slot, finding

    def describe(self, plan: Resampling) -> Validation:
        if not self._fitted:
            return AsGiven(self.origin).describe(plan)
        methods = [
            f"Each of the {len(self.sites):,} sites ({self.column}) was predicted by models fitted "
            "on the others (internal–external cross-validation). Concordance counted only pairs of "
            "patients from the same site, and the test of nested models was adjusted for site."
        ]
        standing = "Each site's risks are from models fitted at the other sites."
        return Validation("leave-one-site-out", standing, methods)

    def notes(self, plan: Resampling) -> Iterator[str]:
        if not any(pool.pooled for pool in self.pools):
            yield _TOO_FEW
        if self.by_size:
            yield _BY_SIZE
        yield from site_checks.small_sites(self.findings, len(self.sites), self.by_size)
        yield from self._unseen


def _predict_sites(
    trainings: Mapping[str, Training], judged: Patients, sites: list[Array], plan: Resampling
) -> dict[str, list[Predictions]]:
    """Each model's predictions at each site: by its quick way, and by retraining where it has
    none."""
    label = _LABEL if plan.progress else None
    quick = list(spread_over_workers(_omit, trainings, sites, len(sites), plan.n_jobs, label))
    lacking: dict[tuple[int, ...], dict[str, Training]] = {}
    for name, training in trainings.items():
        if left := tuple(site for site, found in enumerate(quick) if name not in found):
            lacking.setdefault(left, {})[name] = training
    for left, models in lacking.items():
        retrained = predict_held_out(models, judged, [sites[site] for site in left], plan, _LABEL)
        for name, parts in retrained.items():
            for site, part in zip(left, parts, strict=True):
                quick[site][name] = part
    return {name: [found[name] for found in quick] for name in trainings}


def _omit(trainings: Mapping[str, Training], places: Array) -> dict[str, Predictions]:
    found = {name: training.predict_omitted(places) for name, training in trainings.items()}
    return {name: own for name, own in found.items() if own is not None}
