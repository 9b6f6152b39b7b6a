"""The report: one file that asks nothing of the network."""

import math
import re
from functools import cache
from itertools import groupby

import jinja2

from riskgain.records import Record
from riskgain.report.blocks import Block, Picture
from riskgain.report.content import outline
from riskgain.report.text import plain_spaces

_SMALLEST_LABEL = 9


def render(record: Record) -> str:
    """The whole page."""
    from riskgain.report.figures import Plots
    from riskgain.report.figures.export import svg

    plots = Plots(record)
    return template("report.html").render(
        title=outline.title(record),
        sections=outline.report(record),
        draw=lambda picture: svg(getattr(plots, picture.name)(**picture.options)),
    )


def template(name: str) -> jinja2.Template:
    """One of the package's templates. Each escapes all text that it is given."""
    return _environment().get_template(name)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("riskgain.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["runs"] = _runs
    environment.filters["pieces"] = _pieces
    environment.filters["least_width"] = _least_width
    return environment


def _least_width(svg: str) -> int:
    """The width in pixels under which a figure's smallest label would be too small to read."""
    width = float(re.findall(r'viewBox="0 0 ([\d.]+)', svg)[0])
    sizes = map(float, re.findall(r'<text [^>]*font-size="([\d.]+)"', svg))
    return math.ceil(width * _SMALLEST_LABEL / min(sizes, default=_SMALLEST_LABEL))


def _pieces(cell: str) -> list[str]:
    """An estimate, then its interval, which is set smaller."""
    first, *rest = re.split(r" (?=\()", cell)
    return [first, *map(plain_spaces, rest)]


def _runs(blocks: list[Block]) -> list[list[Block]]:
    """The blocks, with neighbouring figures together so that they can sit side by side."""
    return [list(run) for _, run in groupby(blocks, lambda block: isinstance(block, Picture))]
