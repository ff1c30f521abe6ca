"""All that another assistant can call. Its token and its allowance are looked up for each call."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from keepsake.api.session import Operations, for_agents
from keepsake.domain.arguments import required_text
from keepsake.domain.clients import Agent, Served
from keepsake.domain.errors import InvalidInputError, NotAllowedError
from keepsake.domain.work import in_background
from keepsake.vault.tables import agents

CALLS_A_MINUTE = 600
_LONGEST_QUERY = 2000


def revoked() -> NotAllowedError:
    return NotAllowedError(
        "This connection's token was revoked, or is for another vault. The user can connect it "
        "again in Keepsake's Settings, or with `keepsake connect`."
    )


class Serving(Operations):
    @for_agents
    def search(self, query: str) -> list[Served]:
        with self._admitted() as agent:
            if len(required_text(query)) > _LONGEST_QUERY:
                raise InvalidInputError(
                    f"The query is over {_LONGEST_QUERY} characters. Shorten it."
                )
            return self._parts.sharing.search(agent, required_text(query))

    @for_agents
    def profile(self) -> list[Served]:
        with self._admitted() as agent:
            return self._parts.sharing.profile(agent)

    @for_agents
    def agenda(self, start: str, end: str) -> list[Served]:
        with self._admitted() as agent:
            return self._parts.sharing.agenda(agent, _day(start), _day(end))

    @for_agents
    def remember(self, text: str) -> None:
        with self._admitted() as agent:
            self._parts.sharing.remember(agent, required_text(text))

    @contextmanager
    def _admitted(self) -> Iterator[Agent]:
        """Its work lets the user's go first."""
        with in_background():
            agent = self._database.read(agents.holder_of, self._caller.identity.token)
            if agent is None:
                raise revoked()
            calls = self._caller.session.calls.setdefault(agent.id, deque(maxlen=CALLS_A_MINUTE))
            if len(calls) == calls.maxlen and time.monotonic() - calls[0] < 60:
                raise NotAllowedError(
                    f"That is over {calls.maxlen} calls in a minute. Wait a little."
                )
            calls.append(time.monotonic())
            self._parts.jobs.catch_up()
            yield agent


def _day(text: str) -> date:
    try:
        return date.fromisoformat(required_text(text).strip()[:10])
    except ValueError:
        raise InvalidInputError("A day is written as YYYY-MM-DD, as in 2026-03-31.") from None
