"""Simulated patients for timing."""

import numpy as np
import pandas as pd

HORIZON = 1.0


def expit(x):
    return 1 / (1 + np.exp(-x))


def patients(n, predictors=5, tied=False, seed=1):
    """About 25% have the event; for the timed outcomes, about 25% are censored by the horizon."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(predictors, n))
    base = x[:-1].sum(axis=0) / np.sqrt(predictors - 1)
    eta = -1.4 + base + 0.5 * x[-1]
    failure, other, loss = (random.exponential(mean, n) for mean in (np.exp(-eta), 5, 3))
    old, new = expit(-1.3 + 0.95 * base), expit(eta)
    frame = pd.DataFrame(
        {f"x{j}": column for j, column in enumerate(x)}
        | {
            "y": (random.random(n) < new).astype(int),
            "old": old,
            "new": new,
            "time": np.minimum(failure, loss),
            "died": (failure < loss).astype(int),
            "first": np.minimum.reduce([failure, other, loss]),
            "cause": np.argmin([loss, failure, other], axis=0),
            "group": np.digitize(eta + random.logistic(size=n), [-2, 0]),
        }
    )
    return frame.round({"old": 2, "new": 2, "time": 2, "first": 2}) if tied else frame


def nested(predictors):
    """Two formulas, without the last predictor and with it."""
    names = [f"x{j}" for j in range(predictors)]
    return {"old": " + ".join(names[:-1]), "new": " + ".join(names)}


def proteins(n, count, seed=2):
    random = np.random.default_rng(seed)
    return {f"prot_{j}": random.normal(size=n) for j in range(count)}


def with_gaps(data, columns, seed=3):
    """The data with a fifth of each of some columns missing, more often where x0 is low."""
    random = np.random.default_rng(seed)
    chance = expit(-1.5 - 0.6 * data.x0)
    return data.assign(**{c: data[c].mask(random.random(len(data)) < chance) for c in columns})
