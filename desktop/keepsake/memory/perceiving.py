"""Turning kept files into passages: text in pictures and scans, speech, and descriptions."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from keepsake.domain.errors import NotFoundError, UnavailableError
from keepsake.domain.jobs import Job
from keepsake.domain.locations import resource
from keepsake.domain.media import Medium, file_key, part_key, time_place
from keepsake.domain.memories import Kind, NewMemory, Origin
from keepsake.domain.models import ChatModel, ChatRequest, Message, whole_text
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.memory.forgetting.erasing import without_forgotten
from keepsake.models import senses
from keepsake.text.sentences import split_into_passages, split_sentences
from keepsake.text.words import has_words
from keepsake.vault.database import Database
from keepsake.vault.tables import jobs, media, memories, transfer
from keepsake.vault.tables.transaction import Transaction

_DESCRIPTION = "description"
_DESCRIPTION_TOKENS, _DESCRIPTION_SENTENCES = 100, 2


class Perceiving:
    """A job reads one part and queues the next, so that nothing waits long or starts again."""

    def __init__(self, database: Database, model: ChatModel) -> None:
        self._database = database
        self._model = model

    def recognise(self, batch: Sequence[Job], cancel: Cancellation) -> None:
        [job] = batch
        with suppress(NotFoundError):
            if unread := self._database.read(media.unread, job.target):
                text = self.ask(senses.TEXT, job.target, cancel, part=unread[0])["text"]
                is_page = self._database.read(media.medium_of, job.target) == Medium.SCAN
                place = _("page {number}").format(number=unread[0] + 1) if is_page else None
                self._database.write(_store_part, job, unread[0], text, place, unread[1:])

    def transcribe(self, batch: Sequence[Job], cancel: Cancellation) -> None:
        [job] = batch
        with suppress(NotFoundError):
            if unread := self._database.read(media.unread, job.target):
                heard = self.ask(senses.SPEECH, job.target, cancel, part=unread[0])
                text, place = heard["text"], time_place(heard["second"])
                self._database.write(_store_part, job, unread[0], text, place, heard["unread"])

    def describe(self, batch: Sequence[Job], cancel: Cancellation) -> None:
        [job] = batch
        prompt = resource("prompts", "description.txt").read_text("utf-8").strip()
        with suppress(NotFoundError):
            if self._database.read(_is_stored, job.target, _DESCRIPTION):
                return
            if self.model_sees():
                asked = Message("user", prompt, images=(self._data(job.target),))
                request = ChatRequest((asked,), _DESCRIPTION_TOKENS)
                text = whole_text(self._model.stream(request, cancel))
            else:
                text = self.ask(senses.DESCRIPTIONS, job.target, cancel, prompt=prompt)["text"]
            first, *more = split_sentences(text)[:_DESCRIPTION_SENTENCES] or [""]
            text = " ".join([first, *(each for each in more if each.endswith((".", "。")))])
            self._database.write(_store, job, _DESCRIPTION, text, _("as described by a model"))

    def model_sees(self) -> bool:
        with suppress(UnavailableError):
            info = self._model.describe()
            return info is not None and info.sees
        return False

    def ask(
        self, model: senses.Resident, file_id: int, cancel: Cancellation, **request: object
    ) -> dict[str, Any]:
        key = "".join(self._database.read(media.keys, [file_id]))
        return model.ask(key, lambda: self._data(file_id), cancel, **request)

    def _data(self, file_id: int) -> bytes:
        if file := self._database.read(media.get, file_id):
            return file.data
        raise NotFoundError(_("That conversation or document is no longer in the vault."))


def dictated(recording: bytes, cancel: Cancellation) -> str:
    """The words alone. The sound is stored nowhere."""
    key, texts, unread = file_key(recording), [], [0]
    while unread:
        heard = senses.SPEECH.ask(key, lambda: recording, cancel, part=unread[0])
        texts.append(heard["text"])
        unread = heard["unread"]
    return " ".join(filter(has_words, texts))


def _store_part(
    tx: Transaction, job: Job, part: int, text: str, place: str | None, unread: list[int]
) -> None:
    _store(tx, job, str(part), text, place)
    media.set_unread(tx, job.target, unread)
    jobs.enqueue(tx, job.kind, [job.target] if unread else [], job.priority)


def _store(tx: Transaction, job: Job, part: str, text: str, place: str | None) -> None:
    file = memories.get(tx, job.target)
    tx.note_container(file.container_id or 0)
    if _is_stored(tx, file.id, part):
        return
    texts = filter(has_words, without_forgotten(tx, list(split_into_passages(text))))
    passages = [
        NewMemory(
            kind=Kind.PASSAGE,
            origin=Origin.DOCUMENT if part == _DESCRIPTION else file.origin,
            text=passage,
            at=file.at,
            container_id=file.container_id,
            place=place,
            external_key=part_key(file.external_key or "", f"{part}.{number}"),
        )
        for number, passage in enumerate(texts)
    ]
    memories.add_many(tx, passages, job.priority)


def _is_stored(tx: Transaction, file_id: int, part: str) -> bool:
    file = memories.get(tx, file_id)
    key = part_key(file.external_key or "", f"{part}.0")
    return bool(transfer.known_keys(tx, file.container_id or 0, [key]))
