"""The functions of the reclassification family.

Written by docs/generate.py from the declarations in riskgain/measures. Do not edit.
"""

from riskgain.cohort.outcomes import Binary, Survival
from riskgain.records import Estimate
from riskgain.studies.arrays import checked, evaluate
from riskgain.typing import Cuts, Numbers, Values


@checked
def nri(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Categorical NRI.

    The net share of events moved to a higher category, plus that of non-events moved to a lower
    one. The sum is not a share of people. E1[v] − E0[v], where v is the sign of the change in
    category.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Pencina MJ, D'Agostino RB Sr, D'Agostino RB Jr, Vasan RS (2008). Evaluating the added
    predictive ability of a new marker: from area under the ROC curve to reclassification and
    beyond. Stat Med 27:157–172.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: A number of resamples, to use in place of the closed-form interval.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`. Its `parts` are those of
        events and non-events.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.nri(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.estimate:.3g}")
    0.434
    """
    return evaluate("nri", locals())


@checked
def ari(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """ARI.

    As the NRI, but a move of two categories counts twice. The average reclassification
    improvement: E1[v] − E0[v], where v is the signed number of categories moved. It is the
    change in Youden's index, summed over the cuts.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: A number of resamples, to use in place of the closed-form interval.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`. Its `parts` are those of
        events and non-events.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.ari(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.estimate:.3g}")
    0.501
    """
    return evaluate("ari", locals())


@checked
def nri_continuous(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    min_change: float = 0,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Continuous NRI.

    The net share of events whose risk rose, plus that of non-events whose risk fell, by however
    little. E1[v] − E0[v], where v is the sign of a change in risk of at least `min_change`.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Pencina MJ, D'Agostino RB Sr, Steyerberg EW (2011). Extensions of net reclassification
    improvement calculations to measure usefulness of new biomarkers. Stat Med 30:11–21.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        min_change: The least change in risk that counts as a move.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: A number of resamples, to use in place of the closed-form interval.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`. Its `parts` are those of
        events and non-events.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.nri_continuous(pima["type"], pima["glucose"], reference=pima["clinic"])
    >>> print(f"{found.estimate:.3g}")
    0.78
    """
    return evaluate("nri_continuous", locals())


@checked
def idi(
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
    """IDI.

    The mean rise in risk among events, plus the mean fall among non-events. E1[v] − E0[v],
    where v is the change in risk: the difference in `tjur`.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Pencina MJ, D'Agostino RB Sr, D'Agostino RB Jr, Vasan RS (2008). Evaluating the added
    predictive ability of a new marker: from area under the ROC curve to reclassification and
    beyond. Stat Med 27:157–172.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: A number of resamples, to use in place of the closed-form interval.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`. Its `parts` are those of
        events and non-events.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.idi(pima["type"], pima["glucose"], reference=pima["clinic"])
    >>> print(f"{found.estimate:.3g}")
    0.134
    """
    return evaluate("idi", locals())


@checked
def nri_recalibrated(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """NRI, recalibrated.

    The NRI that remains once both models are calibrated; stretching the risks earns none. `nri`
    after the logistic recalibration of both models.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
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
    >>> found = rg.nri_recalibrated(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.estimate:.3g}")
    0.416
    """
    return evaluate("nri_recalibrated", locals())


@checked
def idi_recalibrated(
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
    """IDI, recalibrated.

    The IDI that remains once both models are calibrated; stretching the risks earns none. `idi`
    after the logistic recalibration of both models.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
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
    >>> found = rg.idi_recalibrated(pima["type"], pima["glucose"], reference=pima["clinic"])
    >>> print(f"{found.estimate:.3g}")
    0.158
    """
    return evaluate("idi_recalibrated", locals())


@checked
def nri_weighted(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    event_value: float | None = None,
    nonevent_value: float | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Weighted NRI.

    The value gained per patient, given what each right move is worth. The parts of `nri`, as
    shares of all patients, times `event_value` for an event moved up and `nonevent_value` for a
    non-event moved down. The defaults, 1/P and 1/(1 − P), give `nri`.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Pencina MJ, D'Agostino RB Sr, Steyerberg EW (2011). Extensions of net reclassification
    improvement calculations to measure usefulness of new biomarkers. Stat Med 30:11–21.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
        event_value: What moving an event up is worth.
        nonevent_value: What moving a non-event down is worth.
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
    >>> found = rg.nri_weighted(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.estimate:.3g}")
    0.434
    """
    return evaluate("nri_weighted", locals())


@checked
def nri_km(
    outcome: Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Categorical NRI (Kaplan–Meier).

    The NRI from the Kaplan–Meier risks of those moved up and those moved down. (u·Pu − d·Pd)/P
    + (d(1 − Pd) − u(1 − Pu))/(1 − P), with u and d the shares moved up and down, and P, Pu and
    Pd Kaplan–Meier (Aalen–Johansen) risks.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Pencina MJ, D'Agostino RB Sr, Steyerberg EW (2011). Extensions of net reclassification
    improvement calculations to measure usefulness of new biomarkers. Stat Med 30:11–21.

    Args:
        outcome: `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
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
    >>> death = rg.Survival(pbc["time"], pbc["status"] == 2, horizon=2000)
    >>> old, new = pbc["age"] / 150, pbc["bili"] / (pbc["bili"] + 5)
    >>> found = rg.nri_km(death, new, reference=old, cuts=[0.15, 0.3, 0.6])
    >>> print(f"{found.estimate:.3g}")
    0.703
    """
    return evaluate("nri_km", locals())


@checked
def nri_continuous_km(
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
    """Continuous NRI (Kaplan–Meier).

    The NRI from the Kaplan–Meier risks of those moved up and those moved down. (u·Pu − d·Pd)/P
    + (d(1 − Pd) − u(1 − Pu))/(1 − P), with u and d the shares moved up and down, and P, Pu and
    Pd Kaplan–Meier (Aalen–Johansen) risks.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Pencina MJ, D'Agostino RB Sr, Steyerberg EW (2011). Extensions of net reclassification
    improvement calculations to measure usefulness of new biomarkers. Stat Med 30:11–21.

    Args:
        outcome: `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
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
    >>> death = rg.Survival(pbc["time"], pbc["status"] == 2, horizon=2000)
    >>> old, new = pbc["age"] / 150, pbc["bili"] / (pbc["bili"] + 5)
    >>> found = rg.nri_continuous_km(death, new, reference=old)
    >>> print(f"{found.estimate:.3g}")
    0.886
    """
    return evaluate("nri_continuous_km", locals())


@checked
def reclassified(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Reclassified.

    The share of patients who change category. The weighted share of rows off the table's
    diagonal.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Cook NR, Paynter NP (2011). Performance of reclassification statistics in comparing risk
    prediction models. Biom J 53:237–258.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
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
    >>> found = rg.reclassified(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.estimate:.3g}")
    0.443
    """
    return evaluate("reclassified", locals())


@checked
def reclassified_correctly(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Reclassified correctly.

    Of the patients who change category, the share whose group's observed risk is nearer the new
    model's. Among rows in off-diagonal cells of 20 or more, the share whose cell's observed
    risk is nearer the model's mean risk than the reference's.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Cook NR, Paynter NP (2011). Performance of reclassification statistics in comparing risk
    prediction models. Biom J 53:237–258.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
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
    >>> found = rg.reclassified_correctly(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.estimate:.3g}")
    0.698
    """
    return evaluate("reclassified_correctly", locals())


@checked
def nri_clinical_crude(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Clinical NRI, crude.

    The NRI among patients at intermediate risk; it is above 0 even for a useless marker. `nri`
    among rows in the reference's middle categories: all but the first and last.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Cook NR, Paynter NP (2011). Performance of reclassification statistics in comparing risk
    prediction models. Biom J 53:237–258.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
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
    >>> found = rg.nri_clinical_crude(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.estimate:.3g}")
    0.73
    """
    return evaluate("nri_clinical_crude", locals())


@checked
def nri_clinical(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Clinical NRI.

    The NRI among patients at intermediate risk, less what chance moves would give.
    `nri_clinical_crude`, minus its value on the symmetrised tables (T + Tᵀ)/2.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Cook NR, Paynter NP (2011). Performance of reclassification statistics in comparing risk
    prediction models. Biom J 53:237–258.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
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
    >>> found = rg.nri_clinical(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.estimate:.3g}")
    0.392
    """
    return evaluate("nri_clinical", locals())


@checked
def rc(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    fitted_here: bool = False,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
) -> Estimate:
    """Reclassification calibration.

    Whether a model's risks differ from those observed in the cells of the reclassification
    table; a small p-value is a poor fit. Σ(O − E)²/(n·p̄(1 − p̄)) over the K cells of 20 rows
    or more. The degrees of freedom are K, less 2 if the model was fitted on these rows.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Cook NR, Paynter NP (2011). Performance of reclassification statistics in comparing risk
    prediction models. Biom J 53:237–258.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
        fitted_here: The model was fitted on these rows, which costs degrees of freedom.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.

    Returns:
        The test's `statistic`, `df` and `p_value`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.rc(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.p_value:.3g}")
    0.711
    """
    return evaluate("rc", locals())


@checked
def rc_e5(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    fitted_here: bool = False,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
) -> Estimate:
    """Reclassification calibration, E ≥ 5.

    Whether a model's risks differ from those observed in the cells of the reclassification
    table, where 5 events are expected; a small p-value is a poor fit. Σ(O − E)²/(n·p̄(1 − p̄))
    over the K cells where the two models expect 5 events on average or more. The degrees of
    freedom are K, less 2 if the model was fitted on these rows.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Cook NR, Paynter NP (2011). Performance of reclassification statistics in comparing risk
    prediction models. Biom J 53:237–258.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
        fitted_here: The model was fitted on these rows, which costs degrees of freedom.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.

    Returns:
        The test's `statistic`, `df` and `p_value`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.rc_e5(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.p_value:.3g}")
    0.576
    """
    return evaluate("rc_e5", locals())


@checked
def rc_adjusted(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    fitted_here: bool = False,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
) -> Estimate:
    """Reclassification calibration, adjusted.

    Whether a model's risks differ from those observed in the cells of the reclassification
    table, damped for small cells; a small p-value is a poor fit. Σ(O − E)²/(n(p̄ + 1/n)(1 − p̄
    + 1/n)) over the K cells of 20 rows or more. The degrees of freedom are K, less 2 if the
    model was fitted on these rows.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Cook NR, Paynter NP (2011). Performance of reclassification statistics in comparing risk
    prediction models. Biom J 53:237–258.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
        fitted_here: The model was fitted on these rows, which costs degrees of freedom.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.

    Returns:
        The test's `statistic`, `df` and `p_value`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.rc_adjusted(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.p_value:.3g}")
    0.806
    """
    return evaluate("rc_adjusted", locals())


@checked
def rc_adjusted_e5(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    fitted_here: bool = False,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
) -> Estimate:
    """Reclassification calibration, adjusted, E ≥ 5.

    Whether a model's risks differ from those observed in the cells of the reclassification
    table, damped for small cells, where 5 events are expected; a small p-value is a poor fit.
    Σ(O − E)²/(n(p̄ + 1/n)(1 − p̄ + 1/n)) over the K cells where the two models expect 5 events
    on average or more. The degrees of freedom are K, less 2 if the model was fitted on these
    rows.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Cook NR, Paynter NP (2011). Performance of reclassification statistics in comparing risk
    prediction models. Biom J 53:237–258.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
        fitted_here: The model was fitted on these rows, which costs degrees of freedom.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.

    Returns:
        The test's `statistic`, `df` and `p_value`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.rc_adjusted_e5(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.p_value:.3g}")
    0.711
    """
    return evaluate("rc_adjusted_e5", locals())


@checked
def rc_j2(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    fitted_here: bool = False,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
) -> Estimate:
    """Reclassification calibration, Pigeon–Heyse.

    Whether a model's risks differ from those observed in the cells of the reclassification
    table, by each patient's variance; a small p-value is a poor fit. Σ(O − E)²/Σp(1 − p) over
    the K cells of 20 rows or more. The degrees of freedom are K, less 1 if the model was fitted
    on these rows.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Cook NR, Paynter NP (2011). Performance of reclassification statistics in comparing risk
    prediction models. Biom J 53:237–258.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
        fitted_here: The model was fitted on these rows, which costs degrees of freedom.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.

    Returns:
        The test's `statistic`, `df` and `p_value`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.rc_j2(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.p_value:.3g}")
    0.693
    """
    return evaluate("rc_j2", locals())


@checked
def rc_j2_e5(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    cuts: Cuts | None = None,
    fitted_here: bool = False,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
) -> Estimate:
    """Reclassification calibration, Pigeon–Heyse, E ≥ 5.

    Whether a model's risks differ from those observed in the cells of the reclassification
    table, by each patient's variance, where 5 events are expected; a small p-value is a poor
    fit. Σ(O − E)²/Σp(1 − p) over the K cells where the two models expect 5 events on average or
    more. The degrees of freedom are K, less 1 if the model was fitted on these rows.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Cook NR, Paynter NP (2011). Performance of reclassification statistics in comparing risk
    prediction models. Biom J 53:237–258.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once
            and twice the overall risk.
        fitted_here: The model was fitted on these rows, which costs degrees of freedom.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.

    Returns:
        The test's `statistic`, `df` and `p_value`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.rc_j2_e5(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], cuts=[0.15, 0.3, 0.6]
    ... )
    >>> print(f"{found.p_value:.3g}")
    0.554
    """
    return evaluate("rc_j2_e5", locals())
