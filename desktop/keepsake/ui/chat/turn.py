"""One message or reply, with what was learned from it or given to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton, QWidget

from keepsake.chat.transcript import Given, Turn
from keepsake.domain.concerns import Concern, Reason
from keepsake.domain.memories import ASSISTANT, Origin, State, StoredMemory
from keepsake.domain.translation import _, plural
from keepsake.memory.learning import facts
from keepsake.ui.chat.links import Caption, Link, empty
from keepsake.ui.kit.markdown import MarkdownView
from keepsake.ui.kit.widgets import button, column, day_text, icon_button, label, row, with_role
from keepsake.ui.kit.workspace import Workspace
from keepsake.ui.review.wording import headline

_LISTED_MEMORIES = 4
_FOLDED_CHARACTERS = 1500
_USER_INDENT = 64
_PADDING = 10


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
        self._notes = column(spacing=2)
        self.status.hide()
        self.setAccessibleName(_("Keepsake's reply") if self.is_reply else _("Your message"))
        self._frame = with_role(QFrame(), None if self.is_reply else "card")
        self._padding = column(self.body, margin=0 if self.is_reply else _PADDING)
        self._frame.setLayout(self._padding)
        layout = column(self.status, self._frame, self._notes, spacing=4)
        layout.setContentsMargins(0 if self.is_reply else _USER_INDENT, 0, 0, 0)
        self.setLayout(layout)

    def show_progress(self, text: str, lines: Sequence[str]) -> None:
        self.status.setText("\n".join(lines))
        self.status.setVisible(bool(lines))
        self.body.set_text(text)

    def show_turn(self, turn: Turn, can_retry: bool) -> None:
        if (turn, can_retry) != (self.turn, self._can_retry):
            self.turn, self._can_retry = turn, can_retry
            self._draw(turn)

    def mark(self) -> None:
        """Stand out, as the turn that was looked for."""
        with_role(self._frame, "warning")
        self._padding.setContentsMargins(_PADDING, _PADDING, _PADDING, _PADDING)
        self._frame.style().polish(self._frame)

    def _draw(self, turn: Turn) -> None:
        folded = not (self.is_reply or self._unfolded) and len(turn.text) > _FOLDED_CHARACTERS
        self.body.set_text(f"{turn.text[:_FOLDED_CHARACTERS]}…" if folded else turn.text)
        if turn.speaker:
            self.show_progress(self.body.text(), [turn.speaker])
        empty(self._notes)
        self.memory_links, self.buttons = [], {}
        for document in turn.documents:
            caption = Caption("muted")
            caption.say(_("Attached: {name}").format(name=document.title))
            self._notes.addWidget(caption)
        if turn.concern:
            self._notes.addWidget(self._held_notice(turn.concern))
        for fact in turn.learned:
            self._note_learned(fact)
        if self.is_reply:
            self._note_given(turn)
        self._notes.addLayout(self._button_row(turn, folded))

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
            self._notes.addLayout(row(Link(suggestion, self._open_review), None))
            return
        text = _("From now on: {fact}") if fact.subject == ASSISTANT else _("Remembered: {fact}")
        self.memory_links.append(self._link(text.format(fact=fact.text), fact.id))
        self.buttons["undo"] = button(_("Undo"), partial(self._unlearn, fact.id), "link")
        self._notes.addLayout(row(self.memory_links[-1], self.buttons["undo"], None, spacing=2))
        if fact.due_on:
            day = day_text(datetime.combine(fact.due_on, time(12)))
            note = _("This shows in the window on {day}. There is no alarm or notification.")
            self._notes.addWidget(label(note.format(day=day), "muted"))

    def _note_given(self, turn: Turn) -> None:
        if turn.incomplete:
            self._notes.addWidget(label(_("This reply is incomplete."), "error"))
        if turn.abridged:
            note = _("The message was too long for the model, which read only parts of it.")
            self._notes.addWidget(label(note, "muted"))
        for given in (turn.matched or ())[:_LISTED_MEMORIES]:
            self.memory_links.append(self._link(given_text(given), given.id))
            self._notes.addLayout(row(self.memory_links[-1], None))

    def _button_row(self, turn: Turn, folded: bool) -> QHBoxLayout:
        def add(name: str, made: QWidget) -> None:
            self.buttons[name] = made
            layout.addWidget(made)

        layout = row(spacing=2)
        if folded:
            add("unfold", button(_("Show all"), self._unfold, "link"))
        if not self.is_reply:
            layout.addStretch(1)
            add("edit", _small("edit", _("Edit and resend"), partial(self._actions.edit, turn.id)))
        add(
            "copy",
            _small("copy", _("Copy"), lambda: QGuiApplication.clipboard().setText(turn.text)),
        )
        if self._can_retry:
            add("retry", _small("retry", _("Retry"), self._actions.retry))
        if turn.matched is not None:
            layout.addSpacing(6)
            layout.addWidget(label(_given_count(turn), "muted", wrap=False))
            add("sight", Link(_("What the model saw"), partial(self._actions.show_sight, turn.id)))
        if self.is_reply:
            layout.addStretch(1)
        return layout

    def _link(self, text: str, memory_id: int) -> Link:
        return Link(text, partial(self._workspace.show_memory.emit, memory_id))

    def _unfold(self) -> None:
        assert self.turn
        self._unfolded = True
        self._draw(self.turn)

    def _open_review(self) -> None:
        self._workspace.show_page.emit("review")

    def _unlearn(self, fact_id: int) -> None:
        write = self._workspace.parts.database.write
        self._workspace.tasks.command(self, partial(write, facts.unlearn, fact_id))


def given_text(given: Given) -> str:
    return f"{given.citation}: {given.words}" if given.citation else given.words


def _given_count(turn: Turn) -> str:
    if count := len(turn.matched or ()):
        return plural("{count} memory matched", "{count} memories matched", count).format(
            count=count
        )
    if turn.also_given:
        return _("No memory matched; {count} given as background").format(count=turn.also_given)
    return _("No memory matched")


def _small(name: str, text: str, clicked: Callable[[], object]) -> QToolButton:
    made = icon_button(name, text, clicked)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made
