import json


def claude_export(chats):
    """Claude's conversations.json for {title: texts}. The user and the assistant take turns."""
    return json.dumps(
        [
            {
                "uuid": f"chat-{number}",
                "name": title,
                "created_at": "2025-03-01T09:00:00Z",
                "chat_messages": [
                    {
                        "uuid": f"message-{number}-{turn}",
                        "sender": "assistant" if turn % 2 else "human",
                        "created_at": f"2025-03-01T09:{turn:02}:00Z",
                        "text": text,
                    }
                    for turn, text in enumerate(texts)
                ],
            }
            for number, (title, texts) in enumerate(chats.items())
        ]
    )
