"""A seeded ChatGPT export of any size, shaped like a real one: about 2 KB for each message."""

import json
import random
import re
import uuid
from collections import Counter
from itertools import accumulate
from pathlib import Path
from pydoc_data.topics import topics

LONG_TURNS = (45, 360)
"""The mean words of a question and of a reply, as in an export from a large model."""
SHORT_TURNS = (15, 35)

_TURNS_IN_A_CHAT = (2, 4, 6, 10, 20, 38, 60)
_RARE_WORDS = 40_000
_NEWEST = 1_760_000_000


class Prose:
    """The words of Python's manual, as frequent as Zipf's law says, and a long tail of others."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        counts = Counter(re.findall(r"[a-z]+", " ".join(topics.values()).lower()))
        common = [word for word, _count in counts.most_common()]
        tail = [
            self.random.choice(common) + self.random.choice(common[:200])
            for _ in range(_RARE_WORDS)
        ]
        self._words = common + tail
        self._weights = list(accumulate(1 / rank**1.1 for rank in range(2, len(self._words) + 2)))

    def text(self, mean_words: int) -> str:
        count = max(3, int(self.random.gammavariate(2, mean_words / 2)))
        words = self.random.choices(self._words, cum_weights=self._weights, k=count)
        sentences = [" ".join(words[at : at + 14]).capitalize() + "." for at in range(0, count, 14)]
        text = "\n\n".join(" ".join(sentences[at : at + 4]) for at in range(0, len(sentences), 4))
        # Most real replies have a typographic sign, and so take the slower path of non-ASCII text.
        return text.replace(" the ", " — the ", 1) if count > 100 else text

    def id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128)))


def write_export(
    path: Path, messages: int, words: tuple[int, int] = LONG_TURNS, seed: int = 6
) -> None:
    """Newest chat first, as ChatGPT writes them."""
    prose = Prose(seed)
    with path.open("w", encoding="utf-8") as file:
        started = _NEWEST
        file.write("[")
        while messages:
            turns = min(messages, prose.random.choice(_TURNS_IN_A_CHAT))
            messages -= turns
            started -= 9000
            file.write(
                json.dumps(_chat(prose, turns, started, words)) + (", " if messages else "]")
            )


def _chat(prose: Prose, turns: int, started: float, words: tuple[int, int]) -> dict:
    ids = [prose.id() for _ in range(turns + 1)]
    mapping = {ids[0]: {"id": ids[0], "message": None, "parent": None, "children": ids[1:2]}}
    for turn, node in enumerate(ids[1:]):
        is_reply = turn % 2
        message = {
            "id": node,
            "author": {"role": "assistant" if is_reply else "user", "name": None, "metadata": {}},
            "create_time": started + turn * 20.5,
            "update_time": None,
            "content": {
                "content_type": "text",
                "parts": [prose.text(words[is_reply])],
            },
            "status": "finished_successfully",
            "end_turn": bool(is_reply),
            "weight": 1.0,
            "metadata": {"request_id": prose.id(), "model_slug": "gpt-4o", "citations": []},
            "recipient": "all",
            "channel": None,
        }
        children = ids[turn + 2 : turn + 3]
        mapping[node] = {"id": node, "message": message, "parent": ids[turn], "children": children}
    return {
        "title": prose.text(4)[:40],
        "create_time": started,
        "mapping": mapping,
        "current_node": ids[-1],
        "conversation_id": prose.id(),
    }
