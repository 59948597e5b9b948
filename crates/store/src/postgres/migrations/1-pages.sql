-- A `key` is the hash of a URL, `site` that of a site's name, and `host` that of an origin.

-- One row. `identity` tells this store from every other, and its index records it.
CREATE TABLE state (
    identity uuid NOT NULL DEFAULT gen_random_uuid(),
    generation bigint NOT NULL DEFAULT 0,
    vector_revision bigint NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX state_alone ON state ((true));
INSERT INTO state DEFAULT VALUES;

-- Packed pages. A row never changes, and goes when nothing of its site refers to it.
CREATE TABLE contents (
    id bigint PRIMARY KEY,
    site bigint NOT NULL,
    outline bytea NOT NULL,
    body bytea NOT NULL
);
CREATE INDEX contents_by_site ON contents (site);
-- They are compressed already.
ALTER TABLE contents ALTER outline SET STORAGE EXTERNAL, ALTER body SET STORAGE EXTERNAL;
-- Each value begins a block of ids, which a writer gives out without asking again.
CREATE SEQUENCE content_ids INCREMENT 1024;

-- For each site, the crawl that it was published from and the one that is staged.
CREATE TABLE crawls (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site bigint NOT NULL,
    spec text NOT NULL,
    notes text NOT NULL DEFAULT '{}',
    staged boolean NOT NULL DEFAULT true
);
CREATE INDEX crawls_by_site ON crawls (site);

-- Every URL that a crawl has met. `status` is null until it is read or refused.
CREATE TABLE visits (
    crawl bigint NOT NULL,
    key bigint NOT NULL,
    host bigint NOT NULL,
    arrival bigint GENERATED ALWAYS AS IDENTITY,
    depth bigint NOT NULL,
    priority bigint NOT NULL,
    content bigint,
    state smallint NOT NULL, -- 0 queued, 2 settled, 3 refused
    url text NOT NULL,
    referrer text,
    trail bytea NOT NULL,
    status text,
    detail text,
    stamp bytea,
    PRIMARY KEY (crawl, key)
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX visits_queued ON visits (crawl, host, priority DESC, arrival) WHERE state = 0;

-- The next three tables are the published generation. Only a publish writes them.

CREATE TABLE sites (
    site bigint PRIMARY KEY,
    crawl bigint NOT NULL,
    spec text NOT NULL,
    notes text NOT NULL,
    boilerplate bytea NOT NULL,
    pages bigint NOT NULL,
    crawled_at bigint NOT NULL
);

CREATE TABLE entries (
    site bigint NOT NULL,
    key bigint NOT NULL,
    depth bigint NOT NULL,
    content bigint,
    url text NOT NULL,
    status text NOT NULL,
    detail text NOT NULL,
    stamp bytea,
    merged_into text,
    PRIMARY KEY (site, key)
);

CREATE TABLE pages (
    position bigint PRIMARY KEY, -- by falling rank, from 1 and without gaps
    key bigint NOT NULL,
    rank double precision NOT NULL,
    inlinks bigint NOT NULL,
    depth bigint NOT NULL,
    content bigint NOT NULL,
    site text NOT NULL,
    id text NOT NULL,
    url text NOT NULL,
    address text,
    title text NOT NULL
);
CREATE INDEX pages_by_url ON pages (key);

-- The rest belongs to no generation.

CREATE TABLE embedded_sites (site bigint PRIMARY KEY, name text NOT NULL, model text NOT NULL);

-- `text` is a hash of what was embedded, and `fingerprint` one of the model's files.
CREATE TABLE vectors (
    model text COLLATE "C" NOT NULL,
    text bigint NOT NULL,
    fingerprint bigint NOT NULL,
    vector bytea NOT NULL,
    PRIMARY KEY (model, text)
);

CREATE TABLE blobs (
    kind text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (kind, name)
);

CREATE TABLE counters (
    kind text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    count bigint NOT NULL,
    PRIMARY KEY (kind, name)
);
