"""Every column that can hold words has a rule by which they are forgotten."""

NO_WORDS = """
    activity.event containers.kind containers.provider decisions.verdict erasures.what
    forerunners.what identity.vault_id jobs.kind memories.kind memories.state memories.origin
    memories.pasted memories.due_on memories.expires_on memories.scope memories.schedule
    prompts.record restored.vault_id reviews.reason scrubs_due.place settings.section
    statements.act statements.day statements.time document_versions.stamp drafts.pasted
    drafts.documents media.medium media.suffix media.unread agents.token_hash agents.allowed
    visits.tool"""
"""Names from a fixed list, dates, ids and spans."""
WITH_THEIR_MEMORY = """
    memories.text memories.terms memories.speaker memories.subject memories.slot memories.value
    memories.label memories.external_key media.key media_bytes.thumbnail media_bytes.data"""
WITH_THEIR_CONTAINER = (
    "containers.title containers.key containers.location document_versions.digest"
)
OTHERS = {
    "memories.place": "With the passage that holds the heading, through `headings`",
    "linked_folders.path": "With the folder's last document",
    "linked_folders.excluded": "With its folder",
    "agents.name": "Typed by the user, and removed with its assistant",
    "jobs.error": "With the memory or container that the job is for",
    "drafts.text": "Unsent, so left to the user. Backups drop all drafts",
    "unfinished.record": "With anything that is forgotten, and from backups as drafts are",
    "settings.value": "Typed in Settings, and removed there",
    "decisions.fingerprint": "A keyed hash, which keeps the text out",
    "identity.fingerprint_key": "Random",
    "rejections.sketch": "Signs of a vector, which Settings resets",
}
INDEXES = ("keywords", "vectors", "sqlite_")
"""The scrub rebuilds the first, and a trigger empties the second."""


def text_columns(tx):
    found = tx.rows(
        """SELECT tables.name, columns.name FROM sqlite_schema AS tables
           JOIN pragma_table_info(tables.name) AS columns
           WHERE tables.type = 'table' AND columns.type NOT IN ('INTEGER', 'REAL')"""
    )
    return {f"{table}.{column}" for table, column in found if not table.startswith(INDEXES)}


def test_each_text_column_has_a_forgetting_rule(database):
    ruled = {*NO_WORDS.split(), *WITH_THEIR_MEMORY.split(), *WITH_THEIR_CONTAINER.split(), *OTHERS}
    assert database.read(text_columns) == ruled


def test_each_row_that_names_a_memory_or_container_goes_with_it(database):
    staying = database.read(
        lambda tx: tx.rows(
            """SELECT tables.name, keys."from" FROM sqlite_schema AS tables
               JOIN pragma_foreign_key_list(tables.name) AS keys WHERE on_delete != 'CASCADE'"""
        )
    )
    assert sorted(staying) == [("memories", "container_id"), ("reviews", "conflicts_with")]
