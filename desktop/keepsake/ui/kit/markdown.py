"""Untrusted Markdown on the screen. It loads nothing, and a link shows its address first."""

import re
import time
from functools import cache

from markdown_it import MarkdownIt
from PySide6.QtCore import QEvent, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextBrowser, QToolTip, QWidget

from keepsake.domain.translation import _
from keepsake.ui.kit.dialogs import confirm
from keepsake.ui.kit.theme import Colours, colours
from keepsake.ui.kit.widgets import column, tooltip

PIECE_CHARACTERS = 2000
"""A piece of this size is parsed and laid out in a few milliseconds, even as a table."""
_SLICE_SECONDS = 0.015
_LONGEST_LANGUAGE = 20
_LIST_INDENT = 26
_FENCE = re.compile(r" {0,3}(`{3,20}|~{3,20})([^`]*)$")
_OPENABLE = re.compile(r"(?i)https?://|mailto:")
_SHEET = """
    p, ul, ol, pre, table, blockquote {{ margin-top: 0; margin-bottom: 8px; }}
    h1, h2, h3, h4, h5, h6 {{ font-size: large; margin-top: 6px; margin-bottom: 6px; }}
    pre {{ white-space: pre-wrap; background-color: {colours.side}; }}
    code {{ background-color: {colours.side}; }}
    blockquote {{ color: {colours.muted}; margin-left: 16px; }}
    table {{ border-collapse: collapse; margin-top: 8px; }}
    td, th {{ border: 1px solid {colours.line}; padding: 3px 8px; }}
    a {{ color: {colours.accent}; }}
"""


def to_html(markdown: str) -> str:
    html = str(parser().render(markdown)).rstrip().replace("\n</code></pre>", "</code></pre>")
    # Qt draws these boxes in place of the bullet.
    return html.replace("<li>☐ ", '<li class="unchecked">').replace(
        "<li>☑ ", '<li class="checked">'
    )


def split(text: str, *, fences: bool = True) -> list[str]:
    """Pieces that each render alone. Text added at the end changes only the last of them."""
    pieces = []
    position, reopened = 0, ""
    while len(text) - position > PIECE_CHARACTERS:
        length, fence = _cut(text[position : position + PIECE_CHARACTERS], reopened)
        pieces.append(reopened + text[position : position + length])
        position, reopened = position + length, fence if fences else ""
    return [*pieces, reopened + text[position:]]


class MarkdownView(QWidget):
    """As tall as its text. Long text is drawn a few pieces at a time, between other events."""

    def __init__(self, *, plain: bool = False) -> None:
        super().__init__()
        self._plain = plain
        self._text = ""
        self._wanted: list[str] = []
        self._pieces: list[_Piece] = []
        self._colours = colours()
        self._column = column(spacing=0 if plain else 8)
        self.setLayout(self._column)
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._draw)

    @property
    def drawing(self) -> bool:
        return self._timer.isActive()

    def text(self) -> str:
        return self._text

    def set_text(self, text: str) -> None:
        if text != self._text:
            # A reply only grows, so the pieces that are finished need not be cut again.
            grown = bool(self._wanted) and text.startswith(self._text)
            rest = self._wanted[-1] + text[len(self._text) :] if grown else text
            finished = self._wanted[:-1] if grown else []
            self._text = text
            self._wanted = finished + split(rest, fences=not self._plain) if text else []
            self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._colours != colours():
            self._colours = colours()
            for piece in self._pieces:
                piece.drawn = ""
            self._timer.start()
        super().changeEvent(event)

    def _draw(self) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        while len(self._pieces) > len(self._wanted):
            self._pieces[-1].hide()
            self._pieces.pop().deleteLater()
        for index, text in enumerate(self._wanted):
            if index < len(self._pieces) and self._pieces[index].drawn == text:
                continue
            if time.monotonic() > deadline:
                self._timer.start()
                return
            if index == len(self._pieces):
                self._pieces.append(_Piece(self))
                self._column.addWidget(self._pieces[-1])
            self._pieces[index].draw(text, None if self._plain else self._colours)


class _Piece(QTextBrowser):
    def __init__(self, view: MarkdownView) -> None:
        super().__init__(view, openLinks=False)
        self.drawn = ""
        self.setAccessibleName(_("Message text"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setUndoRedoEnabled(False)
        self.viewport().setAutoFillBackground(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.resize(view.width(), 0)
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(_LIST_INDENT)
        self.anchorClicked.connect(self._offer)
        self.highlighted.connect(self._hint)

    def draw(self, text: str, palette: Colours | None) -> None:
        """Without a palette, as plain text."""
        self.drawn = text
        if palette is None:
            self.setPlainText(text.removesuffix("\n"))
        else:
            self.document().setDefaultStyleSheet(_SHEET.format(colours=palette))
            self.setHtml(to_html(text))
        self._fit()

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        blank = QImage(QSize(1, 1), QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return blank

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(int(self.document().size().height()) + 1)

    def _hint(self, url: QUrl) -> None:
        QToolTip.showText(self.cursor().pos(), "" if url.isEmpty() else tooltip(_address(url)))

    def _offer(self, url: QUrl) -> None:
        confirm(
            self,
            _("Open this address outside Keepsake?"),
            _address(url),
            _("Open"),
            lambda: QDesktopServices.openUrl(url),
        )


@cache
def parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    parser.enable(["table", "strikethrough"]).disable(["image", "reference"])
    parser.validateLink = lambda url: bool(_OPENABLE.match(url))  # type: ignore[method-assign]
    return parser


def _address(url: QUrl) -> str:
    """Encoded, so that look-alike letters in a host's name show as what they are."""
    return url.toString(QUrl.ComponentFormattingOption.FullyEncoded)


def _cut(text: str, fence: str) -> tuple[int, str]:
    """Where to end a piece, and the line that reopens a code block which is cut there."""
    paragraph = line_end = None
    position = 0
    for line in text.split("\n")[:-1]:
        position += len(line) + 1
        if found := _FENCE.match(line):
            if not fence:
                fence = f"{found[1]}{found[2][:_LONGEST_LANGUAGE]}\n"
            elif not found[2].strip() and found[1].startswith(re.split(r"[^`~]", fence)[0]):
                fence = ""
        if position > len(text) // 2:
            line_end = (position, fence)
            paragraph = line_end if not fence and not line.strip() else paragraph
    return paragraph or line_end or (text.rfind(" ", len(text) // 2) + 1 or len(text), fence)
