"""Who was analysed, and with which versions."""

import platform
import sys
from typing import Any

import numpy as np

from riskgain.cohort.censoring import describe_censoring
from riskgain.cohort.cohort import Masses
from riskgain.cohort.selection import Design, Selection
from riskgain.records import Sample
from riskgain.version import __version__


def versions() -> dict[str, str]:
    libraries = {name: sys.modules[name].__version__ for name in ("numpy", "scipy", "numba")}
    return {"riskgain": __version__, "python": platform.python_version(), **libraries}


def describe_sample(
    design: Design, selection: Selection, masses: Masses, dependence: float | None = None
) -> Sample:
    cohort = masses.cohort
    details: dict[str, Any] = {}
    if cohort.labels:
        details["groups"] = dict(zip(cohort.labels, cohort.class_sizes.tolist(), strict=True))
    else:
        details["events"] = int(cohort.class_sizes[1])
        if (cohort.time is None or cohort.horizon is not None) and not cohort.matched:
            details["risk"] = float(masses.risk[0])
    if cohort.time is not None:
        strata = design.columns["censoring"].name if design.strata else None
        details |= {
            "competing": int(np.count_nonzero(cohort.competing)),
            "censored": int(np.count_nonzero(cohort.lost)),
            "followed": None
            if cohort.horizon is None
            else int(np.count_nonzero(~cohort.within_horizon)),
            "horizon": cohort.horizon,
            "censoring": describe_censoring(cohort, dependence, strata),
        }
        if selection.subgroups and cohort.censored and details["censoring"]:
            details["censoring"] += " Each subgroup's curves were chosen and estimated within it."
    return Sample(
        cohort.kind,
        design.name,
        rows_read=design.size,
        rows_used=len(cohort),
        missing=selection.missing,
        coding=design.coded.reading,
        clusters=None if cohort.clusters is None else cohort.units,
        subgroups={label: len(rows) for label, rows in selection.subgroups.items() if len(rows)},
        **details,
    )
