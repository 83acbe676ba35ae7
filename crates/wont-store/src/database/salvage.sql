DELETE FROM events WHERE NOT json_valid(body);

-- Each event names its session and its folder. The next ingest finds the project.
INSERT OR IGNORE INTO sessions (key, id, agent, project, root, started, ended, revision)
SELECT session, max(body ->> 'session'), '', '', min(body ->> 'cwd'), min(at), max(at), 0
FROM events WHERE session NOT IN (SELECT key FROM sessions) GROUP BY session;

UPDATE sessions SET revision = random() WHERE key NOT IN (SELECT session FROM summaries);

-- Whatever source is still there is studied again, in case its evidence was lost.
UPDATE studies SET version = -1;
