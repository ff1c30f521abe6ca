-- The message that ended a fact: by giving a new value, or by saying "not any more".
CREATE TABLE endings (
    fact_id INTEGER PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    message_id INTEGER NOT NULL REFERENCES memories (id) ON DELETE CASCADE
);
CREATE INDEX endings_by_message ON endings (message_id);

CREATE INDEX reminders_by_day ON memories (due_on) WHERE due_on IS NOT NULL;
