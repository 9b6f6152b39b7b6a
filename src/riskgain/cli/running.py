"""Running a study for a command: its destinations, its cluster and its summary."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import riskgain as rg
from riskgain.errors import InputError


def run(
    study: Callable[..., "rg.Result"],
    options: dict[str, Any],
    reads: Sequence[str] = ("data", "test_data"),
) -> None:
    """Check the destinations, call the study with these options, show its summary and save it.

    `reads` names the options that hold input files, which no output may replace.
    """
    from riskgain.report import save, terminal, text

    options = dict(options)
    out, scheduler = options.pop("out", []), options.pop("scheduler", None)
    sources = input_files(options[name] for name in reads if name in options)
    for path in out:
        save.check_destination(path, sources)
    with _cluster(scheduler):
        result = study(**options)
    # Saved first, so that a closed pipe cannot lose a long run.
    try:
        written = [file for path in out for file in save.save(result.record, path, sources)]
    finally:
        terminal.show(result.record)
    if written:
        print(text.visible(f"Wrote {', '.join(map(str, written))}"))


def input_files(given: Iterable[str]) -> list[Path]:
    """The files among a command's inputs. A table of counts may be typed in instead."""
    names = ("/dev/stdin" if name == "-" else name for name in given)
    # Path's own methods raise on a name that is too long, and on "~$book.xlsx".
    return list(map(Path, filter(os.path.exists, map(os.path.expanduser, names))))


@contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install riskgain with its dask extra.") from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address!r}. Check the address.") from error
    with client, joblib.parallel_config("dask"):
        yield
