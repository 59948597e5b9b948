-- The staged crawls that workers may work on. A row's lock puts its shifts' commits in order.
CREATE TABLE assignments (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    crawl bigint NOT NULL UNIQUE REFERENCES crawls ON DELETE CASCADE,
    owner bigint NOT NULL, -- the advisory lock that the `crawl` command holds while it lives
    private boolean NOT NULL, -- only that command can read it
    start_pages text NOT NULL,
    max_pages bigint,
    read bigint NOT NULL,
    queued bigint NOT NULL,
    failed bigint NOT NULL,
    stage bigint NOT NULL DEFAULT 0,
    notes_revision bigint NOT NULL DEFAULT 0,
    ended boolean NOT NULL DEFAULT false,
    failure text
) WITH (fillfactor = 20);

-- The hosts that an assignment has queued URLs of, whether or not a shift has them in hand.
CREATE TABLE queues (
    assignment bigint NOT NULL REFERENCES assignments ON DELETE CASCADE,
    host bigint NOT NULL,
    priority bigint NOT NULL,
    PRIMARY KEY (assignment, host)
);
CREATE INDEX queues_by_priority ON queues (assignment, priority DESC);

-- One worker's part in one assignment. The id is its fencing token: it commits only along with an
-- update of this row, and its hosts pass on only along with the row's deletion.
CREATE TABLE shifts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    assignment bigint NOT NULL,
    expires timestamptz NOT NULL,
    in_hand bigint NOT NULL DEFAULT 0 -- each may turn out to count against max_pages
) WITH (fillfactor = 20);
CREATE INDEX shifts_by_assignment ON shifts (assignment);

-- Every host of every crawl: who may fetch from it, and the rest that it is owed.
CREATE TABLE hosts (
    host bigint PRIMARY KEY,
    shift bigint,
    used_until timestamptz,
    gap double precision NOT NULL DEFAULT 0, -- in seconds
    held_until timestamptz,
    shunned_until timestamptz,
    shun_status text,
    shun_detail text
);
CREATE INDEX hosts_by_shift ON hosts (shift) WHERE shift IS NOT NULL;

-- Pages to be indexed, in parcels. A row goes when the index has acknowledged its pages.
CREATE TABLE outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    ticket text NOT NULL, -- names the build of the index
    taken_at timestamptz,
    parcel bytea NOT NULL
);
