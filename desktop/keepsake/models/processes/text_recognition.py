"""The helper that reads the text in a picture, or on one page of a scan, with RapidOCR."""

import io
import math
from base64 import b64decode
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
from PIL import Image
from rapidocr import RapidOCR

from keepsake.models.processes.child import Channel, give_way
from keepsake.text.lines import CELL_BREAK, unwrapped

PAGE_PIXELS = 3_000_000  # About 175 dots an inch on A4.
SETTINGS = {"Global.max_side_len": 8000}  # A long screenshot stays legible.
_TALL = 1.5  # RapidOCR turns a box of this shape on its side.
_CELL_GAP, _PARAGRAPH_GAP = 1.5, 2.0  # In heights of a line.


class _Box(NamedTuple):
    middle: float
    left: float
    right: float
    height: float
    text: str


class _Engine(RapidOCR):  # type: ignore[misc]
    """Also tells whether most of the lines were upside down."""

    is_inverted = False

    def cls_and_rotate(self, lines: list[Any]) -> Any:
        upright, found = super().cls_and_rotate(lines)
        turned = [label == "180" for label, _score in found.cls_res]
        self.is_inverted = np.average(turned, weights=[line.shape[1] for line in lines]) > 0.5
        return upright, found


def serve(channel: Channel) -> None:
    give_way()
    engine, data = _Engine(params=SETTINGS), b""
    while True:
        request = channel.receive()
        data = b64decode(request["data"]) if request["data"] else data
        channel.send(text=_text_in(engine, picture_in(data, request["part"])))


def picture_in(data: bytes, page_number: int) -> Image.Image:
    if not data.startswith(b"%PDF"):
        return Image.open(io.BytesIO(data), formats=["JPEG", "PNG"]).convert("RGB")
    with pypdfium2.PdfDocument(data) as document:
        page = document[page_number]
        drawn = page.render(math.sqrt(PAGE_PIXELS / math.prod(page.get_size())))
        picture: Image.Image = drawn.to_pil().convert("RGB")
    return picture


def _text_in(engine: _Engine, picture: Image.Image) -> str:
    found = engine(picture)
    if not getattr(found, "txts", None):
        return ""
    widths, heights = _sides(found.boxes)
    is_sideways = heights[heights > _TALL * widths].sum() > widths[widths > heights].sum()
    if turn := 90 * is_sideways + 180 * engine.is_inverted:
        found = engine(picture.rotate(int(turn), expand=True))
    return unwrapped(_lines(found.boxes, found.txts)) if getattr(found, "txts", None) else ""


def _sides(corners: Any) -> tuple[Any, Any]:
    across, down = corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0]
    return np.linalg.norm(across, axis=1), np.linalg.norm(down, axis=1)


def _lines(corners: Any, texts: list[str]) -> list[str]:
    """Boxes at one height, once the picture's tilt is taken out, are one line."""
    across, down = (corners[:, 1] - corners[:, 0]).sum(axis=0)
    level = corners @ np.array([[across, -down], [down, across]]) / math.hypot(across, down)
    boxes = [
        _Box(box[:, 1].mean(), box[:, 0].min(), box[:, 0].max(), height, text.strip())
        for box, height, text in zip(level, _sides(corners)[1], texts, strict=True)
    ]
    rows: list[list[_Box]] = []
    for box in sorted(boxes):
        if rows and box.middle - rows[-1][0].middle < min(box.height, rows[-1][0].height) / 2:
            rows[-1].append(box)
        else:
            rows.append([box])
    lines = []
    for above, row in zip([rows[0], *rows], rows, strict=False):
        if row[0].middle - above[0].middle > _PARAGRAPH_GAP * above[0].height:
            lines.append("")
        lines.append(_joined(sorted(row, key=lambda box: box.left)))
    return lines


def _joined(row: list[_Box]) -> str:
    line = row[0].text
    for before, box in pairwise(row):
        gap = float(box.left - before.right) / float(box.height)
        # Where two boxes overlap by a letter, both have read it.
        is_doubled = gap < -0.5 and box.text[:1] == line[-1:] and line[-1:].isalpha()
        line += (CELL_BREAK if gap > _CELL_GAP else " ") + box.text[is_doubled:].lstrip()
    return line
