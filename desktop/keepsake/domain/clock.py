"""The time as a dependency, local time, and times as whole microseconds, which come back equal."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone
from functools import cache

from keepsake.domain.errors import InvalidInputError
from keepsake.domain.translation import _

Clock = Callable[[], datetime]

_STAND_IN_YEAR = 1972  # The first that Windows converts and that has a 29 February.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST, _LATEST = datetime(1, 1, 3, tzinfo=UTC), datetime(9999, 12, 30, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def system_clock() -> datetime:
    return datetime.now().astimezone()


def local_time(at: datetime) -> datetime:
    """`at` in this computer's zone, in which a time without a zone is taken to be.

    Use it for `at.astimezone()`, which on Windows raises before 1970 and after 3000.
    """
    try:
        return at.astimezone()
    except OSError:
        zone = at.replace(year=_STAND_IN_YEAR).astimezone().tzinfo
        return at.replace(tzinfo=zone) if at.utcoffset() is None else at.astimezone(zone)


def to_stored(at: datetime) -> int:
    return (at - _EPOCH) // _MICROSECOND


def storable_time(at: datetime) -> int:
    """As `to_stored`, but only for a time that can be read back in every zone."""
    if not _EARLIEST <= at <= _LATEST:
        raise InvalidInputError(_("The time {time} is out of range.").format(time=at))
    return to_stored(at)


def offset_of(at: datetime) -> int:
    return int((at.utcoffset() or timedelta()).total_seconds())


def from_stored(microseconds: int, offset: int = 0) -> datetime:
    return (_EPOCH + microseconds * _MICROSECOND).astimezone(_zone(offset))


@cache
def _zone(offset: int) -> timezone:
    return timezone(timedelta(seconds=offset))
