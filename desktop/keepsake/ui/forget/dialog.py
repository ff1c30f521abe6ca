"""The Forget dialog, which shows what will go before anything does, and what follows it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from keepsake.domain.backups import BackupOverview
from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.errors import KeepsakeError
from keepsake.domain.forgetting import Choice, Part, Plan, Removal
from keepsake.domain.memories import ContainerKind, Kind, Span, StoredMemory
from keepsake.domain.translation import _, plural
from keepsake.text.sentences import sentences
from keepsake.text.words import shortened
from keepsake.ui.forget.listing import OFFERED, Group, Listing, groups_of
from keepsake.ui.forget.sentences import SentencesDialog
from keepsake.ui.kit.dialogs import Dialog
from keepsake.ui.kit.theme import scaled
from keepsake.ui.kit.widgets import button, column, label, row
from keepsake.ui.kit.workspace import Workspace

_TYPING_MS = 250
_TITLE_CHARACTERS = 60


class ForgetDialog(Dialog):
    """For some memories, for a whole conversation or document, or for all about a topic."""

    forgotten = Signal(int)
    """How many memories went, wholly or in part."""

    def __init__(self, workspace: Workspace, parent: QWidget, choice: Choice) -> None:
        super().__init__(parent, _("Forget"))
        self._workspace = workspace
        self._forgetting = workspace.api.forgetting
        self._choice = choice
        self._by_topic = not choice.ids and choice.container_id is None
        self._looking = True
        self._offered: list[Removal] = []
        self._picked: dict[int, tuple[Span, ...]] = {}
        self._plan = Plan()
        self._requests = 0

        self.heading = label(
            _("Forget everything about…") if self._by_topic else _("Forget this?"), "heading"
        )
        self.topic = QLineEdit(choice.topic, placeholderText=_("A person, a place or a few words"))
        self.topic.setAccessibleName(_("What to forget"))
        self.status = label(role="muted")
        self.listing = Listing()
        self.confirm_button = button(_("Forget"), self._forget, "danger")
        self.cancel_button = button(_("Cancel"), self.reject)
        self.cancel_button.setDefault(True)
        self.sentences_button = button(_("Choose sentences…"), self._choose_sentences)
        self.sentences_button.setEnabled(False)
        caveat = _(
            "You can undo this for about a minute. Then it is erased from the vault and from the "
            "backups that Keepsake keeps. Exports, and copies that you made yourself, "
            "still hold it."
        )
        self.setLayout(
            column(
                self.heading,
                self.topic,
                self.status,
                self.listing,
                label(caveat, "muted"),
                row(self.sentences_button, None, self.cancel_button, self.confirm_button),
                margin=20,
                spacing=10,
            )
        )
        self.resize(scaled(680), 520)
        self.topic.setVisible(self._by_topic)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._look)
        self.topic.textChanged.connect(self._topic_changed)
        self.listing.ticks_changed.connect(self._ticks_changed)
        self.listing.currentItemChanged.connect(self._enable_sentences)
        workspace.closing.connect(self.reject)
        self._look()

    def _topic_changed(self) -> None:
        self._wait()
        self._typing.start()

    def _ticks_changed(self, part: Part | None) -> None:
        if part in OFFERED:
            self._look(afresh=False)
        elif not self._looking:
            self._offer()

    def _wait(self) -> None:
        """Nothing can be confirmed until the list shows what it would take."""
        self._requests += 1
        self._looking = True
        self.confirm_button.setEnabled(False)
        self.status.setText(_("Finding all that rests on it…"))

    def _look(self, afresh: bool = True) -> None:
        self._wait()
        if afresh:
            self.listing.spared[Part.CHOSEN].clear()
            self._offered, self._picked = [], {}
            self.listing.show_groups([])
        request, forgetting, offered = self._requests, self._forgetting, self._offered
        choice = self._as_ticked([Part.CHOSEN])

        def look() -> tuple[list[Removal], Plan, list[Group]]:
            plan = forgetting.preview(choice)
            chosen = [r for r in plan.removals if r.part == Part.CHOSEN] if afresh else offered
            return chosen, plan, groups_of(plan, chosen)

        def show(result: tuple[list[Removal], Plan, list[Group]]) -> None:
            if request == self._requests:
                self._offered, plan, groups = result
                self._show(plan, groups)
                if afresh:
                    tasks.run(self, lambda: forgetting.similar(choice), offer_similar)

        def offer_similar(found: list[StoredMemory]) -> None:
            if request == self._requests and found:
                self._offered += [Removal(memory, Part.SIMILAR) for memory in found]
                self.listing.spared[Part.SIMILAR] = {memory.id for memory in found}
                self.listing.show_groups(groups_of(self._plan, self._offered))
                self._offer()

        tasks = self._workspace.tasks
        tasks.run(self, look, show, self._fail)

    def _as_ticked(self, parts: Iterable[Part]) -> Choice:
        spared = self.listing.spared
        similar = {each.memory.id for each in self._offered if each.part == Part.SIMILAR}
        return replace(
            self._choice,
            topic=self.topic.text(),
            spared=set().union(*(spared[part] for part in parts if part != Part.SIMILAR)),
            spared_titles=set(spared[None]),
            similar=similar - spared[Part.SIMILAR],
            sentences=dict(self._picked),
        )

    def _current(self) -> Removal | None:
        """The chosen row that has the focus, if it has sentences to choose among."""
        wanted = self.listing.current_chosen()
        found = next((each for each in self._plan.removals if each.memory.id == wanted), None)
        is_text = found and found.memory.kind in (Kind.EPISODE, Kind.PASSAGE)
        return found if found and is_text and len(sentences(found.memory.text)) > 1 else None

    def _enable_sentences(self) -> None:
        self.sentences_button.setEnabled(self._current() is not None)

    def _choose_sentences(self) -> None:
        if removal := self._current():
            dialog = SentencesDialog(self, removal)
            dialog.chosen.connect(partial(self._pick, removal.memory.id))
            dialog.open()

    def _pick(self, memory_id: int, spans: tuple[Span, ...]) -> None:
        self._picked[memory_id] = spans
        self._look(afresh=False)

    def _show(self, plan: Plan, groups: list[Group]) -> None:
        self._looking, self._plan = False, plan
        self.listing.show_groups(groups)
        chosen = sum(each.part == Part.CHOSEN for each in self._offered)
        if plan.container:
            is_document = plan.container.kind == ContainerKind.DOCUMENT
            untitled = _("Forget this document?") if is_document else _("Forget this conversation?")
            title = shortened(plan.container.title, _TITLE_CHARACTERS)
            self.heading.setText(_("Forget “{title}”?").format(title=title) if title else untitled)
        elif not self._by_topic and chosen > 1:
            self.heading.setText(_("Forget these {count} memories?").format(count=f"{chosen:,}"))
        self._enable_sentences()
        self._offer()

    def _offer(self) -> None:
        count = self.listing.ticked_count
        empty_container = self._choice.container_id is not None and not self._offered
        self.confirm_button.setEnabled(count > 0 or empty_container)
        if self.listing.topLevelItemCount() or empty_container:
            status = plural(
                "{count} item will go. Untick what you want to keep.",
                "{count} items will go. Untick what you want to keep.",
                count,
            ).format(count=f"{count:,}")
        elif not self._by_topic:
            status = _("That is already gone.")
        elif self.topic.text().strip():
            status = _("No memory has those words. Try fewer, or a name.")
        else:
            status = _("Type what to forget, and every memory that names it is listed here.")
        self.status.setText(status)

    def _forget(self) -> None:
        self._wait()
        self.status.setText(_("Forgetting…"))
        for widget in (self.listing, self.topic, self.cancel_button):
            widget.setEnabled(False)
        forgetting, choice = self._forgetting, self._as_ticked(Part)
        self._workspace.tasks.command(
            self, lambda: forgetting.forget(choice), self._finish, self._fail
        )

    def _finish(self, count: int) -> None:
        self.forgotten.emit(count)
        self.accept()

    def _fail(self, error: KeepsakeError) -> None:
        self._looking = False
        for widget in (self.listing, self.topic, self.cancel_button):
            widget.setEnabled(True)
        self.confirm_button.setEnabled(self.listing.ticked_count > 0)
        self.status.setText(str(error))


class ForgetController(QObject):
    def __init__(self, workspace: Workspace, parent_widget: QWidget) -> None:
        super().__init__(parent_widget)
        self._workspace = workspace
        self._parent_widget = parent_widget
        self._reported: set[Path] = set()
        self.dialog: ForgetDialog | None = None
        """The dialog that is open, if one is."""
        workspace.forget_memories.connect(self.forget_memories)
        workspace.forget_container.connect(self.forget_container)
        workspace.forget_about.connect(self.forget_about)
        workspace.changed.connect(self._notice_scrub)

    def forget_memories(self, ids: list[int]) -> None:
        if ids:
            self._open(Choice(ids))

    def forget_container(self, container_id: int) -> None:
        self._open(Choice(container_id=container_id))

    def forget_about(self, topic: str) -> None:
        self._open(Choice(topic=topic))

    def _open(self, choice: Choice) -> None:
        if self.dialog:
            self.dialog.reject()
        self.dialog = dialog = ForgetDialog(self._workspace, self._parent_widget, choice)
        dialog.forgotten.connect(self._offer_undo)
        dialog.finished.connect(self._closed)
        dialog.open()

    def _closed(self) -> None:
        self.dialog = None

    def _offer_undo(self, count: int) -> None:
        text = plural("Forgot {count} memory.", "Forgot {count} memories.", count)
        told = text.format(count=f"{count:,}") if count else _("Forgotten.")
        self._workspace.notify(told, _("Undo"), self._undo)

    def _undo(self) -> None:
        self._workspace.tasks.command(
            self,
            self._workspace.api.forgetting.undo,
            lambda _nothing: self._workspace.notify(_("It is all back.")),
        )

    def _notice_scrub(self, changes: ChangeSet) -> None:
        if Area.ERASING in changes.areas:
            self._workspace.tasks.run(
                self, self._workspace.api.backups.overview, self._report_unreached
            )

    def _report_unreached(self, backups: BackupOverview) -> None:
        if self._reported.issuperset(backups.unreached):
            return
        self._reported.update(backups.unreached)
        self._workspace.notify(
            _("Some backups could not be opened, and may still hold what you forgot."),
            _("Show which"),
            lambda: self._workspace.show_settings.emit("backups"),
        )
