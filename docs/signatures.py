"""The source of each measure's public function, from its declaration. See generate.py."""

import subprocess
import sys
import textwrap
from itertools import groupby
from types import SimpleNamespace
from typing import NamedTuple

import pandas as pd

import riskgain as rg
from riskgain.measures import catalogue
from riskgain.measures.declare import CUTS, RISKS, TIMES, at_cuts, with_parts
from riskgain.studies.arrays import declarations, evaluate

#: These need the fitted models, which arrays do not bring.
ONLY_IN_STUDIES = {"lr_test", "wald_test", "ev_time", "dn1_time", "ds1_time"}


class Keyword(NamedTuple):
    annotation: str
    #: As source. None makes it required.
    default: str | None
    meaning: str
    #: Its value in the docstring's example, if it appears there.
    example: str | None = None


#: By name, or by "measure.name" where one measure reads a name in its own way.
KEYWORDS = {
    "at": Keyword("float | None", "None", "The threshold. A risk on it counts as above.", "0.3"),
    "cuts": Keyword(
        "Cuts | None",
        "None",
        'Risk thresholds, or "tertiles", "quartiles" or "quintiles". By default half, once and '
        "twice the overall risk.",
        "[0.15, 0.3, 0.6]",
    ),
    "recalibrate": Keyword("bool", "True", "Whether to recalibrate the risks first."),
    "specificity": Keyword(
        "tuple[float, float] | None", "None", "A range of specificity; 0.9 to 1 by default."
    ),
    "detection_rate.specificity": Keyword("float", "0.9", "The specificity to read it at."),
    "sensitivity": Keyword(
        "tuple[float, float] | None", "None", "A range of sensitivity, in its place."
    ),
    "standardize": Keyword("bool", "False", "Use McClish's scale, on which chance is 0.5."),
    "min_change": Keyword("float", "0", "The least change in risk that counts as a move."),
    "event_value": Keyword("float | None", "None", "What moving an event up is worth."),
    "nonevent_value": Keyword("float | None", "None", "What moving a non-event down is worth."),
    "breaks": Keyword("Numbers | None", "None", "Risks between the groups, in place of deciles."),
    "test_if": Keyword(
        "Numbers | None",
        "None",
        "The range of the reference's risk in which the new one is used; by default, all.",
        "(0.1, 0.4)",
    ),
    "risk_reduction": Keyword(
        "float", None, "The share of events that treatment prevents.", "0.25"
    ),
    "fitted_here": Keyword(
        "bool", "False", "The model was fitted on these rows, which costs degrees of freedom."
    ),
    "weights": Keyword("Values | None", "None", "Sampling weights."),
    "cluster": Keyword("Values | None", "None", "What groups rows that are not independent."),
    "prevalence": Keyword(
        "Numbers | None",
        "None",
        "For a case-control study, the population's risk, or each group's share.",
    ),
    "bootstrap": Keyword("int | None", "None", "The number of resamples; 1,000 by default."),
    "level": Keyword("float", "0.95", "The interval's level."),
    "seed": Keyword("int", "0", "Fixes the resamples."),
    "n_jobs": Keyword("int | None", "None", "The number of workers. It never changes a number."),
}

_PIMA = ['pima = pd.read_csv(rg.example("pima"))']
_PBC = ['pbc = pd.read_csv(rg.example("pbc"))']
#: What examples run on: the lines that prepare, then the outcome, risk and reference.
BINARY = (_PIMA, 'pima["type"]', 'pima["glucose"]', 'pima["clinic"]')
TIMED = (
    [
        *_PBC,
        'death = rg.Survival(pbc["time"], pbc["status"] == 2, horizon=2000)',
        'old, new = pbc["age"] / 150, pbc["bili"] / (pbc["bili"] + 5)',
    ],
    "death",
    "new",
    "old",
)
ORDERED = (
    [*_PBC, 'edema = rg.Groups(pbc["edema"], order=[0, 0.5, 1])'],
    "edema",
    'pbc["bili"]',
    'pbc["age"]',
)
CHANCES = (
    [
        "stage = rg.Groups([1, 2, 3, 3], order=[1, 2, 3])",
        "chances = [[0.6, 0.3, 0.1], [0.3, 0.4, 0.3], [0.1, 0.2, 0.7], [0.3, 0.5, 0.2]]",
    ],
    "stage",
    "chances",
    None,
)

