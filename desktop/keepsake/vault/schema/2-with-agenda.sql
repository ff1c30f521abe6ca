-- When a reminder or a calendar's event is, as JSON that holds no words.
ALTER TABLE memories ADD COLUMN schedule TEXT;
CREATE INDEX scheduled ON memories (id) WHERE schedule IS NOT NULL;

ALTER TABLE containers ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;

-- An index of what the user's sentences do, and of the open checkboxes in notes.
CREATE TABLE statements (
    memory_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    span_start INTEGER NOT NULL,
    span_end INTEGER NOT NULL,
    act TEXT NOT NULL,
    day TEXT,
    time TEXT,
    PRIMARY KEY (memory_id, span_start)
) WITHOUT ROWID;
CREATE INDEX statements_by_act ON statements (act);

CREATE TRIGGER statements_go_with_text AFTER UPDATE OF text ON memories BEGIN
    DELETE FROM statements WHERE memory_id = old.id;
END;

-- Intake fills it, and skips whatever is already embedded and screened.
INSERT OR IGNORE INTO jobs (kind, target, priority)
SELECT 'intake', id, 1 FROM memories
WHERE (kind = 'episode' AND origin = 'user') OR (kind = 'passage' AND text LIKE '%[ ]%');

-- Summaries are written anew, but for those that the user edited.
INSERT OR IGNORE INTO jobs (kind, target, priority) SELECT 'summarise', id, 1 FROM containers;
