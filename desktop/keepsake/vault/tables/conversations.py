"""A conversation's turns, attachments, draft and prompts, and the list of conversations."""

import json
from collections.abc import Collection, Iterable

from keepsake.domain.arguments import storable
from keepsake.domain.changes import Area
from keepsake.domain.chat import ConversationEntry, Draft
from keepsake.domain.clock import from_stored
from keepsake.domain.memories import Container, Span, StoredMemory
from keepsake.vault.tables import containers, keywords, memories
from keepsake.vault.tables.transaction import IN_LIST, Transaction, as_list

_TURNS = "INDEXED BY turns_in_order WHERE container_id = ? AND kind = 'episode'"
_OPENING_CHARACTERS = 240


def latest_turns(
    tx: Transaction, conversation_id: int, first: int, before: int, limit: int
) -> list[StoredMemory]:
    """The last `limit` turns with ids in the range, oldest first."""
    clauses = f"{_TURNS} AND id >= ? AND id < ? ORDER BY id DESC LIMIT ?"
    return memories.select(tx, clauses, [conversation_id, first, before, limit])[::-1]


def turns_from(tx: Transaction, conversation_id: int, first: int, limit: int) -> list[StoredMemory]:
    clauses = f"{_TURNS} AND id >= ? ORDER BY id LIMIT ?"
    return memories.select(tx, clauses, [conversation_id, first, limit])


def turn_ids(tx: Transaction, conversation_id: int, first: int, before: int) -> list[int]:
    return tx.column(
        f"SELECT id FROM memories {_TURNS} AND id >= ? AND id < ?", [conversation_id, first, before]
    )


def attach(tx: Transaction, message_id: int, document_ids: Iterable[int]) -> None:
    """Skips any document that has been forgotten meanwhile."""
    tx.execute(
        f"INSERT OR IGNORE INTO attachments SELECT ?, id FROM containers WHERE id {IN_LIST}",
        [message_id, as_list(document_ids)],
    )
    tx.note(Area.USES)


def attached_to(tx: Transaction, message_id: int) -> list[Container]:
    return containers.select(
        tx, "WHERE id IN (SELECT document_id FROM attachments WHERE message_id = ?)", [message_id]
    )


def attached_in(tx: Transaction, conversation_id: int, limit: int) -> list[Container]:
    """The documents last attached to any of the conversation's messages."""
    return containers.select(
        tx,
        """WHERE id IN (SELECT document_id FROM attachments CROSS JOIN memories ON id = message_id
                        WHERE container_id = ? ORDER BY message_id DESC LIMIT ?)""",
        [conversation_id, limit],
    )


def listing(tx: Transaction, conversation_id: int) -> ConversationEntry | None:
    return next(iter(listings(tx, [conversation_id])), None)


def listings(tx: Transaction, container_ids: Collection[int]) -> list[ConversationEntry]:
    return _listings(tx, f"id {IN_LIST}", [as_list(container_ids)], len(container_ids), {})


def newest(tx: Transaction, limit: int) -> list[ConversationEntry]:
    return _listings(tx, "1", [], limit, {})


def search(tx: Transaction, text: str, limit: int) -> list[ConversationEntry]:
    """The newest conversations with `text` in their title, or its words in one of their turns."""
    matches: dict[int, int] = {}
    if expression := keywords.match_expression(text):
        matches = dict(
            tx.rows(
                """SELECT container_id, max(id) FROM memories
                   WHERE id IN (SELECT rowid FROM keywords WHERE keywords MATCH ?
                                ORDER BY rowid DESC LIMIT ?) AND +kind = 'episode'
                   GROUP BY +container_id""",
                [expression, limit * 10],  # A conversation that matches does so several times.
            )
        )
    wanted = text.strip().casefold()
    titles = tx.rows("SELECT id, title FROM containers WHERE kind = 'conversation'")
    ids = [*matches, *(found for found, title in titles if wanted in title.casefold())]
    return _listings(tx, f"id {IN_LIST}", [as_list(ids)], limit, matches)


