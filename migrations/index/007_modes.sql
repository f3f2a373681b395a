-- A source that changes between direct and delegated gets a second row. The one that is not in use
-- has its mode after its name, as in "mail (direct)".
ALTER TABLE sources ADD COLUMN is_delegated INTEGER NOT NULL DEFAULT 0;
-- It is not synced on purpose: disabled, native, or the row that is not in use.
ALTER TABLE sources ADD COLUMN is_resting INTEGER NOT NULL DEFAULT 0;
-- When its rest ended, until a sync has succeeded. What happened before is history.
ALTER TABLE sources ADD COLUMN resumed_at INTEGER;
