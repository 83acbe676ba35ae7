-- What health keeps of each session, which outlives the session's ledger.
CREATE TABLE summaries (
    session  INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    -- The session's revision when this was made.
    revision INTEGER NOT NULL,
    body     TEXT NOT NULL
) STRICT;
