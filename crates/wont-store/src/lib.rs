//! What Wont keeps on disk: note files, session ledgers, the database and the search index.
