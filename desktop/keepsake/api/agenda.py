"""Operations that read the agenda. Those that change it are in `editing`, with their undo."""

from datetime import date, datetime

from keepsake.api.session import Operations
from keepsake.domain.agenda import Agenda, Entry
from keepsake.memory.agenda import listing, reminders


class Planning(Operations):
    def between(self, first: date, last: date) -> Agenda:
        return listing.between(self._database, first, last)

    def due(self) -> list[Entry]:
        """The reminders whose time has come, missed ones first."""
        return self._database.read(reminders.due)

    def alarms(self) -> list[datetime]:
        """When reminders come due in the next weeks, on the wall clock."""
        return self._database.read(reminders.alarms)
