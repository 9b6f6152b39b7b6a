"""The figures of a report, with their captions."""

from riskgain.report.blocks import Picture
from riskgain.report.catalogue import FIGURES
from riskgain.report.lookup import Lookup

_MOST_MODELS = 4


def pictures(lookup: Lookup, *names: str) -> list[Picture]:
    """Those of the figures that the record can draw."""
    return [
        Picture(name, FIGURES[name].caption, options)
        for name in names
        if FIGURES[name].drawable(lookup)
        for options in _versions(lookup, name)
    ]


def _versions(lookup: Lookup, name: str) -> list[dict[str, str]]:
    """Models that can share no axes get a figure each."""
    apart = name in ("roc_surface", "marker_risk") or (name == "distribution" and lookup.scores)
    drawn = {curve.model for curve in lookup.curves(name)} if apart else set()
    return [{"model": model} for model in lookup.models if model in drawn][:_MOST_MODELS] or [{}]
