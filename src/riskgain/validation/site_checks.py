"""What keeps a site from being predicted or judged."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.cohort.groupings import SITE
from riskgain.cohort.patients import Rows
from riskgain.errors import InputError
from riskgain.inference.finding import Finding
from riskgain.models.specification import Specification
from riskgain.numerics.jit import Array
from riskgain.validation.dataset import Dataset

_MOST_NAMED = 5


def refuse_site_as_predictor(models: Sequence[Specification], column: str) -> None:
    for model in models:
        if model.learns and column in model.predictors:
            raise InputError(
                f"{model.name!r} uses {column!r}, which is the site. A new site has no coefficient "
                "or baseline of its own, so leave it out: the test of nested models allows for it."
            )


def refuse_clusters_across(dataset: Dataset, sites: Array) -> None:
    """A cluster at two sites would predict itself, and one that is a site leaves no variance."""
    cohort, columns = dataset.patients.cohort, dataset.design.columns
    if cohort.clusters is None:
        return
    # Without a column, the clusters are rows that were found to be copies of one another.
    given, site = columns.get("cluster") or columns.get("matched"), columns[SITE].name
    home = np.empty(cohort.units, sites.dtype)
    home[cohort.clusters] = sites
    if (away := home[cohort.clusters] != sites).any():
        place, picked = int(away.argmax()), dataset.selection.rows
        row = columns[SITE].row(place if picked is None else int(picked[place]))
        what = f"A cluster of {given.name!r}" if given else "A patient who has several rows"
        remedy = "If the sites reuse ids, make them unique." if given else "Take out the copies."
        raise InputError(
            f"{what} is at more than one site of {site!r} (see {row}), so the sites are not "
            f"independent. {remedy}"
        )
    if given and cohort.units == sites.max() + 1:
        raise InputError(
            f"The clusters of {given.name!r} are the sites, which site= already allows for. Leave "
            "out cluster=."
        )


def refuse_lone_site(sites: Mapping[str, Array], cohort: Cohort, column: str) -> None:
    """Refuse sites that leave nothing to fit on when one is taken out."""
    if len(sites) == 1:
        raise InputError(
            f"The rows used have one site in {column!r}, so there is no other to fit on. Leave out "
            "site=."
        )
    for label, places in sites.items():
        if not (cohort.class_sizes - cohort.take(places).class_sizes).all():
            raise InputError(
                f"Only the site {label!r} of {column!r} has one of the outcomes, so no model can "
                "be fitted without it. Leave out site=, or give that column as by=."
            )


def unseen_categories(
    models: Sequence[Specification], rows: Rows, sites: Mapping[str, Array]
) -> Iterator[str]:
    """A note on each predictor that has categories at one site only."""
    for name in dict.fromkeys(name for model in models for name in model.columns):
        column = rows.column(name)
        coded = re.compile(rf"\b(C|strata)\([^)]*{re.escape(name)}", re.IGNORECASE)
        declared = any(coded.search(model.source) for model in models)
        if not (column.is_categorical() or declared or _is_indicator(column.numbers())):
            continue
        levels = column.levels()
        codes, size = rows.take(levels.codes) + 1, len(levels.labels) + 1
        seen = np.array([np.bincount(codes[at], minlength=size)[1:] > 0 for at in sites.values()])
        labels = list(sites)
        lone = [
            f"{levels.labels[level]!r} at {labels[seen[:, level].argmax()]!r}"
            for level in np.flatnonzero(seen.sum(axis=0) == 1)
        ]
        if lone:
            yield (
                f"Some categories of {name!r} are seen at one site only ({_few(lone)}). The models "
                "that predict that site never met them, and take them for another category."
            )


def _is_indicator(values: Array) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def small_sites(findings: Iterable[Finding], count: int, by_size: bool) -> Iterator[str]:
    """A note on the sites that are shown but not pooled, for each reason."""
    reasons: dict[str, dict[str, None]] = {}
    for panel in dict.fromkeys(finding.slot.panel for finding in findings):
        reason = panel.unusable
        if not (reason or by_size) and panel.masses.cohort.too_few:
            reason = "This site has too few events or non-events for a standard error."
        if reason:
            reasons.setdefault(reason, {})[repr(panel.subgroup)] = None
    for reason, labels in reasons.items():
        how = "not pooled in every measure" if by_size else "shown but not pooled"
        verb = "is" if len(labels) == 1 else "are"
        yield f"{len(labels):,} of {count:,} sites ({_few(list(labels))}) {verb} {how}. {reason}"


def _few(texts: list[str]) -> str:
    more = f" and {len(texts) - _MOST_NAMED:,} more" if len(texts) > _MOST_NAMED else ""
    return ", ".join(texts[:_MOST_NAMED]) + more
