ALTER TABLE contents RENAME outline TO metadata;
ALTER TABLE visits RENAME stamp TO validators;
ALTER TABLE entries RENAME stamp TO validators;

-- When an entry was read, if it is kept from an earlier crawl than its site's.
ALTER TABLE entries ADD read_at INTEGER;

-- A page with the same text as another is a delta from that row, its `base`. Only a row that is
-- stored whole has the hashes of its text and URL, by which later pages find it.
ALTER TABLE contents ADD base INTEGER;
ALTER TABLE contents ADD text_hash INTEGER;
ALTER TABLE contents ADD url_key INTEGER;
CREATE INDEX contents_by_text ON contents (text_hash, url_key) WHERE text_hash IS NOT NULL;
CREATE INDEX contents_deltas ON contents (base) WHERE base IS NOT NULL;
CREATE VIEW packed_pages AS
SELECT own.id,
    coalesce(CAST(base.metadata || own.metadata AS BLOB), own.metadata) AS metadata,
    coalesce(CAST(base.body || own.body AS BLOB), own.body) AS body
FROM contents own LEFT JOIN contents base ON base.id = own.base;

-- A site's pages are replaced by themselves, so a rank is a multiple of the mean of its site, and
-- `position` only orders equal ranks. `checksum` is that of the page's row, if it is known.
CREATE TABLE ranks (
    page INTEGER PRIMARY KEY,
    rank REAL NOT NULL,
    site TEXT NOT NULL,
    position INTEGER NOT NULL,
    checksum INTEGER
) STRICT;
INSERT INTO ranks SELECT position, rank * (SELECT count(*) FROM pages), site, position, NULL FROM pages;
CREATE INDEX ranks_in_order ON ranks (rank DESC, site, position);

ALTER TABLE pages RENAME position TO number;
ALTER TABLE pages DROP rank;
ALTER TABLE pages ADD index_context BLOB;
DROP INDEX pages_by_url;
CREATE INDEX pages_by_url ON pages (site, key);