def _listings(
    tx: Transaction, condition: str, parameters: list[object], limit: int, matches: dict[int, int]
) -> list[ConversationEntry]:
    found = tx.rows(
        f"""SELECT id, title, updated_at, pinned, private, CASE WHEN title = '' THEN (
                SELECT group_concat(start, char(10)) FROM (
                    SELECT substr(text, 1, {_OPENING_CHARACTERS}) AS start FROM memories
                    INDEXED BY turns_in_order WHERE container_id = listed.id AND kind = 'episode'
                    AND origin != 'assistant' ORDER BY id LIMIT 2)) END
            FROM (SELECT id, title, updated_at, pinned, private FROM containers
                  WHERE kind = 'conversation' AND {condition}
                  ORDER BY pinned DESC, updated_at DESC, id DESC LIMIT ?) AS listed""",
        [*parameters, limit],
    )
    return [
        ConversationEntry(
            listed,
            title,
            opening or "",
            from_stored(updated_at),
            matches.get(listed),
            bool(pinned),
            bool(private),
        )
        for listed, title, updated_at, pinned, private, opening in found
    ]


def load_draft(tx: Transaction, conversation_id: int | None) -> Draft:
    """What is typed but not yet sent. None stands for a new conversation."""
    found = tx.rows(
        "SELECT text, pasted, documents FROM drafts WHERE conversation_id IS ?", [conversation_id]
    )
    if not found:
        return Draft()
    text, pasted, documents = found[0]
    return Draft(
        text,
        tuple(Span(*span) for span in json.loads(pasted)),
        tuple(containers.select(tx, f"WHERE id {IN_LIST}", [documents])),
    )


def save_draft(tx: Transaction, conversation_id: int | None, draft: Draft) -> None:
    """Keeps nothing for an empty draft, or for a conversation that has been forgotten."""
    tx.execute("DELETE FROM drafts WHERE conversation_id IS ?", [conversation_id])
    if draft != Draft():
        tx.execute(
            """INSERT INTO drafts SELECT ?1, ?2, ?3, ?4
               WHERE ?1 IS NULL OR EXISTS (SELECT 1 FROM containers WHERE id = ?1)""",
            [
                conversation_id,
                storable(draft.text),
                json.dumps(draft.pasted),
                as_list(document.id for document in draft.documents),
            ],
        )


def last_drafted(tx: Transaction) -> int | None:
    """Where the newest draft is."""
    found: int | None = tx.value("SELECT conversation_id FROM drafts ORDER BY rowid DESC LIMIT 1")
    return found


def save_prompt(tx: Transaction, reply_id: int, record: str) -> None:
    """`record` says what the reply was given, in ids and spans."""
    tx.execute("INSERT INTO prompts VALUES (?, ?)", [reply_id, record])


def prompt_of(tx: Transaction, reply_id: int) -> str | None:
    record: str | None = tx.value("SELECT record FROM prompts WHERE reply_id = ?", [reply_id])
    return record


def last_prompt(tx: Transaction) -> str | None:
    record: str | None = tx.value("SELECT record FROM prompts ORDER BY reply_id DESC LIMIT 1")
    return record


def last_prompt_in(tx: Transaction, conversation_id: int) -> str | None:
    record: str | None = tx.value(
        """SELECT record FROM memories INDEXED BY turns_in_order CROSS JOIN prompts ON reply_id = id
           WHERE container_id = ? AND kind = 'episode' ORDER BY id DESC LIMIT 1""",
        [conversation_id],
    )
    return record


def own_messages(tx: Transaction, after_id: int, limit: int) -> list[int]:
    """The next of the user's messages that are in use, in the order stored."""
    return tx.column(
        """SELECT id FROM memories WHERE id > ? AND +kind = 'episode' AND origin = 'user'
           AND +state IN ('active', 'faded') ORDER BY id LIMIT ?""",
        [after_id, limit],
    )
