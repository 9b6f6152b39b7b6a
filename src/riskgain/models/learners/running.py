"""Calling the user's model: alike on every worker, and with its failures passed on."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from riskgain.errors import InputError
from riskgain.models.learners.estimators import libraries_of, parts_of

_LONGEST_CAUSE = 600
_MOST_NAMED = 10


@dataclass(frozen=True)
class CallGuard:
    """What every call of one model is wrapped in."""

    name: str
    #: scikit-learn's settings belong to the thread that made them, so they are carried along.
    settings: dict[str, Any]
    libraries: frozenset[str]

    @classmethod
    def of(cls, name: str, model: Any) -> "CallGuard":
        settings = sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else {}
        return cls(name, settings, frozenset[str]().union(*map(libraries_of, parts_of(model))))

    @property
    def routes_metadata(self) -> bool:
        return bool(self.settings.get("enable_metadata_routing"))

    @contextmanager
    def calling(self, action: str, features: Any) -> Iterator[None]:
        """One thread, since the folds have the cores and sums vary with the threads' order."""
        import joblib

        with ExitStack() as stack:
            stack.enter_context(joblib.parallel_config("sequential"))
            stack.enter_context(_openmp(self.libraries).limit(limits=1))
            if self.settings and "sklearn" in sys.modules:
                stack.enter_context(sys.modules["sklearn"].config_context(**self.settings))
            try:
                yield
            except (InputError, MemoryError):
                raise
            except Exception as error:
                failed = f"The model {self.name!r} failed to {action}"
                raise InputError(
                    f"{failed}. {cause_of(error)}{_likely_faults(features)}",
                    f"{failed}, with a {type(error).__name__}.",
                ) from error


@cache
def _openmp(libraries: frozenset[str]) -> Any:
    """Each library may bring its own OpenMP, so they are sought again for each set of them."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")


def cause_of(error: BaseException) -> str:
    """An error's own words. A search quotes whole tracebacks, whose last line is the cause."""
    text = str(error).partition("Stack trace:")[0]
    if "Traceback (most recent call last)" in text:
        inner = re.findall(r"^[\w.]+(?:Error|Exception)\b.*", text, re.MULTILINE)
        text = " ".join([text.strip().splitlines()[0], *dict.fromkeys(inner)])
    text = " ".join(text.split())
    if len(text) > _LONGEST_CAUSE:
        text = f"{text[:_LONGEST_CAUSE]}..."
    stop = "" if text.endswith((".", "?", "!")) else "."
    return f"{type(error).__name__}: {text}{stop}" if text else f"{type(error).__name__}."


def _likely_faults(features: Any) -> str:
    """What these columns have that many estimators cannot take."""
    if not hasattr(features, "dtypes"):
        return ""
    found = {
        "text or categories in": [n for n, own in features.items() if own.dtype.kind in "OU"],
        "gaps in": [name for name, own in features.items() if own.isna().any()],
    }
    faults = [
        f"{what} {', '.join(map(repr, names[:_MOST_NAMED]))}"
        for what, names in found.items()
        if names
    ]
    if not faults:
        return ""
    return (
        f" It was given {', and '.join(faults)}. If that is the cause, give a learner as "
        "(learner, 'a formula'), which codes categories and fills gaps."
    )
