"""What the answer must say of a model whose risks mislead, whatever its verdict."""

from collections.abc import Callable

from riskgain.records import Estimate
from riskgain.report import numbers
from riskgain.report.blocks import Paragraph
from riskgain.report.content import phrases
from riskgain.report.content.limits import Limits
from riskgain.report.groupings import over_sites
from riskgain.report.lookup import Lookup
from riskgain.report.text import listing

#: A ratio that should be 1 is clearly off outside this range, if its interval excludes 1.
TOLERABLE = (0.8, 1.25)
#: Without an interval, only a gross departure counts.
_TOLERABLE_WITHOUT_INTERVAL = (0.5, 2.0)
#: A smaller shortfall in net benefit would be printed as 0.0 per 1,000.
_LEAST_SHORTFALL = 5e-5
_POLICIES = {"treat_all": "treating everyone", "treat_none": "treating no one"}


def cautions(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """Which models are miscalibrated, and which lose to treating everyone or no one."""
    kinds = (
        (_miscalibration, "Also clearly miscalibrated"),
        (_losses, "Also worse than treating everyone or no one, at some threshold"),
    )
    texts = [_of_all_models(lookup, limits, describe, others) for describe, others in kinds]
    return [Paragraph(text, "caution") for text in texts if text]


def _of_all_models(
    lookup: Lookup, limits: Limits, describe: Callable[[Lookup, str], str], others: str
) -> str:
    found = [(name, text) for name in lookup.models if (text := describe(lookup, name))]
    in_full = 2 if limits.brief else 3
    sentences = [text for _, text in found[:in_full]]
    if rest := [phrases.model(lookup, name) for name, _ in found[in_full:]]:
        sentences.append(f"{others}: {listing(rest, limits.rows)}.")
    return " ".join(sentences)


def _clearly_off(lookup: Lookup, measure: str, model: str) -> Estimate | None:
    row = lookup.get(lookup.main_line(measure), model)
    if measure != "oe_ratio" and lookup.settings.get("validation") == "leave-one-site-out":
        # Each site's fit leans against that site, which lowers the slope of all sites together.
        pooled = over_sites(lookup, lookup.main_line(measure), model, None)
        row = pooled.mean if pooled else None
    if row is None or row.estimate is None:
        return None
    if row.lower is None or row.upper is None:
        low, high = _TOLERABLE_WITHOUT_INTERVAL
    elif row.lower <= 1 <= row.upper:
        return None
    else:
        low, high = TOLERABLE
    return None if low <= row.estimate <= high else row


def fault(row: Estimate, value: str) -> str:
    """What an O/E or a calibration slope says of the risks. `value` is its estimate in words."""
    if row.measure == "oe_ratio":
        side, decimals = ("low", 1) if float(row) > 1 else ("high", 2)
        times = numbers.fixed(row.estimate, decimals)
        return f"too {side}: there were {times} times as many events as predicted (O/E {value})"
    words = "too close to the average" if float(row) > 1 else "too extreme"
    if float(row) <= 0:
        words = "no higher where the true risk is higher"
    # A timed outcome has two slopes, and a summary's table shows only Cox's.
    slope = "calibration slope" if row.horizon is None else "calibration slope at the horizon"
    if row.measure == "calibration_slope_cox":
        slope = "Cox calibration slope"
    return f"{words} ({slope} {value})"


def _miscalibration(lookup: Lookup, model: str) -> str:
    ratio, cox_slope, slope = (
        _clearly_off(lookup, measure, model)
        for measure in ("oe_ratio", "calibration_slope_cox", "calibration_slope")
    )
    faults = [
        fault(row, numbers.estimate_in_words(row, lookup.interval))
        for row in (ratio, cox_slope or slope)
        if row
    ]
    if not faults:
        return ""
    return f"The risks from {phrases.model(lookup, model)} are {'. They are also '.join(faults)}."


def _losses(lookup: Lookup, model: str) -> str:
    if lookup.settings.get("cuts_from") != "user":
        return ""
    horizon = lookup.main_line("net_benefit").horizon
    shortfalls: dict[str, dict[float, float]] = {}
    for row in lookup.rows_of(model):
        policies = lookup.policies.get((row.at, row.horizon))
        if row.measure != "net_benefit" or row.horizon != horizon or not policies:
            continue
        best = max(policies, key=lambda name: policies[name])
        if row.at is not None and policies[best] - float(row) > _LEAST_SHORTFALL:
            shortfalls.setdefault(best, {})[row.at] = policies[best] - float(row)
    sentences = []
    for policy, by_cut in shortfalls.items():
        cuts = listing(map(numbers.threshold, by_cut), 6)
        most = numbers.fixed(numbers.per_thousand(max(by_cut.values())), 1)
        where, by = ("thresholds", "up to ") if len(by_cut) > 1 else ("threshold", "")
        sentences.append(
            f"At the {where} of {cuts}, {_POLICIES[policy]} does better than using "
            f"{phrases.model(lookup, model)}, by {by}{most} events per 1,000 patients."
        )
    return " ".join(sentences)
