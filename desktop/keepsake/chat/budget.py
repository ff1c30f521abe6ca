"""Counting tokens without the model's tokenizer, and sharing the context window out."""

import math
import re
from dataclasses import dataclass, replace

from keepsake.domain.models import Usage

MESSAGE_OVERHEAD = 5
"""The tokens that a chat template puts around each message."""

# Common tokenizers give a token to a short word, to each digit and to each mark.
_TOKEN = re.compile(r"[A-Za-z]{1,7}|\S|\n|[ \t]{2,8}")
_TOKENS_PER_EXTRA_BYTE = 0.3  # Chinese costs about 0.7 to 2.5 tokens a character, by model.
_SCALES = (0.8, 4.0)
_SCALE_STEP = 1.35
_MEASURABLE_TOKENS = 100  # In less, the template and start-up costs drown the signal.

# Reading 170 tokens takes the starter model two seconds, and holds four or five quotations.
_RECALL_SECONDS = 2.0
_LEAST_RECALL = 170


def estimate(text: str) -> int:
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return len(_TOKEN.findall(text)) + math.ceil(extra_bytes * _TOKENS_PER_EXTRA_BYTE)


@dataclass(frozen=True, slots=True)
class Pace:
    """What earlier requests showed about a model."""

    model: str
    scale: float = 1.0
    """Its true count of tokens, over our estimate."""
    speed: float = 0.0
    """Tokens read in a second, or 0 until that is measured."""

    def measured(self, usage: Usage, estimated: int, uncached: int) -> "Pace":
        """After a request of `estimated` tokens, of which Ollama had to read `uncached`."""
        scale, speed = self.scale, self.speed
        if min(estimated, usage.prompt_tokens) >= _MEASURABLE_TOKENS:
            scale = min(max(usage.prompt_tokens / estimated, _SCALES[0]), _SCALES[1])
        if uncached >= _MEASURABLE_TOKENS and usage.prompt_seconds > 0:
            latest = uncached * scale / usage.prompt_seconds
            # Ollama may have cached more than we know of, so a rise is believed slowly.
            speed = min(latest, 2 * speed or 2 * _LEAST_RECALL / _RECALL_SECONDS)
        return replace(self, scale=scale, speed=speed)

    def after_overflow(self) -> "Pace":
        return replace(self, scale=self.scale * _SCALE_STEP)


@dataclass(frozen=True, slots=True)
class Budget:
    """The most tokens that each part of a prompt may take. Recent turns get what is left."""

    window: int
    pace: Pace
    tools: int = 0
    """Set aside for the descriptions of tools, and for their results."""

    def cost(self, text: str) -> int:
        return math.ceil(estimate(text) * self.pace.scale)

    def characters(self, text: str, tokens: int) -> int:
        """About how many characters of `text` make that many tokens."""
        return max(0, len(text) * tokens // max(1, self.cost(text)))

    @property
    def reply(self) -> int:
        return min(self.window // 5, 4096)

    @property
    def prompt(self) -> int:
        return self.window - self.reply - self.tools

    @property
    def instructions(self) -> int:
        return self.prompt // 7

    @property
    def pinned(self) -> int:
        return self.prompt // 8

    @property
    def core(self) -> int:
        """Small, since each new conversation waits for it to be read."""
        return min(self.prompt // 12, self.recall)

    @property
    def summary(self) -> int:
        return min(self.prompt // 10, 600)

    @property
    def recall(self) -> int:
        return min(max(int(self.pace.speed * _RECALL_SECONDS), _LEAST_RECALL), self.prompt // 4)

    @property
    def reading(self) -> int:
        """In place of `recall`, when the user has asked for more reading and expects a wait."""
        return min(4 * self.recall, self.prompt // 3)

    @property
    def turn(self) -> int:
        """A longer message is too long for the window."""
        return self.prompt // 2
