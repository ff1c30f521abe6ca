"""A journal's lines: each has one source, its date, and names in place of pronouns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from keepsake.domain.memories import Span, StoredMemory
from keepsake.domain.models import ChatModel, Embedder
from keepsake.domain.translation import _
from keepsake.domain.work import Cancellation
from keepsake.memory.learning.grammar import grammar_of
from keepsake.memory.learning.lesson import traced
from keepsake.memory.profile import people
from keepsake.memory.upkeep.summaries import ask_model, supported_sentences
from keepsake.models.json_reply import first_object
from keepsake.text.excerpts import closed, leaning_word, most_telling
from keepsake.text.schedules import month_name
from keepsake.text.sentences import split_sentences
from keepsake.text.spans import shifted
from keepsake.text.terms import content_stems
from keepsake.vault.database import Database

_CHARACTERS, _DATE_CHARACTERS = 1000, 18
_TOKENS_A_LINE = 50
_KEPT = 0.7  # Of a line's words. With fewer, the model has left out something that may matter.
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class Line:
    message: StoredMemory
    span: Span

    @property
    def text(self) -> str:
        return " ".join(self.span.of(self.message.text).split())

    @property
    def day(self) -> date:
        return self.message.at.date()


class Writer:
    def __init__(
        self, database: Database, embedder: Embedder | None, model: ChatModel | None
    ) -> None:
        self._database, self._embedder, self._model = database, embedder, model

    def written(
        self, lines: Sequence[Line], by_model: bool, cancel: Cancellation
    ) -> tuple[str, dict[int, Span | None]]:
        """The text, and what it quotes of each source."""
        costs = [len(line.text) + _DATE_CHARACTERS for line in lines]
        quotes: dict[int, Span | None] = {}
        kept, texts = [], []
        for line in (lines[i] for i in most_telling([e.text for e in lines], costs, _CHARACTERS)):
            text, ties = self._named(line)
            if text:
                kept.append(line)
                texts.append(text)
                quotes |= {line.message.id: line.span, **dict.fromkeys(ties)}
        if by_model and len(texts) > 1:
            texts = self._reworded(texts, cancel)
        dated = (f"{_day_text(line.day)}: {closed(t)}" for line, t in zip(kept, texts, strict=True))
        return "\n".join(dated) if len(kept) > 1 else "", quotes

    def _named(self, line: Line) -> tuple[str, list[int]]:
        """Empty if its "he" cannot be traced. With the facts that gave the name."""
        said = line.span.of(line.message.text)
        pronoun = leaning_word(said)
        if pronoun is None:
            return line.text, []
        place = shifted(pronoun, line.span.start)
        mention = self._embedder and traced(self._database, self._embedder, line.message, place)
        if not (mention and (person := mention.person)):
            return "", []
        name, word = person.name or person.subject, pronoun.of(said)
        plain = mention.acts and len(word) == len(word.rstrip("s"))
        text = said[: pronoun.start] + (name if plain else f"{word} ({name})")
        ties = self._database.read(people.ties_of, person)
        return " ".join((text + said[pronoun.end :]).split()), [tie.id for tie in ties]

    def _reworded(self, texts: list[str], cancel: Cancellation) -> list[str]:
        """One by one, so that no sentence can take its subject from another."""
        count = {"minItems": len(texts), "maxItems": len(texts)}
        listed = {"type": "array", "items": {"type": "string"}, **count}
        schema = {"type": "object", "properties": {"entries": listed}, "required": ["entries"]}
        notes, room = "\n".join(f"- {text}" for text in texts), _TOKENS_A_LINE * len(texts)
        drafts = first_object(ask_model(self._model, "journal", notes, room, cancel, schema) or "")
        entries = drafts.get("entries")
        if not isinstance(entries, list) or len(entries) != len(texts):
            return texts
        pairs = zip((" ".join(str(entry).split()) for entry in entries), texts, strict=True)
        return [draft if is_faithful(draft, text) else text for draft, text in pairs]


def is_faithful(draft: str, text: str) -> bool:
    """It adds nothing, and keeps most of its words, its numbers in their order and any "not"."""
    negation = grammar_of(text).word("negation")
    stems = content_stems(text)
    return (
        supported_sentences(draft, [text]) == split_sentences(draft)
        and len(content_stems(draft) - stems) <= 1
        and len(stems & content_stems(draft)) >= _KEPT * len(stems)
        and _NUMBER.findall(draft) == _NUMBER.findall(text)
        and len(negation.findall(draft)) == len(negation.findall(text))
        and leaning_word(draft) is None
    )


def _day_text(day: date) -> str:
    return _("{day} {month} {year}").format(day=day.day, month=month_name(day.month), year=day.year)
