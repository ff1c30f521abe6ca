"""Storing the user's messages, answering them, and keeping the model's cache warm."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from keepsake.chat import tools
from keepsake.chat.answer import Answer, Means, Report
from keepsake.chat.context_window import Window
from keepsake.chat.conversation import Conversation, StoredConversation
from keepsake.chat.reader import Reader, size_of
from keepsake.chat.sent_prompts import SentPrompts
from keepsake.chat.trial import Examiner
from keepsake.domain.chat import Draft
from keepsake.domain.errors import PromptTooLongError, VaultClosedError
from keepsake.domain.memories import StoredMemory
from keepsake.domain.models import ChatChunk, ChatModel, ChatRequest, Embedder, Message
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.memory import pipeline
from keepsake.memory.learning.service import Learning
from keepsake.memory.recall.service import Recall
from keepsake.models.ollama.chat_model import Trials
from keepsake.vault.database import Database
from keepsake.vault.tables import conversations
from keepsake.vault.tables.transaction import Transaction

_WORTH_WARMING = 80  # Tokens. A 3B model on two cores reads fewer in about two seconds.
_ROOM_FOR_A_MESSAGE = 100


class Chat:
    def __init__(
        self,
        database: Database,
        recall: Recall,
        embedder: Embedder,
        model: ChatModel,
        trials: Trials,
        learning: Learning,
        before_reply: Callable[[], None],
    ) -> None:
        self._database = database
        self._reader = Reader(database, model)
        self.examiner = Examiner(model, self._reader, trials)
        self._means = Means(database, recall, embedder, self._reader, learning, before_reply)
        self._conversations: dict[int, StoredConversation] = {}
        self.sent = SentPrompts(database)
        self._answering: set[Answer] = set()
        self._progress = threading.Condition()
        self._closed = False
        self.current: Conversation | None = None
        """The one that any client used last. Ollama has one cache, so only this is kept warm."""

    def conversation(self, conversation_id: int) -> StoredConversation:
        return self._conversations.setdefault(conversation_id, StoredConversation(conversation_id))

    def send(
        self, conversation: Conversation | None, draft: Draft, replacing: int | None = None
    ) -> tuple[Conversation, StoredMemory]:
        """Store a message, in a new conversation for None, and drop its saved draft.

        With `replacing`, that message and all after it are taken back.
        """

        def store(tx: Transaction) -> tuple[Conversation, StoredMemory]:
            target = conversation or StoredConversation(pipeline.conversation_named(tx, None).id)
            message = target.add_message(tx, draft)
            if replacing is not None:
                target.remove(tx, replacing, message.id)
                target.layout = None
            elif target.id is not None:
                conversations.save_draft(tx, conversation.id if conversation else None, Draft())
            return target, message

        target, message = self._database.write(store)
        return (target if target.id is None else self.conversation(target.id)), message

    def answer(
        self,
        conversation: Conversation,
        message: StoredMemory,
        *,
        think: bool = False,
        differently: bool = False,
    ) -> Answer:
        """An answer for `run`. Once stored, it replaces any earlier reply to the message."""
        self.current = conversation
        return Answer(self._means, conversation, message, think=think, differently=differently)

    def run(self, answer: Answer, report: Report | None = None) -> None:
        with self._progress:
            if self._closed:
                raise VaultClosedError(_("The vault is closed. Open it again to use it."))
            self._answering.add(answer)
        clearings = self.sent.clearings
        try:
            answer.run(report)
        finally:
            if answer.reply and answer.request:
                self.sent.keep(answer.conversation, answer.reply.id, answer.request, clearings)
            with self._progress:
                self._answering.remove(answer)
                self._progress.notify_all()

    def tidy_and_warm(self, cancel: Cancellation) -> None:
        if self.current:
            self.warm(self.current, cancel)

    def warm(self, conversation: Conversation, cancel: Cancellation) -> None:
        """Page out now what the next message would, and have the model read the prompt's start."""
        reader = self._reader
        if self._answering or not reader.has_model():
            return
        info = reader.describe()
        permitted = tools.allowed(info, conversation)
        window = Window(self._database, conversation, reader.budget(info, permitted))
        window.make_room(window.budget.recall + _ROOM_FOR_A_MESSAGE)
        messages = window.messages()
        if self._answering:
            return
        if window.layout.turns:
            conversation.layout = window.layout
        offered = tools.offered(info, permitted, (), window, reader)
        if not info.rewinds or reader.unread(messages, offered) < _WORTH_WARMING:
            return
        # Templates write the last reply as history only when a message follows it.
        request = ChatRequest((*messages, Message("user", ".")), 1, tools=offered)
        with suppress(PromptTooLongError):
            for _chunk in reader.stream(request, cancel):
                pass

    def aside(
        self, message: StoredMemory, request: ChatRequest, cancel: Cancellation
    ) -> Iterator[ChatChunk] | None:
        """Ask about a message at the end of its conversation, so that Ollama's cache stays.

        None if that conversation is not the one in the cache, or leaves no room.
        """
        conversation, reader = self.current, self._reader
        if conversation is None or conversation.id != message.container_id or not reader.is_warm:
            return None
        info = reader.describe()
        window = Window(self._database, conversation, reader.budget(info, reader.cached_tools))
        if not info.rewinds or size_of(request.messages) * reader.pace.scale > window.free():
            return None
        messages = (*window.messages(), *request.messages)
        return reader.stream(replace(request, messages=messages, tools=reader.cached_tools), cancel)

    def close(self) -> None:
        """Stop the replies under way, and wait until what they had written is stored."""
        with self._progress:
            self._closed = True
            self.current = None
            self.sent.clear()
            for answer in self._answering:
                answer.stop()
            self._progress.wait_for(lambda: not any(answer.text for answer in self._answering))
