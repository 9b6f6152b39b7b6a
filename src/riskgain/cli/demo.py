"""`riskgain demo`."""

import shlex
from itertools import chain, count
from pathlib import Path

from riskgain.cli import groups
from riskgain.cli.options import Option, command

_DEMOS = {
    "flchain": (
        "Does serum free light chain add to age and sex for ten-year mortality?",
        "--outcome death --time futime --horizon 3652.5 --unit days "
        "--model 'clinical = age + sex' --model 'with_flc = age + sex + log(kappa + lambda)' "
        "--cuts 0.1,0.2,0.4 --label death=death --label 'kappa=free light chains' "
        "--label 'lambda=free light chains'",
    ),
    "pima": (
        "Does a glucose test add to a clinic's model for diabetes?",
        "--outcome type --risk clinic --risk glucose --origin held-out --cuts 0.15,0.3,0.6 "
        "--label type=diabetes --label 'clinic=the clinic model' "
        "--label 'glucose=the model with glucose'",
    ),
    "pbc": (
        "Which sorts patients better by the severity of edema: bilirubin or prothrombin time?",
        "--outcome edema --order 0,0.5,1 --score bili --score protime "
        "--label 'edema=the severity of edema' --label bili=bilirubin "
        "--label 'protime=prothrombin time'",
    ),
}


@command(Option("name", "[flchain|pima|pbc]", "The study; flchain by default."), *groups.OUTPUT)
def demo(name: str = "flchain", out: list[Path] | None = None) -> None:
    """Run a real study, and write its report in this folder."""
    from riskgain.cli.app import app
    from riskgain.studies.examples import CREDITS, example

    file = example(name)
    question, options = _DEMOS[name]
    arguments = ["compare", str(file), *shlex.split(options)]
    for path in out or [_unused_name()]:
        arguments += ["--out", str(path)]
    print(f"{question}\nData: {CREDITS[name]}\n", flush=True)
    app(arguments, prog_name="riskgain", standalone_mode=False)
    print(f"\nThe same, as a command:\n  riskgain {shlex.join(arguments)}")


def _unused_name() -> Path:
    endings = chain([""], (f"-{number}" for number in count(2)))
    names = (Path(f"riskgain-demo{ending}.html") for ending in endings)
    return next(path for path in names if not path.exists())
