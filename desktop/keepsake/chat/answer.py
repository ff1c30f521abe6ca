"""Writing one reply: recall, fit the window, let the model use its tools, check, and store."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from keepsake.chat import clues, prompt, tools
from keepsake.chat.briefing import Briefing, store_as_document
from keepsake.chat.call_filter import CallFilter
from keepsake.chat.conversation import Conversation, remove_reply_to
from keepsake.chat.reader import PICTURE_TOKENS, Reader, ToolList, size_of
from keepsake.domain.arguments import storable
from keepsake.domain.changes import ChangeSet
from keepsake.domain.chat import Stage, is_stored
from keepsake.domain.errors import KeepsakeError, ModelError, NotFoundError, PromptTooLongError
from keepsake.domain.memories import Kind, NewMemory, Origin, State, StoredMemory
from keepsake.domain.models import (
    ChatChunk,
    ChatRequest,
    Embedder,
    Message,
    ModelInfo,
    ToolCall,
    whole_text,
)
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.memory.learning.service import Learning
from keepsake.memory.recall.service import Recall
from keepsake.models.ollama.client import RefusedError
from keepsake.vault.database import Database
from keepsake.vault.tables import lineage
from keepsake.vault.tables.transaction import Transaction

_TEMPERATURE = 0.3
_TINY_MODEL_TEMPERATURE = 0.0  # Sampling makes it swap a recalled name for a likelier one.
_RETRY_TEMPERATURE = 0.7  # Or else Retry would give the same words again.
MOST_TOOL_ROUNDS = 4
_CALLS_PER_ROUND = 3
_FITTING_ATTEMPTS = 5
_TINY_MODEL_REPLY = 512  # Past this, the starter model is only repeating itself.
_LOOP_CHARACTERS = 1500  # More than a chorus or an empty table repeats.
_LOOP_ROUNDS = 3
_LOOP_PROBE = 200  # Characters at the end whose last appearance gives the loop's length.
_LOOP_CHECK_PIECES = 32

Report = Callable[[int, str], object]
"""Told of each change: how many of the reply's pieces stand, and a new one or ""."""


class WithdrawnError(KeepsakeError):
    """Something that the reply drew on was forgotten, edited or held, so the reply was dropped."""


@dataclass(frozen=True)
class Means:
    """What every answer works with."""

    database: Database
    recall: Recall
    embedder: Embedder
    reader: Reader
    learning: Learning
    before_reply: Callable[[], None]


@dataclass(frozen=True, slots=True)
class _Round:
    """How one request ended."""

    calls: tuple[ToolCall, ...] = ()
    answered: bool = False
    cut_off: bool = False


def is_looping(text: str) -> bool:
    """A small model can repeat itself until it runs out of room, which takes minutes."""
    earlier = text.rfind(text[-_LOOP_PROBE:], 0, -1)
    length = len(text) - _LOOP_PROBE - earlier
    span = max(_LOOP_ROUNDS * length, _LOOP_CHARACTERS)
    return earlier >= 0 and len(text) >= span and text[-span:-length] == text[length - span :]


