-- An importer asks which of its keys a conversation or document already has.
CREATE INDEX memories_by_external_key ON memories (container_id, external_key)
    WHERE external_key IS NOT NULL;

-- A document that was read to its end. `stamp` is its file's size and time, if it has a file.
CREATE TABLE document_versions (
    container_id INTEGER PRIMARY KEY REFERENCES containers (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    stamp TEXT
);
CREATE INDEX document_versions_by_digest ON document_versions (digest);

-- Passages keep their ids when their file changes, so from then on their order is kept here.
CREATE TABLE passage_order (
    memory_id INTEGER PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    position INTEGER NOT NULL
);

CREATE TABLE linked_folders (
    path TEXT PRIMARY KEY,
    scanned_at INTEGER NOT NULL
) WITHOUT ROWID;

-- What each memory of an imported Keepsake export became, so that it is not imported twice.
CREATE TABLE restored (
    memory_id INTEGER PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    vault_id TEXT NOT NULL,
    exported_id INTEGER NOT NULL
);
CREATE INDEX restored_by_origin ON restored (vault_id, exported_id);
