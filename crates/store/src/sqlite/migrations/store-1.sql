-- One row: the published generation.
CREATE TABLE state (generation INTEGER NOT NULL) STRICT;
INSERT INTO state VALUES (0);

-- Packed pages. A row never changes, and goes when nothing refers to it.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    outline BLOB NOT NULL,
    body BLOB NOT NULL
) STRICT;

-- For each site, the crawl that it was published from and the one that is staged.
CREATE TABLE crawls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    site TEXT NOT NULL,
    spec TEXT NOT NULL,
    notes TEXT NOT NULL,
    staged INTEGER NOT NULL
) STRICT;

-- Every URL that a crawl has met. `status` is null while it is queued.
CREATE TABLE visits (
    id INTEGER PRIMARY KEY,
    crawl INTEGER NOT NULL,
    key INTEGER NOT NULL,
    url TEXT NOT NULL,
    depth INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    referrer TEXT,
    trail BLOB NOT NULL,
    state INTEGER NOT NULL, -- 0 queued, 1 claimed, 2 settled, 3 refused
    status TEXT,
    detail TEXT,
    content INTEGER,
    stamp BLOB
) STRICT;
CREATE UNIQUE INDEX visits_by_url ON visits (crawl, key);
CREATE INDEX visits_queued ON visits (crawl, priority DESC, id) WHERE state = 0;

-- The tables below are the published generation. Only a publish writes them.

CREATE TABLE sites (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    crawl INTEGER NOT NULL,
    spec TEXT NOT NULL,
    notes TEXT NOT NULL,
    boilerplate BLOB NOT NULL,
    pages INTEGER NOT NULL,
    crawled_at INTEGER NOT NULL
) STRICT;

CREATE TABLE entries (
    site INTEGER NOT NULL,
    key INTEGER NOT NULL,
    url TEXT NOT NULL,
    depth INTEGER NOT NULL,
    status TEXT NOT NULL,
    detail TEXT NOT NULL,
    content INTEGER,
    stamp BLOB,
    merged_into TEXT
) STRICT;
CREATE UNIQUE INDEX entries_by_url ON entries (site, key);

CREATE TABLE pages (
    position INTEGER PRIMARY KEY, -- by falling rank
    site TEXT NOT NULL,
    key INTEGER NOT NULL,
    id TEXT NOT NULL,
    url TEXT NOT NULL,
    address TEXT,
    title TEXT NOT NULL,
    rank REAL NOT NULL,
    inlinks INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    content INTEGER NOT NULL
) STRICT;
CREATE INDEX pages_by_url ON pages (key);
