"""Writes the generated pages and each measure's function: python docs/generate.py"""

import inspect
from itertools import groupby
from pathlib import Path

import riskgain as rg
from riskgain.measures import catalogue
from riskgain.measures.declare import HORIZON, Point
from riskgain.measures.views import Options
from riskgain.studies.setup import combinations

OPENING = """# Measures

<!-- Written by docs/generate.py from the declarations in src/riskgain/measures. -->

An id names a result's rows, a choice of `measures=`, and usually a function:

```python
import riskgain as rg

y = [0, 0, 0, 0, 1, 0, 1, 0, 1, 1]
old = [0.1, 0.2, 0.3, 0.4, 0.35, 0.5, 0.6, 0.7, 0.8, 0.45]
new = [0.05, 0.15, 0.25, 0.55, 0.5, 0.3, 0.7, 0.4, 0.9, 0.65]

rg.auc(y, new)  # one model
rg.auc(y, new, reference=old)  # new minus old, with its test
rg.net_benefit(y, new, at=0.2)
events, nonevents = rg.nri(y, new, reference=old, cuts=[0.3, 0.6]).parts
rg.c_harrell(rg.Survival(range(10, 0, -1), y), new)
```

Every function takes `weights`, `cluster` and `prevalence`; those with an interval also take
`bootstrap`, `level`, `seed` and `n_jobs`. Their intervals and p-values assume that the models never
saw these rows. With `rg.Groups`, a measure of chances takes a matrix with a column for each group.
Three more functions have their own shape: `rg.predictiveness(risk)` needs no outcome, and
`rg.improve_prob` and `rg.rcorrp_cens` follow [Hmisc](from-r.md).

In the definitions, a row has the weight w, the event mass a and the non-event mass b
([methods](methods.md)). N = Σ(a + b) and P = Σa/N; E1, E0 and Ew are means weighted by a, b and w.
† marks a measure that `compare` gives only with `measures="all"` or by its id.
"""
COMBINATIONS = """# What combines with what

<!-- Written by docs/generate.py from src/riskgain/studies/setup/combinations.py. -->

In `compare`, any outcome, kind of model, way of validating and design go together, except these.
They are refused by name, as is an option with nothing to act on, such as `cuts` for scores alone.
"""
SHARED = {"outcome", "risk", "reference", "weights", "cluster", "prevalence"}
SHARED |= {"bootstrap", "level", "seed", "n_jobs"}


def entry(measure):
    facts = [f"A {measure.kind}" if measure.kind != "estimate" else "An estimate"]
    facts[0] += " of a pair of models" if measure.pair else " of one model"
    if measure.kind == "estimate":
        if not callable(measure.range):
            low, high = measure.bounds(Options(), Point(), False)
            facts.append(f"range {low:g} to {high:g}".replace("inf", "∞").replace("-", "−"))
        if measure.better:
            facts.append(f"{measure.better} is better")
        interval = "in closed form" if measure.closed_form else "by the bootstrap"
        facts.append("no interval" if measure.interval == "none" else f"interval {interval}")
    text = "; ".join(facts) + "."
    if needs := [need.description for need in measure.needs if need is not HORIZON]:
        text += f" Needs {'; '.join(needs)}."
    if function := getattr(rg, measure.id, None):
        own = [f"`{name}`" for name in inspect.signature(function).parameters if name not in SHARED]
        if own:
            text += f" Options: {', '.join(own)}."
    else:
        text += " Only in `compare` and `markers`."
    definition = " ".join(measure.definition.split()).replace("|", "\\|")
    title = f"### `{measure.id}`: {measure.label}{' †' if measure.standard is False else ''}"
    return [title, f"{measure.meaning} {definition}", text, *(f"> {s}" for s in measure.sources)]


def page():
    parts = [OPENING.strip()]
    listed = [measure for measure in catalogue(False).values() if measure.kind != "curve"]
    for family, measures in groupby(listed, lambda measure: measure.family):
        parts += [f"## {family.capitalize()}", *(text for m in measures for text in entry(m))]
    grouped = (measure for measure in catalogue(True).values() if measure.family != "tests")
    parts += ["## Several groups", *(text for measure in grouped for text in entry(measure))]
    return "\n\n".join(parts) + "\n"


def combinations_page():
    def cell(name):
        return f"`{name}`" if name.isidentifier() and name != combinations.GROUPS else name

    lines = [COMBINATIONS, "| this | cannot go with | why, and what to do |", "|---|---|---|"]
    for option, other, reason, unless in combinations.CLASHES:
        exception = f", unless with `{unless}`" if unless else ""
        lines.append(f"| {cell(option)} | {cell(other)}{exception} | {reason} |")
    lines += ["", "| this | needs |", "|---|---|"]
    for option, needs, _ in combinations.DEPENDENCES:
        lines.append(f"| {cell(option)} | {', or '.join(map(cell, needs))} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    from signatures import modules

    folder = Path(__file__).parents[1] / "src" / "riskgain" / "studies" / "functions"
    for name, source in modules().items():
        (folder / name).write_text(source, "utf-8")
    Path(__file__).with_name("measures.md").write_text(page(), "utf-8")
    Path(__file__).with_name("combinations.md").write_text(combinations_page(), "utf-8")
