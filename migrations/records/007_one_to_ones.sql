-- What there is between the owner and one person: a point to raise, or something that either will do.
CREATE TABLE matters (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('point', 'promise', 'waiting')),
    person TEXT NOT NULL, -- JSON
    text TEXT NOT NULL,
    due TEXT, -- a local date
    since INTEGER NOT NULL,
    label TEXT NOT NULL,
    item INTEGER, -- what a point is about, or the page of memory that has a promise
    ended_at INTEGER -- a point was raised, or a promise was struck from its page
) STRICT;

-- One-to-ones that have been held, each under the id that the question after it has, if one is asked.
CREATE TABLE sittings (
    question TEXT PRIMARY KEY,
    series INTEGER, -- null for a meeting that does not repeat
    start INTEGER NOT NULL,
    person TEXT NOT NULL, -- JSON
    label TEXT NOT NULL,
    answered INTEGER NOT NULL
) STRICT;
