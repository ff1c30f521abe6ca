"""The chat page: the list of conversations beside the one that is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPalette, QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.chat import ConversationEntry, Draft, Turn
from keepsake.domain.memories import Kind, Origin, StoredMemory
from keepsake.domain.translation import _
from keepsake.ui.chat.composer import Composer
from keepsake.ui.chat.conversation_list import ConversationList, title_of
from keepsake.ui.chat.drafting import Drafting
from keepsake.ui.chat.header import Header
from keepsake.ui.chat.prompt_dialog import PromptDialog
from keepsake.ui.chat.scrolling import READING_WIDTH, centred
from keepsake.ui.chat.session import LiveReply, Session
from keepsake.ui.chat.transcript import Transcript
from keepsake.ui.chat.turn import Actions
from keepsake.ui.kit.dialogs import confirm
from keepsake.ui.kit.tasks import Latest
from keepsake.ui.kit.widgets import EmptyState, column, row
from keepsake.ui.kit.workspace import Workspace

_WARM_AFTER_MS = 800  # Of typing. A message that is sent sooner would only interrupt it.


class ChatPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._chat = workspace.api.chat
        self.conversations = ConversationList(workspace)
        self.header = Header(workspace)
        self.transcript = Transcript(workspace, Actions(self._edit, self._retry, self._show_prompt))
        self.composer = Composer(workspace)
        self.welcome = EmptyState(_("What's on your mind?"), "")
        self._drafting = Drafting(workspace, self.composer)
        self._middle = QStackedWidget()
        self._titles = Latest(workspace.tasks, self)
        self._writing: list[Session] = []
        """Sessions that are off the screen, with a reply still to finish."""
        self._stale = True
        self._warmed = False
        self._warming = QTimer(self, singleShot=True, interval=_WARM_AFTER_MS)
        self._lay_out()
        self._connect()
        self.session = self._new_session(None)
        self._open(self.session)
        workspace.tasks.command(self, self._chat.last_drafted, partial(self._resume, self.session))

    def new_conversation(self, private: bool = False) -> None:
        reads = self.header.use_memories.isChecked()
        self._open(self._new_session(self._chat.start_private(reads) if private else None))
        self.composer.setFocus()

    def open_conversation(self, conversation_id: int, at_turn: int | None = None) -> None:
        known = [s for s in (self.session, *self._writing) if s.id == conversation_id]
        self._open(known[0] if known else self._new_session(conversation_id), at_turn)

    def show_episode(self, memory_id: int) -> None:
        def show(episode: StoredMemory) -> None:
            if episode.kind == Kind.EPISODE and episode.container_id:
                self.open_conversation(episode.container_id, episode.id)

        self._workspace.tasks.run(self, partial(self._workspace.api.browse.memory, memory_id), show)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._stale = False
            self._refresh_conversation()

    def _lay_out(self) -> None:
        self._middle.addWidget(self.welcome)
        self._middle.addWidget(self.transcript)
        foot = QWidget(maximumWidth=READING_WIDTH)
        padded = column(self.composer)
        padded.setContentsMargins(16, 4, 16, 12)
        foot.setLayout(padded)
        main = column(self.header, self._middle, centred(foot), spacing=0)
        main.setStretch(1, 1)
        rule = QFrame(frameShape=QFrame.Shape.VLine)
        rule.setFixedWidth(1)
        rule.setForegroundRole(QPalette.ColorRole.Mid)
        self.setLayout(row(self.conversations, rule, main, spacing=0))
        self.setFocusProxy(self.composer)

    def _connect(self) -> None:
        self.header.use_memories.setChecked(True)
        self.conversations.chosen.connect(self.open_conversation)
        self.conversations.new_requested.connect(self.new_conversation)
        self.header.rename_requested.connect(self._rename)
        self.header.forget_requested.connect(self.conversations.forget_current)
        self.header.use_memories.toggled.connect(self._use_memories)
        self.composer.submitted.connect(self._submit)
        self.composer.stopped.connect(lambda: self.session.stop())
        self.composer.edited.connect(self._typed)
        self._warming.timeout.connect(self._warm)
        self._workspace.changed.connect(self._follow)

    def _new_session(self, conversation: int | None) -> Session:
        session = Session(self._workspace, conversation, self)
        session.began.connect(lambda: self._began(session))
        session.ended.connect(lambda answer: self._ended(session, answer))
        session.progressed.connect(self.transcript.show_progress)
        session.unsent.connect(self._keep_unsent)
        session.asked_to_forget.connect(self._offer_to_forget)
        return session

    def _resume(self, first: Session, conversation_id: int | None) -> None:
        """Go back to where a message was left half written."""
        untouched = self.session is first and not first.busy and self.composer.draft() == Draft()
        if conversation_id and untouched:
            self.open_conversation(conversation_id)

    def _open(self, session: Session, at_turn: int | None = None) -> None:
        left, self.session = self.session, session
        self._drafting.open(session)
        self._writing = [other for other in (*self._writing, left) if other is not session]
        if left.private:
            left.stop()
        self._chat.open(session.conversation)
        self._warmed = False
        self.composer.notice.hide()
        self.header.show_session(session)
        self.transcript.open(session, at_turn)
        self._show_state()
        self._read_title()
        self._release_finished()

    def _release_finished(self) -> None:
        for session in [session for session in self._writing if not session.busy]:
            self._writing.remove(session)
            session.deleteLater()

    def _show_state(self) -> None:
        session = self.session
        reads = not session.private or self.header.use_memories.isChecked()
        self.composer.set_state(busy=session.busy, private=session.private, reads_memories=reads)
        self.conversations.mark(session.id)
        self._middle.setCurrentWidget(self.transcript if session.used else self.welcome)
        self.welcome.explanation.setText(
            _("Keepsake learns nothing here, and keeps no draft.")
            if session.private
            else _("Keepsake remembers what you tell it, and shows the memories behind each reply.")
        )

    def _submit(self) -> None:
        replacing = self._drafting.replacing
        turns = self.transcript.turns
        if replacing is None or (self.transcript.at_end and _is_last_message(replacing, turns)):
            self._send()
        else:
            detail = _("The messages after it are removed, with what was learned from them.")
            confirm(self, _("Replace this message?"), detail, _("Replace"), self._send)

    def _send(self) -> None:
        draft, replacing = self._drafting.take()
        think = self.composer.think_harder.isChecked()
        self.session.send(draft, think=think, replacing=replacing)

    def _offer_to_forget(self, about: str, send_anyway: Callable[[], None]) -> None:
        self._drafting.discard_saved()
        text = _("That opened Forget, and was neither stored nor sent.")
        self.composer.notice.say(text, _("Send it as a message"), send_anyway)
        self._workspace.forget_about.emit(about)

    def _retry(self) -> None:
        self.session.retry(think=self.composer.think_harder.isChecked())

    def _edit(self, turn_id: int) -> None:
        turn = next(turn for turn in self.transcript.turns if turn.id == turn_id)
        self._drafting.begin_edit(turn.id, Draft(turn.text, turn.pasted, turn.documents))

    def _show_prompt(self, reply_id: int) -> None:
        assert self.session.conversation
        PromptDialog(self._workspace, self.session.conversation, reply_id, self).open()

    def _rename(self) -> None:
        if self.session.id:
            self.conversations.rename(self.session.id, self.header.title.full_text)

    def _use_memories(self, reads: bool) -> None:
        if self.session.private and self.session.conversation:
            self._chat.use_memories(self.session.conversation, reads)
            self._show_state()

    def _began(self, session: Session) -> None:
        if session is self.session:
            self._warming.stop()
            self.composer.notice.hide()
            self._show_state()
            self.transcript.go_to_end()

    def _ended(self, session: Session, answer: LiveReply | None) -> None:
        if session is not self.session:
            self._release_finished()
            return
        self._warmed = False
        self._show_state()
        self.transcript.finish(answer)
        if answer and (about := answer.state.forget_proposal):
            text = _("The model proposes to forget “{about}”.").format(about=about)
            forget = partial(self._workspace.forget_about.emit, about)
            self.composer.notice.say(text, _("Forget…"), forget)

    def _keep_unsent(self, draft: Draft, reason: str) -> None:
        self._drafting.put_back(draft)
        self.composer.notice.say(reason)

    def _typed(self) -> None:
        self._workspace.api.vault.note_input()
        if not (self._warmed or self.session.busy):
            self._warmed = True
            self._warming.start()

    def _warm(self) -> None:
        self._workspace.tasks.run(self, self._chat.expect_message)

    def _follow(self, changes: ChangeSet) -> None:
        if self._drafting.replacing in changes.removed:
            self._drafting.end_edit()
        if changes.containers:
            self.conversations.refresh()
        if not self.isVisible() and not changes.removed:
            self._stale = True
            return
        touched = changes.changed | changes.removed
        if (
            self.session.id in changes.containers
            or Kind.SLOT in changes.kinds
            or Area.AGENDA in changes.areas
            or changes.removed
            or touched & self.transcript.mentioned
        ):
            self._refresh_conversation()

    def _refresh_conversation(self) -> None:
        self.transcript.refresh()
        self._read_title()

    def _read_title(self) -> None:
        def show(listing: ConversationEntry | None) -> None:
            if session is self.session and listing:
                self.header.show_session(session, title_of(listing))
            elif session is self.session:  # Forgotten. What is being typed is not part of that.
                typed = self.composer.draft()
                self.new_conversation()
                self._drafting.put_back(typed)

        session = self.session
        if session.id:
            self._titles.run(partial(self._chat.entry, session.id), show)


def _is_last_message(turn_id: int, turns: list[Turn]) -> bool:
    return all(turn.id <= turn_id or turn.origin == Origin.ASSISTANT for turn in turns)
