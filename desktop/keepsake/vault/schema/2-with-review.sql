-- What the check learns from Review. An approved sentence stays where it is, and so goes with it.
CREATE TABLE approvals (
    memory_id INTEGER PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    span_start INTEGER NOT NULL,
    span_end INTEGER NOT NULL
);

CREATE TRIGGER approval_goes_with_text AFTER UPDATE OF text ON memories BEGIN
    DELETE FROM approvals WHERE memory_id = old.id;
END;

-- A rejected sentence is erased. This is one bit for each number of its vector.
CREATE TABLE rejections (
    id INTEGER PRIMARY KEY,
    sketch BLOB NOT NULL UNIQUE
);
