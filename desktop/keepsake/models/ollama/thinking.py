"""Keeping a model's thinking out of its answer."""

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkingFilter:
    """Drops `<think>…</think>` before an answer, however the chunks split it.

    Once the answer has begun, the tag is ordinary text: the user may have asked about it.
    """

    def __init__(self) -> None:
        self._held = ""
        self._thinking = False
        self._answering = False

    def feed(self, chunk: str) -> str:
        if self._answering:
            return chunk
        self._held += chunk
        while True:
            if self._thinking:
                _, closed, rest = self._held.partition(_CLOSE)
                if not closed:
                    self._held = self._held[-len(_CLOSE) :]
                    return ""
                self._held, self._thinking = rest, False
            self._held = self._held.lstrip()
            if self._held.startswith(_OPEN):
                self._held, self._thinking = self._held.removeprefix(_OPEN), True
            elif _OPEN.startswith(self._held):
                return ""
            else:
                self._answering = True
                return self.finish()

    def finish(self) -> str:
        """What was held back in case it began a tag."""
        held, self._held = self._held, ""
        return "" if self._thinking else held
