"""From what was typed on the command line to what the library takes."""

from collections.abc import Callable, Sequence

from riskgain.errors import InputError
from riskgain.formulas.tokens import split_name


def listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def joined(texts: Sequence[str]) -> str:
    """The values of a repeated option, as one list with commas."""
    return ",".join(texts)


def numbers(name: str) -> Callable[[Sequence[str]], list[float]]:
    """Reads the numbers of an option that may be repeated, or listed with commas."""

    def read(texts: Sequence[str]) -> list[float]:
        from riskgain.cohort import checks

        return checks.numbers(name, joined(texts))

    return read


def time_or_end(text: str) -> float | str:
    if text == "end":
        return text
    try:
        return float(text)
    except ValueError:
        raise InputError(f"--fit-until takes one time, or end, and not {text!r}.") from None


def formulas(what: str) -> Callable[[Sequence[str]], dict[str, str]]:
    """Reads a repeated "name = formula" into a mapping, refusing a name that is used twice."""

    def read(texts: Sequence[str]) -> dict[str, str]:
        from riskgain.studies.setup.inputs import refuse_repeats

        pairs = list(map(split_name, texts))
        refuse_repeats(what, (name for name, _ in pairs))
        return dict(pairs)

    return read


def labels(texts: Sequence[str]) -> dict[str, str]:
    """Reads a repeated "column=text" into a mapping."""
    found: dict[str, str] = {}
    for text in texts:
        name, equals, words = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f"--label takes COLUMN=TEXT, such as 'crp=CRP', and not {text!r}.")
        if name in found:
            raise InputError(f"--label names {name!r} twice. Give it one label.")
        found[name] = words
    return found
