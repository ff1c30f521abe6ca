-- What each reply was given, as JSON that holds ids, spans and counts, and never text.
CREATE TABLE prompts (
    reply_id INTEGER PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    record TEXT NOT NULL
);

CREATE TABLE attachments (
    message_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    document_id INTEGER NOT NULL REFERENCES containers (id) ON DELETE CASCADE,
    PRIMARY KEY (message_id, document_id)
) WITHOUT ROWID;
CREATE INDEX attachments_by_document ON attachments (document_id);

-- The row with no conversation is the draft of the next new one.
CREATE TABLE drafts (
    conversation_id INTEGER UNIQUE REFERENCES containers (id) ON DELETE CASCADE,
    text TEXT NOT NULL,
    pasted TEXT NOT NULL,
    documents TEXT NOT NULL
);

CREATE INDEX turns_in_order ON memories (container_id, id) WHERE kind = 'episode';
CREATE INDEX pinned_for_prompts ON memories (id) WHERE pinned;
