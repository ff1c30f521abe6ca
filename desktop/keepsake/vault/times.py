"""Times as the vault stores them: whole microseconds, so that they come back equal."""

from datetime import UTC, datetime, timedelta, timezone
from functools import cache

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def to_stored(at: datetime) -> int:
    return (at - _EPOCH) // _MICROSECOND


def offset_of(at: datetime) -> int:
    return int((at.utcoffset() or timedelta()).total_seconds())


def from_stored(microseconds: int, offset: int = 0) -> datetime:
    return (_EPOCH + microseconds * _MICROSECOND).astimezone(_zone(offset))


@cache
def _zone(offset: int) -> timezone:
    return timezone(timedelta(seconds=offset))
