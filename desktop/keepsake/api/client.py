"""One client of an open vault, with an identity, a conversation and an undo of its own."""

from collections.abc import Callable
from functools import partial

from keepsake.api.agenda import Planning
from keepsake.api.agents import Serving
from keepsake.api.browsing import Browsing
from keepsake.api.chat import Chatting
from keepsake.api.connections import Connections
from keepsake.api.editing import Editing, Forgetting, Reviewing
from keepsake.api.media import Files
from keepsake.api.session import Caller, Session
from keepsake.api.settings import Models, Settings
from keepsake.api.transfer import Transfer
from keepsake.api.vault import Backups, Vault
from keepsake.domain.clients import Identity
from keepsake.domain.events import Event


class Client:
    def __init__(self, session: Session, identity: Identity, is_guest: bool = False) -> None:
        self._caller = caller = Caller(session, identity, is_guest)
        self.vault = Vault(caller)
        self.chat = Chatting(caller)
        self.browse = Browsing(caller)
        self.agenda = Planning(caller)
        self.edit = Editing(caller)
        self.review = Reviewing(caller)
        self.forgetting = Forgetting(caller)
        self.transfer = Transfer(caller)
        self.media = Files(caller)
        self.settings = Settings(caller)
        self.models = Models(caller)
        self.connections = Connections(caller, partial(Client, is_guest=True))
        self.serving = Serving(caller)
        self.backups = Backups(caller)

    def subscribe(self, listener: Callable[[Event], object]) -> Callable[[], None]:
        """Returns the way to stop. `listener` runs on any thread, and must not call back."""
        self._caller.listeners.append(listener)
        return lambda: self._caller.listeners.remove(listener)
