CREATE SCHEMA format_one;
CREATE TABLE format_one.assignments (
    id bigint NOT NULL,
    crawl bigint NOT NULL,
    owner bigint NOT NULL,
    private boolean NOT NULL,
    start_pages text NOT NULL,
    max_pages bigint,
    read bigint NOT NULL,
    queued bigint NOT NULL,
    failed bigint NOT NULL,
    stage bigint DEFAULT 0 NOT NULL,
    notes_revision bigint DEFAULT 0 NOT NULL,
    ended boolean DEFAULT false NOT NULL,
    failure text,
    machine text
)
WITH (fillfactor='20');
ALTER TABLE format_one.assignments ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_one.assignments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE format_one.blobs (
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    bytes bytea NOT NULL
);
CREATE SEQUENCE format_one.content_ids
    START WITH 1
    INCREMENT BY 1024
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE format_one.contents (
    id bigint NOT NULL,
    site bigint NOT NULL,
    outline bytea NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE ONLY format_one.contents ALTER COLUMN outline SET STORAGE EXTERNAL;
ALTER TABLE ONLY format_one.contents ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE TABLE format_one.counters (
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    count bigint NOT NULL
);
CREATE TABLE format_one.crawls (
    id bigint NOT NULL,
    site bigint NOT NULL,
    spec text NOT NULL,
    notes text DEFAULT '{}'::text NOT NULL,
    staged boolean DEFAULT true NOT NULL
);
ALTER TABLE format_one.crawls ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_one.crawls_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE format_one.embedded_sites (
    site bigint NOT NULL,
    name text NOT NULL,
    model text NOT NULL
);
CREATE TABLE format_one.entries (
    site bigint NOT NULL,
    key bigint NOT NULL,
    depth bigint NOT NULL,
    content bigint,
    url text NOT NULL,
    status text NOT NULL,
    detail text NOT NULL,
    stamp bytea,
    merged_into text
);
CREATE TABLE format_one.hosts (
    host bigint NOT NULL,
    shift bigint,
    used_until timestamp with time zone,
    gap double precision DEFAULT 0 NOT NULL,
    held_until timestamp with time zone,
    shunned_until timestamp with time zone,
    shun_status text,
    shun_detail text
);
CREATE SEQUENCE format_one.job_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE format_one.jobs (
    id bigint NOT NULL,
    record text NOT NULL,
    expires timestamp with time zone NOT NULL,
    is_to_stop boolean DEFAULT false NOT NULL
)
WITH (fillfactor='50');
CREATE TABLE format_one.outbox (
    id bigint NOT NULL,
    ticket text NOT NULL,
    taken_at timestamp with time zone,
    parcel bytea NOT NULL
);
ALTER TABLE format_one.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_one.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE format_one.pages (
    "position" bigint NOT NULL,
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
CREATE TABLE format_one.queues (
    assignment bigint NOT NULL,
    host bigint NOT NULL,
    priority bigint NOT NULL
);
CREATE TABLE format_one.shifts (
    id bigint NOT NULL,
    assignment bigint NOT NULL,
    expires timestamp with time zone NOT NULL,
    in_hand bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='20');
ALTER TABLE format_one.shifts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_one.shifts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE format_one.sites (
    site bigint NOT NULL,
    crawl bigint NOT NULL,
    spec text NOT NULL,
    notes text NOT NULL,
    boilerplate bytea NOT NULL,
    pages bigint NOT NULL,
    crawled_at bigint NOT NULL
);
CREATE TABLE format_one.state (
    identity uuid DEFAULT gen_random_uuid() NOT NULL,
    generation bigint DEFAULT 0 NOT NULL,
    vector_revision bigint DEFAULT 0 NOT NULL,
    index_name text
);
CREATE TABLE format_one.trawline_migrations (
    version bigint NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE format_one.vectors (
    model text NOT NULL COLLATE pg_catalog."C",
    text bigint NOT NULL,
    fingerprint bigint NOT NULL,
    vector bytea NOT NULL
);
CREATE TABLE format_one.visits (
    crawl bigint NOT NULL,
    key bigint NOT NULL,
    host bigint NOT NULL,
    arrival bigint NOT NULL,
    depth bigint NOT NULL,
    priority bigint NOT NULL,
    content bigint,
    state smallint NOT NULL,
    url text NOT NULL,
    referrer text,
    trail bytea NOT NULL,
    status text,
    detail text,
    stamp bytea
)
WITH (autovacuum_vacuum_scale_factor='0.02');
ALTER TABLE format_one.visits ALTER COLUMN arrival ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_one.visits_arrival_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO format_one.assignments OVERRIDING SYSTEM VALUE VALUES (1, 3, -3908269080306647810, false, '[]', NULL, 3, 2, 0, 0, 1, false, NULL, '127.0.0.1');
INSERT INTO format_one.blobs VALUES ('insights/b194689c90c62658', 'links', '\x73f5a7d2f9570525018284989ce1f8a0bcf70100000000');
INSERT INTO format_one.blobs VALUES ('insights/b194689c90c62658', 'wording', '\x7b78ed69161c7b5b01060403e9b08a0101555555555555c53fc9c3092705f8373f0103e9ad9a0101555555555555c53f050c74e8522e2d3f0103e58c970101555555555555c53fbd1c13b576d3243f0103e6b5b70101555555555555c53f6905be0dae93233f010403e9b08a8b6ce7fba9f1c03f03e9ad9a89b5f81400e3993f03e58c9789b5f81400e3993f03e6b5b789b5f81400e3993f');
INSERT INTO format_one.blobs VALUES ('insights/f53364bfa2796192', 'links', '\xb50f52a08f8af49a02bacece8feff8bfd9b0010001000100a5cffa878489ddea6a010001000001010001');
INSERT INTO format_one.blobs VALUES ('insights/f53364bfa2796192', 'wording', '\x68ef86e35892104b0210070c4d656e64696e67206e6574730201000000000000c03fa74dfce05ab7823f0107686172626f75720101000000000000b03f0ce9d605e125773f01074d656e64696e670103000000000000c83f53a57aaa7bcf753f02057477696e650101000000000000b03f1b66bbcd5ad4673f01057361696c730101000000000000b03fae4ce80c0d86613f0105626f6174730101000000000000b03fe1255d97ff27563f010577616765730101000000000000b03f4aa16e4f301d533f010a07686172626f75728b6ce7fba9f1c03f074d656e64696e67427dcb9c2e8bbd3f046e6574733c8386fe092ec43f057477696e6589b5f81400e3993f057361696c7389b5f81400e3993f05626f61747389b5f81400e3993f05776167657389b5f81400e3993f046b6e6f7489b5f81400e3993f052d2d616c6c89b5f81400e3993f047265616489b5f81400e3993f');
INSERT INTO format_one.blobs VALUES ('sheets', 'c94421c20530a8d3', '\x1063393434323163323035333061386433076d61792e6373761e323032372d30312d30325431323a32313a34372e3939313738383437375a01000000000000000000');
INSERT INTO format_one.blobs VALUES ('sheets/c94421c20530a8d3', '0', '\x01033030370000114d79206e657420686173206120686f6c6500');
INSERT INTO format_one.blobs VALUES ('sheets/c94421c20530a8d3', 'file', '\x69642c746578740a3030372c4d79206e657420686173206120686f6c650a');
INSERT INTO format_one.blobs VALUES ('sheets/c94421c20530a8d3', 'types', '\xff');
INSERT INTO format_one.blobs VALUES ('insights/b194689c90c62658', 'glossary', '\xb421935b37f1c1610403e9ad9a0103e9ad9a0003e6b5b70103e6b5b70003e9b08a0103e9b08a0003e58c970103e58c9700');
INSERT INTO format_one.blobs VALUES ('insights/f53364bfa2796192', 'glossary', '\xb85fd2bfc15615ec0704626f61740105626f61747300076d656e64696e6701074d656e64696e6700047361696c01057361696c73000477616765010577616765730007686172626f75720107686172626f757200057477696e6501057477696e65000b6d656e64696e67206e6574010c4d656e64696e67206e65747300');
INSERT INTO format_one.contents VALUES (1, 3219654345575423254, '\x28b52ffd2017b9000003e9b08a0000010000010768657272696e670000000000', '\x28b52ffd202001010013e58c97e381aee6b5b7e381aee9ad9ae380820a000100001200000000000000');
INSERT INTO format_one.contents VALUES (1025, 4982393221927519582, '\x28b52ffd20d6f503002247191c608b1b3349b7894c4a7fef238c88b2c6d576f6853d840d03d04f3205e9cfad3bb77df82f74fcb997d6ee695e10068820692a2053514daa646626cf83cb2efe75b81819b8617b8c87943ff7628c251a4631c514e2c0acd544ff5021c9e694b1019db88a40090060e02b23109539a002a9eb805e70910c550f0bbe', '\x28b52ffd2061bd02007245131890a70ea03e4bd8b50d0b863dfb36e219eb2c461ba2e44e01985a4c6a21a985a0020264905820e2188946f088c5bfc979bf1527f6bc6386f6bc6b5fe52b791bd63d867813f7c1b4c750e3022102002a82c305ce');
INSERT INTO format_one.contents VALUES (1026, 4982393221927519582, '\x28b52ffd2012910000044e6574730002656e000000000000000000', '\x28b52ffd2064ad0200f284111890b56d0020a300376441e33a16fbada57a9d3afae5a452a6983f1c8e53c42c053e318ff7ff2fffef4a6a8cd0b504e718c4cb14595685369bda3481131db042bc006dbd012304002da2556e70696c075365');
INSERT INTO format_one.contents VALUES (2049, -6340206288165655184, '\x28b52ffd20ca4d030014050542756f797300000100000000041c687474703a2f2f3132372e302e302e313a383030312f312e68746d6c32333404000000000101000101010202030304313233340300493221515c2ce50300010103010900608b2e658181c1c02be3e0628011c0dc815a9501', '\x28b52ffd2034a1010017416c6c207468652062756f79732e20312032203320340a00010000160000000000041e01030002010302020103020201030200');
INSERT INTO format_one.contents VALUES (2050, -6340206288165655184, '\x28b52ffd2033250100d00642756f79203100000100030097f0f0710228ed9a00010103010300600b979206e005', '\x28b52ffd202c6101001f42756f79206e756d6265722031206d61726b732061206368616e6e656c2e0a000100001e00000000000000');
INSERT INTO format_one.contents VALUES (2051, -6340206288165655184, '\x28b52ffd2033250100d00642756f792032000001000300ae7d440e9b38db8200010103010300600b979206e005', '\x28b52ffd202c6101001f42756f79206e756d6265722032206d61726b732061206368616e6e656c2e0a000100001e00000000000000');
INSERT INTO format_one.counters VALUES ('fruitless search', 'lobster', 1);
INSERT INTO format_one.counters VALUES ('search', 'lobster', 1);
INSERT INTO format_one.crawls OVERRIDING SYSTEM VALUE VALUES (1, 3219654345575423254, '{"name":"fish","source":"-","options":{"include":[],"exclude":[],"base_url":null,"max_pages":null,"max_depth":null,"concurrency":null,"delay":null,"timeout":null,"strategy":"bfs","topic":null,"rules":null,"from_hits":null,"search_api":null,"follow_external":false,"render":false,"allow_hosts":[],"ca_cert":null,"root_selector":null,"ignore_selectors":[]},"needs_credentials":false}', '{"root":"local://fish/","start":null,"is_archive":false,"hosts":[],"since_relevant":null,"incomplete":null,"warnings":[]}', false);
INSERT INTO format_one.crawls OVERRIDING SYSTEM VALUE VALUES (2, 4982393221927519582, '{"name":"harbour","source":"-","options":{"include":[],"exclude":["old/*"],"base_url":null,"max_pages":null,"max_depth":null,"concurrency":null,"delay":null,"timeout":null,"strategy":"bfs","topic":null,"rules":null,"from_hits":null,"search_api":null,"follow_external":false,"render":false,"allow_hosts":[],"ca_cert":null,"root_selector":null,"ignore_selectors":[]},"needs_credentials":false}', '{"root":"http://127.0.0.1:8000/","start":"http://127.0.0.1:8000/","is_archive":false,"hosts":[],"since_relevant":null,"incomplete":null,"warnings":[]}', false);
INSERT INTO format_one.crawls OVERRIDING SYSTEM VALUE VALUES (3, -6340206288165655184, '{"name":"buoys","source":"http://127.0.0.1:8001/","options":{"include":[],"exclude":[],"base_url":null,"max_pages":null,"max_depth":null,"concurrency":null,"delay":1.0,"timeout":null,"strategy":"bfs","topic":null,"rules":null,"from_hits":null,"search_api":null,"follow_external":false,"render":false,"allow_hosts":[],"ca_cert":null,"root_selector":null,"ignore_selectors":[]},"needs_credentials":false}', '{"root":"http://127.0.0.1:8001/","start":"http://127.0.0.1:8001/","is_archive":false,"hosts":[],"since_relevant":null,"incomplete":null,"warnings":[]}', true);
INSERT INTO format_one.entries VALUES (3219654345575423254, 1307635883708173882, 0, 1, 'local://fish/herring', 'indexed', '', '\xb9ecfeeeb6d5c2dc26fdbdc4c7e599ddf19f01e8eaaef2c5c7a5b7d101130000', NULL);
INSERT INTO format_one.entries VALUES (4982393221927519582, -2299279851496909171, 0, 1025, 'http://127.0.0.1:8000/', 'indexed', '', '\xa7aaf1d0808f928e75e6d891eaa5d2a9f4d20184a6bfc791aef1eb7c390000', NULL);
INSERT INTO format_one.entries VALUES (4982393221927519582, 4746947130757379769, 1, 1026, 'http://127.0.0.1:8000/nets.html', 'indexed', '', '\xa7aaf1d0808f928e75e3d0dd82beb39b891ab9b788c8a6e8b9c530280000', NULL);
INSERT INTO format_one.hosts VALUES (4382732613228622411, 1, NULL, 1, '2027-01-04 15:28:52.752133+00', NULL, NULL, NULL);
INSERT INTO format_one.pages VALUES (1, 4746947130757379769, 0.4805194805194805, 1, 1, 1026, 'harbour', 'nets.html', 'http://127.0.0.1:8000/nets.html', 'http://127.0.0.1:8000/nets.html', 'Nets');
INSERT INTO format_one.pages VALUES (2, 1307635883708173882, 0.25974025974025977, 0, 0, 1, 'fish', 'herring', 'local://fish/herring', NULL, '鰊');
INSERT INTO format_one.pages VALUES (3, -2299279851496909171, 0.25974025974025977, 0, 0, 1025, 'harbour', '/', 'http://127.0.0.1:8000/', 'http://127.0.0.1:8000/', 'Harbour');
INSERT INTO format_one.queues VALUES (1, 4382732613228622411, 0);
INSERT INTO format_one.shifts OVERRIDING SYSTEM VALUE VALUES (1, 1, '2027-01-04 15:29:26.245916+00', 2);
INSERT INTO format_one.sites VALUES (3219654345575423254, 1, '{"name":"fish","source":"-","options":{"include":[],"exclude":[],"base_url":null,"max_pages":null,"max_depth":null,"concurrency":null,"delay":null,"timeout":null,"strategy":"bfs","topic":null,"rules":null,"from_hits":null,"search_api":null,"follow_external":false,"render":false,"allow_hosts":[],"ca_cert":null,"root_selector":null,"ignore_selectors":[]},"needs_credentials":false}', '{"root":"local://fish/","start":null,"is_archive":false,"hosts":[],"since_relevant":null,"incomplete":null,"warnings":[]}', '\x00', 1, 1798892505);
INSERT INTO format_one.sites VALUES (4982393221927519582, 2, '{"name":"harbour","source":"http://127.0.0.1:8000/","options":{"include":[],"exclude":["old/*"],"base_url":null,"max_pages":null,"max_depth":null,"concurrency":null,"delay":null,"timeout":null,"strategy":"bfs","topic":null,"rules":null,"from_hits":null,"search_api":null,"follow_external":false,"render":false,"allow_hosts":[],"ca_cert":null,"root_selector":null,"ignore_selectors":[]},"needs_credentials":false}', '{"root":"http://127.0.0.1:8000/","start":"http://127.0.0.1:8000/","is_archive":false,"hosts":[],"since_relevant":null,"incomplete":null,"warnings":[]}', '\x00', 2, 1798892505);
INSERT INTO format_one.state VALUES ('a9163b25-55a8-423a-b2ca-1c81da402cb9', 1, 0, 'format_one');
INSERT INTO format_one.trawline_migrations VALUES (1, '2027-01-04 15:28:50.354576+00');
INSERT INTO format_one.trawline_migrations VALUES (2, '2027-01-04 15:28:50.354576+00');
INSERT INTO format_one.trawline_migrations VALUES (3, '2027-01-04 15:28:50.354576+00');
INSERT INTO format_one.visits OVERRIDING SYSTEM VALUE VALUES (1, 1307635883708173882, -1005933693126205687, 1, 0, 0, 1, 2, 'local://fish/herring', NULL, '\x', 'indexed', '', '\xb9ecfeeeb6d5c2dc26fdbdc4c7e599ddf19f01e8eaaef2c5c7a5b7d101130000');
INSERT INTO format_one.visits OVERRIDING SYSTEM VALUE VALUES (2, -7815414229037779284, 5015981361512006974, 4, 1, -1, NULL, 3, 'http://127.0.0.1:8000/gone.html', 'http://127.0.0.1:8000/', '\x000084a6bfc791aef1eb7c84a6bfc791aef1eb7c0084a6bfc791aef1eb7c000000000000', 'not_found', 'HTTP 404 Not Found', NULL);
INSERT INTO format_one.visits OVERRIDING SYSTEM VALUE VALUES (2, -4921391900286128076, 5015981361512006974, 5, 1, -1, NULL, 3, 'http://127.0.0.1:8000/private/a.html', 'http://127.0.0.1:8000/', '\x000084a6bfc791aef1eb7c84a6bfc791aef1eb7c0084a6bfc791aef1eb7c000000000000', 'robots', 'Disallow: /private/ (line 2 of robots.txt)', NULL);
INSERT INTO format_one.visits OVERRIDING SYSTEM VALUE VALUES (2, -5413118292030857646, 5015981361512006974, 6, 1, -1, NULL, 3, 'http://127.0.0.1:8000/old/a.html', 'http://127.0.0.1:8000/', '\x', 'excluded', '--exclude old/*', NULL);
INSERT INTO format_one.visits OVERRIDING SYSTEM VALUE VALUES (2, -2299279851496909171, 5015981361512006974, 2, 0, 0, 1025, 2, 'http://127.0.0.1:8000/', NULL, '\x', 'indexed', '', '\xa7aaf1d0808f928e75e6d891eaa5d2a9f4d20184a6bfc791aef1eb7c390000');
INSERT INTO format_one.visits OVERRIDING SYSTEM VALUE VALUES (2, 4746947130757379769, 5015981361512006974, 3, 1, -1, 1026, 2, 'http://127.0.0.1:8000/nets.html', 'http://127.0.0.1:8000/', '\x000084a6bfc791aef1eb7c84a6bfc791aef1eb7c0084a6bfc791aef1eb7c000000000000', 'indexed', '', '\xa7aaf1d0808f928e75e3d0dd82beb39b891ab9b788c8a6e8b9c530280000');
INSERT INTO format_one.visits OVERRIDING SYSTEM VALUE VALUES (3, -1418409187877672753, 4382732613228622411, 10, 1, -1, NULL, 0, 'http://127.0.0.1:8001/3.html', 'http://127.0.0.1:8001/', '\x0000e7c892f3c3c7c8f0ae01e7c892f3c3c7c8f0ae0100e7c892f3c3c7c8f0ae01000000000000', NULL, NULL, NULL);
INSERT INTO format_one.visits OVERRIDING SYSTEM VALUE VALUES (3, 1022733515176469851, 4382732613228622411, 11, 1, -1, NULL, 0, 'http://127.0.0.1:8001/4.html', 'http://127.0.0.1:8001/', '\x0000e7c892f3c3c7c8f0ae01e7c892f3c3c7c8f0ae0100e7c892f3c3c7c8f0ae01000000000000', NULL, NULL, NULL);
INSERT INTO format_one.visits OVERRIDING SYSTEM VALUE VALUES (3, 4054456145406582773, 4382732613228622411, 7, 0, 0, 2049, 2, 'http://127.0.0.1:8001/', NULL, '\x', 'indexed', '', '\x83a4b8efc682c39a2997c5baaf83e1ffc619e7c892f3c3c7c8f0ae01170000');
INSERT INTO format_one.visits OVERRIDING SYSTEM VALUE VALUES (3, 639014691705016715, 4382732613228622411, 8, 1, -1, 2050, 2, 'http://127.0.0.1:8001/1.html', 'http://127.0.0.1:8001/', '\x0000e7c892f3c3c7c8f0ae01e7c892f3c3c7c8f0ae0100e7c892f3c3c7c8f0ae01000000000000', 'indexed', '', '\x83a4b8efc682c39a29e9c5c79eedaff7aa2deee9e8bb9aadb68de1011f00011d4d6f6e2c203034204a616e20323032372031353a32383a353120474d54');
INSERT INTO format_one.visits OVERRIDING SYSTEM VALUE VALUES (3, 147761691113384380, 4382732613228622411, 9, 1, -1, 2051, 2, 'http://127.0.0.1:8001/2.html', 'http://127.0.0.1:8001/', '\x0000e7c892f3c3c7c8f0ae01e7c892f3c3c7c8f0ae0100e7c892f3c3c7c8f0ae01000000000000', 'indexed', '', '\x83a4b8efc682c39a298386e7ffc69ffa8c9d01c6cdeebd80beeea0371f00011d4d6f6e2c203034204a616e20323032372031353a32383a353120474d54');
SELECT pg_catalog.setval('format_one.assignments_id_seq', 1, true);
SELECT pg_catalog.setval('format_one.content_ids', 2049, true);
SELECT pg_catalog.setval('format_one.crawls_id_seq', 3, true);
SELECT pg_catalog.setval('format_one.job_ids', 1, false);
SELECT pg_catalog.setval('format_one.outbox_id_seq', 1, false);
SELECT pg_catalog.setval('format_one.shifts_id_seq', 1, true);
SELECT pg_catalog.setval('format_one.visits_arrival_seq', 11, true);
ALTER TABLE ONLY format_one.assignments
    ADD CONSTRAINT assignments_crawl_key UNIQUE (crawl);
ALTER TABLE ONLY format_one.assignments
    ADD CONSTRAINT assignments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_one.blobs
    ADD CONSTRAINT blobs_pkey PRIMARY KEY (kind, name);
ALTER TABLE ONLY format_one.contents
    ADD CONSTRAINT contents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_one.counters
    ADD CONSTRAINT counters_pkey PRIMARY KEY (kind, name);
ALTER TABLE ONLY format_one.crawls
    ADD CONSTRAINT crawls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_one.embedded_sites
    ADD CONSTRAINT embedded_sites_pkey PRIMARY KEY (site);
ALTER TABLE ONLY format_one.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (site, key);
ALTER TABLE ONLY format_one.hosts
    ADD CONSTRAINT hosts_pkey PRIMARY KEY (host);
ALTER TABLE ONLY format_one.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_one.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_one.pages
    ADD CONSTRAINT pages_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY format_one.queues
    ADD CONSTRAINT queues_pkey PRIMARY KEY (assignment, host);
ALTER TABLE ONLY format_one.shifts
    ADD CONSTRAINT shifts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_one.sites
    ADD CONSTRAINT sites_pkey PRIMARY KEY (site);
ALTER TABLE ONLY format_one.trawline_migrations
    ADD CONSTRAINT trawline_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY format_one.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (model, text);
ALTER TABLE ONLY format_one.visits
    ADD CONSTRAINT visits_pkey PRIMARY KEY (crawl, key);
CREATE INDEX contents_by_site ON format_one.contents USING btree (site);
CREATE INDEX crawls_by_site ON format_one.crawls USING btree (site);
CREATE INDEX hosts_by_shift ON format_one.hosts USING btree (shift) WHERE (shift IS NOT NULL);
CREATE INDEX pages_by_url ON format_one.pages USING btree (key);
CREATE INDEX queues_by_priority ON format_one.queues USING btree (assignment, priority DESC);
CREATE INDEX shifts_by_assignment ON format_one.shifts USING btree (assignment);
CREATE UNIQUE INDEX state_alone ON format_one.state USING btree ((true));
CREATE INDEX visits_queued ON format_one.visits USING btree (crawl, host, priority DESC, arrival) WHERE (state = 0);
ALTER TABLE ONLY format_one.assignments
    ADD CONSTRAINT assignments_crawl_fkey FOREIGN KEY (crawl) REFERENCES format_one.crawls(id) ON DELETE CASCADE;
ALTER TABLE ONLY format_one.queues
    ADD CONSTRAINT queues_assignment_fkey FOREIGN KEY (assignment) REFERENCES format_one.assignments(id) ON DELETE CASCADE;
