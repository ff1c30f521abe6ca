"""What a message claims, read with no vault and no chat model."""

from datetime import UTC, datetime

from keepsake.domain.memories import Kind, Origin, State, StoredMemory
from keepsake.domain.models import DEFAULT_EMBEDDER
from keepsake.domain.people import USER
from keepsake.memory.learning.lesson import Background, Lesson
from keepsake.models.embedder import load_embedder

SUNDAY = datetime(2026, 8, 9, tzinfo=UTC)


def read(text, pasted=()):
    message = StoredMemory(
        id=1,
        kind=Kind.EPISODE,
        state=State.ACTIVE,
        origin=Origin.USER,
        text=text,
        at=SUNDAY,
        pasted=pasted,
    )
    return Lesson(
        load_embedder(DEFAULT_EMBEDDER), message, Background(USER, [], [], [], [])
    ).claims()
