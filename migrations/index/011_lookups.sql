-- Each spares a question the reading of a table that grows with the mailbox.
CREATE INDEX locations_unseen ON locations (doc, marks) WHERE NOT marks & 1;
CREATE INDEX items_messages ON items (doc) WHERE kind = 'message';
CREATE INDEX items_uid ON items (details ->> '$.event.uid') WHERE kind = 'event';
CREATE INDEX observations_item ON observations (item, at);
