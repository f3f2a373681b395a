-- The rules for reading have changed. The writer reads recent mail again when it starts.
DELETE FROM readings;
