"""Getting from a command's options to an open vault."""

import getpass
import os
from pathlib import Path
from typing import cast

from keepsake.api import opening, places, remote
from keepsake.api.client import Client
from keepsake.domain import passphrases
from keepsake.domain.clients import Identity
from keepsake.domain.errors import InvalidInputError
from keepsake.terminal.console import is_interactive, remark

_WHO = Identity("command line")


def unlock(path: Path, may_create: bool, model: str | None, host: str | None) -> Client:
    """Through the vault's host, if it has one."""
    if guest := remote.connect(path, lambda: {"passphrase": _passphrase(path)}):
        return _with_same_model(cast(Client, guest), model, host)
    return open_alone(path, may_create, model, host)


def open_alone(path: Path, may_create: bool, model: str | None, host: str | None) -> Client:
    given = os.environ.get("KEEPSAKE_PASSPHRASE")
    # A vault that was used before and is missing now may be on an unplugged drive.
    if may_create and not path.exists() and path.resolve() not in places.recent_vaults():
        client = opening.create(path, given or _new_passphrase(), _WHO, model, host)
        remark(f"Created the vault {path}. Nobody can recover its passphrase.")
        return client
    opening.check(path)
    return opening.unlock(path, _passphrase(path), _WHO, model, host)


def _passphrase(path: Path) -> str:
    given = os.environ.get("KEEPSAKE_PASSPHRASE") or opening.automatic_passphrase(path)
    return given or _prompt(f"Passphrase for {path.name}: ")


def _with_same_model(client: Client, model: str | None, host: str | None) -> Client:
    chosen = client.models.settings()
    if model not in (None, chosen.model) or host not in (None, chosen.ollama_host):
        client.vault.leave()
        raise InvalidInputError(
            "The vault is open elsewhere, with another model or Ollama. Leave out --model and "
            "--ollama-host, or lock it there first."
        )
    return client


def _new_passphrase() -> str:
    passphrase = _prompt("Choose a passphrase for your new vault: ")
    if objection := passphrases.objection(passphrase, _prompt("Type it again: ")):
        raise InvalidInputError(objection)
    return passphrase


def _prompt(question: str) -> str:
    missing = InvalidInputError(
        "A passphrase is needed. Run this in a terminal, or set KEEPSAKE_PASSPHRASE."
    )
    if not is_interactive():
        raise missing
    try:
        return getpass.getpass(question)
    except EOFError:
        raise missing from None
