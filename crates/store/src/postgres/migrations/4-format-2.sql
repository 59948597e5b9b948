ALTER TABLE contents RENAME outline TO metadata;
ALTER TABLE visits RENAME stamp TO validators;
ALTER TABLE entries RENAME stamp TO validators;

-- Format 1 keyed cached results by a hash that may differ between compilers. They are made again.
DELETE FROM blobs WHERE kind LIKE 'insights/%';

-- The work tables, which only `trawline-cluster` queries, take their standard names.
ALTER TABLE assignments RENAME TO crawl_jobs;
ALTER TABLE queues RENAME TO host_queues;
ALTER TABLE host_queues RENAME assignment TO job;
ALTER INDEX queues_by_priority RENAME TO host_queues_by_priority;
ALTER TABLE shifts RENAME TO lease_sessions;
ALTER TABLE lease_sessions RENAME assignment TO job;
ALTER TABLE lease_sessions RENAME in_hand TO in_flight;
ALTER INDEX shifts_by_assignment RENAME TO lease_sessions_by_job;
ALTER TABLE hosts RENAME shift TO session;
ALTER TABLE hosts RENAME gap TO delay;
ALTER TABLE hosts RENAME held_until TO paused_until;
ALTER TABLE hosts RENAME shunned_until TO refused_until;
ALTER TABLE hosts RENAME shun_status TO refusal_status;
ALTER TABLE hosts RENAME shun_detail TO refusal_detail;
ALTER INDEX hosts_by_shift RENAME TO hosts_by_session;
ALTER TABLE outbox RENAME TO index_batches;
ALTER TABLE index_batches RENAME ticket TO build_id;
ALTER TABLE index_batches RENAME parcel TO pages;
ALTER TABLE jobs RENAME TO server_jobs;
ALTER TABLE server_jobs RENAME record TO status;
ALTER TABLE server_jobs RENAME is_to_stop TO stop_requested;
ALTER SEQUENCE job_ids RENAME TO server_job_ids;

-- Batches are left only by a publish that failed, and this release encodes them differently.
DELETE FROM index_batches;

-- When an entry was read, if it is kept from an earlier crawl than its site's.
ALTER TABLE entries ADD read_at bigint;

-- A page with the same text as another is a delta from that row, its `base`. Only a row that is
-- stored whole has the hashes of its text and URL, by which later pages find it.
ALTER TABLE contents ADD base bigint, ADD text_hash bigint, ADD url_key bigint;
DROP INDEX contents_by_site;
CREATE INDEX contents_by_site ON contents (site, text_hash);
CREATE VIEW packed_pages AS
SELECT own.id,
    coalesce((SELECT metadata FROM contents WHERE id = own.base), '') || own.metadata AS metadata,
    coalesce((SELECT body FROM contents WHERE id = own.base), '') || own.body AS body
FROM contents own;

-- A site's pages are replaced by themselves, so a rank is a multiple of the mean of its site, and
-- `position` only orders the equal ranks of a site. `checksum` is that of the page's row, if it is known.
CREATE TABLE ranks (
    page bigint PRIMARY KEY,
    rank double precision NOT NULL,
    position bigint NOT NULL,
    checksum bigint,
    site_prefix text COLLATE "C" NOT NULL -- short enough for an index
);
INSERT INTO ranks
SELECT position, rank * (SELECT count(*) FROM pages), position, NULL, left(site, 200) FROM pages;
CREATE INDEX ranks_in_order ON ranks ((-rank), site_prefix, position);

ALTER TABLE pages RENAME position TO number;
ALTER TABLE pages DROP rank, ADD index_context bytea;
