-- One row.
CREATE TABLE state (revision INTEGER NOT NULL) STRICT;
INSERT INTO state VALUES (0);

-- The sites that are embedded.
CREATE TABLE sites (name TEXT PRIMARY KEY, model TEXT NOT NULL) STRICT;

-- `text` is a hash of what was embedded, and `fingerprint` one of the model's files.
CREATE TABLE vectors (
    model TEXT NOT NULL,
    text INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (model, text)
) STRICT;
