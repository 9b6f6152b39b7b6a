"""Any model works under any scheme, the two trial ones of the architecture page included."""

import re
from pathlib import Path

import numpy as np
import pytest
from cohorts import OUTCOMES, simulate
from sklearn.linear_model import LogisticRegression

import riskgain as rg
from riskgain.cohort.outcomes import as_outcome
from riskgain.inference.bootstrap import Resampling
from riskgain.models.regression import Regression
from riskgain.results.comparison import record_of
from riskgain.studies.setup.datasets import dataset_of, external_scheme
from riskgain.studies.setup.inputs import Data
from riskgain.studies.setup.specifications import specifications_of
from riskgain.validation.evaluation import Question, evaluate
from riskgain.validation.references import pairs_of
from riskgain.validation.schemes.cross_validation import CrossValidation
from riskgain.validation.schemes.optimism import OptimismBootstrap

PAGE = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text("utf-8")
TRIALS = {"__name__": __name__}
for block in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[:2]:
    exec(block, TRIALS)

SCHEMES = {
    "bootstrap": lambda *_: OptimismBootstrap(),
    "folds": lambda models, other, data, dataset: CrossValidation(dataset.patients.cohort, 5, 2),
    "test data": lambda *given: external_scheme(*given, None),
    "trial": lambda *_: TRIALS["OddAndEven"](),
}


def run(scheme, outcome, models, risks=None, more=()):
    data, other = (
        Data(simulate(600, seed), as_outcome(OUTCOMES[outcome]), {}, [], {}) for seed in (0, 1)
    )
    models = [*specifications_of(risks, None, models, data, data, 0), *more]
    dataset = dataset_of(data, data.design(None), models)
    pairs = pairs_of([model.name for model in models], None)
    question = Question(pairs, ["standard"], Resampling(20, n_jobs=1))
    evaluation = evaluate(models, SCHEMES[scheme](models, other, data, dataset), dataset, question)
    return rg.Result(record_of(evaluation, {}))


@pytest.mark.parametrize("outcome", ["binary", "censored", "competing"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_trial_model_works_under_every_scheme(scheme, outcome):
    result = run(scheme, outcome, {"full": "x + m"}, more=[TRIALS["Halves"]("half", "x", ["x"])])
    half, full = (result.get("auc", name) for name in ("half", "full"))
    assert 0.55 < half.lower < half.estimate < full.estimate
    assert result.verdict("half") == "loss"
    assert "half" in str(result)


def test_the_trial_scheme_works_with_every_model():
    models = {"formula": "x + m", "learner": (LogisticRegression(C=1e9), ["x", "m"])}
    result = run("trial", "binary", models, risks=["old"])
    assert result.record.validation.id == "odd and even"
    assert [info.name for info in result.record.models] == ["old", "old (recalibrated)", *models]
    formula, learner = (result.get("brier", name).estimate for name in models)
    assert formula == pytest.approx(learner, abs=1e-4)
    assert formula < result.get("brier", "old").estimate


def test_knots_are_learned_in_the_training_folds():
    data = Data(simulate(), as_outcome("y"), {}, [], {})
    model = Regression("m", data.formula("rcs(x, 3)"))
    patients = dataset_of(data, data.design(None), [model]).patients
    high = np.flatnonzero(patients.rows.numbers("x") > 1)
    fold = model.train(patients).retrain(patients.without(high))
    alone = model.train(patients.without(high))
    rows = patients.rows.subset(high)
    assert fold.fit.predict(rows).values == pytest.approx(alone.fit.predict(rows).values)
