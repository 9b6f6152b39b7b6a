"""Writing a result to files: whole or not at all, and never over an input or a user's table."""

import os
import secrets
import stat
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

from riskgain.errors import InputError
from riskgain.records import Record
from riskgain.report.overwriting import may_replace
from riskgain.report.tex_setting import without_tex

#: The module whose `render(record)` gives each format. It is imported only when used.
_DOCUMENTS = {
    ".html": "html",
    ".json": "json",
    ".csv": "csv",
    ".docx": "word",
    ".xlsx": "excel",
    ".tex": "latex",
    ".md": "markdown",
}
_FIGURES = (".svg", ".pdf", ".png")
_ILLUSTRATED = (".html", ".docx", *_FIGURES)


def check_destination(path: str | os.PathLike[str], inputs: Sequence[Path] = ()) -> None:
    """Refuse a path that `save` could not write, before any time is spent on the result."""
    target = Path(path).expanduser()
    check_file(target, inputs)
    if target.suffix.lower() not in (*_DOCUMENTS, *_FIGURES):
        raise InputError(
            f"The suffix of {str(target)!r} names no format. "
            f"End it with one of: {', '.join([*_DOCUMENTS, *_FIGURES])}."
        )


def save(record: Record, path: str | os.PathLike[str], inputs: Sequence[Path] = ()) -> list[Path]:
    """Write the record in the format that the suffix names, and return the files written.

    A figure format writes one file for each figure: `fig.png` gives `fig-roc.png` and so on.
    """
    check_destination(path, inputs)
    path = Path(path).expanduser()
    with without_tex() if path.suffix.lower() in _ILLUSTRATED else nullcontext():
        files = _render(record, path)
    for target in files:
        check_destination(target, inputs)
    for target, content in files.items():
        write(target, content)
    return list(files)


def check_file(target: Path, inputs: Sequence[Path] = (), header: Sequence[str] = ()) -> None:
    """Refuse a file that cannot be written, or must not be replaced.

    `header` is that of the CSV to be written, by which an earlier one of its kind is known.
    """
    try:
        _check_file(target, inputs, header)
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise _unwritable(target, error) from error


def write(target: Path, content: str | bytes) -> None:
    """Write a checked file, whole or not at all."""
    try:
        _replace(target.resolve(), _encoded(content))
    except OSError as error:
        raise _unwritable(target, error) from error


def _check_file(target: Path, inputs: Sequence[Path], header: Sequence[str]) -> None:
    name, folder = repr(str(target)), target.resolve().parent
    if target.is_dir():
        raise InputError(f"{name} is a folder. Give a file's name, such as report.html.")
    if not folder.is_dir():
        raise InputError(f"The folder of {name} does not exist. Create it, or choose another.")
    if target.exists():
        if any(Path(source).exists() and target.samefile(source) for source in inputs):
            raise InputError(f"{name} is an input, and would be overwritten. Choose another name.")
        if not target.is_file() or not os.access(target, os.W_OK):
            raise InputError(f"{name} exists and cannot be written. Choose another name.")
        if not may_replace(target.resolve(), header):
            raise InputError(
                f"{name} holds a table that riskgain did not write, and would be overwritten. "
                "Choose another name, or delete that file first."
            )
    # Only writing tells: permissions say nothing of read-only disks or network shares.
    probe = _temporary(folder)
    probe.touch(exist_ok=False)
    probe.unlink()


def _unwritable(target: Path, error: Exception) -> InputError:
    cause = getattr(error, "strerror", None) or error
    return InputError(f"{str(target)!r} cannot be written: {cause}. Choose another path.")


def _render(record: Record, target: Path) -> dict[Path, str | bytes]:
    suffix = target.suffix.lower()
    if suffix in _DOCUMENTS:
        content = import_module(f"riskgain.report.formats.{_DOCUMENTS[suffix]}").render(record)
        return {target: content}
    from riskgain.report.figures.export import all_figures

    figures = all_figures(record, suffix[1:])
    if not figures:
        raise InputError("This result has no figures. Save its tables, for example as .html.")
    return {target.with_stem(f"{target.stem}-{name}"): image for name, image in figures.items()}


def _encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="backslashreplace")


def _temporary(folder: Path) -> Path:
    return folder / f".riskgain-{secrets.token_hex(6)}.tmp"


def _replace(target: Path, content: bytes) -> None:
    # A file opened in the ordinary way gets the user's umask, which tempfile's would not.
    temporary = _temporary(target.parent)
    try:
        with temporary.open("xb") as stream:
            if target.exists():
                temporary.chmod(stat.S_IMODE(target.stat().st_mode))
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
