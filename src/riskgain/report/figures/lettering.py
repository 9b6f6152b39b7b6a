"""Text on figures. It is shown as typed: never as mathematics, and in a font that has it."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from riskgain.report.text import clipped, plain_spaces, visible

SIZE = 9.5
#: On a phone, a figure has about a pixel for each point.
SMALL = 9
#: Matplotlib brings this font with it, so figures are the same everywhere.
FONT = "DejaVu Sans"
_LONGEST_NAME = 30
_LEGEND_CHARACTERS = 56
_LEGEND_DROP_INCHES = 0.45


def name(text: object, length: int = _LONGEST_NAME) -> str:
    """A user's name for something, short enough for a figure."""
    return clipped(visible("" if text is None else str(text)), length)


def write(artist: Text, text: str, size: float = SIZE) -> None:
    """Set an artist's text."""
    artist.set(text=plain_spaces(text), **_literal(text, size))


def label(ax: Axes, x: str, y: str = "", title: str = "") -> None:
    """Name the axes."""
    write(ax.xaxis.label, x)
    write(ax.yaxis.label, y)
    if title:
        ax.set_title(title, **_literal(title, SIZE))


def add_title(ax: Axes, line: str) -> None:
    """Put a line over any title that the axes have."""
    title = f"{line}\n{ax.get_title()}".strip()
    ax.set_title(title, **_literal(title, SIZE))


def name_ticks(axis: Axis, places: Sequence[float], names: Sequence[str], **style: Any) -> None:
    """Put names along an axis."""
    axis.set_ticks(places, names, **_literal("".join(names), SMALL), **style)


def annotate(ax: Axes, text: str, at: tuple[float, float], **style: Any) -> None:
    """Put text at a point."""
    ax.annotate(text, at, **{**_literal(text, SMALL), **style})


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]], drop: float | None = None) -> None:
    """Put the key under the axes, where it can hide no data."""
    if not entries:
        return
    figure = ax.figure
    assert figure is not None
    shift = ScaledTranslation(0, -(drop or _LEGEND_DROP_INCHES), figure.dpi_scale_trans)
    longest = max(len(text) for _, text in entries)
    rows = math.ceil(len(entries) / max(1, _LEGEND_CHARACTERS // (longest + 7)))
    # Names are set afterwards, because a legend drops those that begin with an underscore.
    key = ax.legend(
        [handle for handle, _ in entries],
        ["-"] * len(entries),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + shift,
        ncols=math.ceil(len(entries) / rows),
        frameon=False,
        fontsize=SMALL,
        handlelength=2.6,
        columnspacing=1.2,
        borderaxespad=0,
    )
    for artist, (_, text) in zip(key.get_texts(), entries, strict=True):
        write(artist, text, SMALL)


def _literal(text: str, size: float) -> dict[str, Any]:
    found = (_font_with(letter) for letter in text if not in_font(letter))
    fonts = [FONT, *dict.fromkeys(filter(None, found))]
    return {"parse_math": False, "usetex": False, "fontsize": size, "fontfamily": fonts}


def in_font(letter: str) -> bool:
    """Whether the usual font has a letter."""
    return letter.isascii() or ord(letter) in _letters(font_manager.findfont(FONT))


@cache
def _letters(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())


@lru_cache(maxsize=4096)
def _font_with(letter: str) -> str | None:
    for font in font_manager.fontManager.ttflist:
        # The Last Resort font claims every letter, and draws a box for each.
        if font.style != "normal" or font.weight != 400 or font.name.startswith("Last"):
            continue
        try:
            if font_manager.get_font(font.fname).get_char_index(ord(letter)):
                return font.name
        except (OSError, RuntimeError):
            continue
    return None
