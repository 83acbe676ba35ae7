-- Each case runs after this preamble. `cargo xtask e2e` checks the same verdicts against a real server.
CREATE TYPE mood AS ENUM ('glad', 'sad');
CREATE TABLE jobs (
  id bigint, title text, tags text[], data jsonb, state mood, day date, wait interval,
  at timestamp(3) with time zone, local timestamp, now boolean, "current_date" date
);
-- rejects now()
CREATE INDEX ON jobs (id) WHERE at > now();
-- rejects now()
create unique index if not exists recent
  on only public.jobs using btree (id) include (title) -- only fresh ones; see below
  where /* ; */ at >
    pg_catalog.NOW /* here */ () - interval '1 day';
-- rejects CURRENT_DATE
CREATE INDEX ON jobs (id) WHERE day >= CURRENT_DATE;
-- rejects CURRENT_TIMESTAMP
CREATE INDEX ON jobs (id) WHERE title IS NULL OR (id > 0 AND at < current_timestamp(0));
-- rejects CURRENT_USER
CREATE INDEX ON jobs (id) WHERE title = current_user;
-- rejects random()
CREATE INDEX ON jobs ((id * random()));
-- rejects to_char()
CREATE INDEX ON jobs (id, to_char(local, 'YYYY'));
-- rejects concat()
CREATE INDEX ON jobs (lower(concat(title, 'x')));
-- rejects array_to_string()
CREATE INDEX ON jobs (array_to_string(tags, ' '));
-- rejects to_tsvector()
CREATE INDEX ON jobs USING gin (to_tsvector(coalesce(title, '') || ' '));
-- rejects to_timestamp()
CREATE INDEX ON jobs (to_timestamp(title, 'YYYY'));
-- rejects unaccent()
CREATE EXTENSION unaccent;
CREATE INDEX ON jobs (unaccent(title));
-- rejects timestamptz::date
CREATE INDEX ON jobs ((at::date));
-- rejects timestamptz::date
CREATE INDEX ON jobs (CAST(jobs.at AS date));
-- rejects timestamp::timestamptz
CREATE INDEX ON jobs ((local::timestamptz));
-- rejects date::text
CREATE INDEX ON jobs ((day::text));
-- rejects text::timestamptz
CREATE INDEX ON jobs (((data->'run'->>'due')::timestamptz));
-- rejects enum::text
CREATE INDEX ON jobs (id) WHERE state::text = 'sad';
-- rejects array::text
CREATE INDEX ON jobs ((tags::text));
-- rejects date() of a timestamptz
CREATE INDEX ON jobs (date(at));
-- rejects date_trunc() of a timestamptz
CREATE INDEX ON jobs (date_trunc('day', at) DESC);
-- rejects date_trunc() of a date
CREATE INDEX ON jobs (date_trunc('month', day));
-- rejects extract() of a timestamptz
CREATE INDEX ON jobs (extract(year FROM at));
-- rejects timestamptz::date
CREATE INDEX ON jobs (((local AT TIME ZONE 'UTC')::date));
-- rejects a comparison of timestamptz with date
CREATE INDEX ON jobs (id) WHERE at >= DATE '2024-01-01';
-- rejects timestamptz + interval
ALTER TABLE jobs ADD COLUMN due timestamptz GENERATED ALWAYS AS (at + interval '30 days') STORED;
-- rejects timestamptz + interval
ALTER TABLE jobs ADD due timestamptz GENERATED ALWAYS AS (at + id * interval '1 minute') STORED;
-- rejects age()
CREATE TABLE people (years interval GENERATED ALWAYS AS (age(born)) STORED, born timestamp);
-- rejects timestamptz::date
ALTER TABLE jobs ALTER COLUMN local TYPE timestamptz;
CREATE INDEX ON jobs ((local::date));
-- rejects now()
ALTER TABLE jobs ADD CONSTRAINT one EXCLUDE USING btree (id WITH =) WHERE (at > now());
-- rejects now()
DO $body$ BEGIN
  IF NOT EXISTS (SELECT 1 FROM pg_indexes WHERE indexname = 'recent') THEN
    CREATE INDEX recent ON jobs (id) WHERE at > now();
  END IF;
