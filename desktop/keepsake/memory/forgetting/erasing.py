"""Carrying out a plan, within one transaction."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from keepsake.domain.changes import Area
from keepsake.domain.forgetting import Choice, Part, Plan, Removal
from keepsake.domain.memories import (
    Container,
    ContainerKind,
    Kind,
    StoredMemory,
    is_current_fact,
    stands_for_file,
)
from keepsake.domain.review import Verdict
from keepsake.memory import follow_up
from keepsake.memory.forgetting import planning
from keepsake.memory.profile import facts, people
from keepsake.text.sentences import sentences, split_sentences
from keepsake.text.spans import moved, without
from keepsake.text.terms import content_words
from keepsake.text.words import has_words
from keepsake.vault.tables import (
    containers,
    decisions,
    documents,
    erasures,
    lineage,
    media,
    memories,
    mentions,
    reviews,
    scrubbing,
    transfer,
)
from keepsake.vault.tables.erasures import Erased
from keepsake.vault.tables.transaction import Transaction

# A shorter sentence of a forgotten message ("Thanks a lot.") is too common to bar from imports.
_FEWEST_WORDS_BARRED = 3


def erase(tx: Transaction, ids: Iterable[int], verdict: Verdict | None) -> None:
    """Remove these memories and what rests on them.

    With a verdict they stay out of later imports, and leave the backups too.
    """
    carry_out(tx, planning.plan_for(tx, Choice(list(ids)), verdict), verdict)


def erase_container(tx: Transaction, container_id: int, verdict: Verdict | None) -> None:
    carry_out(tx, planning.plan_for(tx, Choice(container_id=container_id), verdict), verdict)


def without_forgotten(tx: Transaction, texts: Sequence[str]) -> list[str]:
    """Each text less its forgotten or rejected parts: "" if that is all of it."""
    if not erasures.any_refusal(tx):
        return list(texts)
    spans = [sentences(text) for text in texts]
    parts = [span.of(text) for text, own in zip(texts, spans, strict=True) for span in own]
    refused = erasures.refused(tx, {*texts, *parts})
    left = []
    for text, own in zip(texts, spans, strict=True):
        if text in refused:
            left.append("")
        elif cuts := [span for span in own if span.of(text) in refused]:
            rest = without(text, cuts)
            # What was left after one forgetting may have gone in a later one.
            left += without_forgotten(tx, [rest]) if has_words(rest) else [""]
        else:
            left.append(text)
    return left


def forgotten_keys(tx: Transaction, container_key: str, keys: Iterable[str]) -> set[str]:
    """The importer's keys of memories that were edited and then forgotten.

    The file still has their first wording, of which the vault never kept a hash.
    """
    if not erasures.any_refusal(tx):
        return set()
    hidden = decisions.hidden_key(tx, container_key)
    named = {_import_name(hidden, key): key for key in keys}
    return {named[name] for name in erasures.refused(tx, named)}


def forgotten_in_export(
    tx: Transaction, vault_id: str, exported: Sequence[StoredMemory]
) -> set[int]:
    """The exported ids of what was forgotten here, in whatever words the export has it."""
    named = {_import_name(vault_id, memory.id): memory.id for memory in exported}
    restored = {named[name] for name in erasures.refused(tx, named)}
    return restored | erasures.among(tx, vault_id, exported)


def carry_out(tx: Transaction, plan: Plan, verdict: Verdict | None) -> None:
    if plan == Plan():
        return
    emptied = emptied_by(tx, plan, verdict)
    if verdict:
        _record(tx, plan, emptied, verdict)
    memories.delete(tx, [removal.memory.id for removal in plan.removals if removal.whole])
    for removal in plan.removals:
        if not removal.whole:
            _cut(tx, removal)
    for removal in plan.removals if verdict else ():
        if is_current_fact(removal.memory):
            erasures.note(tx, Erased.MEMORY, people.drop_name(tx, removal.memory))
    for conversation in plan.titles:
        containers.update(tx, conversation.id, title="", key=untitled_key(tx, conversation))
    follow_up.summarise_again(tx, _to_summarise(plan))
    for container in emptied:
        containers.delete(tx, container.id)
    if verdict:
        documents.unlink_emptied(tx, emptied)
    scrubbing.flag(tx, scrubbing.Place.VAULT)


def emptied_by(tx: Transaction, plan: Plan, verdict: Verdict | None) -> list[Container]:
    """The containers that the plan leaves with nothing. Retry and the like leave theirs open."""
    going = {removal.memory.id for removal in plan.removals if removal.whole}
    touched = {removal.memory.container_id for removal in plan.removals if verdict}
    if plan.container:
        touched.add(plan.container.id)
    return [
        containers.get(tx, container_id)
        for container_id in sorted(filter(None, touched))
        if going.issuperset(containers.member_ids(tx, container_id))
    ]


def barred_texts(tx: Transaction, plan: Plan, emptied: Sequence[Container]) -> list[str]:
    """What is hashed, so that no import brings it back."""
    texts = [each.title for each in (*plan.titles, *emptied) if each.title]
    edited = [removal.memory.id for removal in plan.removals if removal.memory.revision]
    texts += [_import_name(*name) for name in transfer.restored_from(tx, edited)]
    files = [each.memory for each in plan.removals if stands_for_file(each.memory)]
    # As it came, and as an export gives it back.
    texts += [file.external_key or "" for file in files]
    texts += media.keys(tx, (file.id for file in files))
    for removal in plan.removals:
        memory = removal.memory
        if memory.kind == Kind.SUMMARY and removal.whole and removal.part != Part.CHOSEN:
            continue  # It quotes sentences that stay.
        texts += removal.pieces
        if memory.kind == Kind.SLOT and removal.part == Part.CHOSEN:
            texts += facts.refusals(memory)
        if memory.revision and memory.external_key and memory.container_id:
            hidden = decisions.hidden_key(tx, containers.get(tx, memory.container_id).key)
            texts.append(_import_name(hidden, memory.external_key))
        if removal.whole and memory.kind in (Kind.EPISODE, Kind.PASSAGE):
            said = split_sentences(memory.text)
            texts += [text for text in said if len(content_words(text)) >= _FEWEST_WORDS_BARRED]
    return texts


def _import_name(home: str, key: object) -> str:
    return f"{home} {key}"


def _record(tx: Transaction, plan: Plan, emptied: Sequence[Container], verdict: Verdict) -> None:
    decisions.record(tx, barred_texts(tx, plan, emptied), verdict)
    erasures.note(tx, Erased.MEMORY, [removal.memory.id for removal in plan.removals])
    erasures.note_forerunners(tx, [removal.memory.id for removal in plan.removals])
    # A conversation that keeps its title may have had a more telling one when it was backed up.
    touched = [
        each.memory.container_id for each in plan.removals if each.memory.kind == Kind.EPISODE
    ]
    retitled = [each.id for each in (*plan.titles, *emptied)]
    erasures.note(tx, Erased.TITLE, [*retitled, *filter(None, touched)])
    erasures.note(tx, Erased.CONTAINER, [each.id for each in emptied if each == plan.container])
    scrubbing.flag(tx, scrubbing.Place.BACKUPS)
    erasures.take_unfinished(tx)  # They hold copies of the memories that they were opened on.
    tx.note(Area.FORGOTTEN)


def _cut(tx: Transaction, removal: Removal) -> None:
    """Take sentences out of a text, and move every span that points into it."""
    memory, cuts = removal.memory, removal.cuts
    quotes = mentions.quotes_in(tx, memory.id)
    concern = reviews.concerns(tx, [memory.id]).get(memory.id)
    memories.update(
        tx,
        memory.id,
        text=without(memory.text, cuts),
        pasted=tuple(filter(None, (moved(span, memory.text, cuts) for span in memory.pasted))),
        outdated=memory.kind == Kind.SUMMARY and bool(memory.sources),
    )
    for quoting, quote in quotes.items():
        if left := moved(quote, memory.text, cuts):
            lineage.link(tx, quoting, memory.id, left)
        else:
            lineage.unlink(tx, quoting, [memory.id])
    if concern and concern.span:
        reviews.hold(tx, memory.id, replace(concern, span=moved(concern.span, memory.text, cuts)))


def untitled_key(tx: Transaction, container: Container) -> str:
    """An importer's key for a conversation is a mere id. Any other key may be a name or a path."""
    imported = container.provider and container.kind == ContainerKind.CONVERSATION
    return container.key if imported else decisions.hidden_key(tx, container.key)


def _to_summarise(plan: Plan) -> list[StoredMemory]:
    """A summary that the user chose to forget is not made again until its sources change."""
    return [
        removal.memory
        for removal in plan.removals
        if (removal.memory.kind, removal.part) != (Kind.SUMMARY, Part.CHOSEN)
    ]
