-- A model that has failed, and is passed over for a while.
CREATE TABLE rests (
    connection TEXT NOT NULL,
    model TEXT NOT NULL,
    until INTEGER NOT NULL, -- in milliseconds
    is_demanded INTEGER NOT NULL, -- by its server, with Retry-After
    failures INTEGER NOT NULL, -- in a row
    PRIMARY KEY (connection, model)
) STRICT;

ALTER TABLE sessions ADD COLUMN stands_in_for TEXT; -- which model was meant, and why it did not serve

-- Caps are no longer kept among the failures.
DELETE FROM problems WHERE subject = 'budget';
