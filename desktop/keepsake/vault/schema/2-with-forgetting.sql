-- Format 1 stored times that Python cannot read back. They become the time of storing.
UPDATE memories SET at = stored_at, utc_offset = 0
WHERE at NOT BETWEEN -62135424000000000 AND 253402128000000000;
UPDATE memories SET valid_until = at
WHERE valid_until NOT BETWEEN -62135424000000000 AND 253402128000000000;
UPDATE containers SET (created_at, updated_at) = (
    SELECT coalesce(min(at), 0), coalesce(max(at), 0) FROM memories WHERE container_id = containers.id
) WHERE min(created_at, updated_at) < -62135424000000000
    OR max(created_at, updated_at) > 253402128000000000;

-- A passage's place may be a copy of a heading, whose words stand in the passage `source_id`.
CREATE TABLE headings (
    memory_id INTEGER PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    source_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE
);
CREATE INDEX headings_by_source ON headings (source_id);

DROP TRIGGER place_goes_with_heading;
DROP TRIGGER place_goes_with_cut_heading;
DROP TRIGGER place_goes_with_held_heading;

CREATE TRIGGER place_goes_with_heading AFTER DELETE ON headings BEGIN
    UPDATE memories SET place = NULL WHERE id = old.memory_id;
END;

CREATE TRIGGER place_returns_with_heading AFTER INSERT ON headings BEGIN
    UPDATE memories SET place = (SELECT place FROM memories WHERE id = new.source_id)
    WHERE id = new.memory_id AND place IS NULL;
END;

-- In these two, the copies go unless the heading is plainly untouched.
CREATE TRIGGER heading_goes_with_text AFTER UPDATE OF text ON memories
WHEN NOT instr(new.text, rtrim(old.place, '…')) BEGIN
    DELETE FROM headings WHERE source_id = old.id;
END;

CREATE TRIGGER heading_goes_when_held AFTER INSERT ON reviews WHEN new.span_start NOTNULL BEGIN
    DELETE FROM headings WHERE source_id = new.memory_id AND memory_id != source_id AND NOT (
        SELECT instr(substr(text, 1, new.span_start), rtrim(place, '…'))
        FROM memories WHERE id = new.memory_id
    );
END;

-- For passages that come without these links, from format 1 or from an export.
CREATE VIEW likely_headings AS
SELECT container_id, id AS memory_id, min(id) FILTER (WHERE instr(
    replace(replace(replace(replace(replace(
        text, ' ', ''), char(9), ''), char(10), ''), char(160), ''), char(12288), ''),
    replace(rtrim(place, '…'), ' ', '')
)) OVER (PARTITION BY container_id, place) AS source_id
FROM memories WHERE kind = 'passage' AND place NOTNULL;

INSERT INTO headings SELECT memory_id, source_id FROM likely_headings WHERE source_id NOTNULL;

-- Format 1 could leave the copies of a forgotten heading behind.
UPDATE memories SET place = NULL
WHERE place NOTNULL AND id NOT IN (SELECT memory_id FROM headings) AND container_id IN (
    SELECT id FROM containers WHERE title LIKE '%.md' OR title LIKE '%.markdown'
        OR title LIKE '%.htm' OR title LIKE '%html' OR title LIKE '%.docx'
);
INSERT OR IGNORE INTO scrubs_due SELECT value FROM json_each('["vault", "backups"]') WHERE changes();

-- The replies that repeat an earlier wording of a memory, which its present words cannot find.
CREATE TABLE echoes (
    memory_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    reply_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    PRIMARY KEY (memory_id, reply_id)
) WITHOUT ROWID;
CREATE INDEX echoes_by_reply ON echoes (reply_id);

-- The passages, and the names of files, that a passage has replaced. Only backups still have them.
-- Each row becomes an entry of `erasures` when the passage is forgotten.
CREATE TABLE forerunners (
    memory_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    what TEXT NOT NULL,
    target INTEGER NOT NULL,
    born INTEGER NOT NULL,
    PRIMARY KEY (memory_id, what, target)
) WITHOUT ROWID;
CREATE INDEX forerunners_by_target ON forerunners (target);
