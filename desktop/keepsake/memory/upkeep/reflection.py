"""Looks back over recent weeks, and proposes patterns and standing instructions for Review."""

import json
from collections.abc import Sequence
from datetime import timedelta

from keepsake.domain.jobs import UpkeepEvent
from keepsake.domain.locations import resource
from keepsake.domain.memories import (
    ASSISTANT,
    Kind,
    NewMemory,
    Origin,
    Scope,
    State,
    StoredMemory,
)
from keepsake.domain.models import ChatModel, Embedder
from keepsake.domain.review import Concern, Reason
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.memory.checks import store_checked
from keepsake.memory.profile import facts
from keepsake.memory.upkeep.journal import summaries_of
from keepsake.memory.upkeep.summaries import ask_model, supported_sentences
from keepsake.models.json_reply import first_object
from keepsake.text.words import has_cjk, normalised, shortened
from keepsake.vault.database import Database
from keepsake.vault.tables import decisions, jobs, lineage, memories, reviews, upkeep
from keepsake.vault.tables.transaction import Transaction

_RECENT = timedelta(days=30)
_MOST_WAITING = 3  # More would bury the warnings in Review.
_CORRECTIONS_NEEDED = 2  # In different conversations: once is a mood, or a need of that task.
_LONGEST_CORRECTION = 100
_MOST_CORRECTIONS = 200
# Of 18 trial messages, no ordinary one came this near to a habit, and most corrections did.
_SAME_CORRECTION = 0.7
_DAYS_FOR_A_PATTERN = 3
_MOST_SUMMARIES = 8
_REPLY_TOKENS = 80
_PATTERN_SCHEMA = {
    "type": "object",
    "properties": {"pattern": {"type": "string"}},
    "required": ["pattern"],
}


class Reflection:
    def __init__(self, database: Database, embedder: Embedder, model: ChatModel) -> None:
        self._database = database
        self._embedder = embedder
        self._model = model

    def reflect(self, cancel: Cancellation) -> None:
        self._propose_patterns(cancel)
        self._propose_instructions()

    def _propose_instructions(self) -> None:
        since = self._database.clock() - _RECENT
        reactions = self._database.read(
            upkeep.reactions_to_replies, since, _LONGEST_CORRECTION, _MOST_CORRECTIONS
        )
        if len(reactions) < _CORRECTIONS_NEEDED:
            return
        habits = json.loads(resource("upkeep", "corrections.json").read_text("utf-8"))["habits"]
        examples = [(habit, example) for habit in habits for example in habit["examples"]]
        nearness = (
            self._embedder.embed([reaction.text for reaction in reactions])
            @ self._embedder.embed([example for _habit, example in examples]).T
        )
        for habit in (habit for habit in habits if "instruction" in habit):
            evidence = [
                reaction
                for reaction, scores in zip(reactions, nearness, strict=True)
                if scores.max() >= _SAME_CORRECTION and examples[scores.argmax()][0] is habit
            ]
            if len({reaction.container_id for reaction in evidence}) >= _CORRECTIONS_NEEDED:
                wording = habit["instruction"]["zh" if has_cjk(evidence[0].text) else "en"]
                self._database.write(_suggest_instruction, wording, evidence)

    def _propose_patterns(self, cancel: Cancellation) -> None:
        since = self._database.clock() - _RECENT
        for topic in summaries_of(self._database, Scope.TOPIC):
            if topic.at < since or topic.state != State.ACTIVE:
                continue
            sources = self._database.read(memories.get_many, topic.sources)
            talks = [source for source in sources if source.kind == Kind.EPISODE]
            evidence = [talk for talk in talks if talk.at >= since and talk.origin == Origin.USER]
            recurs = len({talk.at.date() for talk in evidence}) >= _DAYS_FOR_A_PATTERN
            if recurs and self._database.read(_is_news, talks):
                text = self._worded_by_model(evidence, cancel) or _(
                    "I keep coming back to this subject: {topic}."
                ).format(topic=topic.label)
                self._database.write(_suggest_pattern, topic, text, evidence)

    def _worded_by_model(self, evidence: Sequence[StoredMemory], cancel: Cancellation) -> str:
        texts = [shortened(talk.text, 240) for talk in evidence[-_MOST_SUMMARIES:]]
        listed = "\n".join(f"- {text}" for text in texts)
        reply = ask_model(self._model, "reflection", listed, _REPLY_TOKENS, cancel, _PATTERN_SCHEMA)
        pattern = first_object(reply or "").get("pattern", "")
        return " ".join(supported_sentences(str(pattern), texts))


def _has_room(tx: Transaction) -> bool:
    return reviews.count_by_reason(tx).get(Reason.REFLECTION, 0) < _MOST_WAITING


def _is_news(tx: Transaction, talks: Sequence[StoredMemory]) -> bool:
    """Whether no pattern has been proposed from this topic, whatever became of it."""
    return _has_room(tx) and not upkeep.any_reflected(tx, [talk.id for talk in talks])


def _suggest_pattern(
    tx: Transaction, topic: StoredMemory, text: str, evidence: Sequence[StoredMemory]
) -> None:
    if len(memories.unchanged(tx, evidence)) < len(evidence):
        return
    pattern = NewMemory(
        kind=Kind.SUMMARY,
        state=State.PENDING,
        origin=Origin.USER,
        text=text,
        at=tx.now,
        sources=tuple(talk.id for talk in evidence),
        scope=Scope.REFLECTION,
        label=topic.label,
    )
    stored = store_checked(tx, pattern)
    if stored.state != State.HELD:
        reviews.hold(tx, stored.id, Concern(Reason.REFLECTION))
    upkeep.mark_reflected(tx, stored.sources)
    jobs.log(tx, UpkeepEvent.REFLECTED, memory_id=stored.id)


def _suggest_instruction(tx: Transaction, wording: str, evidence: Sequence[StoredMemory]) -> None:
    ids = [reaction.id for reaction in memories.unchanged(tx, evidence)]
    known = {normalised(fact.text) for fact in upkeep.current_facts(tx)}
    used = any(memory.subject == ASSISTANT for memory in lineage.derived_from(tx, ids))
    if len(ids) < len(evidence) or used or normalised(wording) in known or not _has_room(tx):
        return
    if not any(decisions.verdicts(tx, [wording])):
        facts.suggest(tx, ASSISTANT, "instruction", wording, Reason.REFLECTION, ids, Origin.USER)
        jobs.log(tx, UpkeepEvent.REFLECTED)
