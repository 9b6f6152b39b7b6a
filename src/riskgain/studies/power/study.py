"""`power`: how many patients does a study need, and which test holds its level?"""

from dataclasses import replace
from typing import Any

from riskgain.cohort import checks
from riskgain.errors import InputError, check_limit
from riskgain.planning.runner import Runner
from riskgain.planning.size_search import SMALLEST_STUDY, Goal
from riskgain.planning.trials import tracked
from riskgain.results.power import Line, power_record
from riskgain.results.result import Result
from riskgain.studies.power.scenarios import Scenario, scenarios_of
from riskgain.studies.setup import inputs
from riskgain.typing import Alternative, Cuts, Numbers


def power(
    *,
    n: Numbers | None = None,
    prevalence: Numbers,
    or_marker: Numbers,
    or_base: Numbers | None = None,
    auc_base: Numbers | None = None,
    per_sd: float = 1,
    correlation: Numbers = 0,
    marker_prevalence: Numbers | None = None,
    censored: Numbers | None = None,
    cuts: Cuts | None = None,
    target_power: float | None = None,
    target_width: float | None = None,
    measure: str | None = None,
    simulations: int = 1000,
    alternative: Alternative = "two-sided",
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
        censored: The share of patients lost before the horizon. The risk and the odds ratios are
            then those of the event by the horizon, and the models are Cox's.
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

    Returns:
        A result whose `table` has a row for each scenario and measure. Any sizes that were sought
        are in `tables("sample_size")`.

    >>> table = power(n=500, prevalence=0.2, auc_base=0.75, or_marker=2, simulations=50).table
    >>> bool(table.set_index("measure").power["lr_test"] > 0.9)
    True
    """
    return _simulate(dict(locals()))


def _simulate(options: dict[str, Any]) -> Result:
    simulations = checks.whole_number("simulations", options["simulations"], 2)
    check_limit("simulations", simulations)
    level = checks.proportion("level", options["level"])
    runner = Runner(simulations, level, inputs.workers(options.pop("n_jobs")))
    sizes = _sizes(options)
    scenarios = scenarios_of(options, len(sizes))
    wanted = tracked([scenario.trial for scenario in scenarios])
    sought: list[Line] = []
    if sizes:
        scenarios = [
            Scenario(shown, replace(trial, n=n)) for n in sizes for shown, trial in scenarios
        ]
    else:
        goal = Goal.of(options["target_power"], options["target_width"], options["measure"], wanted)
        searched = [(shown, *goal.search(trial, runner)) for shown, trial in scenarios]
        sought = [(trial.n if trial else None, shown, found) for shown, trial, found in searched]
        scenarios = [Scenario(shown, trial) for shown, trial, _ in searched if trial]
    results = runner.run([trial for _, trial in scenarios], list(wanted.values()))
    summaries: list[Line] = [
        (trial.n, shown, [name, *runner.summary(values, item)])
        for (shown, trial), found in zip(scenarios, results, strict=True)
        for (name, item), values in zip(wanted.items(), found, strict=True)
    ]
    cuts = options.pop("cuts")
    settings = options | {
        "n": sizes or None,
        "per_sd": checks.number("per_sd", options["per_sd"]),
        "categories": "0.5x, 1x, 2x" if cuts is None else cuts,
        "simulations": simulations,
        "level": level,
    }
    return Result(power_record(summaries, sought, wanted, inputs.described(settings), cuts is None))


def _sizes(options: dict[str, Any]) -> list[int]:
    """The sizes to simulate; none if one is to be sought."""
    if sum(options[name] is not None for name in ("n", "target_power", "target_width")) != 1:
        raise InputError(
            "Give one of n=, target_power= and target_width= (--n, --target-power, --target-width)."
        )
    if options["n"] is None:
        return []
    if options["measure"] is not None:
        raise InputError("measure= says what a target is for. With n=, every measure is reported.")
    sizes = [checks.whole_number("n", n, SMALLEST_STUDY) for n in checks.numbers("n", options["n"])]
    check_limit("rows", max(sizes))
    return sizes
