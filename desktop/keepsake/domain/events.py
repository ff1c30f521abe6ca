"""What an open vault tells its clients, all through one stream."""

import uuid
from dataclasses import dataclass
from pathlib import Path

from keepsake.domain.changes import ChangeSet
from keepsake.domain.chat import Stage
from keepsake.domain.transfer import Tally
from keepsake.domain.work import Progress

TRANSFERS = "transfers"
"""The token of a client's queue of imports and exports."""


def new_token() -> str:
    """A name for one long operation, by which its caller follows and cancels it."""
    return uuid.uuid4().hex


@dataclass(frozen=True, slots=True)
class Progressed:
    token: str
    progress: Progress


@dataclass(frozen=True, slots=True)
class Replying:
    """The reply is now its first `kept` pieces, and then `piece` unless that is empty."""

    token: str
    kept: int = 0
    piece: str = ""
    stage: Stage = Stage.RECALLING
    steps: tuple[str, ...] = ()
    """What the model has done with its tools and clues, in the user's words."""
    forget_proposal: str = ""
    reply_id: int | None = None
    """Once it is stored, which a reply that was stopped or broke off is too."""


@dataclass(frozen=True, slots=True)
class Exported:
    path: Path


@dataclass(frozen=True, slots=True)
class TransferFailed:
    message: str


@dataclass(frozen=True, slots=True)
class TransfersEnded:
    report: Tally | None
    """Of all the imports since the queue was last empty, if there were any."""


@dataclass(frozen=True, slots=True)
class FoldersChanged:
    report: Tally


@dataclass(frozen=True, slots=True)
class UndoExpired:
    """The client's changes can no longer be undone, since they held words that are forgotten."""


@dataclass(frozen=True, slots=True)
class Locking:
    """The user has gone, or a client has locked the vault. Save what is typed, and lock too."""


@dataclass(frozen=True, slots=True)
class GuestsChanged:
    """A program has connected to the host, or has gone."""


Event = (
    ChangeSet
    | Progressed
    | Replying
    | Exported
    | TransferFailed
    | TransfersEnded
    | FoldersChanged
    | UndoExpired
    | Locking
    | GuestsChanged
)
