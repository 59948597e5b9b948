ALTER TABLE contents RENAME outline TO metadata;
ALTER TABLE visits RENAME stamp TO validators;
ALTER TABLE entries RENAME stamp TO validators;

-- When an entry was read, if it is kept from an earlier crawl than its site's.
ALTER TABLE entries ADD read_at INTEGER;
