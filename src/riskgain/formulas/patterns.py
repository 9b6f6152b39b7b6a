"""Patterns that name many columns, such as "P*"."""

import fnmatch
import re
from collections.abc import Sequence


def matching(pattern: str, names: Sequence[str]) -> list[str]:
    """The columns that a pattern names. As with one name, case counts unless nothing fits."""
    if pattern in names:
        return [pattern]
    rule = fnmatch.translate(pattern)
    exact = list(filter(re.compile(rule).match, names))
    return exact or list(filter(re.compile(rule, re.IGNORECASE).match, names))
