"""What a transaction changed, for the views and caches that follow the vault."""

from dataclasses import dataclass

from keepsake.domain.memories import Kind


@dataclass(frozen=True, slots=True)
class ChangeSet:
    added: frozenset[int] = frozenset()
    changed: frozenset[int] = frozenset()
    removed: frozenset[int] = frozenset()
    kinds: frozenset[Kind] = frozenset()
    """The kinds of all those memories."""
    containers: frozenset[int] = frozenset()
    """Conversations and documents that changed, or whose memories did."""
    tables: frozenset[str] = frozenset()
    """Other tables that were written to, such as "reviews", "jobs" or "settings"."""

    def __bool__(self) -> bool:
        return bool(self.kinds or self.containers or self.tables)

    def __or__(self, later: "ChangeSet") -> "ChangeSet":
        return ChangeSet(
            self.added | later.added,
            self.changed | later.changed,
            (self.removed - later.added) | later.removed,
            self.kinds | later.kinds,
            self.containers | later.containers,
            self.tables | later.tables,
        )
