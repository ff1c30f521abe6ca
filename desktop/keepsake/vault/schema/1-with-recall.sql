-- The embedder reads only the start of a long text, so a memory is embedded in pieces.
-- A piece's id is the rowid of its vector. Its days, counted from 1 January of the year 1, are
-- those that its words refer to.
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    span_start INTEGER NOT NULL,
    span_end INTEGER NOT NULL,
    traits INTEGER NOT NULL,
    first_day INTEGER,
    last_day INTEGER
);
CREATE INDEX pieces_by_memory ON pieces (memory_id);
CREATE INDEX pieces_by_day ON pieces (last_day, first_day, memory_id) WHERE last_day IS NOT NULL;

-- Made again, at the new width, when the embedder changes.
CREATE VIRTUAL TABLE vectors USING vec0 (
    embedding int8[384] distance_metric=cosine, shelf integer, chunk_size=128
);

CREATE TRIGGER vector_goes_with_piece AFTER DELETE ON pieces BEGIN
    DELETE FROM vectors WHERE rowid = old.id;
END;

CREATE TRIGGER pieces_go_with_text AFTER UPDATE OF text ON memories BEGIN
    DELETE FROM pieces WHERE memory_id = old.id;
END;
