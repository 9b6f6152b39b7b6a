"""A classifier's risk of the event. Which class is the event is never guessed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from riskgain.cohort.coding import EVENT
from riskgain.cohort.selection import Design
from riskgain.errors import InputError
from riskgain.numerics.jit import Array
from riskgain.tables.columns import Column


def chances_of(name: str, model: Any, features: Any, place: int) -> Array:
    """The chance of one of two classes."""
    chances = np.asarray(model.predict_proba(features), float)
    if chances.shape != (len(features), 2) or ((chances < 0) | (chances > 1)).any():
        raise InputError(f"predict_proba of {name!r} must give two chances for each row.")
    return chances[:, place].copy()


def event_class(name: str, classes: Sequence[Any], design: Design) -> int:
    """The place of the outcome's event among a fitted model's two classes.

    Either they are the outcome's own values, or both are codings such as 0/1 and no/yes.
    """
    listed = ", ".join(repr(own) for own in np.asarray(classes).tolist()[:10])
    if len(classes) != 2:
        raise InputError(
            f"The model {name!r} has the classes {listed}, and a risk needs two. Give the event's "
            "column of its predict_proba as the risk."
        )
    own = Column("classes", list(classes)).outcome_levels()
    answers = own.yes_no()
    says_yes = None if answers is None else int(np.argmax(np.array(answers)[own.codes]))
    if design.time is not None and says_yes is not None:
        # Its classes are whether the event came in time, and not the status's codes.
        return says_yes
    levels = design.columns["outcome" if design.time is None else "status"].outcome_levels()
    events = levels.codes[design.coded.codes == EVENT]
    event = int(events[0]) if len(events) else -1
    places = [levels.find(value) for value in np.asarray(classes).tolist()]
    if None not in places and event in places:
        return places.index(event)
    meanings = levels.yes_no()
    if says_yes is not None and meanings is not None:
        return says_yes if event < 0 or meanings[event] else 1 - says_yes
    raise InputError(
        f"The model {name!r} has the classes {listed}, but {design.name!r} has "
        f"{', '.join(map(repr, levels.labels))}, so it is not known which is the event. Code the "
        "outcome as the model does, or give the event's column of its predict_proba as the risk."
    )
