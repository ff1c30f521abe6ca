"""Operations by which the user lets other programs in, and decides what each may see."""

import secrets
from collections.abc import Callable, Collection

from keepsake.api.host import Host
from keepsake.api.session import Caller, Operations, Session
from keepsake.domain.arguments import required_text
from keepsake.domain.clients import Agent, Allowance, Identity, Visit
from keepsake.domain.errors import InvalidInputError, NotFoundError
from keepsake.domain.translation import _
from keepsake.vault.tables import agents

_LONGEST_NAME = 40


class Connections(Operations):
    def __init__(self, caller: Caller, join: Callable[[Session, Identity], object]) -> None:
        """`join` makes a client."""
        super().__init__(caller)
        self._join = join

    def host(self) -> None:
        """Offer the vault to this user's other programs, until it closes."""
        session = self._caller.session
        if session.host is None:
            session.host = Host(session, lambda who: self._join(session, who))

    def connected(self) -> list[Identity]:
        """At once. An agent's token is not given away."""
        guests = [each.identity for each in self._caller.session.callers if each.is_guest]
        return list(dict.fromkeys(Identity(who.name, "…" * who.is_agent) for who in guests))

    def agents(self) -> list[Agent]:
        return self._database.read(agents.every)

    def connect(self, name: str, allowed: Collection[Allowance]) -> str:
        """Gives a new token, of which the vault keeps only a hash."""
        name = " ".join(required_text(name).split())
        if len(name) > _LONGEST_NAME or not name.isprintable():
            message = _("An assistant's name has at most {count} ordinary characters.")
            raise InvalidInputError(message.format(count=_LONGEST_NAME))
        token = f"ks_{secrets.token_urlsafe(32)}"
        self._database.write(agents.admit, name, token, allowed)
        self._drop(name)
        return token

    def allow(self, name: str, allowed: Collection[Allowance]) -> None:
        self._database.write(agents.allow, name, allowed)

    def revoke(self, name: str) -> None:
        if not self._database.write(agents.revoke, required_text(name).strip()):
            raise NotFoundError(_("No assistant is called “{name}”.").format(name=name))
        self._drop(name.strip())

    def remove(self, name: str) -> None:
        """Also erases the record of what it read and wrote."""
        self._database.write(agents.remove, name)
        self._drop(name)

    def visits(self) -> list[Visit]:
        return self._database.read(agents.visits)

    def _drop(self, name: str) -> None:
        if host := self._caller.session.host:
            host.drop(name)
