"""Any outcome, model, scheme and design gives a refusal, or a result that saves and draws."""

import random

import numpy as np
import pandas as pd
import pytest
from cohorts import simulate
from sklearn.linear_model import LogisticRegression

import riskgain as rg

OUTCOMES = {
    "binary": "y",
    "censored": rg.Survival("time", "died", 1.0),
    "no horizon": rg.Survival("time", "died"),
    "two horizons": rg.Survival("time", "died", [0.5, 1.0], fit_until="end"),
    "competing": rg.Survival("time", "status", 1.0, event=1, censoring="sex"),
    "Fine-Gray": rg.Survival("time", "status", 1.0, event=1, competing="fine-gray"),
    "ordered": rg.Groups("group", [0, 1, 2]),
    "unordered": rg.Groups("group", [0, 1, 2], unordered=True),
}
MODELS = {
    "risks": {"risks": ["old", "new"]},
    "scores": {"scores": ["x", "m"]},
    "equation": {"risks": {"old": "old", "published": "expit(x + 0.5*m - 1)"}},
    "nested": {"models": {"a": "x", "b": "x + rcs(m, 3) + sex"}},
    "rivals": {"models": {"a": "x * sex", "b": "m"}},
    "strata": {"models": {"a": "x + strata(sex)", "b": "x + m + strata(sex)"}},
    "update": {"risks": "old", "models": {"b": "offset(logit(old)) + m"}},
    "equation updated": {"risks": {"p": "expit(x - 1)"}, "models": {"b": "logit(p) + m"}},
    "lasso": {"models": {"a": "x", "b": "x + lasso(m, noise, sex)"}},
    "best": {"scores": "x", "models": {"b": "x + best(1, m, noise)"}},
    "learner": {"models": {"a": "x", "b": (LogisticRegression(), "x + m")}},
}
SCHEMES = [{}, {}, {"folds": 3, "repeats": 2}, {"test_data": True}, {"site": "hospital"}]
DESIGNS = [
    {"weights": "w"},
    {"cluster": "family"},
    {"prevalence": 0.1},
    {"matched": "set"},
    {"by": ["sex", "site"]},
    {"cuts": [0.3], "test_if": (0.1, 0.5), "risk_reduction": 0.2},
    {"measures": "all"},
    {"bootstrap": 0},
    {"against": "previous"},
]
GAPS = ["none", "none", "impute", "drop", "stacked"]


def table(gaps, seed):
    data = simulate(360, seed)
    data["sex"] = np.where(data.w > 1.6, "F", "M")
    data["hospital"] = data.family % 4
    data["set"] = data.groupby("y").cumcount() % data.y.sum()
    if gaps == "stacked":
        draws = np.random.default_rng(seed).normal(size=(3, len(data)))
        sets = [data.assign(m=data.m.mask(data.index % 5 == 0, own)) for own in draws]
        return pd.concat(sets, keys=[1, 2, 3], names=["set number"]).reset_index(0)
    return data if gaps == "none" else data.assign(m=data.m.mask(data.index % 5 == 0))


def draw(seed):
    """An outcome and the options of one study. Those that are plainly refused are drawn seldom."""
    chance = random.Random(seed)
    outcome, gaps = chance.choice(["binary", "binary", "censored", *OUTCOMES]), chance.choice(GAPS)
    options = {"bootstrap": 4, "n_jobs": 1, **MODELS[chance.choice(list(MODELS))]}
    options |= chance.choice(SCHEMES if "models" in options else [{}, {}, SCHEMES[-1]])
    for design in DESIGNS:
        if chance.random() < (0.08 if design.keys() & {"prevalence", "matched"} else 0.25):
            options |= design
    options |= {
        "impute": {"imputations": 2},
        "drop": {"incomplete": "drop"},
        "stacked": {"imputed": "set number"},
    }.get(gaps, {})
    if "test_data" in options:
        options["test_data"] = table(gaps, seed + 1)
    return table(gaps, seed), outcome, options


def check(seed, folder, figures):
    data, outcome, options = draw(seed)
    result = rg.compare(data, OUTCOMES[outcome], **options)
    result.save(folder / "result.json")
    loaded = rg.load(folder / "result.json")
    assert loaded.record == result.record
    assert str(loaded) == str(result)
    assert any(row.estimate is not None for row in result.rows)
    loaded.save(folder / ("report.html" if figures else "report.md"))


@pytest.mark.parametrize("first", range(0, 120, 20))
def test_a_study_gives_a_result_or_a_refusal(first, tmp_path):
    results = 0
    for seed in range(first, first + 20):
        try:
            # Figures are slow, so only the first result is drawn with them.
            check(seed, tmp_path, figures=not results)
            results += 1
        except rg.InputError as error:
            assert str(error).endswith((".", "?"))
    assert results >= 5
