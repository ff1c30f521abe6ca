-- What was forgotten or rejected, by id alone, so that backups can be made to forget it too.
-- A restored vault gives out old ids again: `born` tells the two holders of an id apart.
CREATE TABLE erasures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    what TEXT NOT NULL,
    target INTEGER NOT NULL,
    born INTEGER NOT NULL
);

-- A row for 'vault' or 'backups' while deleted text may linger there.
CREATE TABLE scrubs_due (
    place TEXT PRIMARY KEY
) WITHOUT ROWID;
