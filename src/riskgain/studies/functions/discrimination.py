"""The functions of the discrimination family.

Written by docs/generate.py from the declarations in riskgain/measures. Do not edit.
"""

from riskgain.cohort.outcomes import Binary, Groups, Survival
from riskgain.records import Estimate
from riskgain.studies.arrays import checked, evaluate
from riskgain.typing import Numbers, Values


@checked
def auc(
    outcome: Values | Binary | Survival | Groups,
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
    """AUC.

    The chance that a patient with the event is ranked above one without it. Pairs are weighted
    by their masses, and ties count half. With censoring it is the cumulative/dynamic AUC at the
    horizon.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Hanley JA, McNeil BJ (1982). The meaning and use of the area under a receiver operating
    characteristic (ROC) curve. Radiology 143:29–36.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`; or `Groups`.
        risk: Each row's risk, or its score on any scale where higher is worse. With groups, a
            matrix with a column of chances for each.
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
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.auc(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.865
    """
    return evaluate("auc", locals())


@checked
def pauc(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    specificity: tuple[float, float] | None = None,
    sensitivity: tuple[float, float] | None = None,
    standardize: bool = False,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Partial AUC.

    The area under the ROC curve where specificity is 0.9 or more; at most 0.1. The area under
    the trapezoidal ROC curve over a range of `specificity` (0.9 to 1 by default) or of
    `sensitivity`. `standardize` applies McClish's scale, on which chance is 0.5.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    McClish DK (1989). Analyzing a portion of the ROC curve. Med Decis Making 9:190–195.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's risk, or its score on any scale where higher is worse.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        specificity: A range of specificity; 0.9 to 1 by default.
        sensitivity: A range of sensitivity, in its place.
        standardize: Use McClish's scale, on which chance is 0.5.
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
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.pauc(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.0391
    """
    return evaluate("pauc", locals())


@checked
def auc_rosner_glynn(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """AUC gain (Rosner–Glynn).

    The difference in AUC, with a standard error from a model of shifted normal scores. The
    difference in `auc`, with the variance of Rosner and Glynn (2009).

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Rosner B, Glynn RJ (2009). Power and sample size estimation for the Wilcoxon rank sum test
    with application to comparisons of C statistics from alternative prediction models.
    Biometrics 65:188–197.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's risk, or its score on any scale where higher is worse.
        reference: The same from the old model.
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
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.auc_rosner_glynn(pima["type"], pima["glucose"], reference=pima["clinic"])
    >>> print(f"{found.estimate:.3g}")
    0.0836
    """
    return evaluate("auc_rosner_glynn", locals())


@checked
def detection_rate(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    specificity: float = 0.9,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Detection rate.

    The share of events that are found when 10% of the non-events are flagged. The sensitivity
    at a `specificity`, 0.9 by default, interpolated on the ROC curve. Where the curve rises
    straight up, it is the top of that step.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's risk, or its score on any scale where higher is worse.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        specificity: The specificity to read it at.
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
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.detection_rate(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.596
    """
    return evaluate("detection_rate", locals())


@checked
def average_precision(
    outcome: Values | Binary | Survival,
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
    """Average precision.

    The area under the precision-recall curve. Chance gives the overall risk. Σ a·precision/Σa
    over the distinct risks, where precision is the events' share of the mass at or above a
    risk. It is not interpolated.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's risk, or its score on any scale where higher is worse.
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

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.average_precision(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.733
    """
    return evaluate("average_precision", locals())


@checked
def c_harrell(
    outcome: Survival,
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
    """Harrell's C.

    Of two patients whose order is known, the chance that the one who fails first is ranked
    higher. Follow-up is cut at the horizon, if there is one. A pair counts when one row has the
    event and the other is known to outlast it; a competing event outlasts every event. Ties in
    risk count half.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Harrell FE, Lee KL, Mark DB (1996). Multivariable prognostic models: issues in developing
    models, evaluating assumptions and adequacy, and measuring and reducing errors. Stat Med
    15:361–387.

    Args:
        outcome: `Survival`.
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
    >>> death = rg.Survival(pbc["time"], pbc["status"] == 2, horizon=2000)
    >>> old, new = pbc["age"] / 150, pbc["bili"] / (pbc["bili"] + 5)
    >>> found = rg.c_harrell(death, new)
    >>> print(f"{found.estimate:.3g}")
    0.8
    """
    return evaluate("c_harrell", locals())


@checked
def c_uno(
    outcome: Survival,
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
    """Uno's C.

    Concordance as it would be if nobody had been censored. The pairs of `c_harrell`, each
    weighted by one over the chance, from the pooled censoring curve, that both its rows are
    observed.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ (2011). On the C-statistics for evaluating
    overall adequacy of risk prediction procedures with censored survival data. Stat Med
    30:1105–1117.

    Args:
        outcome: `Survival`.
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
    >>> death = rg.Survival(pbc["time"], pbc["status"] == 2, horizon=2000)
    >>> old, new = pbc["age"] / 150, pbc["bili"] / (pbc["bili"] + 5)
    >>> found = rg.c_uno(death, new)
    >>> print(f"{found.estimate:.3g}")
    0.801
    """
    return evaluate("c_uno", locals())


@checked
def paired_concordance(
    outcome: Survival,
    risk: Values,
    *,
    reference: Values,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Paired concordance.

    The share of pairs that the model separates more than the reference does, minus the reverse.
    Somers' D of the model's prediction minus the reference's, so both must be on one scale.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: `Survival`.
        risk: Each row's risk, or its score on any scale where higher is worse.
        reference: The same from the old model.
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
    >>> death = rg.Survival(pbc["time"], pbc["status"] == 2, horizon=2000)
    >>> old, new = pbc["age"] / 150, pbc["bili"] / (pbc["bili"] + 5)
    >>> found = rg.paired_concordance(death, new, reference=old)
    >>> print(f"{found.estimate:.3g}")
    0.47
    """
    return evaluate("paired_concordance", locals())


@checked
def paired_concordance_strict(
    outcome: Survival,
    risk: Values,
    *,
    reference: Values,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Paired concordance, strict.

    The share of pairs that only the model orders rightly, minus the reverse. A pair scores 1 if
    the model orders it rightly and the reference does not, and −1 if the model orders it
    wrongly and the reference does not.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: `Survival`.
        risk: Each row's risk, or its score on any scale where higher is worse.
        reference: The same from the old model.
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
    >>> death = rg.Survival(pbc["time"], pbc["status"] == 2, horizon=2000)
    >>> old, new = pbc["age"] / 150, pbc["bili"] / (pbc["bili"] + 5)
    >>> found = rg.paired_concordance_strict(death, new, reference=old)
    >>> print(f"{found.estimate:.3g}")
    0.184
    """
    return evaluate("paired_concordance_strict", locals())
