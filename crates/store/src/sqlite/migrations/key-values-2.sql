-- Format 1 keyed cached results by a hash that may differ between compilers. They are made again.
DELETE FROM blobs WHERE kind LIKE 'insights/%';