END $body$;
-- rejects now()
DO $$ BEGIN EXECUTE 'CREATE INDEX ON jobs (id) WHERE at > now() AND title <> ''x'''; END $$;
-- rejects slug()
CREATE FUNCTION slug(text) RETURNS text AS $$ BEGIN RETURN lower($1); END $$ LANGUAGE plpgsql;
CREATE INDEX ON jobs (slug(title));
-- rejects is_due()
CREATE FUNCTION is_due(t timestamptz) RETURNS boolean LANGUAGE sql STABLE AS 'SELECT t < now()';
CREATE INDEX ON jobs (id) WHERE is_due(at);
-- accepts
DELETE FROM jobs WHERE at < now();
-- accepts
CREATE INDEX ON jobs (at) WHERE title IS NULL; UPDATE jobs SET at = now() WHERE day < current_date;
-- accepts
CREATE INDEX ON jobs (id) /* WHERE at > now() */ WHERE title <> 'now()'; -- WHERE at > now()
-- accepts
CREATE INDEX now ON jobs (now, "current_date") WHERE now AND jobs."current_date" IS NULL;
-- accepts
CREATE TABLE events (id int GENERATED ALWAYS AS IDENTITY (START WITH 5), at timestamptz DEFAULT now() CHECK (at <= now()));
-- accepts
ALTER TABLE jobs ADD twice bigint GENERATED ALWAYS AS (id * 2) STORED, ADD seen timestamptz DEFAULT now();
-- accepts
CREATE INDEX ON jobs USING gin (to_tsvector('english', coalesce(title, '')));
-- accepts
CREATE INDEX ON jobs (((at AT TIME ZONE 'UTC')::date), date_trunc('day', at AT TIME ZONE 'UTC'), date(timezone('UTC', at)));
-- accepts
CREATE INDEX ON jobs ((local::date), date_trunc('day', local), extract(year FROM day), (local + wait), age(local, local));
-- accepts
CREATE INDEX ON jobs (date_trunc('month', day::timestamp), to_timestamp(id), ((data->>'n')::int), (id::text), (tags[1]::text));
-- accepts
CREATE INDEX ON jobs (id) WHERE at > '2024-01-01' AND at < '2030-01-01'::timestamptz AND day > '2024-01-01'::date AND state = 'sad'::mood;
-- accepts
CREATE INDEX ON jobs (id) WHERE at - at + interval '1 day' > wait AND at - at < interval '1 day';
-- accepts
CREATE INDEX ON jobs (((CASE WHEN at IS NULL THEN local ELSE local END)::date), (at AT TIME ZONE 'UTC' + interval '1 day'));
-- accepts
ALTER TABLE jobs ALTER at TYPE timestamp;
CREATE INDEX ON jobs ((at::date));
-- accepts
CREATE FUNCTION joined(text[]) RETURNS text LANGUAGE sql IMMUTABLE AS $$ SELECT array_to_string($1, ' ') $$;
CREATE INDEX ON jobs (joined(tags));
-- accepts
CREATE FUNCTION small(text) RETURNS text LANGUAGE sql AS 'SELECT lower($1)';
CREATE INDEX ON jobs (small(title));
-- accepts
CREATE EXTENSION unaccent;
ALTER FUNCTION unaccent(text) IMMUTABLE;
CREATE INDEX ON jobs (unaccent(title));
-- accepts
CREATE FUNCTION later() RETURNS void AS $$ BEGIN CREATE INDEX ON jobs (id) WHERE at > now(); END $$ LANGUAGE plpgsql;
-- accepts
DO $$ BEGIN EXECUTE format('CREATE INDEX ON jobs (id) WHERE at > %L', now()); END $$;
-- accepts
DO $$ BEGIN CREATE INDEX ON jobs (id) WHERE at > now(); EXCEPTION WHEN OTHERS THEN NULL; END $$;
-- accepts
CREATE VIEW due AS SELECT id AS index FROM jobs WHERE at < now();
CREATE POLICY fresh ON jobs USING (at > now());
