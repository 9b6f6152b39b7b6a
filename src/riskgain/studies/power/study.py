"""`power`: how many patients does a study need, and which test holds its level?"""

from dataclasses import replace
from typing import Any

from riskgain.cohort import checks
from riskgain.errors import InputError, check_limit
from riskgain.measures.sources import DELONG
from riskgain.planning.runner import SUMMARY, Runner
from riskgain.planning.size_search import SMALLEST_STUDY, Goal
from riskgain.records import MeasureInfo, Record, Table
from riskgain.results.result import Result
from riskgain.results.rows import describe
from riskgain.results.sample import versions
from riskgain.studies import inputs
from riskgain.studies.power.scenarios import populations_of, trial_cuts
from riskgain.validation import thresholds
from riskgain.validation.trials import Tracked, Trial, tracked

_SETTINGS = [
    "n",
    "prevalence",
    "or_base",
    "auc_base",
    "or_marker",
    "correlation",
    "marker_prevalence",
]
_FOUND = ["measure", "goal", "target", "achieved", "mc_se", "events", "note"]
_AS_THEY_ARE = (
    "Both models are fitted and judged on each study, and the classical tests are applied as they "
    "are: at an odds ratio of 1, the power is the test's true level."
)


def power(
    *,
    n: Any = None,
    prevalence: Any,
    or_marker: Any,
    or_base: Any = None,
    auc_base: Any = None,
    per_sd: float = 1,
    correlation: Any = 0,
    marker_prevalence: Any = None,
    cuts: Any = None,
    target_power: float | None = None,
    target_width: float | None = None,
    measure: str | None = None,
    simulations: int = 1000,
    alternative: str = "two-sided",
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Result:
    """Simulate studies of a marker added to a model, over every combination of the settings.

    Args:
        n: Sample sizes. Leave it out to find one for `target_power` or `target_width`.
        prevalence: The overall risk.
        or_marker: The marker's odds ratio per `per_sd` SD, or for its presence if it is binary.
        or_base: The odds ratio of the reference model's predictor, per `per_sd` SD.
        auc_base: The reference model's AUC, in place of `or_base`.
        per_sd: The number of standard deviations that the odds ratios are for.
        correlation: That of the marker with the reference's predictor.
        marker_prevalence: Makes the marker binary, and present in this share of patients.
        cuts: Risks; multiples of the prevalence such as ["0.5x", "1x", "2x"], the default; or
            "tertiles", "quartiles" or "quintiles" of each study's reference risks.
        target_power: Find the sample size at which the test of `measure` has this power.
        target_width: Find the sample size at which the interval of `measure` is this wide.
        measure: What the target is for: "lr_test" for power, and "auc" for width, by default.
        simulations: The number of studies in each scenario.
        alternative: "two-sided", or "one-sided" to test the gains for an improvement only.
            Chi-square tests are the same either way.
        level: Tests are at 1 − `level`.
        seed: Fixes the studies. Scenarios share their random numbers.
        n_jobs: The number of workers. It never changes a number.

    >>> table = power(n=500, prevalence=0.2, auc_base=0.75, or_marker=2, simulations=50).table
    >>> bool(table.set_index("measure").power["lr_test"] > 0.9)
    True
    """
    simulations = checks.whole_number("simulations", simulations, 2)
    check_limit("simulations", simulations)
    one_sided = (
        checks.choice("alternative", alternative, ("two-sided", "one-sided", "greater"))
        != "two-sided"
    )
    runner = Runner(simulations, checks.proportion("level", level), inputs.workers(n_jobs))
    seed = checks.whole_number("seed", seed)
    if sum(given is not None for given in (n, target_power, target_width)) != 1:
        raise InputError(
            "Give one of n=, target_power= and target_width= (--n, --target-power, --target-width)."
        )
    if n is not None and measure is not None:
        raise InputError("measure= says what a target is for. With n=, every measure is reported.")
    sizes = (
        []
        if n is None
        else [checks.whole_number("n", size, SMALLEST_STUDY) for size in checks.numbers("n", n)]
    )
    check_limit("rows", max(sizes, default=0))
    populations = list(
        populations_of(
            prevalence,
            or_base,
            auc_base,
            or_marker,
            per_sd,
            correlation,
            marker_prevalence,
            len(sizes),
        )
    )
    plans = [
        (described, Trial(p, 0, *trial_cuts(cuts, p.prevalence), one_sided, seed))
        for described, p in populations
    ]
    wanted = {
        name: item
        for name, item in tracked().items()
        if len(plans[0][1].cuts) > 1 or "clinical" not in name
    }
    tables = []
    if n is None:
        goal = Goal.of(target_power, target_width, measure, wanted)
        searched = [(described, *goal.search(trial, runner)) for described, trial in plans]
        tables.append(
            Table(
                "sample_size",
                _SETTINGS + _FOUND,
                [
                    [trial.n if trial else None, *described, *row]
                    for described, trial, row in searched
                ],
            )
        )
        scenarios = [(described, trial) for described, trial, _ in searched if trial]
    else:
        scenarios = [
            (described, replace(trial, n=size)) for size in sizes for described, trial in plans
        ]
    results = runner.run([trial for _, trial in scenarios], list(wanted.values()))
    rows = [
        [trial.n, *described, name, *runner.summary(values, item)]
        for (described, trial), found in zip(scenarios, results, strict=True)
        for (name, item), values in zip(wanted.items(), found, strict=True)
    ]
    settings = {
        "n": sizes or None,
        "prevalence": prevalence,
        "or_base": or_base,
        "auc_base": auc_base,
        "or_marker": or_marker,
        "per_sd": checks.number("per_sd", per_sd),
        "correlation": correlation,
        "marker_prevalence": marker_prevalence,
        "categories": "0.5x, 1x, 2x" if cuts is None else cuts,
        "target_power": target_power,
        "target_width": target_width,
        "measure": measure,
        "simulations": simulations,
        "alternative": alternative,
        "level": runner.level,
        "seed": seed,
    }
    table = Table("power", [*_SETTINGS, "measure", *SUMMARY], rows)
    worst = max((e["undefined"] for e in table.dicts() if e["measure"] == "lr_test"), default=0)
    sparse = f"Up to {worst:.0%} of the studies could not be fitted; power is among the rest."
    record = Record(
        "power",
        [],
        inputs.described(settings),
        versions(),
        measures={name: _info(item) for name, item in wanted.items()},
        tables=[table, *tables],
        notes=[sparse] * (worst > 0.05)
        + [_AS_THEY_ARE]
        + [thresholds.DEFAULT_CUTS] * (cuts is None),
    )
    return Result(record)


def _info(item: Tracked) -> MeasureInfo:
    info = describe(item.measure)
    if item.of == "gain":
        meaning = "The new model's AUC minus the reference's, with DeLong's test."
        gain = replace(info, label="AUC gain (DeLong)", meaning=meaning, sources=[DELONG])
        return gain if item.measure.id == "auc" else info
    return replace(
        info, label=f"{info.label} ({'reference' if item.of == 'reference' else 'new model'})"
    )
