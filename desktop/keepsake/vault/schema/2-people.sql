-- The last day of a passing state, such as a sprain or a course of tablets.
ALTER TABLE memories ADD COLUMN expires_on TEXT;
CREATE INDEX facts_by_expiry ON memories (expires_on) WHERE expires_on IS NOT NULL;

-- So that learning a fact takes no longer in a large profile than in a small one.
DROP INDEX facts_by_subject;
CREATE INDEX facts_by_subject ON memories (subject, slot, at) WHERE subject IS NOT NULL;
CREATE INDEX facts_by_name ON memories (subject COLLATE NOCASE) WHERE subject IS NOT NULL;
CREATE INDEX facts_by_value ON memories (value COLLATE NOCASE) WHERE value IS NOT NULL;
CREATE INDEX facts_by_importance ON memories (subject, importance, edited, at)
    WHERE subject IS NOT NULL AND state = 'active';
CREATE INDEX facts_by_end ON memories (subject, valid_until) WHERE valid_until IS NOT NULL;

-- Format 1 learned little, and some of it wrongly, so its messages are worth reading again.
INSERT INTO settings SELECT 'learning', '{"unread": true}'
WHERE EXISTS (SELECT 1 FROM memories WHERE kind = 'episode' AND origin = 'user')
ON CONFLICT DO UPDATE SET value = json_set(value, '$.unread', json('true'));

-- That is only offered. What needs no chat model is learned now, or a list of medicines would be
-- short of those that were named before the upgrade.
INSERT OR IGNORE INTO jobs (kind, target, priority)
SELECT 'learn', id, 2 FROM memories
WHERE kind = 'episode' AND origin = 'user' AND state IN ('active', 'faded');
