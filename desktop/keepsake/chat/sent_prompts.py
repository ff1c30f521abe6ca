"""The exact prompts of the latest replies. They are never stored, since forgetting goes by ids."""

import json
import threading
from weakref import WeakKeyDictionary

from keepsake.chat.conversation import Conversation
from keepsake.domain.changes import Area, ChangeSet
from keepsake.domain.models import ChatRequest, Message
from keepsake.vault.database import Database

Exact = tuple[tuple[str, str], ...]
_KEPT = 50  # In each conversation.


class SentPrompts:
    def __init__(self, database: Database) -> None:
        self._kept: WeakKeyDictionary[Conversation, dict[int, Exact]] = WeakKeyDictionary()
        self._lock = threading.Lock()
        self.clearings = 0
        database.subscribe(self._follow)

    def keep(
        self, conversation: Conversation, reply_id: int, request: ChatRequest, clearings: int
    ) -> None:
        """`clearings` is from before the request was made, so that nothing forgotten gets in."""
        tools = [("tools", _as_json(request.tools))] if request.tools else []
        with self._lock:
            if clearings == self.clearings:
                own = self._kept.setdefault(conversation, {})
                own[reply_id] = (*tools, *((each.role, _text(each)) for each in request.messages))
                if len(own) > _KEPT:
                    del own[next(iter(own))]

    def of(self, conversation: Conversation, reply_id: int) -> Exact:
        with self._lock:
            return self._kept.get(conversation, {}).get(reply_id, ())

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
            self.clearings += 1

    def _follow(self, changes: ChangeSet) -> None:
        if Area.FORGOTTEN in changes.areas:
            self.clear()


def _text(message: Message) -> str:
    calls = [_as_json({call.name: dict(call.arguments)}) for call in message.tool_calls]
    return "\n".join([message.content, *calls])


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
