-- Left out of what other assistants are given, unless their allowance names it.
ALTER TABLE memories ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
ALTER TABLE containers ADD COLUMN private INTEGER NOT NULL DEFAULT 0;

-- Another assistant. `token_hash` is NULL once it is revoked, and `allowed` is a JSON list.
CREATE TABLE agents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    token_hash TEXT UNIQUE,
    allowed TEXT NOT NULL
);

-- What each read and wrote, by id alone. What it searched for is not kept.
CREATE TABLE visits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent_id INTEGER NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    at INTEGER NOT NULL,
    tool TEXT NOT NULL,
    count INTEGER NOT NULL
);

CREATE TABLE visited (
    visit_id INTEGER NOT NULL REFERENCES visits (id) ON DELETE CASCADE,
    memory_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    PRIMARY KEY (visit_id, memory_id)
) WITHOUT ROWID;
CREATE INDEX visited_by_memory ON visited (memory_id);
