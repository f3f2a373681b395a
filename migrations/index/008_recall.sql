-- Notes, pages and the conversation, each with the day that it says it is about, or '' if it names none.
-- That is null until it is worked out, which the writer does for older ones when it starts.
CREATE TABLE writings (doc INTEGER PRIMARY KEY, day TEXT) STRICT;
CREATE INDEX writings_day ON writings (day);
INSERT INTO writings (doc) SELECT doc FROM items WHERE kind IN ('note', 'page', 'memory');

-- The vectors of an item's passages, once an embedding model has read it.
CREATE TABLE meanings (doc INTEGER PRIMARY KEY, model TEXT NOT NULL, vectors BLOB NOT NULL) STRICT;
CREATE INDEX meanings_model ON meanings (model);
