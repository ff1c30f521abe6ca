"""One message or reply, with what was learned from it or given to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QWidget

from keepsake.domain.agenda import Act, Entry
from keepsake.domain.chat import Given, Turn, is_stored
from keepsake.domain.memories import ASSISTANT, Kind, Origin, State, StoredMemory
from keepsake.domain.review import Concern, Reason
from keepsake.domain.translation import _
from keepsake.text import slots
from keepsake.text.secrets import masked
from keepsake.ui.chat.correcting import CorrectionForm
from keepsake.ui.chat.table import table_card
from keepsake.ui.kit.icons import icon
from keepsake.ui.kit.links import Link, empty
from keepsake.ui.kit.markdown import MarkdownView
from keepsake.ui.kit.when import when_text
from keepsake.ui.kit.widgets import button, column, icon_button, label, row, with_role
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.media.picture import Thumbnail
from keepsake.ui.memory_list.undoing import History
from keepsake.ui.review.wording import headline

_LISTED_MEMORIES, _THUMBNAILS = 5, 3
_FOLDED_CHARACTERS = 1500
_USER_INDENT = 24
_MARKED_MS = 2500
_ICONS = {
    Kind.SLOT: "profile",
    Kind.EPISODE: "episodes",
    Kind.SUMMARY: "summaries",
    Kind.PASSAGE: "documents",
}
_PADDING = 10
_FRAME_AND_CURSOR = 8


@dataclass(frozen=True)
class Actions:
    """What a turn's buttons ask of the conversation around it."""

    edit: Callable[[int], None]
    retry: Callable[[], None]
    show_sight: Callable[[int], None]