class Answer:
    """`run` it on a worker thread. Any other thread may `stop` it."""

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
        self.request: ChatRequest | None = None
        """The one that the reply was written to."""
        self._means = means
        self._think = think and conversation.reads_memories
        self._differently = differently
        self._cancel = Cancellation()
        self._pieces: list[str] = []
        self._report: Report = lambda kept, piece: None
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

    def run(self, report: Report | None = None) -> None:
        """A reply that is stopped or breaks off is stored as incomplete before the error rises."""
        self._report = report or self._report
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
        """Returns whether the reply was cut off, for lack of room or because it looped."""
        info = self._means.reader.describe()
        if self.conversation.reads_memories:
            self._means.before_reply()
        for _attempt in range(_FITTING_ATTEMPTS - 1):
            try:
                return self._converse(info, tools.allowed(info, self.conversation))
            except PromptTooLongError:  # The reader now counts more cautiously.
                if self._pieces:
                    raise
        return self._converse(info, ())

    def _brief(self, info: ModelInfo, permitted: ToolList) -> tuple[Briefing, ToolList]:
        self._cancel.check()
        means, reader = self._means, self._means.reader
        budget = reader.budget(info, permitted)
        briefing = Briefing(
            means.database, means.recall, means.embedder, self.conversation, budget, self.message
        )
        window = briefing.window
        if window.message_is_gone:
            raise NotFoundError(_("That message is no longer in the conversation."))
        self._briefing = briefing
        if briefing.overflows and is_stored(self.message.id):
            means.database.write(store_as_document, self.message.id)
            means.before_reply()
        wanted: set[str] = set()
        if permitted:
            wanted = means.database.read(tools.called_for, info, self.conversation, self.message)
        if self._think:  # With the tools that the answer will have, or the cache would be lost.
            offered = tools.offered(info, permitted, wanted, window, reader)
            briefing.gather(self._draft_clues(briefing, offered))
        else:
            briefing.gather()
            found = bool(briefing.matched or briefing.table)
            if permitted and tools.search_may_help(info, window, reader, found):
                wanted.add(tools.SEARCH)
            offered = tools.offered(info, permitted, wanted, window, reader)
        if not info.tiny:
            with suppress(RefusedError):  # The rows serve without it.
                briefing.sift(partial(self._ask_aside, briefing, info, offered))
        if (
            info.sees
            and self.conversation.reads_memories
            and info.context_tokens > 2 * PICTURE_TOKENS
        ):
            briefing.add_picture()
        self.conversation.layout = window.layout
        return briefing, offered

    def _ask_aside(
        self, briefing: Briefing, info: ModelInfo, offered: ToolList, request: ChatRequest
    ) -> list[ChatChunk]:
        """After the conversation, which then stays in the cache, if the cache can be rewound."""
        self._enter(Stage.SIFTING)
        self._check(briefing)
        if info.rewinds:
            messages = (*briefing.window.messages()[:-1], *request.messages)
            request = replace(request, messages=messages, tools=offered)
        return list(self._means.reader.stream(request, self._cancel))

    def _draft_clues(self, briefing: Briefing, offered: ToolList) -> list[str]:
        self._enter(Stage.THINKING)
        request = replace(briefing.request_for_clues(), tools=offered)
        self._check(briefing)
        drafted = clues.read_clues(whole_text(self._means.reader.stream(request, self._cancel)))
        self.steps += [_("Searched memory for “{query}”").format(query=clue) for clue in drafted]
        if not drafted:
            self.steps.append(_("The model drafted no clues, so only the question was searched"))
        return drafted

    def _converse(self, info: ModelInfo, permitted: ToolList) -> bool:
        means = self._means
        briefing, offered = self._brief(info, permitted)
        toolbox = tools.Tools(means.database, means.learning, briefing.window, briefing.gathering)
        chain: list[Message] = []
        made: list[ToolCall] = []
        for rounds_left in range(MOST_TOOL_ROUNDS, -1, -1):
            start = len(self._pieces)
            ended = self._stream(briefing, info, self._request(briefing, info, chain, offered))
            calls = tuple(c for c in ended.calls if tools.is_sound(c, offered) and c not in made)
            if ended.answered and not (offered and ended.calls):
                return ended.cut_off
            said = "".join(self._pieces[start:])
            if said.strip():
                self._add("\n\n")
            if not (calls and rounds_left):
                break
            made += calls
            chain.append(Message("assistant", said, calls))
            chain += [self._call(briefing, toolbox, call) for call in calls]
            closing_words = tools.with_next_step(
                chain[-1].content, self.message.text, rounds_left == 1
            )
            chain[-1] = replace(chain[-1], content=closing_words)
        if not info.has_tools:
            return ended.cut_off
        return self._answer_without_tools(briefing, info, chain)

    def _call(self, briefing: Briefing, toolbox: tools.Tools, call: ToolCall) -> Message:
        self._cancel.check()
        outcome = toolbox.run(call)
        briefing.matched += outcome.quotes
        self.steps += [outcome.step] if outcome.step else []
        self.forget_proposal = outcome.forget or self.forget_proposal
        return Message("tool", outcome.result, tool_name=call.name)

    def _answer_without_tools(
        self, briefing: Briefing, info: ModelInfo, chain: list[Message]
    ) -> bool:
        """After a broken call, or one too many. What the tools found is still given."""
        results = [Message("user", message.content) for message in chain if message.role == "tool"]
        plain = results or [Message("user", prompt.phrase("results", "in_words"))]
        return self._stream(briefing, info, self._request(briefing, info, plain, ())).cut_off

    def _request(
        self, briefing: Briefing, info: ModelInfo, chain: list[Message], offered: ToolList
    ) -> ChatRequest:
        window, budget = briefing.window, briefing.window.budget
        images = (briefing.picture[1],) if briefing.picture else ()

        def chain_tokens() -> int:
            return math.ceil(size_of(chain) * budget.pace.scale) + PICTURE_TOKENS * len(images)

        # The oldest results give way first, and then the oldest turns.
        for index in [i for i, message in enumerate(chain[:-1]) if message.role == "tool"]:
            if chain_tokens() > max(window.free(), 2 * budget.reading):
                chain[index] = replace(chain[index], content=prompt.phrase("results", "dropped"))
        if chain or images:
            window.make_room(chain_tokens())
        self._tool_tokens = self._means.reader.cost_of(offered) + chain_tokens()
        # A rewrite is as long as its message. More room only lets a rambling model go on.
        spare = min(window.free() - chain_tokens(), budget.cost(self.message.text))
        room = budget.reply + max(0, spare)
        temperature = _TEMPERATURE
        if info.tiny:
            room, temperature = min(room, _TINY_MODEL_REPLY), _TINY_MODEL_TEMPERATURE
        if self._differently:
            temperature = _RETRY_TEMPERATURE
        *earlier, message = window.messages()
        messages = (*earlier, replace(message, images=images), *chain)
        return ChatRequest(messages, room, temperature, tools=offered)

    def _stream(self, briefing: Briefing, info: ModelInfo, request: ChatRequest) -> _Round:
        self._check(briefing)
        self._enter(Stage.READING)
        self.request = request
        given = "\n".join(m.content for m in request.messages if m.role in ("user", "tool"))
        guard = CallFilter(given, bool(request.tools))
        start = len(self._pieces)
        calls: list[ToolCall] = []
        cut_off = False
        try:
            with closing(self._means.reader.stream(request, self._cancel)) as chunks:
                for count, chunk in enumerate(chunks, 1):
                    if self._doubted:
                        self._check(briefing)
                    if chunk.restarts:
                        del self._pieces[start:]
                        self._enter(Stage.READING)
                        guard = CallFilter(given, bool(request.tools))
                    calls += chunk.tool_calls
                    cut_off = bool(chunk.usage and chunk.usage.cut_off)
                    self._add(guard.feed(chunk.text) if info.has_tools else chunk.text)
                    if guard.caught:
                        break
                    if count % _LOOP_CHECK_PIECES == 0 and is_looping(self.text):
                        cut_off = True
                        break
        except KeepsakeError as error:
            # Ollama refuses a call that it cannot parse.
            if request.tools and isinstance(error, RefusedError):
                return _Round()
            self._add(guard.finish())
            raise
        if not calls:  # Words that lead up to a call are no part of the answer.
            self._add(guard.finish())
        answered = not guard.caught and bool("".join(self._pieces[start:]).strip())
        return _Round(tuple(calls[:_CALLS_PER_ROUND]), answered, cut_off)

    def _add(self, piece: str) -> None:
        if piece and not self._withdrawn:
            self.stage = Stage.WRITING
            self._pieces.append(storable(piece))
            self._report(len(self._pieces) - 1, self._pieces[-1])

    def _enter(self, stage: Stage) -> None:
        self.stage = stage
        self._report(0 if self._withdrawn else len(self._pieces), "")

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
        stored = self.conversation.add_reply(tx, reply, record)
        if briefing.picture and is_stored(stored.id):  # Its words need not be in any passage.
            lineage.add_echoes(tx, [briefing.picture[0]], [stored.id])
        return stored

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
            self._enter(self.stage)
