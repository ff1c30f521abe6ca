"""The summary of each conversation and document: writing it, checking it and storing it."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from keepsake.domain.errors import ModelError, NotFoundError, UnavailableError
from keepsake.domain.jobs import Job, Priority, UpkeepEvent
from keepsake.domain.locations import resource
from keepsake.domain.memories import (
    ContainerKind,
    Kind,
    NewMemory,
    Origin,
    Scope,
    Span,
    State,
    StoredMemory,
    least_trusted,
)
from keepsake.domain.models import ChatModel, ChatRequest, Message
from keepsake.domain.work import Cancellation
from keepsake.memory.checks import rewrite_checked, store_checked
from keepsake.memory.profile.corrected import outdated_spans
from keepsake.text.dates import calendar_words
from keepsake.text.excerpts import extract
from keepsake.text.languages import languages_in, listed
from keepsake.text.names import particulars
from keepsake.text.sentences import split_sentences
from keepsake.text.spans import without
from keepsake.text.terms import content_words, stem
from keepsake.text.words import has_cjk, words
from keepsake.vault.database import Database
from keepsake.vault.tables import containers, jobs, lineage, memories, upkeep
from keepsake.vault.tables.transaction import Transaction

SUMMARY_CHARACTERS = 420
_LEAST_SUMMARISED = 2 * SUMMARY_CHARACTERS  # Anything shorter is its own summary.
_WORDING = 2  # In the digest, so that raising it has every summary written again.
_MODEL_READS = 2000  # Characters. In Chinese too, this fits the smallest window with the reply.
_MODEL_WRITES = 160  # Tokens.
_MOST_SOURCES = 400  # Of a longer conversation or document, an even sample is read.
# A faithful paraphrase keeps most of its words. This also refuses a change of language.
_LEAST_SHARED = 0.6
_NUMBER = re.compile(
    r"\d+(?:[.,:]\d+)*|[零〇一二两三四五六七八九十百千万亿]+(?=[年月日号岁点元块])"
)
_LIST_MARK = re.compile(r"^[-*•]\s+")


@dataclass(frozen=True)
class Material:
    """What one summary is made from."""

    scope: Scope
    sources: Sequence[StoredMemory]
    texts: Sequence[str]
    container_id: int | None = None
    label: str | None = None
    closed: bool = False
    """Its period is over, which is when the model words it."""
    quotes: Mapping[int, Span | None] | None = None
    """What the summary takes from each source, if that is known. It then has no others."""

    @property
    def digest(self) -> str:
        """Tells whether the sources have changed. It is made of no text, so it reveals none."""
        parts = [(source.id, source.revision) for source in self.sources]
        outline = repr((parts, [len(text) for text in self.texts], self.closed, _WORDING))
        return hashlib.blake2b(outline.encode(), digest_size=8).hexdigest()

    @property
    def origin(self) -> Origin:
        return least_trusted([Origin.DOCUMENT if s.pasted else s.origin for s in self.sources])


class Summaries:
    def __init__(self, database: Database, model: ChatModel | None) -> None:
        self._database = database
        self._model = model

    def summarise(self, job: Job, cancel: Cancellation) -> None:
        try:
            material = self._material(job.target)
        except NotFoundError:
            return
        existing = self._database.read(memories.in_container, job.target, Kind.SUMMARY)
        earlier = next((summary for summary in existing if summary.scope == material.scope), None)
        if is_current(earlier, material):
            return
        is_calendar = any(source.schedule for source in material.sources)
        worthwhile = sum(map(len, material.texts)) >= _LEAST_SUMMARISED and not is_calendar
        text = extract(material.texts, SUMMARY_CHARACTERS) if worthwhile else ""
        # An import would keep the model busy for days.
        if text and job.priority == Priority.LIVE and not (earlier and earlier.edited):
            text = self._written_by_model(material, cancel) or text
        self._database.write(store, earlier, material, text, job.priority)

    def _material(self, container_id: int) -> Material:
        is_talk = (
            self._database.read(containers.get, container_id).kind == ContainerKind.CONVERSATION
        )
        kind = Kind.EPISODE if is_talk else Kind.PASSAGE
        ids = self._database.read(upkeep.cleared_ids, container_id, kind)
        sample = ids[:: len(ids) // _MOST_SOURCES + 1]
        sources = self._database.read(memories.get_many, sample)
        cuts = self._database.read(outdated_spans, sources)
        texts = {source.id: without(source.text, cuts[source.id]) for source in sources}
        used = [source for source in sources if texts[source.id]]
        return Material(
            Scope.CONVERSATION if is_talk else Scope.DOCUMENT,
            used,
            [_attributed(source, texts[source.id]) for source in used],
            container_id,
        )

    def _written_by_model(self, material: Material, cancel: Cancellation) -> str:
        """Empty if there is no model, or if too little of what it wrote holds up."""
        text = extract(material.texts, _MODEL_READS)
        draft = ask_model(self._model, "summary", text, _MODEL_WRITES, cancel)
        if draft is None:
            return ""
        kept = " ".join(supported_sentences(draft, material.texts))
        if kept and len(kept) * 2 >= len(draft):
            return kept
        self._database.write(jobs.log, UpkeepEvent.SUMMARY_FELL_BACK)
        return ""


def _attributed(source: StoredMemory, text: str) -> str:
    """Each of another person's sentences names them, or their "I" would read as the user's."""
    if source.speaker is None:
        return text
    return "\n".join(f"{source.speaker}: {each}" for each in split_sentences(text))


def ask_model(
    model: ChatModel | None,
    prompt: str,
    text: str,
    max_tokens: int,
    cancel: Cancellation,
    schema: Mapping[str, object] | None = None,
) -> str | None:
    """None if no model is chosen, and empty if it fails. Upkeep can do without either way."""
    system = Message("system", resource("prompts", f"{prompt}.txt").read_text("utf-8"))
    request = ChatRequest((system, Message("user", text)), max_tokens, schema=schema)
    try:
        return model.complete(request, cancel) if model and model.describe() else None
    except (UnavailableError, ModelError):
        return ""


def is_current(summary: StoredMemory | None, material: Material) -> bool:
    if summary is None:
        return False
    digest, _, revision = (summary.external_key or "").partition(":")
    # A later revision that is not marked as edited means that the user gave up their edit.
    untouched = summary.edited or revision == str(summary.revision)
    return digest == material.digest and untouched


def store(
    tx: Transaction, earlier: StoredMemory | None, material: Material, text: str, priority: Priority
) -> None:
    """Does nothing if anything that was read has changed since, as that change brings a new run."""
    seen = [*material.sources, *([earlier] if earlier else [])]
    quoted = material.quotes or {}
    if len(memories.unchanged(tx, seen)) < len(seen) or len(memories.get_many(tx, quoted)) < len(
        quoted
    ):
        return
    if earlier and earlier.edited:
        _flag(tx, earlier, material)
    elif text:
        summary = _write(tx, earlier, material, text, priority)
        for source_id, quote in (material.quotes or {}).items():
            lineage.link(tx, summary.id, source_id, quote)
        memories.update(tx, summary.id, external_key=f"{material.digest}:{summary.revision}")
        jobs.log(tx, UpkeepEvent.SUMMARISED, memory_id=summary.id)
    elif earlier:
        memories.delete(tx, [earlier.id])


def _flag(tx: Transaction, summary: StoredMemory, material: Material) -> None:
    memories.update(tx, summary.id, outdated=True, external_key=f"{material.digest}:")
    if not summary.outdated:
        jobs.log(tx, UpkeepEvent.SUMMARY_OUTDATED, memory_id=summary.id)


def _write(
    tx: Transaction, earlier: StoredMemory | None, material: Material, text: str, priority: Priority
) -> StoredMemory:
    source_ids = list(material.quotes or (source.id for source in material.sources))
    at = max(source.at for source in material.sources)
    if earlier is None:
        new = NewMemory(
            kind=Kind.SUMMARY,
            state=State.ACTIVE,
            origin=material.origin,
            text=text,
            at=at,
            sources=tuple(source_ids),
            scope=material.scope,
            container_id=material.container_id,
            label=material.label,
        )
        return store_checked(tx, new, priority)
    lineage.replace_sources(tx, earlier.id, source_ids)
    return rewrite_checked(
        tx,
        earlier.id,
        text=text,
        at=at,
        origin=material.origin,
        label=material.label,
        outdated=False,
    )


def supported_sentences(draft: str, sources: Sequence[str]) -> list[str]:
    """The sentences of `draft` that bring no name, number or date of their own, and little else."""
    source = "\n".join(sources)
    known, numbers = set(words(source)), set(_NUMBER.findall(source))
    stems, framing = set(map(stem, known)), listed("summaries", "framing")
    quantities = listed("summaries", "quantities") | calendar_words(languages_in(draft))

    def supported(sentence: str) -> bool:
        claims = [word for word in content_words(sentence) if word not in framing]
        shared = sum(stem(word) in stems or (has_cjk(word) and word in source) for word in claims)
        exact = particulars(sentence, opening=True) | quantities.intersection(words(sentence))
        return (
            bool(claims)
            and shared >= _LEAST_SHARED * len(claims)
            and set(_NUMBER.findall(sentence)) <= numbers
            and exact - framing <= known
            # Chinese has no capitals, so any two neighbouring new characters may be a name.
            and not any(len(w) == 2 and has_cjk(w) and set(w).isdisjoint(source) for w in claims)
        )

    lines = (_LIST_MARK.sub("", sentence) for sentence in split_sentences(draft))
    return list(dict.fromkeys(filter(supported, lines)))
