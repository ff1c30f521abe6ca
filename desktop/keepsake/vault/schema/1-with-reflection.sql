-- Conversations from which a pattern has been proposed, so that it is not proposed twice.
CREATE TABLE reflected (
    container_id INTEGER PRIMARY KEY REFERENCES containers (id) ON DELETE CASCADE
);