HEADER = '''"""{title}

Written by docs/generate.py from the declarations in riskgain/measures. Do not edit.
"""
'''
IMPORTS = """
from riskgain.cohort.outcomes import Binary, Groups, Survival
from riskgain.records import Estimate
from riskgain.studies.arrays import checked, evaluate
from riskgain.typing import Cuts, Numbers, Values
"""


def keywords_of(measure):
    """The parameters after the outcome and the risk."""
    found = {}
    if measure.pair:
        found["reference"] = Keyword("Values", None, "The same from the old model.")
    elif measure.kind != "test":
        meaning = "Another model's. With it, the value is that of `risk` minus this one's."
        found["reference"] = Keyword("Values | None", "None", meaning)
    if measure.points is at_cuts:
        found["at"] = KEYWORDS["at"]
        found["cuts"] = Keyword("Numbers | None", "None", "Another name for `at`.")
    elif measure.tuned:
        meaning = "The score's cut points between the groups; by default the best ones."
        found["cuts"] = Keyword("Numbers | None", "None", meaning)
    elif CUTS in measure.needs:
        found["cuts"] = KEYWORDS["cuts"]
    names = [*measure.options, "weights", "cluster", "prevalence"]
    if measure.kind != "test" and measure.interval != "none":
        names += ["bootstrap", "level", "seed", "n_jobs"]
    for name in names:
        found[name] = KEYWORDS.get(f"{measure.id}.{name}") or KEYWORDS[name]
    if "bootstrap" in found and measure.closed_form:
        meaning = "A number of resamples, to use in place of the closed-form interval."
        found["bootstrap"] = found["bootstrap"]._replace(meaning=meaning)
    return found


def example(measure, keywords):
    """The lines of a doctest, with the value that it gives."""
    settings = [ORDERED, CHANCES] if measure.for_groups else [BINARY, TIMED]
    if TIMES in measure.needs:
        settings = [TIMED]
    for lines, outcome, risk, reference in settings:
        given = {name: each.example for name, each in keywords.items() if each.example}
        if measure.pair:
            given = {"reference": reference, **given}
        arguments = ", ".join([outcome, risk, *(f"{k}={v}" for k, v in given.items())])
        field = "p_value" if measure.kind == "test" else "estimate"
        last = f'print(f"{{found.{field}:.3g}}")'
        call = f"found = rg.{measure.id}({arguments})"
        try:
            value = getattr(_run(measure.id, keywords, [*lines, call]), field)
        except rg.InputError as error:
            failure = error
            continue
        imports = ["import riskgain as rg"]
        if "pd." in lines[0]:
            imports.insert(0, "import pandas as pd")
        if len(call) > 92:
            wrapped = "\n...     ".join(textwrap.wrap(arguments, 88))
            call = f"found = rg.{measure.id}(\n...     {wrapped}\n... )"
        prompts = "\n".join(f">>> {line}" for line in [*imports, *lines, call, last])
        return f"{prompts}\n{value:.3g}"
    raise SystemExit(f"No example suits {measure.id} ({failure}) Add one to docs/signatures.py.")


def _run(measure_id, keywords, lines):
    """What the example finds, before its function exists."""

    def function(outcome, risk, **given):
        defaults = {name: eval(each.default) for name, each in keywords.items() if each.default}
        return evaluate(measure_id, {"outcome": outcome, "risk": risk} | defaults | given)

    public = {name: getattr(rg, name) for name in ("example", "Survival", "Groups")}
    names = {"pd": pd, "rg": SimpleNamespace(**public, **{measure_id: function})}
    exec("\n".join(lines), names)
    return names["found"]


