-- Messages that the owner forwarded. Each is a loop, under the same id.
CREATE TABLE forwards (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    author TEXT NOT NULL, -- empty if the app did not say
    text TEXT NOT NULL,
    note TEXT NOT NULL, -- the owner's
    due TEXT, -- a local date
    label TEXT NOT NULL
) STRICT;
