-- The name of its index, from the first publish on. Two indexes of one store would each go stale
-- whenever the other was rebuilt.
ALTER TABLE state ADD index_name text;

-- The jobs of every server. Only the server that runs a job writes its record.
CREATE TABLE jobs (
    id bigint PRIMARY KEY,
    record text NOT NULL,
    expires timestamptz NOT NULL, -- by when its server will be heard from, unless it has ended
    is_to_stop boolean NOT NULL DEFAULT false
) WITH (fillfactor = 50);
CREATE SEQUENCE job_ids;

-- The address that a worker must reach this server from, if not any.
ALTER TABLE assignments ADD machine text;
