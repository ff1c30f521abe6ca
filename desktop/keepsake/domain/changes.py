"""What changed in the vault, for the views and caches that follow it and for Undo."""

from dataclasses import dataclass
from enum import StrEnum, auto

from keepsake.domain.memories import Kind

MOST_UNDONE = 200
"""How many changes back a client can undo."""


class Area(StrEnum):
    """What can change besides the memories themselves."""

    SOURCES = auto()  # Conversations and documents.
    FOLDERS = auto()  # The linked ones.
    USES = auto()  # What a reply was given, or a message has attached.
    REVIEW = auto()
    FORGOTTEN = auto()
    ERASING = auto()  # The last traces of what was forgotten are due to go, or have gone.
    AGENDA = auto()
    INDEX = auto()
    JOBS = auto()
    ACTIVITY = auto()
    SETTINGS = auto()
    AGENTS = auto()  # Other assistants, and what they did.


@dataclass(frozen=True, slots=True)
class ChangeSet:
    added: frozenset[int] = frozenset()
    changed: frozenset[int] = frozenset()
    removed: frozenset[int] = frozenset()
    kinds: frozenset[Kind] = frozenset()
    """The kinds of all those memories."""
    containers: frozenset[int] = frozenset()
    """Conversations and documents that changed, or whose memories did."""
    areas: frozenset[Area] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.kinds or self.containers or self.areas)

    def __or__(self, later: "ChangeSet") -> "ChangeSet":
        return ChangeSet(
            self.added | later.added,
            self.changed | later.changed,
            (self.removed - later.added) | later.removed,
            self.kinds | later.kinds,
            self.containers | later.containers,
            self.areas | later.areas,
        )


@dataclass(frozen=True, slots=True)
class Change:
    """One change by hand."""

    token: int | None
    """For undoing it. None if it changed nothing."""
    memory_id: int | None
    """The memory that it made or left standing, if there is just one."""
    held: bool
    """Whether screening sent the result to Review."""


@dataclass(frozen=True, slots=True)
class Unfinished:
    """A dialog that was open when the vault closed."""

    dialog: str
    records: tuple[object, ...]
    """What it was opened on."""
    values: dict[str, object]
