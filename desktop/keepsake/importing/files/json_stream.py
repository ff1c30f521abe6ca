"""JSON too large to hold, read one item at a time.

The standard decoder does the parsing. Unlike ijson it accepts the half surrogate pairs and NaNs
of real exports, and it leaves us free to step over a broken item.
"""

import codecs
import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from keepsake.domain.meter import Meter
from keepsake.domain.translation import _
from keepsake.importing.files import limits, sources
from keepsake.importing.files.findings import UnreadableError
from keepsake.importing.files.sources import Source

Entry = tuple[str | None, object]

_CHUNK_BYTES = 256 * 1024
_DECODER = json.JSONDecoder(strict=False)
_NOT_SPACE = re.compile(r"[^\s\ufeff\0\x1a]")
_STRUCTURE = re.compile(r'"(?:[^"\\]++|\\.?)*+"?|[\[{]+|[\]}]|,', re.DOTALL)
_LONGEST_TOKEN = 16  # An error this near the end may only be a word or an escape cut in two.


@dataclass(frozen=True, slots=True)
class Broken:
    """Stands for an item that is not valid JSON."""

    reason: str


def entries_of(source: Source, meter: Meter, lists: Collection[str]) -> Iterator[Entry]:
    limits.check_size(source.size, limits.STREAM_BYTES)
    return entries(_text_of(source, meter), lists)


def _text_of(source: Source, meter: Meter) -> Iterator[str]:
    """As `json.loads` would decode it. JSON is always Unicode, so there is nothing to guess."""
    with sources.explained(), source.open() as stream:
        chunk = stream.read(_CHUNK_BYTES)
        decoder = codecs.getincrementaldecoder(json.detect_encoding(chunk))("surrogatepass")
        while chunk:
            meter.reach(stream.tell() / max(source.size, 1))
            try:
                yield decoder.decode(chunk)
            except UnicodeDecodeError:
                message = _("It is not in UTF-8, as JSON must be. Export it again, or save it so.")
                raise UnreadableError(message) from None
            chunk = stream.read(_CHUNK_BYTES)


def entries(text: Iterable[str], lists: Collection[str]) -> Iterator[Entry]:
    """Each item of a top-level array, with None for its key.

    Of a top-level object, each item of the arrays named in `lists` comes with that name, and then
    an object of all the other members. Several values may follow each other, as in JSON Lines.
    """
    reader = _Reader(iter(text))
    while opening := reader.peek():
        if opening == "[":
            yield from ((None, item) for item in reader.items())
        elif opening == "{":
            yield from reader.members(lists)
        else:
            raise reader.invalid()


class _Reader:
    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._text = ""
        self._position = 0
        self._lines_dropped = 0

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._position)):
            self._position = len(self._text)
            if not self._read_more():
                return ""
        self._position = found.start()
        return found[0]

    def items(self) -> Iterator[object]:
        self._position += 1
        while self._continues("]"):
            yield self._value()

    def members(self, lists: Collection[str]) -> Iterator[Entry]:
        self._position += 1
        others: dict[str, object] = {}
        while self._continues("}"):
            key = self._value()
            if not self.peek():
                raise _cut_off()
            if not isinstance(key, str) or self.peek() != ":":
                raise self.invalid()
            self._position += 1
            if self.peek() == "[" and key in lists:
                others[key] = []
                yield from ((key, item) for item in self.items())
            elif isinstance(value := self._value(), Broken):
                raise UnreadableError(value.reason)
            else:
                others[key] = value
        yield None, others

    def invalid(self, position: int | None = None) -> UnreadableError:
        end = self._position if position is None else position
        return UnreadableError(
            _("It is not valid JSON at line {line}. Export or download it again.").format(
                line=self._lines_dropped + self._text.count("\n", 0, end) + 1
            )
        )

    def _continues(self, closing: str) -> bool:
        while (following := self.peek()) == ",":
            self._position += 1
        if not following:
            raise _cut_off()
        if following == closing:
            self._position += 1
            return False
        if following in "]}":
            raise self.invalid()
        return True

    def _value(self) -> object:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                near_end = len(self._text) - error.pos < _LONGEST_TOKEN
                if (near_end or error.msg.startswith("Unterminated")) and self._read_more():
                    continue
                return self._step_over(str(self.invalid(error.pos)))
            except RecursionError:
                return self._step_over(_("It is nested far more deeply than any export."))
            except ValueError:  # A number of thousands of digits.
                return self._step_over(str(self.invalid()))
            maybe_cut = isinstance(value, int | float) and len(self._text) - end < _LONGEST_TOKEN
            if not (maybe_cut and self._read_more()):
                self._position = end
                return value

    def _step_over(self, reason: str) -> Broken:
        """Find the end of a broken value by its brackets alone."""
        while True:
            depth = 0
            for token in _STRUCTURE.finditer(self._text, self._position):
                first = token[0][0]
                if depth == 0 and first in ",]}":
                    self._position = token.start()
                    return Broken(reason)
                depth += len(token[0]) if first in "[{" else -(first in "]}")
            if not self._read_more():
                raise _cut_off()

    def _read_more(self) -> bool:
        """At least doubles what is held, so that a long item is parsed only a few times over."""
        held = len(self._text) - self._position
        if held > limits.JSON_ITEM_CHARACTERS:
            raise UnreadableError(
                _("One item in it is over the limit of {limit} MB.").format(
                    limit=limits.JSON_ITEM_CHARACTERS // limits.MEGABYTE
                )
            )
        pieces, added = [], 0
        for chunk in self._chunks:
            pieces.append(chunk)
            added += len(chunk)
            if added > held:
                break
        if added:
            self._lines_dropped += self._text.count("\n", 0, self._position)
            self._text = "".join([self._text[self._position :], *pieces])
            self._position = 0
        return added > 0


def _cut_off() -> UnreadableError:
    return UnreadableError(_("It is cut off before its end. Export or download it again."))
