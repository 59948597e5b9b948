ALTER TABLE contents RENAME outline TO metadata;
ALTER TABLE visits RENAME stamp TO validators;
ALTER TABLE entries RENAME stamp TO validators;

-- Format 1 keyed cached results by a hash that may differ between compilers. They are made again.
DELETE FROM blobs WHERE kind LIKE 'insights/%';
