"""Writing one reply: recall, fit the window, let the model use its tools, check, and store."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto

from keepsake.chat import clues, tools, wording
from keepsake.chat.briefing import Briefing, store_as_document
from keepsake.chat.conversation import Conversation, is_stored, remove_reply_to
from keepsake.chat.reader import Reader, ToolList, size_of
from keepsake.domain.changes import ChangeSet
from keepsake.domain.errors import (
    KeepsakeError,
    ModelError,
    NotFoundError,
    PromptTooLongError,
)
from keepsake.domain.memories import Kind, NewMemory, Origin, State, StoredMemory
from keepsake.domain.models import ChatRequest, Message, ModelInfo, ToolCall
from keepsake.domain.text import storable
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.memory.learning.service import Learning
from keepsake.memory.recall.service import Recall
from keepsake.vault.database import Database
from keepsake.vault.transaction import Transaction

_TEMPERATURE = 0.3
_TINY_MODEL_TEMPERATURE = 0.0  # Sampling makes it swap a recalled name for a likelier one.
_RETRY_TEMPERATURE = 0.7  # Or else Retry would give the same words again.
MOST_TOOL_ROUNDS = 4
_CALLS_PER_ROUND = 3
_FITTING_ATTEMPTS = 5
_TINY_MODEL = 1_000_000_000
_TINY_MODEL_REPLY = 512  # Past this, the starter model is only repeating itself.


class Stage(Enum):
    RECALLING = auto()
    THINKING = auto()
    READING = auto()
    WRITING = auto()


class WithdrawnError(KeepsakeError):
    """Something that the reply drew on was forgotten, edited or held, so the reply was dropped."""


@dataclass(frozen=True)
class Means:
    """What every answer works with."""

    database: Database
    recall: Recall
    reader: Reader
    learning: Learning
    before_reply: Callable[[], None]


class Answer:
    """`run` it on a worker thread. Any other thread may watch its attributes, or `stop` it."""

    def __init__(
        self,
        means: Means,
        conversation: Conversation,
        message: StoredMemory,
        *,
        think: bool = False,
        differently: bool = False,
    ) -> None:
        self.conversation = conversation
        self.message = message
        self.stage = Stage.RECALLING
        self.steps: list[str] = []
        """What the model has done with its tools and clues, in the user's words."""
        self.forget_proposal = ""
        self.reply: StoredMemory | None = None
        self.given: list[StoredMemory] = []
        self._means = means
        self._think = think and conversation.reads_memories
        self._differently = differently
        self._cancel = Cancellation()
        self._pieces: list[str] = []
        self._on_text: Callable[[str], object] = lambda piece: None
        self._briefing: Briefing | None = None
        self._tool_tokens = 0
        self._watched = frozenset([message.id])
        self._doubted = False
        self._withdrawn = False

    @property
    def text(self) -> str:
        """What has been written so far."""
        return "" if self._withdrawn else "".join(self._pieces)

    def stop(self) -> None:
        self._cancel.cancel()

    def run(self, on_text: Callable[[str], object] | None = None) -> None:
        """A reply that is stopped or breaks off is stored as incomplete before the error rises."""
        self._on_text = on_text or self._on_text
        with self._watching():
            try:
                cut_off = self._write()
            except KeepsakeError:
                if self._withdrawn:
                    raise self._withdraw() from None
                if self.text.strip():
                    self.reply = self._means.database.write(self._store, incomplete=True)
                raise
            if not self.text.strip():
                raise ModelError(_("The model gave no answer. Try again, or choose another model."))
            self.reply = self._means.database.write(self._store, incomplete=cut_off)

    def _write(self) -> bool:
        """Returns whether the reply was cut off for lack of room."""
        info = self._means.reader.describe()
        if self.conversation.reads_memories:
            self._means.before_reply()
        offered = tools.offered_to(self.conversation) if info.tools else ()
        for _attempt in range(_FITTING_ATTEMPTS - 1):
            try:
                return self._converse(self._brief(info, offered), info, offered)
            except PromptTooLongError:  # The reader now counts more cautiously.
                if self._pieces:
                    raise
        return self._converse(self._brief(info, ()), info, ())

    def _brief(self, info: ModelInfo, offered: ToolList) -> Briefing:
        self._cancel.check()
        means = self._means
        budget = means.reader.budget(info, offered)
        briefing = Briefing(means.database, means.recall, self.conversation, budget, self.message)
        if briefing.window.message_is_gone:
            raise NotFoundError(_("That message is no longer in the conversation."))
        self._briefing = briefing
        if briefing.overflows and is_stored(self.message.id):
            means.database.write(store_as_document, self.message.id)
            means.before_reply()
        briefing.gather(self._draft_clues(briefing) if self._think else ())
        self.conversation.layout = briefing.window.layout
        return briefing

    def _draft_clues(self, briefing: Briefing) -> list[str]:
        self.stage = Stage.THINKING
        request = briefing.request_for_clues()
        self._check(briefing)
        chunks = self._means.reader.stream(request, self._cancel)
        drafted = clues.read("".join(chunk.text for chunk in chunks))
        self.steps += [_("Searched memory for “{query}”").format(query=clue) for clue in drafted]
        if not drafted:
            self.steps.append(_("The model drafted no clues, so only the question was searched"))
        return drafted

    def _converse(self, briefing: Briefing, info: ModelInfo, offered: ToolList) -> bool:
        means, window = self._means, briefing.window
        toolbox = tools.Tools(means.database, means.learning, window, briefing.gathering)
        chain: list[Message] = []
        for rounds_left in range(MOST_TOOL_ROUNDS, -1, -1):
            usable = offered if rounds_left else ()
            start = len(self._pieces)
            self._check(briefing)
            calls, cut_off = self._stream(briefing, self._request(briefing, info, chain, usable))
            if not (calls and usable):
                break
            chain.append(Message("assistant", "".join(self._pieces[start:]), calls))
            if len(self._pieces) > start:
                self._add("\n\n")
            for call in calls:
                self._cancel.check()
                outcome = toolbox.run(call, offered)
                chain.append(Message("tool", outcome.result, tool_name=call.name))
                briefing.matched += outcome.quotes
                self.steps += [outcome.step] if outcome.step else []
                self.forget_proposal = outcome.forget or self.forget_proposal
        return cut_off

    def _request(
        self, briefing: Briefing, info: ModelInfo, chain: list[Message], usable: ToolList
    ) -> ChatRequest:
        window, budget = briefing.window, briefing.window.budget

        def chain_tokens() -> int:
            return math.ceil(size_of(chain) * budget.pace.scale)

        # The oldest results give way first, and then the oldest turns.
        for index in [i for i, message in enumerate(chain[:-1]) if message.role == "tool"]:
            if chain_tokens() > max(window.free(), 2 * budget.reading):
                chain[index] = replace(chain[index], content=wording.phrase("results", "dropped"))
        if chain:
            window.make_room(chain_tokens())
        self._tool_tokens = budget.tools + chain_tokens()
        room = budget.reply + max(0, window.free() - chain_tokens())
        temperature = _TEMPERATURE
        if 0 < info.parameters < _TINY_MODEL:
            room, temperature = min(room, _TINY_MODEL_REPLY), _TINY_MODEL_TEMPERATURE
        if self._differently:
            temperature = _RETRY_TEMPERATURE
        return ChatRequest((*window.messages(), *chain), room, temperature, tools=usable)

    def _stream(
        self, briefing: Briefing, request: ChatRequest
    ) -> tuple[tuple[ToolCall, ...], bool]:
        self.stage = Stage.READING
        calls: list[ToolCall] = []
        cut_off = False
        with closing(self._means.reader.stream(request, self._cancel)) as chunks:
            for chunk in chunks:
                if self._doubted:
                    self._check(briefing)
                calls += chunk.tool_calls
                cut_off = bool(chunk.usage and chunk.usage.cut_off)
                if chunk.text:
                    self.stage = Stage.WRITING
                    self._add(storable(chunk.text))
        return tuple(calls[:_CALLS_PER_ROUND]), cut_off

    def _add(self, piece: str) -> None:
        self._pieces.append(piece)
        self._on_text(piece)

    def _store(self, tx: Transaction, incomplete: bool) -> StoredMemory:
        briefing = self._briefing
        assert briefing
        self._check_within(tx, briefing)
        record = briefing.record(self._means.reader.pace, self._tool_tokens)
        reply = NewMemory(
            kind=Kind.EPISODE,
            state=State.ACTIVE,
            origin=Origin.ASSISTANT,
            text=self.text,
            at=tx.now,
            incomplete=incomplete,
        )
        remove_reply_to(tx, self.conversation, self.message.id)
        self.conversation.layout = record.layout
        self.given = [briefing.window.material[memory_id].memory for memory_id in record.given]
        return self.conversation.add_reply(tx, reply, record)

    def _check(self, briefing: Briefing) -> None:
        self._doubted = False
        self._watched = frozenset(filter(is_stored, briefing.seen))
        self._means.database.read(self._check_within, briefing)

    def _check_within(self, tx: Transaction, briefing: Briefing) -> None:
        if self._withdrawn or not briefing.window.material.still_stands(tx, list(self._watched)):
            raise self._withdraw()

    def _withdraw(self) -> WithdrawnError:
        self._withdrawn = True
        self.steps = []
        return WithdrawnError(
            _("This reply was dropped, because something it drew on was forgotten or changed.")
        )

    @contextmanager
    def _watching(self) -> Iterator[None]:
        def notice(changes: ChangeSet) -> None:
            if not self._watched.isdisjoint(changes.removed):
                self._withdrawn = True
                self._cancel.cancel()
            self._doubted |= not self._watched.isdisjoint(changes.changed)

        unsubscribe = self._means.database.subscribe(notice)
        try:
            yield
        finally:
            unsubscribe()
