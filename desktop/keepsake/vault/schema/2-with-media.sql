-- A picture, scan or recording, under the passage that stands for it. `key` is that of the bytes
-- as they are kept. The bytes lie apart, since changing a row writes all of it again.
CREATE TABLE media (
    memory_id INTEGER PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    medium TEXT NOT NULL,
    suffix TEXT NOT NULL,
    key TEXT NOT NULL,
    at INTEGER NOT NULL,
    unread TEXT NOT NULL
);
CREATE INDEX pictures_by_time ON media (at) WHERE medium = 'picture';

CREATE TABLE media_bytes (
    memory_id INTEGER PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    thumbnail BLOB NOT NULL,
    data BLOB NOT NULL
);

-- Patterns of names, one to a line. A folder that format 1 linked was linked for its documents.
ALTER TABLE linked_folders ADD COLUMN excluded TEXT NOT NULL DEFAULT '';
UPDATE linked_folders SET excluded = replace(
    '*.jpg *.jpeg *.png *.webp *.heic *.heif *.m4a *.mp3 *.wav *.ogg *.oga *.opus', ' ', char(10)
);
