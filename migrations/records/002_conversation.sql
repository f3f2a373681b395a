-- The conversation, approvals, labels, undo, the owner's own routines and the history of memory.
-- A label is JSON: whether a text is outside text, and which connections it quotes.

ALTER TABLE reminders ADD COLUMN label TEXT NOT NULL DEFAULT '{}';

-- `about` holds the label and the items named. Where that is not known, no remote model may see it.
ALTER TABLE outbox ADD COLUMN about TEXT NOT NULL DEFAULT '{"label":{"outside":true,"sources":["?"]}}';
ALTER TABLE outbox ADD COLUMN buttons TEXT NOT NULL DEFAULT '[]';
ALTER TABLE outbox ADD COLUMN channel TEXT; -- for an answer, where the question came from
ALTER TABLE outbox ADD COLUMN merged_into TEXT;

ALTER TABLE verdicts ADD COLUMN message TEXT;

ALTER TABLE sessions ADD COLUMN parent INTEGER; -- the session that this one continues or decides for
CREATE INDEX turns_session ON turns (session);
CREATE INDEX ledger_session ON ledger (session);

CREATE TABLE audit_log (
    entry INTEGER PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    caller TEXT NOT NULL,
    session INTEGER,
    occasion TEXT, -- the key of the owner's message that led to it
    action TEXT NOT NULL,
    arguments TEXT NOT NULL,
    result TEXT NOT NULL, -- done, held, refused, failed or unknown
    text TEXT NOT NULL, -- the confirmation, or the cause of the failure
    label TEXT NOT NULL,
    subject TEXT, -- the id, key or name of what changed
    inverse TEXT, -- JSON; null if it cannot be undone
    undone_at INTEGER
) STRICT;
INSERT INTO audit_log (id, at, caller, action, arguments, result, text, label)
    SELECT rowid, at, caller, action, arguments, iif(failure IS NULL, 'done', 'failed'), coalesce(failure, ''), '{}'
    FROM audit ORDER BY rowid;
DROP TABLE audit;
ALTER TABLE audit_log RENAME TO audit;
CREATE INDEX audit_occasion ON audit (occasion) WHERE occasion IS NOT NULL;
CREATE INDEX audit_subject ON audit (subject) WHERE subject IS NOT NULL;

-- What the owner sent through a channel. It is stored before the channel is told that it arrived.
CREATE TABLE inbox (
    key TEXT PRIMARY KEY,
    at INTEGER NOT NULL,
    channel TEXT NOT NULL,
    incoming TEXT NOT NULL, -- JSON; emptied once it is answered
    attempts INTEGER NOT NULL,
    answered_at INTEGER
) STRICT;
CREATE INDEX inbox_open ON inbox (channel) WHERE answered_at IS NULL;

CREATE TABLE channel_cursors (channel TEXT PRIMARY KEY, cursor TEXT NOT NULL) STRICT;

-- The one conversation, across all channels.
CREATE TABLE conversation (
    entry INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    about TEXT NOT NULL,
    covers INTEGER -- it stands in for all entries up to this one
) STRICT;
CREATE INDEX conversation_covers ON conversation (covers) WHERE covers IS NOT NULL;

CREATE TABLE approvals (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    expires INTEGER NOT NULL,
    session INTEGER,
    calls TEXT NOT NULL, -- JSON: the exact payloads
    shown TEXT NOT NULL,
    label TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('pending', 'running', 'done', 'failed', 'unknown', 'denied'))
) STRICT;
CREATE INDEX approvals_state ON approvals (state, expires);

CREATE TABLE grants (
    id INTEGER PRIMARY KEY,
    tool TEXT NOT NULL,
    destination TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

-- The labels of lines in memory, by hashes of their words.
CREATE TABLE labels (print INTEGER PRIMARY KEY, label TEXT NOT NULL) STRICT;

-- Each state that a page of memory was seen in.
CREATE TABLE versions (
    version INTEGER PRIMARY KEY AUTOINCREMENT,
    page TEXT NOT NULL,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX versions_page ON versions (page, version);

-- The owner's own routines, and the follow-ups that sessions set themselves.
CREATE TABLE routines (id INTEGER PRIMARY KEY, routine TEXT NOT NULL) STRICT;
CREATE TABLE runs (routine INTEGER NOT NULL, at INTEGER NOT NULL, session INTEGER, outcome TEXT NOT NULL) STRICT;
CREATE INDEX runs_routine ON runs (routine, at);
CREATE TABLE skips (routine TEXT NOT NULL, date TEXT NOT NULL, PRIMARY KEY (routine, date)) STRICT;

CREATE TABLE senders (address TEXT PRIMARY KEY, rule TEXT NOT NULL CHECK (rule IN ('mute', 'vip'))) STRICT;

-- Commitments and deadlines that triage found in mail. Whether one is still open is worked out on demand.
CREATE TABLE promises (
    item INTEGER NOT NULL,
    place INTEGER NOT NULL, -- among those of its mail
    quote TEXT NOT NULL,
    due TEXT, -- a local date
    since INTEGER NOT NULL, -- when the mail became known
    session INTEGER NOT NULL,
    PRIMARY KEY (item, place)
) STRICT;

-- For the filters of the audit log, and the links between sessions.
CREATE INDEX audit_at ON audit (at);
CREATE INDEX audit_action ON audit (action);
CREATE INDEX audit_result ON audit (result);
CREATE INDEX audit_action_result ON audit (action, result);
CREATE INDEX audit_session ON audit (session) WHERE session IS NOT NULL;
CREATE INDEX sessions_backend ON sessions (connection, model);
CREATE INDEX sessions_parent ON sessions (parent) WHERE parent IS NOT NULL;
