"""Which models an Ollama has, and which of them stay on its computer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from keepsake.domain.errors import UnavailableError
from keepsake.domain.models import ModelInfo
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.models.ollama.client import Client, RefusedError

_CLOUD_NAME = re.compile(r"(:|:.*-)cloud$|-cloud(:latest)?$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Details:
    context_limit: int | None
    tools: bool
    parameters: int
    chats: bool


class Catalogue:
    """Remembers details by digest, since Ollama reads a model's file to give them."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], _Details] = {}

    def names(self, client: Client) -> list[str]:
        """The local chat models, sorted, each without Ollama's default tag."""
        names = []
        for name, entry in _listed(client, None).items():
            try:
                self._details(client, name, entry, None)
            except (UnavailableError, RefusedError):
                continue
            names.append(name)
        return sorted(names, key=str.casefold)

    def describe(
        self, client: Client, name: str, context_tokens: int, cancel: Cancellation | None = None
    ) -> ModelInfo:
        """Asks afresh each time, because a name can be pointed at the cloud at any moment."""
        entry = _listed(client, cancel).get(short_name(name), {})
        details = self._details(client, name, entry, cancel)
        window = min(context_tokens, details.context_limit or context_tokens)
        return ModelInfo(name, window, details.tools, details.parameters)

    def _details(
        self, client: Client, name: str, entry: Mapping[str, Any], cancel: Cancellation | None
    ) -> _Details:
        refuse_cloud(name, entry)
        key = (short_name(name), str(entry.get("digest", "")))
        if not key[1] or key not in self._known:
            self._known[key] = _show(client, name, cancel)
        if not self._known[key].chats:
            message = _("The model “{name}” cannot chat. Choose another in Settings.")
            raise UnavailableError(message.format(name=name))
        return self._known[key]


def short_name(name: str) -> str:
    return name.removesuffix(":latest")


def refuse_cloud(name: str, described: Mapping[str, Any] | None = None) -> None:
    """Even a local Ollama forwards these to the internet."""
    forwarded = described and (described.get("remote_host") or described.get("remote_model"))
    if forwarded or _CLOUD_NAME.search(name.strip()):
        message = _(
            "The model “{name}” runs in the cloud, so Keepsake will not use it. Choose a local "
            "model in Settings."
        )
        raise UnavailableError(message.format(name=name))


def missing_model(name: str) -> UnavailableError:
    message = _("Ollama has no model “{name}”. Download it or choose another in Settings.")
    return UnavailableError(message.format(name=name))


def _listed(client: Client, cancel: Cancellation | None) -> dict[str, Mapping[str, Any]]:
    try:
        entries = client.call("GET", "tags", cancel=cancel)["models"] or []
        return {short_name(entry.get("name") or entry["model"]): entry for entry in entries}
    except RefusedError as error:
        if error.status >= 500:
            raise
        raise client.not_ollama() from error
    except (AttributeError, KeyError, TypeError) as error:
        raise client.not_ollama() from error


def _show(client: Client, name: str, cancel: Cancellation | None) -> _Details:
    try:
        shown = client.call("POST", "show", {"model": name}, cancel)
    except RefusedError as error:
        if error.status in (400, 404):
            raise missing_model(name) from error
        raise
    refuse_cloud(name, shown)
    try:
        facts = shown.get("model_info") or {}
        limits = [int(value) for key, value in facts.items() if _is_context_length(key)]
        capabilities = shown.get("capabilities") or ["completion"]
        return _Details(
            context_limit=max(limits, default=None),
            tools="tools" in capabilities,
            parameters=int(facts.get("general.parameter_count") or 0),
            chats="completion" in capabilities,
        )
    except (AttributeError, TypeError, ValueError) as error:
        raise client.not_ollama() from error


def _is_context_length(key: str) -> bool:
    return key.partition(".")[2] == "context_length"
