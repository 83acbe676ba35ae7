-- The versions of the redaction rules that all of history has been put through.
CREATE TABLE redactions (
    version INTEGER PRIMARY KEY
) STRICT;
