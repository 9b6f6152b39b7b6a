"""Small real studies that the tests of reports and figures share."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import riskgain as rg
from riskgain.records import Record
from riskgain.records.serial import from_json, to_json
from riskgain.report import terminal

BUNDLED = Path(rg.__file__).parent / "data"
DATA = Path(__file__).parent / "data"
PIMA, PBC = BUNDLED / "pima.csv", BUNDLED / "pbc.csv"
#: Names that some format would take for markup, a formula or a command.
AWKWARD = ["<b>x</b>", "=1+1", "a_b & 5%", "$x$", "[red]", "_βЖ|*y*", "</script>{=1}"]
CONTROL, CONTROL_SHOWN = "a\x1b[2J\n\x00", r"a\x1b[2J\n\x00"
EDEMA = rg.Groups("edema", order=[0, 0.5, 1])


def _named(names: list[str]) -> rg.Result:
    data = pd.read_csv(PIMA)
    risks = {
        name: data["glucose" if i % 2 else "clinic"] ** (1 + i / 50) for i, name in enumerate(names)
    }
    return rg.compare(data, "type", risks=risks, bootstrap=0)


def _screen() -> rg.Result:
    rng = np.random.default_rng(0)
    names = [*AWKWARD, *(f"prot_{i}" for i in range(10))]
    data = pd.DataFrame(rng.normal(size=(300, len(names) + 1)), columns=[*names, "age"])
    risk = 1 / (1 + np.exp(-data[[*AWKWARD, "age"]].sum(axis=1)))
    data = data.assign(y=rng.random(300) < risk, prot_0=1.0)
    return rg.markers(data, "y", names, base="age", bootstrap=0)


STUDIES: dict[str, Callable[[], rg.Result]] = {
    "supplied": lambda: rg.compare(PIMA, "type", risks=["clinic", "glucose"], bootstrap=20),
    "splines": lambda: rg.compare(
        rg.example("pbc"),
        rg.Survival("time", "status", horizon=[1000, 2000], event=2),
        models=["rcs(age, 3) * sex + strata(edema)", "rcs(age, 3) * sex + bili + strata(edema)"],
        bootstrap=10,
    ),
    "competing": lambda: rg.compare(
        DATA / "mgus.csv",
        rg.Survival("time", "status", horizon=180.5, event=1),
        models={"clinical": "age + sex", "with_mspike": "age + sex + mspike"},
        cuts=[0.05, 0.1, 0.2],
        by="sex",
        bootstrap=10,
    ),
    "sites": lambda: rg.compare(
        DATA / "flchain_years.csv",
        "death",
        models={"clinical": "age + sex", "with_flc": "age + sex + log(kappa + lambda)"},
        site="year",
        cuts=0.2,
        bootstrap=0,
    ),
    "alone": lambda: rg.compare(PBC, "advanced", models={"bili": "log(bili)"}, bootstrap=10),
    "horizons": lambda: rg.compare(
        DATA / "gbsg.csv",
        rg.Survival("time", "status", horizon=[365, 730, 1825]),
        scores=["clinical", "with_pgr"],
        bootstrap=0,
    ),
    "groups": lambda: rg.compare(PBC, EDEMA, scores=["bili", "protime"], bootstrap=10),
    "awkward": lambda: _named([*AWKWARD, CONTROL]),
    "awkward_pair": lambda: _named(["</script><b>x</b>", "=1+1 [red] $x$ 心"]),
    "markers": lambda: rg.markers(PBC, "advanced", ["age", "sex", "bili"], bootstrap=10),
    "screen": _screen,
    "sample_size": lambda: rg.sample_size("validate", prevalence=0.1, auc=0.8, at=0.2),
    "power": lambda: rg.power(
        n=[300, 600], prevalence=0.2, or_base=3, or_marker=[1, 2], simulations=20
    ),
    "prognosis": lambda: rg.prognosis(PBC, EDEMA, "bili", values=[2.5]),
    "from_table": lambda: rg.from_table(
        [[39, 15, 0], [4, 87, 14], [0, 3, 21]],
        [[1959, 142, 0], [148, 703, 31], [1, 25, 72]],
        cuts=[0.06, 0.2],
    ),
}


@cache
def case(name: str) -> Record:
    """The record of one of the studies."""
    return STUDIES[name]().record


def without_numbers(record: Record) -> Record:
    """The record as if nothing could be estimated."""
    fields = (
        "estimate",
        "apparent",
        "se",
        "lower",
        "upper",
        "statistic",
        "df",
        "p_value",
        "q_value",
    )
    blank = dict.fromkeys((*fields, "n", "events"))
    return replace(
        record,
        rows=[replace(row, **blank) for row in record.rows],
        curves=[
            replace(
                curve,
                series={name: [None] * len(values) for name, values in curve.series.items()},
                marks=dict.fromkeys(curve.marks),
            )
            for curve in record.curves
        ],
        tables=[
            replace(
                table, rows=[[c if isinstance(c, str) else None for c in r] for r in table.rows]
            )
            for table in record.tables
        ],
    )


@pytest.mark.parametrize("name", STUDIES)
def test_a_saved_result_has_the_same_summary(name):
    record = case(name)
    assert terminal.summary(from_json(to_json(record), "saved")) == terminal.summary(record)
