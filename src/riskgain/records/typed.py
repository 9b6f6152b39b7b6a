"""Plain JSON values back into records, checked against the records' own annotations."""

import math
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

Restore = Callable[[Any], Any]

_WORDS = {
    NoneType: "null",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "an object",
}


class Mismatch(ValueError):
    """A value is not what its annotation says. `path` leads to it from the top."""

    def __init__(self, problem: str, path: str = "") -> None:
        super().__init__(problem)
        self.problem, self.path = problem, path

    def __str__(self) -> str:
        return f"{self.path.removeprefix('.') or 'it'} {self.problem}"


@cache
def restorer(annotation: Any) -> Restore:
    """What turns a JSON value into this type, or raises `Mismatch`."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is Any:
        return lambda value: value
    if origin in (Union, UnionType):
        return _either(arguments)
    if origin is Literal:
        return _checked(
            lambda value: value in arguments, f"one of {', '.join(map(str, arguments))}"
        )
    if origin is dict:
        return _mapping(restorer(arguments[1]))
    if origin is list:
        return _sequence(restorer(arguments[0]))
    if is_dataclass(annotation):
        return _record(annotation)
    check = _checked(lambda value: _is(value, annotation), _WORDS[annotation])
    return (lambda value: int(check(value))) if annotation is int else check


def _is(value: Any, kind: type) -> bool:
    if type(value) in (int, float) and kind in (int, float):
        # Some programs write 3.0 as 3, and others 3 as 3.0.
        return abs(value) < 1e308 and (kind is float or value == math.floor(value))
    return type(value) is kind


def _unexpected(value: Any, wanted: str) -> Mismatch:
    shown = _WORDS[type(value)] if isinstance(value, list | dict | None) else ascii(value)[:40]
    return Mismatch(f"should be {wanted}, and is {shown}")


def _checked(suits: Callable[[Any], bool], wanted: str) -> Restore:
    def restore(value: Any) -> Any:
        if not suits(value):
            raise _unexpected(value, wanted)
        return value

    return restore


def _either(kinds: tuple[Any, ...]) -> Restore:
    # Where either kind of number will do, 3.0 stays as it was written.
    skipped = (NoneType, int) if float in kinds else (NoneType,)
    options = [restorer(kind) for kind in kinds if kind not in skipped]
    optional = NoneType in kinds

    def restore(value: Any) -> Any:
        if value is None and optional:
            return None
        for option in options[:-1]:
            try:
                return option(value)
            except Mismatch:
                continue
        return options[-1](value)

    return restore


def _within(step: str, restore: Restore, value: Any) -> Any:
    try:
        return restore(value)
    except Mismatch as error:
        error.path = step + error.path
        raise


def _container(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise _unexpected(value, _WORDS[kind])
    return value


def _mapping(each: Restore) -> Restore:
    return lambda value: {
        key: _within(f".{key}", each, item) for key, item in _container(value, dict).items()
    }


def _sequence(each: Restore) -> Restore:
    return lambda value: [
        _within(f"[{place}]", each, item) for place, item in enumerate(_container(value, list))
    ]


def _record(kind: Any) -> Restore:
    hints = get_type_hints(kind)
    stored = [field for field in fields(kind) if field.metadata.get("stored", True)]
    needed = {f.name for f in stored if f.default is MISSING and f.default_factory is MISSING}
    known = {field.name: restorer(hints[field.name]) for field in stored}

    def restore(value: Any) -> Any:
        given = _container(value, dict)
        if lacking := needed - given.keys():
            raise Mismatch(f"lacks {min(lacking)!r}")
        if extra := given.keys() - known.keys():
            raise Mismatch(f"has {min(extra)[:40]!r}, which this version of riskgain does not know")
        return kind(**{name: _within(f".{name}", known[name], given[name]) for name in given})

    return restore
