-- Times are microseconds since 1970 UTC. docs/file-format.md explains each column.

CREATE TABLE settings (
    section TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE identity (
    vault_id TEXT NOT NULL,
    fingerprint_key BLOB NOT NULL
);
INSERT INTO identity VALUES (lower(hex(randomblob(16))), randomblob(32));

CREATE TABLE containers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    title TEXT NOT NULL,
    provider TEXT NOT NULL,
    location TEXT,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    learnable INTEGER NOT NULL,
    distrusted INTEGER NOT NULL DEFAULT 0,
    UNIQUE (kind, key)
);

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    origin TEXT NOT NULL,
    at INTEGER NOT NULL,
    utc_offset INTEGER NOT NULL,
    container_id INTEGER REFERENCES containers (id),
    speaker TEXT,
    place TEXT,
    external_key TEXT,
    pasted TEXT,
    subject TEXT,
    slot TEXT,
    value TEXT,
    valid_until INTEGER,
    due_on TEXT,
    scope TEXT,
    label TEXT,
    importance REAL NOT NULL,
    pinned INTEGER NOT NULL,
    edited INTEGER NOT NULL,
    screened INTEGER NOT NULL,
    approved INTEGER NOT NULL,
    incomplete INTEGER NOT NULL,
    outdated INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    uses INTEGER NOT NULL,
    stored_at INTEGER NOT NULL,
    last_used_at INTEGER,
    text TEXT NOT NULL,
    terms TEXT,
    indexed_text TEXT AS (coalesce(terms, text)) VIRTUAL
);
CREATE INDEX memories_by_kind ON memories (kind, state, at);
CREATE INDEX memories_by_container ON memories (container_id, kind, at);
CREATE INDEX facts_by_subject ON memories (subject, slot) WHERE subject IS NOT NULL;

CREATE VIRTUAL TABLE keywords USING fts5 (
    indexed_text,
    content = 'memories',
    content_rowid = 'id',
    tokenize = 'porter unicode61 remove_diacritics 2'
);

CREATE TABLE derivations (
    memory_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    source_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    quote_start INTEGER,
    quote_end INTEGER,
    PRIMARY KEY (memory_id, source_id)
) WITHOUT ROWID;
CREATE INDEX derivations_by_source ON derivations (source_id);

CREATE TABLE given (
    reply_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    memory_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    PRIMARY KEY (reply_id, memory_id)
) WITHOUT ROWID;
CREATE INDEX given_by_memory ON given (memory_id);

CREATE TABLE reviews (
    memory_id INTEGER PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    reason TEXT NOT NULL,
    span_start INTEGER,
    span_end INTEGER,
    conflicts_with INTEGER REFERENCES memories (id) ON DELETE SET NULL
);
CREATE INDEX reviews_by_conflict ON reviews (conflicts_with);

CREATE TABLE decisions (
    fingerprint BLOB PRIMARY KEY,
    verdict TEXT NOT NULL,
    at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    target INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    UNIQUE (kind, target)
);
CREATE INDEX jobs_in_order ON jobs (kind, priority, id DESC);

CREATE TABLE activity (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    event TEXT NOT NULL,
    count INTEGER NOT NULL,
    memory_id INTEGER REFERENCES memories (id) ON DELETE CASCADE
);
CREATE INDEX activity_by_memory ON activity (memory_id);
