"""The user's word that a speaker in a chat, or the voice in a recording, is their own."""

from collections.abc import Sequence

from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.memories import Origin, State
from keepsake.domain.work import batched
from keepsake.memory import follow_up
from keepsake.vault.database import Database
from keepsake.vault.tables import jobs, memories, transfer
from keepsake.vault.tables.transaction import Transaction

_BATCH = 100


def claim(database: Database, container_id: int, speaker: str | None) -> int:
    """A recording has no speaker. Gives how many turns or passages are now the user's."""
    ids = database.read(transfer.said_by, container_id, speaker)
    for batch in batched(ids, _BATCH):
        database.write(_make_own, batch)
    return len(ids)


def _make_own(tx: Transaction, ids: Sequence[int]) -> None:
    own = [
        memories.update(tx, memory.id, origin=Origin.USER, speaker=None)
        for memory in memories.get_many(tx, ids)
    ]
    jobs.enqueue(tx, JobKind.INTAKE, [memory.id for memory in own], Priority.IMPORT)
    follow_up.admit(tx, [m for m in own if m.state == State.ACTIVE], Priority.IMPORT)
