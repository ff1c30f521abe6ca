"""Answering the user's messages."""

from collections.abc import Callable, Iterator

from keepsake.chat.reply import Reply
from keepsake.domain.memories import StoredMemory
from keepsake.domain.models import ChatModel, ChatRequest, Message
from keepsake.domain.work import Cancellation
from keepsake.memory import recording
from keepsake.memory.learning.service import Learning
from keepsake.memory.recall.service import Recall
from keepsake.vault import containers
from keepsake.vault.database import Database


class Chat:
    def __init__(
        self,
        database: Database,
        recall: Recall,
        model: ChatModel,
        learning: Learning,
        before_reply: Callable[[], None],
    ) -> None:
        self._database = database
        self._recall = recall
        self._model = model
        self._before_reply = before_reply
        self._closing = Cancellation()

    def ask(self, text: str, conversation: str | None) -> Reply:
        message = self._database.write(recording.record, text, conversation)
        given: list[StoredMemory] = []

        def answer() -> Iterator[str]:
            self._before_reply()
            hits = self._recall.search(text, 5, exclude=[message.id])
            given.extend(hit.memory for hit in hits if hit.relevant)
            prompt = "\n".join([*(memory.text for memory in given), text])
            pieces = []
            request = ChatRequest((Message("user", prompt),), 512)
            for chunk in self._model.stream(request, self._closing):
                pieces.append(chunk.text)
                yield chunk.text
            key = self._database.read(containers.get, message.container_id or 0).key
            self._database.write(recording.record, "".join(pieces), key, role="assistant")

        return Reply(answer(), lambda: given)

    def tidy_and_warm(self, cancel: Cancellation) -> None:
        cancel.check()

    def close(self) -> None:
        self._closing.cancel()
