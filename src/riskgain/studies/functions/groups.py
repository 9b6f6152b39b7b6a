"""The functions of the groups family.

Written by docs/generate.py from the declarations in riskgain/measures. Do not edit.
"""

from riskgain.cohort.outcomes import Groups
from riskgain.records import Estimate
from riskgain.studies.arrays import checked, evaluate
from riskgain.typing import Numbers, Values


@checked
def vus(
    outcome: Groups,
    risk: Values,
    *,
    reference: Values | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Volume under the ROC surface.

    The chance that one patient from each group is ranked in the right order; by luck alone it
    is 1/6 for three groups and 1/24 for four. The chance that one draw from each group is in
    order, with ties broken at random.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Nakas CT, Yiannoutsos CT (2004). Ordered multiple-class ROC analysis with continuous
    measurements. Stat Med 23:3437–3449.

    Args:
        outcome: `Groups`.
        risk: Each row's risk, or its score on any scale where higher is worse.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: A number of resamples, to use in place of the closed-form interval.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pbc = pd.read_csv(rg.example("pbc"))
    >>> edema = rg.Groups(pbc["edema"], order=[0, 0.5, 1])
    >>> found = rg.vus(edema, pbc["bili"])
    >>> print(f"{found.estimate:.3g}")
    0.373
    """
    return evaluate("vus", locals())


@checked
def youden(
    outcome: Groups,
    risk: Values,
    *,
    reference: Values | None = None,
    cuts: Numbers | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Youden's index.

    How well cut points sort patients into their groups, counting each group equally; 0 is
    chance and 1 is perfect. (Σ FCC − 1)/(k − 1), where FCC is the fraction of a group
    classified correctly, at the best ordered cut points or at the given `cuts`.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: `Groups`.
        risk: Each row's risk, or its score on any scale where higher is worse.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        cuts: The score's cut points between the groups; by default the best ones.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: The number of resamples; 1,000 by default.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pbc = pd.read_csv(rg.example("pbc"))
    >>> edema = rg.Groups(pbc["edema"], order=[0, 0.5, 1])
    >>> found = rg.youden(edema, pbc["bili"])
    >>> print(f"{found.estimate:.3g}")
    0.207
    """
    return evaluate("youden", locals())


@checked
def efficiency(
    outcome: Groups,
    risk: Values,
    *,
    reference: Values | None = None,
    cuts: Numbers | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Prognostic efficiency.

    The share of all patients whom cut points put in their true group. Σ FCC·prevalence, at the
    best ordered cut points or at the given `cuts`.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: `Groups`.
        risk: Each row's risk, or its score on any scale where higher is worse.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        cuts: The score's cut points between the groups; by default the best ones.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: The number of resamples; 1,000 by default.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pbc = pd.read_csv(rg.example("pbc"))
    >>> edema = rg.Groups(pbc["edema"], order=[0, 0.5, 1])
    >>> found = rg.efficiency(edema, pbc["bili"])
    >>> print(f"{found.estimate:.3g}")
    0.843
    """
    return evaluate("efficiency", locals())


@checked
def pdi(
    outcome: Groups,
    risk: Values,
    *,
    reference: Values | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Polytomous discrimination index.

    Of one patient from each group, the chance that a group's own patient has the highest chance
    of it; by luck alone, 1 over the number of groups. The mean over groups of that chance, with
    ties shared equally.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Van Calster B, Van Belle V, Vergouwe Y, et al. (2012). Extending the c-statistic to nominal
    polytomous outcomes: the Polytomous Discrimination Index. Stat Med 31:2610–2626.

    Args:
        outcome: `Groups`.
        risk: Each row's risk, or its score on any scale where higher is worse. With groups, a
            matrix with a column of chances for each.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: The number of resamples; 1,000 by default.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`.

    >>> import riskgain as rg
    >>> stage = rg.Groups([1, 2, 3, 3], order=[1, 2, 3])
    >>> chances = [[0.6, 0.3, 0.1], [0.3, 0.4, 0.3], [0.1, 0.2, 0.7], [0.3, 0.5, 0.2]]
    >>> found = rg.pdi(stage, chances)
    >>> print(f"{found.estimate:.3g}")
    0.667
    """
    return evaluate("pdi", locals())