class TurnView(QWidget):
    def __init__(self, workspace: Workspace, actions: Actions, origin: Origin) -> None:
        super().__init__()
        self.turn: Turn | None = None
        """None while the reply is being written."""
        self.is_reply = origin == Origin.ASSISTANT
        self.body = MarkdownView(plain=not self.is_reply)
        self.status = label("", "muted")
        self.memory_links: list[Link] = []
        self.buttons: dict[str, QWidget] = {}
        self._workspace = workspace
        self._actions = actions
        self._can_retry = self._unfolded = False
        self._frame = QFrame()
        self._padding = column(self.body)
        self._notes = column(spacing=4)
        self._buttons = row(spacing=0)
        self._lay_out()

    def show_progress(self, text: str, lines: Sequence[str]) -> None:
        self.status.setText("\n".join(lines))
        self.status.setVisible(bool(lines))
        self.body.set_text(text)

    def show_turn(self, turn: Turn, can_retry: bool) -> None:
        if (turn, can_retry) != (self.turn, self._can_retry):
            self.turn, self._can_retry = turn, can_retry
            self._draw(turn)

    def mark(self) -> None:
        """Stand out for a moment, as the turn that was looked for."""
        self._set_marked(True)
        QTimer.singleShot(_MARKED_MS, self, partial(self._set_marked, False))

    def _lay_out(self) -> None:
        self.setAccessibleName(_("Keepsake's reply") if self.is_reply else _("Your message"))
        self.status.hide()
        self._frame.setLayout(self._padding)
        self._set_marked(False)
        if self.is_reply:
            self.setLayout(column(self.status, self._frame, self._notes, self._buttons, spacing=8))
            return
        bubble = row(None, column(None, self._buttons, margin=4), self._frame, spacing=0)
        bubble.setStretchFactor(self._frame, 1000)
        layout = column(self.status, bubble, self._notes, spacing=4)
        layout.setContentsMargins(_USER_INDENT, 0, 0, 0)
        self.setLayout(layout)

    def _set_marked(self, marked: bool) -> None:
        with_role(self._frame, "warning" if marked else None if self.is_reply else "card")
        padding = 0 if self.is_reply and not marked else _PADDING
        self._padding.setContentsMargins(padding, padding, padding, padding)
        self._frame.style().unpolish(self._frame)
        self._frame.style().polish(self._frame)

    def _draw(self, turn: Turn) -> None:
        empty(self._notes)
        empty(self._buttons)
        self.memory_links, self.buttons = [], {}
        if turn.speaker:
            self.show_progress(self.body.text(), [turn.speaker])
        if self.is_reply:
            self._draw_reply(turn)
        else:
            self._draw_message(turn)
        if turn.concern:
            self._notes.addWidget(self._held_notice(turn.concern))

    def _draw_message(self, turn: Turn) -> None:
        folded = not self._unfolded and len(turn.text) > _FOLDED_CHARACTERS
        self.body.set_text(f"{turn.text[:_FOLDED_CHARACTERS]}…" if folded else turn.text)
        lines = turn.text[:_FOLDED_CHARACTERS].expandtabs(16).splitlines()
        widest = max(map(self.fontMetrics().horizontalAdvance, lines), default=0)
        self._frame.setMaximumWidth(widest + 2 * _PADDING + _FRAME_AND_CURSOR)
        edit = partial(self._actions.edit, turn.id)
        self._add_button("edit", icon_button("edit", _("Edit and resend"), edit))
        self._add_button("copy", icon_button("copy", _("Copy"), self._copy))
        if folded:
            self.buttons["unfold"] = button(_("Show all"), self._unfold, "link")
            self._notes.addLayout(row(None, self.buttons["unfold"]))
        if turn.thumbnails:
            self._notes.addLayout(row(None, *self._thumbnails(turn)))
        for document in turn.documents:
            self._notes.addWidget(_aside(_("Attached: {name}").format(name=document.title)))
        for fact in turn.learned:
            self._note_learned(fact)
        for entry in turn.noted:
            self._note_entry(turn, entry)

    def _draw_reply(self, turn: Turn) -> None:
        self.body.set_text(turn.text)
        if turn.incomplete:
            self._notes.addWidget(label(_("This reply is incomplete."), "error"))
        if turn.abridged:
            note = _("The message was too long for the model, which read only parts of it.")
            self._notes.addWidget(label(note, "muted"))
        if turn.table:
            self._notes.addWidget(table_card(turn.table, self._link_to))
        if turn.thumbnails:
            self._notes.addLayout(row(*self._thumbnails(turn), None))
        if turn.matched:
            self._notes.addLayout(row(self._memory_card(turn.matched), None))
        self._add_button("copy", icon_button("copy", _("Copy"), self._copy))
        if self._can_retry:
            self._add_button("retry", icon_button("retry", _("Retry"), self._actions.retry))
        if turn.is_wrong:
            self._notes.addWidget(label(_("You marked this reply as wrong."), "muted"))
        elif is_stored(turn.id):
            self._add_button("keep", icon_button("keep", _("Keep this answer"), self._keep))
            self._add_button("wrong", icon_button("close", _("That's wrong"), self._correct))
        if turn.matched == () and not turn.table:
            self._buttons.addSpacing(6)
            self._buttons.addWidget(label(_("No memory matched"), "muted", wrap=False))
        if turn.has_record:
            self._buttons.addSpacing(6)
            show = partial(self._actions.show_sight, turn.id)
            self._add_button("sight", Link(_("What the model saw"), show))
        self._buttons.addStretch(1)

    def _thumbnails(self, turn: Turn) -> list[QWidget]:
        return [Thumbnail(self._workspace, *each) for each in turn.thumbnails[:_THUMBNAILS]]

    def _memory_card(self, matched: Sequence[Given]) -> QWidget:
        heading = _("Memories given to the model")
        if len(matched) > _LISTED_MEMORIES:
            heading = _("Memories given to the model, the first {shown} of {count}").format(
                shown=_LISTED_MEMORIES, count=len(matched)
            )
        title = label(heading, "muted", wrap=False)
        title.setIndent(5)
        layout = column(title, margin=6, spacing=0)
        for given in matched[:_LISTED_MEMORIES]:
            layout.addLayout(row(self._link_to(given), None))
        card = with_role(QFrame(), "card")
        card.setLayout(layout)
        return card

    def _held_notice(self, concern: Concern) -> QWidget:
        if concern.reason == Reason.HELD_SOURCE:
            return label(_("Kept to this conversation, like the held message before it."), "muted")
        text = _("{reason}. It serves only this conversation until you approve it in Review.")
        self.buttons["review"] = button(_("Review"), self._open_review, "link")
        said = label(text.format(reason=headline(concern.reason)))
        layout = row(said, self.buttons["review"], margin=6)
        layout.setStretch(0, 1)
        notice = with_role(QFrame(), "warning")
        notice.setLayout(layout)
        return notice

    def _note_learned(self, fact: StoredMemory) -> None:
        if fact.state == State.HELD:
            suggestion = _("Suggested in Review: {fact}").format(fact=fact.text)
            self._notes.addLayout(row(None, Link(suggestion, self._open_review)))
            return
        text = _("From now on: {fact}") if fact.subject == ASSISTANT else _("Remembered: {fact}")
        words = fact.value if fact.slot == slots.NOTE else fact.text
        link = self._link(text.format(fact=words), fact.id, _ICONS[fact.kind])
        self.buttons["undo"] = button(_("Undo"), partial(self._unlearn, fact.id), "link")
        self._notes.addLayout(row(None, link, self.buttons["undo"], spacing=2))

    def _note_entry(self, turn: Turn, entry: Entry) -> None:
        workspace, is_change = self._workspace, any(c.memory_id == turn.id for c in entry.changes)
        text = _("Moved to {when}: {title}") if is_change else _("Noted: {when} · {title}")
        if entry.ended:
            text = _("Done: {title}") if entry.ended == Act.DONE else _("Cancelled: {title}")
        said = text.format(when=when_text(entry), title=masked(entry.title))
        link = Link(said, partial(workspace.show_page.emit, "agenda"), icon("agenda"))
        undo = partial(
            workspace.tasks.command, self, partial(workspace.api.edit.unnote, turn.id, entry)
        )
        self.buttons["unnote"] = button(_("Undo"), undo, "link")
        self._notes.addLayout(row(None, link, self.buttons["unnote"], spacing=2))

    def _link_to(self, given: Given) -> Link:
        return self._link(given_text(given), given.id, _ICONS[given.kind])

    def _keep(self) -> None:
        assert self.turn
        keep = partial(self._workspace.api.edit.keep_answer, self.turn.id)
        History.of(self._workspace).perform(_("Keep this answer"), keep, _("Kept, in Summaries."))

    def _correct(self) -> None:
        assert self.turn
        CorrectionForm(self._workspace, self, self.turn.id).open()

    def _add_button(self, name: str, made: QWidget) -> None:
        self.buttons[name] = made
        self._buttons.addWidget(made)

    def _link(self, text: str, memory_id: int, icon_name: str) -> Link:
        show = partial(self._workspace.show_memory.emit, memory_id)
        self.memory_links.append(Link(text, show, icon(icon_name)))
        return self.memory_links[-1]

    def _copy(self) -> None:
        assert self.turn
        QGuiApplication.clipboard().setText(self.turn.text)

    def _unfold(self) -> None:
        assert self.turn
        self._unfolded = True
        self._draw(self.turn)

    def _open_review(self) -> None:
        self._workspace.show_page.emit("review")

    def _unlearn(self, fact_id: int) -> None:
        self._workspace.tasks.command(self, partial(self._workspace.api.edit.unlearn, fact_id))


def given_text(given: Given) -> str:
    return f"{given.citation}: {given.words}" if given.citation else given.words


def _aside(text: str) -> QWidget:
    made = label(text, "muted")
    made.setAlignment(Qt.AlignmentFlag.AlignRight)
    return made
