"""Think harder: the model drafts search phrases before it answers."""

from keepsake.chat import prompt
from keepsake.chat.context_window import Window
from keepsake.chat.layout import Quote
from keepsake.chat.retrieval import Gathering
from keepsake.domain.arguments import storable
from keepsake.domain.models import ChatRequest, Message
from keepsake.models.json_reply import first_object
from keepsake.text.control_tokens import defused
from keepsake.text.words import shortened

MOST_CLUES = 4
_LONGEST_CLUE = 100
_LONGEST_QUESTION = 400
_REPLY_TOKENS = 120
_SCHEMA = {
    "type": "object",
    "properties": {"clues": {"type": "array", "items": {"type": "string"}, "maxItems": MOST_CLUES}},
    "required": ["clues"],
}


def clue_request(
    window: Window, gathering: Gathering, summaries: list[Quote], question: str, tokens: int
) -> tuple[ChatRequest, list[int]]:
    """A continuation of the chat, whose start holds the profile; and the summaries it quotes."""
    quotes, _in_view = gathering.fit(summaries, question, tokens)
    text = prompt.phrase(
        "clues",
        "request",
        notes=prompt.listed(prompt.phrase("turn", "notes"), window.material.lines(quotes)),
        question=shortened(question, _LONGEST_QUESTION),
        count=MOST_CLUES,
    )
    messages = (*window.messages()[:-1], Message("user", defused(text.strip())))
    return ChatRequest(messages, _REPLY_TOKENS, schema=_SCHEMA), [quote.id for quote in quotes]


def read_clues(output: str) -> list[str]:
    listed = first_object(output).get("clues")
    strings = [clue for clue in listed if isinstance(clue, str)] if isinstance(listed, list) else []
    clues = (shortened(storable(clue), _LONGEST_CLUE) for clue in strings)
    return list(dict.fromkeys(filter(None, clues)))[:MOST_CLUES]
