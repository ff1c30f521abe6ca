"""Operations on pictures, scans and recordings, and on the models that read them."""

from base64 import b64decode

from keepsake.api.session import Operations
from keepsake.domain.media import Media, Sense
from keepsake.domain.work import Cancellation
from keepsake.memory.perceiving import dictated
from keepsake.models import senses
from keepsake.vault.tables import jobs, media


class Files(Operations):
    def file(self, document_id: int) -> Media | None:
        found = self._database.read(media.in_documents, [document_id]).get(document_id)
        return self._database.read(media.get, found[0]) if found else None

    def sound(self, document_id: int, second: int) -> tuple[bytes, int]:
        """A recording's samples from that second, for a while, and its whole length in seconds."""
        file = self._database.read(media.in_documents, [document_id]).get(document_id)
        if file is None:
            return b"", 0
        answer = self._parts.perceiving.ask(senses.PLAYBACK, file[0], Cancellation(), second=second)
        return b64decode(answer["samples"]), answer["seconds"]

    def dictate(self, recording: bytes, token: str) -> str:
        with self._caller.running(token) as (_progress, cancel):
            return dictated(recording, cancel)

    def missing(self) -> list[Sense]:
        return [sense for sense in Sense if not senses.is_fetched(sense)]

    def fetch(self, sense: Sense, token: str) -> None:
        with self._caller.running(token) as control:
            senses.fetch(sense, *control)
        self._database.write(jobs.retry_failed)  # Which also wakes what waited for it.
