-- The id of a side conversation; null for the main one. A side conversation begins with a fresh start.
ALTER TABLE conversation ADD COLUMN side INTEGER;
ALTER TABLE conversation ADD COLUMN is_copy INTEGER NOT NULL DEFAULT 0; -- taken over by a fork
CREATE INDEX conversation_side ON conversation (side);
DROP INDEX conversation_covers;
CREATE INDEX conversation_covers ON conversation (side, covers) WHERE covers IS NOT NULL;

ALTER TABLE ledger ADD COLUMN occasion TEXT; -- the key of the message or the task that it was for
CREATE INDEX ledger_occasion ON ledger (occasion) WHERE occasion IS NOT NULL;

-- Events that a hook is yet to be given.
CREATE TABLE hook_events (
    number INTEGER PRIMARY KEY,
    hook TEXT NOT NULL,
    at INTEGER NOT NULL,
    event TEXT NOT NULL, -- JSON
    attempts INTEGER NOT NULL,
    next_try INTEGER NOT NULL
) STRICT;

-- Work handed off in a repository, as JSON.
CREATE TABLE tasks (id INTEGER PRIMARY KEY, changed_at INTEGER NOT NULL, task TEXT NOT NULL) STRICT;

CREATE TABLE task_steps (
    task INTEGER NOT NULL,
    number INTEGER NOT NULL,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL, -- model, helper or owner
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL, -- JSON
    result TEXT NOT NULL,
    checkpoint TEXT, -- a commit, if it changed a file
    is_rewound INTEGER NOT NULL,
    PRIMARY KEY (task, number)
) STRICT;
