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

-- A heading is stored once as text, and again as the place of each passage under it. Once that
-- text is gone or under suspicion, the places must not carry its words on.
CREATE INDEX passages_by_place ON memories (container_id, place) WHERE place IS NOT NULL;

CREATE TRIGGER place_goes_with_heading AFTER DELETE ON memories
WHEN instr(old.text, rtrim(old.place, '…')) BEGIN
    UPDATE memories SET place = NULL
    WHERE container_id = old.container_id AND place = old.place AND NOT EXISTS (
        SELECT 1 FROM memories WHERE container_id = old.container_id AND place = old.place
        AND instr(text, rtrim(old.place, '…'))
    );
END;

CREATE TRIGGER place_goes_with_cut_heading AFTER UPDATE OF text ON memories
WHEN instr(old.text, rtrim(old.place, '…')) AND NOT instr(new.text, rtrim(old.place, '…')) BEGIN
    UPDATE memories SET place = NULL WHERE container_id = old.container_id AND place = old.place;
END;

CREATE TRIGGER place_goes_with_held_heading AFTER INSERT ON reviews
WHEN new.span_start IS NOT NULL BEGIN
    UPDATE memories SET place = NULL WHERE id != new.memory_id AND (container_id, place) = (
        SELECT container_id, place FROM memories WHERE id = new.memory_id
        AND instr(text, rtrim(place, '…')) > max(0, new.span_start - length(place) + 1)
    );
END;
