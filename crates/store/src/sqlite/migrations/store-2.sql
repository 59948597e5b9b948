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
-- `position` only orders equal ranks.
UPDATE pages SET rank = rank * (SELECT count(*) FROM pages);
ALTER TABLE pages ADD index_context BLOB;
DROP INDEX pages_by_url;
CREATE INDEX pages_by_url ON pages (site, key);
CREATE INDEX pages_by_rank ON pages (rank DESC, site);
