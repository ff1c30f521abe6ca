"""A reply, as the public interface shows it."""

from collections.abc import Callable, Iterator, Sequence

from keepsake.domain.errors import KeepsakeError
from keepsake.domain.memories import Memory, StoredMemory


class Reply:
    """Iterate for the text as it is written. Reading `text` or `memories` finishes it first.

    A reply that fails raises KeepsakeError, each time it is read. Its message stays stored.
    """

    def __init__(self, pieces: Iterator[str], given: Callable[[], Sequence[StoredMemory]]) -> None:
        self._source = pieces
        self._given = given
        self._pieces: list[str] = []
        self._failure: KeepsakeError | None = None

    def __iter__(self) -> Iterator[str]:
        position = 0
        while position < len(self._pieces) or self._advance():
            yield self._pieces[position]
            position += 1

    @property
    def text(self) -> str:
        return "".join(self)

    @property
    def memories(self) -> list[Memory]:
        """The memories that the model was given, besides the conversation itself."""
        while self._advance():
            pass
        return [memory.public() for memory in self._given()]

    def _advance(self) -> bool:
        if self._failure:
            raise self._failure
        try:
            self._pieces.append(next(self._source))
        except StopIteration:
            return False
        except KeepsakeError as error:
            self._failure = error
            raise
        return True
