-- One reading of one source, such as a session's ledger. Reading it again replaces all that it yielded.
CREATE TABLE studies (
    key     INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    version INTEGER NOT NULL,
    UNIQUE (subject, kind)
) STRICT;

CREATE TRIGGER studies_go_with_their_session AFTER DELETE ON sessions BEGIN
    DELETE FROM studies WHERE subject = old.id;
END;

CREATE TABLE evidence (
    study     INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    note      TEXT NOT NULL,
    is_global INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    sign      TEXT NOT NULL,
    source    TEXT NOT NULL,
    times     INTEGER NOT NULL,
    -- The note that this would make, while there is none.
    draft     TEXT
) STRICT;
CREATE INDEX evidence_by_study ON evidence (study);

CREATE TABLE conduct (
    study     INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    note      TEXT NOT NULL,
    is_global INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    body      TEXT NOT NULL
) STRICT;
CREATE INDEX conduct_by_study ON conduct (study);

-- Digests of what is proposed or done only once. They hold no text, so they outlive a purge.
CREATE TABLE settled (
    digest TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;
