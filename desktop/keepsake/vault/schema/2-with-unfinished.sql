-- Dialogs that were open when the vault closed, as JSON. They leave when it is next unlocked.
CREATE TABLE unfinished (
    record BLOB NOT NULL
);