def _wrapped(text, indent="", hanging=""):
    words = " ".join(text.split())
    return textwrap.fill(words, 92, initial_indent=indent, subsequent_indent=indent + hanging)


def function_source(measure):
    keywords = keywords_of(measure)
    kinds = {each.for_groups for each in declarations(measure.id)}
    outcome, outcomes = [], []
    risk = "Each row's risk, or its score on any scale where higher is worse."
    if RISKS in measure.needs:
        risk = "Each row's predicted risk, from 0 to 1."
    if False in kinds and TIMES in measure.needs:
        outcome, outcomes = ["Survival"], ["`Survival`"]
    elif False in kinds:
        outcome = ["Values", "Binary", "Survival"]
        outcomes = ["0/1, true/false or yes/no values", "`Binary`", "`Survival`"]
    if True in kinds:
        outcome.append("Groups")
        outcomes.append("`Groups`")
        if measure.family != "groups" or measure.id == "pdi":
            risk += " With groups, a matrix with a column of chances for each."
    if measure.kind == "test":
        returns = "The test's `statistic`, `df` and `p_value`."
    elif measure.interval == "none":
        returns = "The `estimate`, which has no interval."
    else:
        returns = "The `estimate`, with its interval from `lower` to `upper`."
    if measure.points is with_parts:
        returns += " Its `parts` are those of events and non-events."
    described = {"outcome": "; or ".join(outcomes) + ".", "risk": risk}
    described |= {name: each.meaning for name, each in keywords.items()}
    arguments = [_wrapped(f"{name}: {text}", "    ", "    ") for name, text in described.items()]
    paragraphs = [
        _wrapped(f"{measure.label}."),
        _wrapped(f"{measure.meaning} {measure.definition}"),
        _wrapped(
            "Intervals and p-values assume that the models never saw these rows. For models "
            "fitted on them, pass the formulas to `compare`."
        ),
        *map(_wrapped, measure.sources),
        "\n".join(["Args:", *arguments]),
        "Returns:\n" + _wrapped(returns, "    "),
        example(measure, keywords),
    ]
    docstring = textwrap.indent('"""' + "\n\n".join(paragraphs) + '\n"""', "    ")
    parameters = [f"outcome: {' | '.join(outcome)}", "risk: Values", "*"]
    for name, each in keywords.items():
        default = "" if each.default is None else f" = {each.default}"
        parameters.append(f"{name}: {each.annotation}{default}")
    return (
        f"@checked\ndef {measure.id}({', '.join(parameters)},) -> Estimate:\n"
        f'{docstring}\n    return evaluate("{measure.id}", locals())\n'
    )


def _tidied(source):
    """Without unused imports, and laid out as the rest of the code is."""
    for command in (["check", "--select=F401,I", "--fix", "--quiet"], ["format"]):
        name = ["--stdin-filename", "src/riskgain/studies/functions/family.py"]
        source = subprocess.run(
            [sys.executable, "-m", "ruff", *command, *name],
            input=source,
            capture_output=True,
            encoding="utf-8",
            check=True,
        ).stdout
    return source


def modules():
    """The source of each file in studies/functions, by its name."""
    measures = catalogue(False)
    measures |= {key: each for key, each in catalogue(True).items() if key not in measures}
    public = [m for m in measures.values() if m.kind != "curve" and m.id not in ONLY_IN_STUDIES]
    public.sort(key=lambda measure: measure.family)
    files, index = {}, HEADER.format(title="The public function of each measure.")
    for family, members in groupby(public, lambda measure: measure.family):
        members = list(members)
        header = HEADER.format(title=f"The functions of the {family} family.")
        files[f"{family}.py"] = "\n".join([header, IMPORTS, *map(function_source, members)])
        names = ", ".join(measure.id for measure in members)
        index += f"from riskgain.studies.functions.{family} import {names}\n"
    files["__init__.py"] = f"{index}\n__all__ = {sorted(measure.id for measure in public)}\n"
    return {name: _tidied(source) for name, source in files.items()}
