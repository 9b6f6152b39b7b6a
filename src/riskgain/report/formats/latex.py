"""Manuscript tables as a LaTeX document that compiles as it stands."""

import re
import unicodedata

from riskgain.records import Record
from riskgain.report.blocks import Section, TextTable
from riskgain.report.content import outline
from riskgain.report.formats.layout import fitted, text_only
from riskgain.report.text import NO_BREAK_SPACE

_ESCAPES = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "&%$#{}"},
        # A long name may break after an underscore.
        "_": r"\_\allowbreak{}",
        # In braces, these can be read neither as an option of \\ nor as part of a ligature.
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        "−": r"\ensuremath{-}",
        "≤": r"\ensuremath{\leq}",
        "≥": r"\ensuremath{\geq}",
        NO_BREAK_SPACE: "~",
    }
)
_LIGATURES = re.compile(r"([-,'])(?=\1)")
_LONG_WORD = re.compile(r"\S{18,}")
_GREEK = frozenset("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ")
_PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{array,booktabs,longtable,iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
@FALLBACKS\else
  \usepackage{fontspec}
  \IfFontExistsTF{DejaVu Serif}{\setmainfont{DejaVu Serif}[Scale=0.85]}{}
\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{5pt}
\setlength{\tabcolsep}{3pt}
\setlength{\LTpre}{8pt}
\setlength{\LTpost}{2pt}
\renewcommand{\arraystretch}{1.15}
\sloppy
\begin{document}"""


def render(record: Record) -> str:
    """The tables in booktabs style, between the answer and the methods."""
    parts = [rf"\section*{{{_escaped(outline.title(record))}}}"]
    for item in text_only(record):
        if isinstance(item, Section):
            parts.append(rf"\subsection*{{{item.title}}}")
        else:
            parts.append(_table(item) if isinstance(item, TextTable) else _escaped(item.text))
    body = "\n\n".join(parts)
    fallbacks = "".join(_fallback(letter) for letter in sorted(set(body)) if not letter.isascii())
    return f"{_PREAMBLE.replace('@FALLBACKS', fallbacks)}\n\n{body}\n\n\\end{{document}}\n"


def _escaped(text: str) -> str:
    return _LIGATURES.sub(r"\1{}", text.translate(_ESCAPES))


def _fallback(letter: str) -> str:
    """pdfLaTeX stops at a letter that it does not know. LuaLaTeX and XeLaTeX need none of this."""
    code = f"{ord(letter):04X}"
    shown = f"{{[U+{code}]}}"
    if letter in _GREEK:
        name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
        shown = rf"\ensuremath{{\{name.capitalize() if letter.isupper() else name}}}"
    declare = rf"\DeclareUnicodeCharacter{{{code}}}{{{shown}}}"
    return rf"  \ifcsname u8:\detokenize{{{letter}}}\endcsname\else{declare}\fi" + "\n"


def _cell(text: str) -> str:
    """TeX would let a long name run into the next column, rather than break it."""
    pieces = _LONG_WORD.sub(lambda word: "\0".join(word[0]), text)
    return _escaped(pieces).replace("\0", r"\allowbreak{}").replace("\n", r"\linebreak{}")


def _table(grid: TextTable) -> str:
    cells, shares = fitted(grid)
    columns = "".join(
        rf">{{\{'raggedright' if index < grid.labels else 'raggedleft'}\arraybackslash}}"
        rf"p{{\dimexpr{share - 0.0005:.4f}\linewidth-2\tabcolsep}}"
        for index, share in enumerate(shares)
    )
    header, *rows = (" & ".join(map(_cell, row)) for row in cells)
    title = (
        rf"\multicolumn{{{len(grid.header)}}}{{@{{}}p{{{sum(shares) - 0.02:.2f}\linewidth}}@{{}}}}"
    )
    lines = [
        rf"{{\small\begin{{longtable}}[l]{{{columns}}}",
        rf"{title}{{\raggedright\textbf{{{_escaped(grid.heading)}}}}} \\[2pt]",
        rf"\toprule {header} \\ \midrule \endhead",
        r"\bottomrule \endfoot",
        *(rf"{row} \\" for row in rows),
        r"\end{longtable}}",
    ]
    if grid.notes:
        lines.append(rf"{{\footnotesize {_escaped(' '.join(grid.notes))}\par}}")
    return "\n".join(lines)
