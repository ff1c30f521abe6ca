"""The turns of the open conversation. However long it is, only a few dozen have widgets."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QWidget

from keepsake.domain.chat import END, Stage, Stretch, Turn
from keepsake.domain.errors import UnavailableError
from keepsake.domain.memories import Origin
from keepsake.domain.translation import _
from keepsake.ui.chat.scrolling import SteadyScroll
from keepsake.ui.chat.session import LiveReply, Session
from keepsake.ui.chat.turn import Actions, TurnView
from keepsake.ui.kit.tasks import Latest
from keepsake.ui.kit.widgets import button, label, row, with_role
from keepsake.ui.kit.workspace import Workspace

PAGE = 20
_MOST_SHOWN = 3 * PAGE
_SLICE_SECONDS = 0.01
_ABOVE_A_FOUND_TURN = 80


class Transcript(SteadyScroll):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self.setAccessibleName(_("Conversation"))
        self.views: dict[int, TurnView] = {}
        self.live: TurnView | None = None
        """The reply that is being written."""
        self.earlier_button = button(_("Show earlier messages"), self._show_earlier, "link")
        self.later_button = button(_("Show later messages"), self._show_later, "link")
        self.problem = label()
        self.retry_button = button(_("Retry"), actions.retry)
        self.settings_button = button(
            _("Model settings"), lambda: workspace.show_settings.emit("models")
        )
        self._workspace = workspace
        self._actions = actions
        self._session: Session | None = None
        self._loads = Latest(workspace.tasks, self)
        self._awaited: object | None = None
        self._shown = Stretch([])
        self._count = PAGE
        self._range: tuple[int, int, int | None] = (END, 0, None)
        self._sought: int | None = None
        self._builder = QTimer(self, singleShot=True, interval=0)
        self._builder.timeout.connect(self._build)
        self._problem_bar = with_role(QFrame(), "warning")
        layout = row(self.problem, self.settings_button, self.retry_button, margin=8)
        layout.setStretch(0, 1)
        self._problem_bar.setLayout(layout)
        for widget in (self.earlier_button, self._problem_bar, self.later_button):
            self.items.addWidget(widget)
            widget.hide()
        self.reached_top.connect(self._show_earlier)

    @property
    def loading(self) -> bool:
        """Whether turns are still to be read or drawn."""
        drawing = any(view.body.drawing for view in self.views.values())
        return self._awaited is not None or self._builder.isActive() or drawing

    @property
    def turns(self) -> list[Turn]:
        return self._shown.turns

    @property
    def at_end(self) -> bool:
        return self._shown.before == END

    @property
    def mentioned(self) -> set[int]:
        """The memories, besides the turns, whose words are on the screen."""
        learned = {fact.id for turn in self.turns for fact in turn.learned}
        learned |= {row.given.id for turn in self.turns if turn.table for row in turn.table.rows}
        learned |= {entry.source.memory_id for turn in self.turns for entry in turn.noted}
        return learned | {given.id for turn in self.turns for given in turn.matched or ()}

    def open(self, session: Session, at_turn: int | None = None) -> None:
        self._session, self._sought, self._count = session, at_turn, PAGE
        self._drop_live()
        self._present(Stretch([]))
        self.keep_at_end()
        self._load(END, PAGE // 2 if at_turn else 0, at_turn)
        self.show_progress()

    def refresh(self) -> None:
        self._load(*self._range)

    def go_to_end(self) -> None:
        self._sought = None
        self.keep_at_end()
        self._problem_bar.hide()
        self._load(END)
        self.show_progress()

    def show_progress(self) -> None:
        answer = self._session.answer if self._session else None
        if answer is None:
            return
        if self.live is None:
            self.live = TurnView(self._workspace, self._actions, Origin.ASSISTANT)
            self.items.insertWidget(self.items.indexOf(self._problem_bar), self.live)
        self.live.setVisible(self.at_end)
        state = answer.state
        self.live.show_progress(answer.text, [*state.steps, *_stage_lines(state.stage)])

    def finish(self, answer: LiveReply | None) -> None:
        """The reply's widget stays, as drawing a long one again would take a while."""
        if answer and answer.state.reply_id and self.live:
            self.live.show_progress(answer.text, answer.state.steps)
            self.views[answer.state.reply_id], self.live = self.live, None
        self._drop_live()
        self.refresh()

    def can_anchor(self, widget: QWidget) -> bool:
        return isinstance(widget, TurnView) and widget.isVisible()

    def _show_earlier(self) -> None:
        if not self._shown.has_earlier or self.loading:
            return
        first = self.views[self.turns[0].id]
        self.keep_in_view(first, first.y() - self.verticalScrollBar().value())
        full = self._count == _MOST_SHOWN
        self._count = min(self._count + PAGE, _MOST_SHOWN)
        self._load(self.turns[-PAGE].id if full else self._shown.before)

    def _show_later(self) -> None:
        if self.turns and (last := self.views.get(self.turns[-1].id)):
            self.keep_in_view(last, last.y() - self.verticalScrollBar().value())
        self._count = min(self._count + PAGE, _MOST_SHOWN)
        self._load(END, PAGE, self._shown.before)

    def _load(self, before: int, ahead: int = 0, start: int | None = None) -> None:
        """Show the turns up to `before`, or with `start`, up to `ahead` turns on from there."""
        conversation = self._session.conversation if self._session else None
        count, self._range = self._count, (before, ahead, start)
        self._awaited = ticket = object() if conversation else None
        if conversation is None:
            return

        def present(stretch: Stretch) -> None:
            if ticket is self._awaited:
                self._awaited, self._range = None, (stretch.before, 0, None)
                self._present(stretch)

        read = self._workspace.api.chat.turns
        self._loads.run(lambda: read(conversation, before, count, ahead, start), present)

    def _present(self, stretch: Stretch) -> None:
        answer = self._session.answer if self._session else None
        # A reply that is being written stands in for the one that it will replace.
        turns = [turn for turn in stretch.turns if not answer or turn.id <= answer.message_id]
        self._shown = Stretch(turns, stretch.before, stretch.has_earlier)
        for turn_id in self.views.keys() - {turn.id for turn in turns}:
            self._discard(self.views.pop(turn_id))
        if self._sought and turns and all(turn.id != self._sought for turn in turns):
            self._sought = None
        self.earlier_button.setVisible(stretch.has_earlier)
        self.later_button.setVisible(stretch.before != END)
        self._show_problem()
        self._build()

    def _build(self) -> None:
        """Newest first and a few at a time, so that the window goes on answering."""
        deadline = time.monotonic() + _SLICE_SECONDS
        position = self.items.indexOf(self.live or self._problem_bar)
        for turn in reversed(self.turns):
            view = self.views.get(turn.id)
            if (view is None or view.turn != turn) and time.monotonic() > deadline:
                self._builder.start()
                return
            if view is None:
                view = self.views[turn.id] = TurnView(self._workspace, self._actions, turn.origin)
                self.items.insertWidget(position, view)
            view.show_turn(turn, view.is_reply and turn is self._last_turn())
            position = self.items.indexOf(view)
            if turn.id == self._sought:
                self._sought = None
                self.keep_in_view(view, _ABOVE_A_FOUND_TURN)
                view.mark()

    def _last_turn(self) -> Turn | None:
        """The conversation's last turn, if it is in view and nothing is being written."""
        idle = self._session is not None and not self._session.busy
        return self.turns[-1] if idle and self.turns and self.at_end else None

    def _show_problem(self) -> None:
        failure = self._session.failure if self._session else None
        last = self._last_turn()
        unanswered = last is not None and last.origin != Origin.ASSISTANT
        self.problem.setText(str(failure or _("This message has no reply yet.")))
        self.settings_button.setVisible(isinstance(failure, UnavailableError))
        self._problem_bar.setVisible(last is not None and (unanswered or failure is not None))

    def _drop_live(self) -> None:
        if self.live:
            self._discard(self.live)
            self.live = None

    def _discard(self, view: TurnView) -> None:
        self.items.removeWidget(view)
        view.hide()
        view.deleteLater()


def _stage_lines(stage: Stage) -> list[str]:
    return {
        Stage.RECALLING: [_("Looking through memory…")],
        Stage.THINKING: [_("Drafting clues…")],
        Stage.SIFTING: [_("Going through your notes one by one…")],
        Stage.READING: [_("The model is reading…")],
        Stage.WRITING: [],
    }[stage]
