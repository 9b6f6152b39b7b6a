"""The report as a Word document, with its tables and figures."""

import io
from typing import Any

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Emu, Pt, RGBColor

from riskgain.records import Record
from riskgain.report.blocks import Picture, Section, TextTable
from riskgain.report.content import outline
from riskgain.report.figures import Plots
from riskgain.report.figures.export import image
from riskgain.report.formats.layout import fitted, manuscript

_PAGE_CM, _MARGIN_CM, _TALLEST_CM = 21.0, 2.0, 22.0
#: At this scale two figures and their captions fit a page.
_FIGURE_SCALE = 0.85


def render(record: Record) -> bytes:
    """The whole report, its tables set with a journal's three rules."""
    document, plots = _blank(), Plots(record)
    document.add_heading(outline.title(record), 1)
    for item in manuscript(record):
        if isinstance(item, Section):
            document.add_heading(item.title, 2)
        elif isinstance(item, TextTable):
            _add_table(document, item)
        elif isinstance(item, Picture):
            _add_figure(document, plots, item)
        else:
            document.add_paragraph().add_run(item.text).bold = item.tone == "answer"
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _blank() -> Document:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Cm(_PAGE_CM), Cm(29.7)
    page.left_margin = page.right_margin = Cm(_MARGIN_CM)
    document.styles["Normal"].font.name = "Times New Roman"
    for name, points in {"Normal": 10, "Caption": 10, "Heading 1": 15, "Heading 2": 12}.items():
        font = document.styles[name].font
        font.size, font.color.rgb = Pt(points), RGBColor(0, 0, 0)
    document.styles["Caption"].paragraph_format.space_before = Pt(10)
    document.styles["Caption"].paragraph_format.space_after = Pt(4)
    return document


def _add_figure(document: Document, plots: Plots, picture: Picture) -> None:
    png = image(getattr(plots, picture.name)(**picture.options), "png")
    paragraph = document.add_paragraph()
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    paragraph.paragraph_format.keep_with_next = True
    paragraph.paragraph_format.space_after = Pt(0)
    shape = paragraph.add_run().add_picture(io.BytesIO(png))
    scale = min(
        _FIGURE_SCALE, Cm(_PAGE_CM - 2 * _MARGIN_CM) / shape.width, Cm(_TALLEST_CM) / shape.height
    )
    shape.width, shape.height = Emu(round(scale * shape.width)), Emu(round(scale * shape.height))
    # python-docx has no interface for a picture's alternative text.
    shape._inline.docPr.set("descr", picture.caption)
    caption = document.add_paragraph(style="Caption")
    caption.paragraph_format.space_before, caption.paragraph_format.space_after = Pt(2), Pt(12)
    caption.add_run(f"Figure {picture.number}. ")
    caption.add_run(picture.caption).bold = False


def _add_table(document: Document, grid: TextTable) -> None:
    document.add_paragraph(grid.heading, "Caption").paragraph_format.keep_with_next = True
    table = document.add_table(0, len(grid.header))
    table.autofit = False
    rows, shares = fitted(grid)
    for column, share in zip(table.columns, shares, strict=True):
        column.width = Cm(share * (_PAGE_CM - 2 * _MARGIN_CM))
    for number, texts in enumerate(rows):
        row = table.add_row()
        properties = row._tr.get_or_add_trPr()
        properties.append(_element("cantSplit"))
        rules = ["bottom"] if number == len(grid.rows) else []
        if number == 0:
            properties.append(_element("tblHeader"))
            rules = ["top", "bottom"]
        for index, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            _fill(cell, text, heading=number == 0, right=index >= grid.labels)
            _rule(cell, rules)
            # The header stays with the first row, and the last row with the notes.
            cell.paragraphs[0].paragraph_format.keep_with_next = bool(rules)
    notes = document.add_paragraph()
    notes.paragraph_format.space_before = Pt(3)
    notes.add_run(" ".join(grid.notes)).font.size = Pt(8)


def _fill(cell: Any, text: str, *, heading: bool, right: bool) -> None:
    paragraph = cell.paragraphs[0]
    layout = paragraph.paragraph_format
    layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else WD_ALIGN_PARAGRAPH.LEFT
    layout.space_before = layout.space_after = Pt(1.5)
    run = paragraph.add_run(text)
    run.bold, run.font.size = heading, Pt(8.5)


def _rule(cell: Any, sides: list[str]) -> None:
    # python-docx has no interface for borders.
    if sides:
        borders = _element("tcBorders")
        borders.extend(_element(side, val="single", sz="6", color="000000") for side in sides)
        cell._tc.get_or_add_tcPr().append(borders)


def _element(name: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{name}", {qn(f"w:{key}"): value for key, value in attributes.items()})
