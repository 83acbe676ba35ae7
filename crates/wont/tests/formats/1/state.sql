PRAGMA journal_mode = WAL;
PRAGMA foreign_keys = OFF;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE conduct (
    study     INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    note      TEXT NOT NULL,
    is_global INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    body      TEXT NOT NULL
) STRICT;
INSERT INTO "conduct" VALUES(1,'gate-commit',0,1772453880000,'{"used":"2026-03-02T12:18:00Z","action":"remind","calls":2,"fired":1,"told":0,"turned_back":0,"obeyed":0,"repeated":0,"asked":0,"overridden":0,"harmless":0,"mended":0,"saved":null}');
INSERT INTO "conduct" VALUES(1,'pnpm',0,1772453400000,'{"used":"2026-03-02T12:10:00Z","action":"deny","calls":2,"fired":1,"told":1,"turned_back":1,"obeyed":1,"repeated":0,"asked":0,"overridden":0,"harmless":0,"mended":0,"saved":null}');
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
INSERT INTO "events" VALUES(1,1,1772453340000,NULL,-6988531540858425312,1,'{"session":"live","at":"2026-03-02T12:09:00Z","cwd":"/home/dev/shop","branch":"main","kind":{"prompt":{"text":"Add a tax module."}}}');
INSERT INTO "events" VALUES(2,1,1772453580000,NULL,-1689012455405707963,1,'{"session":"live","at":"2026-03-02T12:13:00Z","cwd":"/home/dev/shop","branch":"main","kind":{"after":{"call":{"id":"t2","tool":"Write","action":{"change":{"files":[{"path":"/home/dev/shop/tax.js","edit":{"write":"export const rate = 0.2;\n"},"prior":"absent"}]}}},"result":{"status":"succeeded"}}}}');
INSERT INTO "events" VALUES(3,1,1772453700000,NULL,4285375704879951661,1,'{"session":"live","at":"2026-03-02T12:15:00Z","cwd":"/home/dev/shop","branch":"main","kind":{"after":{"call":{"id":"t3","tool":"Bash","action":{"run":{"command":"pnpm test"}}},"result":{"status":"succeeded","output":"3 passed"}}}}');
INSERT INTO "events" VALUES(4,1,1772453820000,NULL,3645414361609385294,1,'{"session":"live","at":"2026-03-02T12:17:00Z","cwd":"/home/dev/shop","branch":"main","kind":{"compacted":{"summary":"Added the tax module."}}}');
INSERT INTO "events" VALUES(5,1,1772453880000,NULL,3857706749499876247,1,'{"session":"live","at":"2026-03-02T12:18:00Z","cwd":"/home/dev/shop","branch":"main","kind":{"stop":{"reply":"Done.","held":false,"busy":false}}}');
INSERT INTO "events" VALUES(6,2,1772359200000,-4340469631707633603,-8838058674257242582,0,'{"session":"recorded","at":"2026-03-01T10:00:00Z","cwd":"/home/dev/shop","kind":{"prompt":{"text":"The rounding of invoices is wrong."}}}');
INSERT INTO "events" VALUES(7,2,1772359260000,8767905810865542483,-1831278759529987154,0,'{"session":"recorded","at":"2026-03-01T10:01:00Z","cwd":"/home/dev/shop","kind":{"reply":{"text":"I will look."}}}');
INSERT INTO "events" VALUES(8,2,1772359380000,7031127369905409766,-1982941747172894922,0,'{"session":"recorded","at":"2026-03-01T10:03:00Z","cwd":"/home/dev/shop","kind":{"after":{"call":{"id":"a","tool":"Read","action":{"read":{"path":"/home/dev/shop/total.js"}}},"result":{"status":"succeeded"}}}}');
INSERT INTO "events" VALUES(9,2,1772359500000,-3828712223476549525,1650309331223131068,0,'{"session":"recorded","at":"2026-03-01T10:05:00Z","cwd":"/home/dev/shop","kind":{"after":{"call":{"id":"b","tool":"Edit","action":{"change":{"files":[{"path":"/home/dev/shop/total.js","edit":{"replace":[{"old":"floor","new":"round","all":false}]}}]}}},"result":{"status":"succeeded"}}}}');
INSERT INTO "events" VALUES(10,2,1772359620000,-2549706749900214235,-3121926056201103031,0,'{"session":"recorded","at":"2026-03-01T10:07:00Z","cwd":"/home/dev/shop","kind":{"after":{"call":{"id":"c","tool":"Bash","action":{"run":{"command":"pnpm test"}}},"result":{"status":"failed","output":"Exit code 1\n1 failed"}}}}');
INSERT INTO "events" VALUES(11,2,1772359740000,-5067521697392596671,-6727183190378119672,0,'{"session":"recorded","at":"2026-03-01T10:09:00Z","cwd":"/home/dev/shop","kind":{"after":{"call":{"id":"d","tool":"Grep","action":{"other":{"input":"{\"pattern\": \"floor\"}"}}},"result":{"status":"succeeded","output":"tax.js"}}}}');
INSERT INTO "events" VALUES(12,2,1772359800000,131418463434578340,572754561500675131,0,'{"session":"recorded","at":"2026-03-01T10:10:00Z","cwd":"/home/dev/shop","kind":"interrupt"}');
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
INSERT INTO "evidence" VALUES(6,'pnpm',0,1772454120000,'began','',1,NULL);
INSERT INTO "evidence" VALUES(7,'seed',0,1772454120000,'began','',1,NULL);
INSERT INTO "evidence" VALUES(9,'seed',0,1772454180000,'approved','',1,NULL);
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
INSERT INTO "firings" VALUES(1,1,1772453400000,'pnpm','deny',822);
INSERT INTO "firings" VALUES(2,1,1772453880000,'gate-commit','remind',2989);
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
INSERT INTO "sessions" VALUES(1,'live','claude','shop-e765b653','/home/dev/shop',NULL,1772453340000,1772453880000,48381941557282885);
INSERT INTO "sessions" VALUES(2,'recorded','claude','shop-e765b653','/home/dev/shop',NULL,1772359200000,1772359800000,-5781247549378030272);
CREATE TABLE settled (
    digest TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;
INSERT INTO "settled" VALUES('945597cffd380864fb22ca84c5a9cf88');
CREATE TABLE sources (
    path     TEXT PRIMARY KEY,
    size     INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    resume   INTEGER NOT NULL,
    seal     INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO "sources" VALUES('/home/dev/.claude/projects/-shop/private.jsonl',187,1798885224836758553,187,6473537836715792904);
INSERT INTO "sources" VALUES('/home/dev/.claude/projects/-shop/recorded.jsonl',2785,1798885224836702089,2785,-2962343886180401797);
INSERT INTO "sources" VALUES('/home/dev/.local/share/wont/sessions/shop-e765b653/live.jsonl',3054,1798885226185963600,3054,-1199022813023417007);
CREATE TABLE studies (
    key     INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    version INTEGER NOT NULL,
    UNIQUE (subject, kind)
) STRICT;
INSERT INTO "studies" VALUES(1,'shop-e765b653','ledger','live',3054);
INSERT INTO "studies" VALUES(2,'shop-e765b653','history','recorded',-5781247549378030272);
INSERT INTO "studies" VALUES(3,'shop-e765b653','history','live',48381941557282885);
INSERT INTO "studies" VALUES(4,'shop-e765b653','git','shop-e765b653',0);
INSERT INTO "studies" VALUES(5,'shop-e765b653','diary','shop-e765b653',0);
INSERT INTO "studies" VALUES(6,'shop-e765b653','once','began 2d06800538d394c2 shop-e765b653/pnpm',0);
INSERT INTO "studies" VALUES(7,'shop-e765b653','once','began 2d06800538d394c2 shop-e765b653/seed',0);
INSERT INTO "studies" VALUES(8,'shop-e765b653','relations','shop-e765b653',0);
INSERT INTO "studies" VALUES(9,'shop-e765b653','once','approved 2d06800538d394c2 shop-e765b653/seed',0);
CREATE TABLE summaries (
    session  INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    -- The session's revision when this was made.
    revision INTEGER NOT NULL,
    body     TEXT NOT NULL
) STRICT;
INSERT INTO "summaries" VALUES(1,48381941557282885,'{"session":"live","started":"2026-03-02T12:09:00Z","ended":"2026-03-02T12:19:00Z","edits":1,"commits":0,"files":1,"sources":["tax.js"],"tests":"passed","docs":"not_needed","counts":{"corrections":0,"failures":0,"refusals":1,"bytes_added":208,"last_corrected_turn":null}}');
INSERT INTO "summaries" VALUES(2,-5781247549378030272,'{"session":"recorded","started":"2026-03-01T10:00:00Z","ended":"2026-03-01T10:10:00Z","edits":1,"commits":0,"files":1,"sources":["total.js"],"tests":"failed","docs":"not_needed","counts":{"corrections":1,"failures":1,"refusals":0,"bytes_added":0,"last_corrected_turn":1}}');
CREATE INDEX sessions_by_project ON sessions (project, started);
CREATE INDEX events_in_order ON events (session, at);
CREATE INDEX events_by_likeness ON events (session, likeness);
CREATE INDEX firings_by_session ON firings (session);
CREATE INDEX evidence_by_study ON evidence (study);
CREATE INDEX conduct_by_study ON conduct (study);
CREATE TRIGGER studies_go_with_their_session AFTER DELETE ON sessions BEGIN
    DELETE FROM studies WHERE subject = old.id;
END;
COMMIT;
