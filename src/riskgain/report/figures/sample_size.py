"""The figure of a sample size."""

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from riskgain.report import numbers
from riskgain.report.figures import lettering, style
from riskgain.report.figures.style import GUIDE, Key
from riskgain.report.lookup import Lookup


def precision(lookup: Lookup, ax: Axes | None) -> Axes:
    """Each criterion against the number of patients, with a dot where it meets its target."""
    ax = style.canvas(ax)
    curves = lookup.curves("precision")
    sizes = style.series(curves[0], "n")
    needs = style.floats(curve.marks.get("n") for curve in curves)
    targets = style.floats(curve.marks.get("target") for curve in curves)
    key: Key = []
    for index, curve in enumerate(curves):
        (line,) = ax.plot(sizes, style.series(curve, "value"), **style.pen(index))
        ax.plot(needs[index], targets[index], "o", color=style.colour(index), markersize=5)
        key.append((line, lookup.label(curve.group or "")))
    ax.axvline(style.largest(needs), **GUIDE)
    ax.margins(x=0)
    ax.set(xscale="log", ylim=(0, 2.5 * style.largest(targets)))
    steps = (1, 2, 5) if sizes[-1] < 50 * sizes[0] and sizes[-1] < 1e6 else (1,)
    ax.xaxis.set_major_locator(LogLocator(subs=steps))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda size, _: numbers.count(size)))
    ax.xaxis.set_minor_formatter(NullFormatter())
    developing = lookup.settings.get("purpose") == "develop"
    lettering.label(
        ax,
        f"Patients (line: {numbers.count(style.largest(needs))})",
        "Overfitting or margin" if developing else "Width of the 95% interval",
    )
    lettering.legend(ax, key)
    return ax
