"""`riskgain predict`."""

import sys
import warnings
from pathlib import Path
from typing import Any

import riskgain as rg
from riskgain.cli import groups
from riskgain.cli.options import Option, command
from riskgain.cli.running import input_files


@command(
    Option("result", "RESULT.json", "A comparison saved as JSON.", required=True),
    groups.FILE,
    Option(
        "--model",
        "NAME",
        "A model to use; all by default. Repeatable.",
        repeatable=True,
        keyword="models",
    ),
    Option(
        "--keep", "COL", "A column to copy, such as the patients' ids. Repeatable.", repeatable=True
    ),
    Option("--out", "PATH", "The CSV file to write. By default, standard output.", kind=Path),
    *groups.READING,
)
def predict(**options: Any) -> None:
    """Give new patients their risks, from the models of a saved result."""
    from riskgain.report import risks_csv, text

    saved, out = options.pop("result"), options.pop("out", None)
    if out:
        risks_csv.check_name(out)
    with warnings.catch_warnings(action="ignore", category=rg.PredictionWarning):
        risks = rg.load(saved).predict(**options)
    if out:
        risks_csv.save(risks, out, input_files([saved, options["data"]]))
        print(text.visible(f"Wrote {text.counted(len(risks), 'row')} to {out}"))
    else:
        sys.stdout.buffer.write(risks_csv.render(risks))
    for note in risks.attrs["notes"]:
        print(text.visible(note), file=sys.stderr)
