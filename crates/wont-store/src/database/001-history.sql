-- Released migrations never change. Times are milliseconds since 1970, in UTC.

CREATE TABLE sessions (
    key      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    agent    TEXT NOT NULL,
    project  TEXT NOT NULL,
    root     TEXT NOT NULL,
    title    TEXT,
    started  INTEGER NOT NULL,
    ended    INTEGER NOT NULL,
    -- Drawn anew at each change, so that what is derived from a session can tell that it is stale.
    revision INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_project ON sessions (project, started);

CREATE TABLE events (
    key      INTEGER PRIMARY KEY,
    session  INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    at       INTEGER NOT NULL,
    -- A hash of the transcript's record, which a fork repeats. Null until a transcript has shown the event.
    origin   INTEGER UNIQUE,
    -- A hash of what a hook and a transcript both say of the event.
    likeness INTEGER NOT NULL,
    -- Whether a hook has shown it.
    live     INTEGER NOT NULL,
    body     TEXT NOT NULL
) STRICT;
CREATE INDEX events_in_order ON events (session, at);
CREATE INDEX events_by_likeness ON events (session, likeness);

CREATE TABLE firings (
    key     INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    at      INTEGER NOT NULL,
    note    TEXT NOT NULL,
    action  TEXT NOT NULL,
    -- Where the ledger has it, so that reading a ledger again adds nothing.
    place   INTEGER NOT NULL,
    UNIQUE (note, session, at, place)
) STRICT;
CREATE INDEX firings_by_session ON firings (session);

-- How far each transcript and ledger has been read.
CREATE TABLE sources (
    path     TEXT PRIMARY KEY,
    size     INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    resume   INTEGER NOT NULL,
    seal     INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
