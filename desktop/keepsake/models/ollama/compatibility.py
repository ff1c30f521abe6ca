"""Every decision that depends on an Ollama's version, or on what it reports of a model.

Ollama 0.30 replaced its engine with llama-server, which mends most of what is worked around here.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from keepsake.domain.errors import UnavailableError
from keepsake.domain.models import ModelInfo, ModelSettings, Trial, is_tiny
from keepsake.domain.translation import _

_OLDEST = (0, 12, 4)  # An older one drops turns that do not fit, and says nothing.
_NEW_ENGINE = (0, 30, 0)
_UNRELEASED = (999, 0, 0)

_TINY_WINDOW, _USUAL_WINDOW, _ROOMY_WINDOW = 4096, 8192, 16384
_THINKING_LEVELS = ("none", "minimal", "low", "medium", "high")
_RECURRENT_LAYERS = re.compile(r"\.(ssm|shortconv|wkv)\.")
_KEEPS_ONLY_ITS_WINDOW = ("gemma2", "gemma3", "gemma3n")
_RENDERERS = {"qwen35": "qwen3.5", "qwen35moe": "qwen3.5", "lfm2": "lfm2", "lfm2moe": "lfm2"}
_THINKING_SWITCH = re.compile(r"\.Think(Level)?\b|enable_thinking")
_DEMANDS_A_CALL = "respond with a JSON for a function call"  # Llama 3.1 and 3.2.


class OllamaTooOldError(UnavailableError):
    """It answers, but lacks something that Keepsake or the model needs."""


@dataclass(frozen=True, slots=True)
class Version:
    text: str

    @property
    def number(self) -> tuple[int, ...]:
        """A build from source calls itself 0.0.0, and is taken for the newest."""
        found = re.match(r"v?(\d{1,6})\.(\d{1,6})\.(\d{1,6})", self.text)
        number = tuple(map(int, found.groups())) if found else ()
        return number if any(number) else _UNRELEASED

    @property
    def new_engine(self) -> bool:
        return self.number >= _NEW_ENGINE

    def require_usable(self) -> None:
        if self.number < _OLDEST:
            message = _(
                "Ollama {version} is too old: Keepsake needs {oldest} or later. Update it from "
                "ollama.com."
            )
            oldest = ".".join(map(str, _OLDEST))
            raise OllamaTooOldError(message.format(version=self.text, oldest=oldest))


@dataclass(frozen=True, slots=True)
class Traits:
    """How one model has to be handled on one Ollama."""

    version: Version
    architecture: str
    parameters: int
    context_limit: int | None
    chats: bool
    sees: bool
    has_tools: bool
    overuses_tools: bool
    can_think: bool
    think: bool | str
    """The least thinking that it can be asked for."""
    may_think_aloud: bool
    """It thinks, and nothing shows whether it stops when asked to."""
    reads_system: bool
    """False for a template that leaves the system message out."""
    rewinds: bool

    @classmethod
    def of(cls, version: Version, shown: Mapping[str, Any]) -> Self:
        """`shown` is the answer of /api/show."""
        facts = shown.get("model_info") or {}
        architecture = str(facts.get("general.architecture", ""))
        limits = [int(size) for key, size in facts.items() if _is_context_length(key)]
        capabilities = shown.get("capabilities") or ["completion"]
        renderer = re.search(r"^RENDERER (\S+)$", shown.get("modelfile") or "", re.MULTILINE)
        template = "" if renderer else shown.get("template") or ""
        can_think = "thinking" in capabilities
        switched = bool(_THINKING_SWITCH.search(template))
        bare = bool(template) and not re.search(r"\.(System|Messages)\b", template)
        forgetful = architecture in _KEEPS_ONLY_ITS_WINDOW or any(
            map(_RECURRENT_LAYERS.search, facts)
        )
        if levels := (shown.get("thinking") or {}).get("values"):
            think = _least(levels)
        elif architecture in ("gptoss", "gpt-oss"):  # It ignores true and false.
            think = "low"
        elif renderer:
            think = can_think and "think" in renderer[1]
        else:  # With no switch it thinks anyway, and Ollama sets that apart only if asked to.
            think = can_think and "<think>" in template and not switched
        return cls(
            version=version,
            architecture=architecture,
            parameters=int(facts.get("general.parameter_count") or 0),
            context_limit=max(limits, default=None),
            chats="completion" in capabilities,
            sees="vision" in capabilities,
            has_tools="tools" in capabilities,
            overuses_tools=_DEMANDS_A_CALL in template,
            can_think=can_think,
            think=think,
            may_think_aloud=can_think and not (think or levels or renderer or switched),
            reads_system=version.new_engine or not bare,
            rewinds=version.new_engine or not forgetful,
        )

    @property
    def built_in_renderer(self) -> str | None:
        """Ollama's own code for this architecture's prompts, which it does not pick for a file."""
        return _RENDERERS.get(self.architecture)

    @property
    def counts_whole_prompt(self) -> bool:
        """One release left the cached tokens out of its count."""
        return self.version.number != _NEW_ENGINE

    def info(self, name: str, settings: ModelSettings, key: str, trial: Trial | None) -> ModelInfo:
        window = _ROOMY_WINDOW if trial and trial.roomy else _USUAL_WINDOW
        window = settings.context_tokens or (_TINY_WINDOW if is_tiny(self.parameters) else window)
        earned = trial is not None and trial.calls_tools
        return ModelInfo(
            name=name,
            context_tokens=min(window, self.context_limit or window),
            parameters=self.parameters,
            sees=self.sees,
            has_tools=self.has_tools,
            uses_tools=self.has_tools and settings.tools.get(name, earned),
            overuses_tools=self.overuses_tools,
            thorough=settings.thorough,
            rewinds=self.rewinds,
            trial=trial,
            trial_key=key,
        )


def _least(values: list[Any]) -> bool | str:
    if False in values:
        return False
    known = [level for level in _THINKING_LEVELS if level in values]
    least: bool | str = (known or values)[0]
    return least


def _is_context_length(key: str) -> bool:
    return key.partition(".")[2] == "context_length"
