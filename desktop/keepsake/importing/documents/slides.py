"""The text of a PPTX, slide by slide, with the speaker's notes. Hidden slides are left out."""

from collections.abc import Iterator
from typing import Any

from keepsake.domain.translation import _
from keepsake.importing.documents import packages
from keepsake.importing.files.findings import Section
from keepsake.text.lines import table_row


def read(data: bytes) -> Iterator[Section]:
    from pptx import Presentation
    from pptx.exc import PythonPptxError

    with packages.opened(data) as package:
        try:
            slides = Presentation(packages.transitional(package)).slides
        except PythonPptxError:
            raise packages.damaged() from None
        for number, slide in enumerate(slides, 1):
            if slide.element.get("show") in ("0", "false"):
                continue
            notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
            texts = [*_texts(slide.shapes), notes.text if notes else ""]
            text = "\n\n".join(filter(None, map(str.strip, texts))).replace("\v", "\n")
            yield Section(text, _("slide {number}").format(number=number))


def _texts(shapes: Any) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if shape.has_text_frame:
            yield shape.text_frame.text
        elif getattr(shape, "has_table", False):
            yield "\n".join(table_row(cell.text for cell in row.cells) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            yield "\n".join(_chart_lines(shape.chart))
        else:
            yield from _texts(getattr(shape, "shapes", ()))


def _chart_lines(chart: Any) -> Iterator[str]:
    if chart.has_title:
        yield chart.chart_title.text_frame.text
    for plot in chart.plots:
        yield table_row(["", *plot.categories])
        for series in plot.series:
            values = ("" if value is None else f"{value:.15g}" for value in series.values)
            yield table_row([series.name, *values])
