-- A reading now holds what the mail says about days. The writer reads recent mail again when it starts.
DELETE FROM readings;
