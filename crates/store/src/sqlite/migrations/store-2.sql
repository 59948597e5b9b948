ALTER TABLE contents RENAME outline TO metadata;
ALTER TABLE visits RENAME stamp TO validators;
ALTER TABLE entries RENAME stamp TO validators;
