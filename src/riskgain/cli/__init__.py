"""The `riskgain` command: one thin command for each study."""

import atexit
import gc
import io
import os
import sys
from typing import NoReturn


def main() -> None:
    """Run the command line. Bad input, or a full disk, prints its message and exits with 2."""
    from riskgain.cli.app import app
    from riskgain.errors import InputError

    # Python's last collection, of all that the libraries have loaded, would take half a second.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name="riskgain")
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except InputError as error:
        _fail(str(error))
    except MemoryError:
        _fail("There is not enough memory. Use fewer workers (--n-jobs), models or rows.")
    except OSError as error:
        if error.filename is not None:
            _fail(f"{str(error.filename)!r} cannot be used: {error.strerror}.")
        # Python would try to write the rest again as it exits, and print that failure too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        _fail(f"The output cannot be written: {error.strerror or error}.")


def _fail(message: str) -> NoReturn:
    from riskgain.report.text import visible

    print(f"Error: {visible(message)}", file=sys.stderr)
    sys.exit(2)
