"""Operations on conversations. One is named by its id, which for a private chat is negative."""

import itertools
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from keepsake.api.session import Caller, Operations
from keepsake.chat import transcript
from keepsake.chat.conversation import Conversation, PrivateConversation
from keepsake.domain.arguments import required_text
from keepsake.domain.chat import (
    END,
    Answered,
    ConversationEntry,
    Draft,
    ForgetRequest,
    PromptView,
    Sent,
    Stretch,
)
from keepsake.domain.errors import KeepsakeError, NotFoundError
from keepsake.domain.events import Replying
from keepsake.domain.memories import Memory, Origin
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation, in_background
from keepsake.memory import pipeline
from keepsake.memory.learning.requests import forget_request
from keepsake.vault.tables import containers, conversations


class Chatting(Operations):
    def __init__(self, caller: Caller) -> None:
        super().__init__(caller)
        self._private: dict[int, PrivateConversation] = {}
        self._private_ids = itertools.count(-1, -1)
        self._current: Conversation | None = None

    def open(self, conversation: int | None) -> None:
        """At once. The next message is expected there, or for None in a new conversation.

        A private chat ends when another is opened.
        """
        self._private = {key: chat for key, chat in self._private.items() if key == conversation}
        self._current = None if conversation is None else self._find(conversation)
        self._parts.chat.current = self._current

    def start_private(self, reads_memories: bool) -> int:
        """At once."""
        made = next(self._private_ids)
        self._private[made] = PrivateConversation(reads_memories)
        return made

    def use_memories(self, private_chat: int, on: bool) -> None:
        """At once."""
        self._private[private_chat].reads_memories = on

    def expect_message(self) -> None:
        """Have the model read the start of the prompt. Any trouble is reported on sending."""
        with suppress(KeepsakeError), in_background():
            self._parts.chat.warm(self._current or PrivateConversation(), Cancellation())

    def record(
        self,
        text: str,
        conversation: str | None = None,
        at: datetime | None = None,
        role: str = "user",
        speaker: str | None = None,
    ) -> Memory:
        """Store a message as it stands, in the conversation of that name or in a new one."""
        return self._database.write(pipeline.record, text, conversation, at, role, speaker).public()

    def send(
        self,
        conversation: int | None,
        draft: Draft,
        replacing: int | None = None,
        literally: bool = False,
    ) -> Sent | ForgetRequest:
        """Store a message for `answer`, and drop its saved draft.

        With `replacing`, that message and all after it are taken back.
        """
        if not literally and (about := forget_request(draft.text)):
            return ForgetRequest(about)
        found = None if conversation is None else self._find(conversation)
        target, message = self._parts.chat.send(found, draft, replacing)
        return Sent(target.id or conversation or 0, message.id)

    def send_to(self, name: str | None, text: str) -> Sent | ForgetRequest:
        """As `send`, to the conversation of that name or to a new one."""
        if about := forget_request(required_text(text)):
            return ForgetRequest(about)
        message = self._database.write(pipeline.record, text, name)
        return Sent(message.container_id or 0, message.id)

    def note(self, draft: Draft) -> Sent | ForgetRequest:
        """Store a message that wants no reply, with the day's other notes."""
        if about := forget_request(required_text(draft.text)):
            return ForgetRequest(about)
        name = _("Notes of {day}").format(day=self._database.clock().date())
        message = self._database.write(
            lambda tx: pipeline.record(tx, draft.text, name, pasted=draft.pasted)
        )
        return Sent(message.container_id or 0, message.id)

    def last_message(self, conversation: int) -> Sent:
        """For answering it again."""
        turns = self._database.read(self._find(conversation).latest, 0, END, 2)
        asked = [turn.id for turn in turns if turn.origin != Origin.ASSISTANT]
        if not asked:
            raise _gone()
        return Sent(conversation, asked[-1])

    def answer(self, sent: Sent, token: str, think: bool = False) -> Answered:
        """Its text comes as events. Once stored, it replaces any earlier reply to the message."""
        conversation, chat = self._find(sent.conversation), self._parts.chat
        turns = self._database.read(conversation.following, sent.message_id, 2)
        if not turns or turns[0].id != sent.message_id:
            raise _gone()
        message, last = turns[0], turns[-1]
        answered = last.origin == Origin.ASSISTANT and not last.incomplete
        answer = chat.answer(conversation, message, think=think, differently=answered)
        self._current = conversation

        def report(kept: int, piece: str) -> None:
            reply_id = answer.reply.id if answer.reply else None
            state = (answer.stage, tuple(answer.steps), answer.forget_proposal, reply_id)
            self._caller.emit(Replying(token, kept, piece, *state))

        with (
            self._caller.running(token) as (_progress, cancel),
            cancel.waking(answer.stop),
            self._parts.jobs.held_back(),
        ):
            chat.run(answer, report)
        return Answered(answer.text, tuple(memory.public() for memory in answer.given))

    def turns(
        self, conversation: int, before: int, count: int, ahead: int = 0, start: int | None = None
    ) -> Stretch:
        """The last `count` turns up to `before`, or with `start`, up to `ahead` on from there."""
        found = self._find(conversation)
        return self._database.read(transcript.stretch, found, before, count, ahead, start)

    def prompt_of(self, conversation: int, reply_id: int) -> PromptView | None:
        found = self._find(conversation)
        view = self._database.read(transcript.prompt_view, found, reply_id)
        return view and replace(view, exact=self._parts.chat.sent.of(found, reply_id))

    def conversations(self, words: str, limit: int) -> list[ConversationEntry]:
        if words:
            return self._database.read(conversations.search, words, limit)
        return self._database.read(conversations.newest, limit)

    def entry(self, conversation: int) -> ConversationEntry | None:
        return self._database.read(conversations.listing, conversation)

    def rename(self, conversation: int, title: str) -> None:
        self._database.write(lambda tx: containers.update(tx, conversation, title=title))

    def pin(self, conversation: int, pinned: bool) -> None:
        self._database.write(lambda tx: containers.update(tx, conversation, pinned=pinned))

    def draft(self, conversation: int | None) -> Draft:
        return self._database.read(conversations.load_draft, conversation)

    def save_draft(self, conversation: int | None, draft: Draft) -> None:
        self._database.write(conversations.save_draft, conversation, draft)

    def last_drafted(self) -> int | None:
        """The conversation in which a message was last left half written."""
        return self._database.read(conversations.last_drafted)

    def _find(self, conversation: int) -> Conversation:
        if conversation > 0:
            return self._parts.chat.conversation(conversation)
        # One that has ended has no turns left, and nothing that is added to it is kept.
        return self._private.get(conversation) or PrivateConversation(reads_memories=False)


def _gone() -> NotFoundError:
    return NotFoundError(_("That message is no longer in the conversation."))
