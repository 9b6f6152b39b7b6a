"""Figures as files."""

# Matplotlib ships no types for its SVG renderer.
# mypy: allow-untyped-calls

import hashlib
import io
import re
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from riskgain.records import Record
from riskgain.report.figures import Plots, lettering

_DPI = 300
_POINTS_PER_INCH = 72
_IMAGE_DPI = 200
_ANCHORS = {"left": ("start", 0.0), "center": ("middle", 0.5), "right": ("end", 1.0)}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_ID = re.compile(r'( id="|href="#|url\(#)([a-z]+[0-9a-f]{10})\b')
_EXCESS_DIGITS = re.compile(r"(\.\d\d)\d+")


def all_figures(record: Record, kind: str) -> dict[str, bytes]:
    """Every figure that a record can draw, by name, as `svg`, `pdf` or `png`."""
    plots = Plots(record)
    return {name: image(getattr(plots, name)(), kind) for name in plots.available}


def image(ax: Axes, kind: str) -> bytes:
    """The figure as a file of a kind: `svg`, `pdf` or `png`."""
    if kind == "svg":
        return svg(ax).encode()
    stream = io.BytesIO()
    undated = {"CreationDate": None} if kind == "pdf" else None
    cast(Figure, ax.figure).savefig(stream, format=kind, dpi=_DPI, metadata=undated)
    return stream.getvalue()


def svg(ax: Axes) -> str:
    """The figure as an `<svg>` element whose text is text.

    Matplotlib offers that only through a global setting. Text can be searched and edited, and the
    viewer finds a font for any script.
    """
    figure = cast(Figure, ax.figure)
    FigureCanvasSVG(figure)
    figure.set_dpi(_POINTS_PER_INCH)
    width, height = figure.get_size_inches()
    stream = io.StringIO()
    points = width * _POINTS_PER_INCH, height * _POINTS_PER_INCH
    vector = _TextRenderer(*points, stream, image_dpi=_IMAGE_DPI, metadata=_NO_METADATA)
    renderer: Any = MixedModeRenderer(figure, width, height, _IMAGE_DPI, vector)
    # The layout engine asks the canvas for a renderer to measure with.
    vars(figure.canvas)["get_renderer"] = lambda: renderer
    figure.draw(renderer)
    vector.finalize()
    document = stream.getvalue()
    element = _with_steady_ids(document[document.index("<svg") :])
    return re.sub(r'<path d="[^"]*"', lambda path: _EXCESS_DIGITS.sub(r"\1", path[0]), element)


def _with_steady_ids(element: str) -> str:
    """Matplotlib's ids are random. These repeat from run to run, yet differ between figures."""
    digest = hashlib.sha256(_ID.sub(r"\1", element).encode(errors="replace")).hexdigest()[:8]
    order: dict[str, int] = {}
    return _ID.sub(lambda id_: f"{id_[1]}f{digest}-{order.setdefault(id_[2], len(order))}", element)


class _TextRenderer(RendererSVG):
    def open_group(self, s: str, gid: str | None = None) -> None:
        """Groups would give the figures of one page the same ids."""

    def close_group(self, s: str) -> None:
        """See `open_group`."""

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        """Take a letter that the usual font lacks to be a wide one."""
        known = "".join(letter if lettering.in_font(letter) else "W" for letter in s)
        return super().get_text_width_height_descent(known, prop, ismath)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        """Anchor the text on the side that it is aligned to, as the viewer's font may differ."""
        if ismath:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        anchor, share = _ANCHORS[mtext.get_horizontalalignment() if mtext else "center"]
        width = self.get_text_width_height_descent(s, prop, False)[0]
        attributes = {
            "x": f"{share * width:.2f}",
            "transform": f"translate({x:.2f} {y:.2f}) rotate({-angle:.2f})",
            "text-anchor": anchor,
            "font-size": f"{prop.get_size_in_points():g}",
            "font-family": f"{lettering.FONT}, Verdana, Arial, sans-serif",
            "fill": to_hex(gc.get_rgb()),
        }
        self.writer.element("text", s, attributes)
