"""Who is calling, and what another assistant may be given."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

TOKEN_VARIABLE = "KEEPSAKE_TOKEN"
AGENT = "agent"
"""The provider of the document that holds what an agent wrote."""


@dataclass(frozen=True, slots=True)
class Identity:
    name: str
    token: str = field(default="", repr=False)

    @property
    def is_agent(self) -> bool:
        """Another assistant, whose words are never the user's. Every other client is the user."""
        return bool(self.token)


class Allowance(StrEnum):
    ALL = auto()  # The next three, with conversations and the journal.
    PROFILE = auto()
    DOCUMENTS = auto()
    AGENDA = auto()
    # These two give nothing alone. They let through what the others leave out.
    HEALTH = auto()
    PRIVATE = auto()


@dataclass(frozen=True, slots=True)
class Agent:
    id: int
    name: str
    allowed: frozenset[Allowance]
    is_revoked: bool = False

    def may_read(self, part: Allowance) -> bool:
        return part in self.allowed or Allowance.ALL in self.allowed


class Tool(StrEnum):
    SEARCH = "search_memory"
    PROFILE = "get_profile"
    AGENDA = "get_agenda"
    REMEMBER = "remember"


class Visit(NamedTuple):
    id: int
    name: str
    at: datetime
    tool: Tool
    total: int
    memory_ids: list[int]
    """Those that have not been forgotten since."""


class Served(NamedTuple):
    """A memory or an entry of the agenda, as an agent gets it."""

    memory_id: int
    text: str
    when: str
    source: str
