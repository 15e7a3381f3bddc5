-- Two ranks of 'steps barriers 7 ring 3 hang 5', killed while they hung.
PRAGMA application_id = 1886545508;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE node (
    job TEXT NOT NULL,
    run_key TEXT NOT NULL,      -- also the name of the run's directory
    name TEXT NOT NULL,
    user TEXT NOT NULL,
    mpi_library TEXT,           -- NULL in a run without MPI
    world_size INTEGER NOT NULL,
    destination TEXT NOT NULL,  -- where this file is published
    updated REAL NOT NULL,
    due REAL                    -- when the next state will be published; NULL if this is the last
);
INSERT INTO node VALUES('pinned','0123456789abcdef','n1','hpc','MPICH Version: 4.0.2',2,'/store/pinned/0123456789abcdef/n1-00000000.db',1798206342.5034575462,NULL);
CREATE TABLE process (
    id INTEGER PRIMARY KEY,
    token INTEGER NOT NULL UNIQUE,  -- tells processes apart where pids would not
    rank INTEGER NOT NULL,
    pid INTEGER NOT NULL,
    program TEXT NOT NULL,
    command TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('running', 'exited', 'killed', 'ended', 'lost')),
    start REAL NOT NULL,
    elapsed_s REAL,
    mpi_s REAL,
    max_rss_bytes INTEGER,
    -- The call that the process was last seen inside, if any.
    in_call TEXT,
    peer INTEGER,
    tag INTEGER,
    site TEXT,
    waiting_s REAL
);
INSERT INTO process VALUES(1,352462412960555896,0,10408,'steps','./steps barriers 7 ring 3 hang 5','killed',1798206339.4919404983,3.0070480200000000436,2.9974040398591821343,18354176,'MPI_Recv',1,5,'hang (steps.c:35)',2.8361239402140681065);
INSERT INTO process VALUES(2,5317803004381925486,1,10409,'steps','./steps barriers 7 ring 3 hang 5','killed',1798206339.4967932701,3.0063225189999998043,2.9997654286148796032,18374656,'MPI_Recv',0,5,'hang (steps.c:35)',2.8405518364714623658);
CREATE TABLE launcher (run_key TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO launcher VALUES('3423bfc1d17f79c7');
CREATE TABLE region (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    "group" TEXT NOT NULL,
    UNIQUE (name, "group")
);
INSERT INTO region VALUES(1,'steps','program');
INSERT INTO region VALUES(2,'MPI_Init','mpi');
INSERT INTO region VALUES(3,'MPI_Comm_rank','mpi');
INSERT INTO region VALUES(4,'MPI_Comm_size','mpi');
INSERT INTO region VALUES(5,'MPI_Barrier','mpi');
INSERT INTO region VALUES(6,'MPI_Sendrecv','mpi');
INSERT INTO region VALUES(7,'MPI_Recv','mpi');
CREATE TABLE site (
    id INTEGER PRIMARY KEY,
    object TEXT NOT NULL,
    build_id TEXT NOT NULL,
    address INTEGER NOT NULL,  -- the return address, as the object's own symbols number it
    function TEXT,
    file TEXT,
    line INTEGER,
    label TEXT NOT NULL,
    UNIQUE (object, build_id, address)
);
INSERT INTO site VALUES(1,'/src/steps','15632105fc8c49c661eba569d033d92abbc75dc7',5501,'main','/src/steps.c',41,'main (steps.c:41)');
INSERT INTO site VALUES(2,'/src/steps','15632105fc8c49c661eba569d033d92abbc75dc7',5518,'main','/src/steps.c',42,'main (steps.c:42)');
INSERT INTO site VALUES(3,'/src/steps','15632105fc8c49c661eba569d033d92abbc75dc7',5535,'main','/src/steps.c',43,'main (steps.c:43)');
INSERT INTO site VALUES(4,'/src/steps','15632105fc8c49c661eba569d033d92abbc75dc7',5689,'main','/src/steps.c',52,'main (steps.c:52)');
INSERT INTO site VALUES(5,'/src/steps','15632105fc8c49c661eba569d033d92abbc75dc7',5219,'ring','/src/steps.c',19,'ring (steps.c:19)');
INSERT INTO site VALUES(6,'/src/steps','15632105fc8c49c661eba569d033d92abbc75dc7',5453,'hang','/src/steps.c',35,'hang (steps.c:35)');
CREATE TABLE path (
    process INTEGER NOT NULL REFERENCES process,
    id INTEGER NOT NULL,
    parent INTEGER,              -- NULL for a thread's own row
    thread INTEGER NOT NULL,
    region INTEGER NOT NULL REFERENCES region,
    site INTEGER REFERENCES site,
    outermost INTEGER NOT NULL,  -- 0 beneath a path of the same region
    calls INTEGER NOT NULL,
    subrs INTEGER NOT NULL,
    incl_s REAL NOT NULL,
    excl_s REAL NOT NULL,
    min_s REAL,
    max_s REAL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (process, id)
) WITHOUT ROWID;
INSERT INTO path VALUES(1,1,NULL,0,1,NULL,1,1,14,3.0070480200000000436,0.0096439801408183534192,NULL,3.0070480200000000436,0);
INSERT INTO path VALUES(1,2,1,0,2,1,1,1,0,0.15762979136282678771,0.15762979136282678771,0.15762979136282678771,0.15762979136282678771,0);
INSERT INTO path VALUES(1,3,1,0,3,2,1,1,0,3.00563815529170342e-07,3.00563815529170342e-07,3.00563815529170342e-07,3.00563815529170342e-07,0);
INSERT INTO path VALUES(1,4,1,0,4,3,1,1,0,5.0298434435493814824e-08,5.0298434435493814824e-08,5.0298434435493814824e-08,5.0298434435493814824e-08,0);
INSERT INTO path VALUES(1,5,1,0,5,4,1,7,0,7.0834917178180800351e-06,7.0834917178180800351e-06,1.022325903160443357e-08,6.9530429325748072028e-06,0);
INSERT INTO path VALUES(1,6,1,0,6,5,1,3,0,0.0036428739283193099091,0.0036428739283193099091,9.3385381950093854994e-05,0.0022297128323806288466,600);
INSERT INTO path VALUES(1,7,1,0,7,6,1,1,0,2.8361239402140681065,2.8361239402140681065,NULL,2.8361239402140681065,0);
INSERT INTO path VALUES(2,1,NULL,0,1,NULL,1,1,14,3.0063225189999998043,0.006557090385120201148,NULL,3.0063225189999998043,0);
INSERT INTO path VALUES(2,2,1,0,2,1,1,1,0,0.15644687236961210552,0.15644687236961210552,0.15644687236961210552,0.15644687236961210552,0);
INSERT INTO path VALUES(2,3,1,0,3,2,1,1,0,1.3003985487932329064e-07,1.3003985487932329064e-07,1.3003985487932329064e-07,1.3003985487932329064e-07,0);
INSERT INTO path VALUES(2,4,1,0,4,3,1,1,0,4.0075175403061891275e-08,4.0075175403061891275e-08,4.0075175403061891275e-08,4.0075175403061891275e-08,0);
INSERT INTO path VALUES(2,5,1,0,5,4,1,7,0,4.5284948205459933964e-06,4.5284948205459933964e-06,9.8143286701376069042e-09,4.4082692943368078281e-06,0);
INSERT INTO path VALUES(2,6,1,0,6,5,1,3,0,0.0027620211639544285132,0.0027620211639544285132,2.819288589605404194e-05,0.0026549501096061172561,600);
INSERT INTO path VALUES(2,7,1,0,7,6,1,1,0,2.8405518364714623658,2.8405518364714623658,NULL,2.8405518364714623658,0);
CREATE TABLE size (
    process INTEGER NOT NULL REFERENCES process,
    path INTEGER NOT NULL,
    bucket INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    PRIMARY KEY (process, path, bucket)
) WITHOUT ROWID;
INSERT INTO size VALUES(1,6,7,6);
INSERT INTO size VALUES(2,6,7,6);
CREATE TABLE peer (
    process INTEGER NOT NULL REFERENCES process,
    received INTEGER NOT NULL,
    peer INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    min_bytes INTEGER NOT NULL,
    max_bytes INTEGER NOT NULL,
    PRIMARY KEY (process, received, peer)
) WITHOUT ROWID;
INSERT INTO peer VALUES(1,0,1,3,300,100,100);
INSERT INTO peer VALUES(1,1,1,3,300,100,100);
INSERT INTO peer VALUES(2,0,0,3,300,100,100);
INSERT INTO peer VALUES(2,1,0,3,300,100,100);
CREATE TABLE loss (
    process INTEGER NOT NULL REFERENCES process,
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    description TEXT NOT NULL,
    PRIMARY KEY (process, kind)
) WITHOUT ROWID;
CREATE TABLE total (
    region INTEGER PRIMARY KEY REFERENCES region,
    ranks INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    excl_sum_s REAL NOT NULL,
    excl_min_s REAL NOT NULL,
    excl_min_rank INTEGER NOT NULL,
    excl_max_s REAL NOT NULL,
    excl_max_rank INTEGER NOT NULL,
    incl_sum_s REAL NOT NULL,
    incl_min_s REAL NOT NULL,
    incl_max_s REAL NOT NULL
);
INSERT INTO total VALUES(1,2,2,0,0.016201070525938554567,0.006557090385120201148,1,0.0096439801408183534192,0,6.0133705390000002921,3.0063225189999998043,3.0070480200000000436);
INSERT INTO total VALUES(2,2,2,0,0.31407666373243892099,0.15644687236961210552,1,0.15762979136282678771,0,0.31407666373243892099,0.15644687236961210552,0.15762979136282678771);
INSERT INTO total VALUES(3,2,2,0,4.3060367040849363267e-07,1.3003985487932329064e-07,1,3.00563815529170342e-07,0,4.3060367040849363267e-07,1.3003985487932329064e-07,3.00563815529170342e-07);
INSERT INTO total VALUES(4,2,2,0,9.0373609838555706095e-08,4.0075175403061891275e-08,1,5.0298434435493814824e-08,0,9.0373609838555706095e-08,4.0075175403061891275e-08,5.0298434435493814824e-08);
INSERT INTO total VALUES(5,2,14,0,1.1611986538364073431e-05,4.5284948205459933964e-06,1,7.0834917178180800351e-06,0,1.1611986538364073431e-05,4.5284948205459933964e-06,7.0834917178180800351e-06);
INSERT INTO total VALUES(6,2,6,1200,0.0064048950922737379887,0.0027620211639544285132,1,0.0036428739283193099091,0,0.0064048950922737379887,0.0027620211639544285132,0.0036428739283193099091);
INSERT INTO total VALUES(7,2,2,0,5.6766757766855304723,2.8361239402140681065,0,2.8405518364714623658,1,5.6766757766855304723,2.8361239402140681065,2.8405518364714623658);
CREATE VIEW nodes AS
SELECT job, run_key, name AS node, user, mpi_library, world_size, updated, due FROM node;
CREATE VIEW launchers AS SELECT run_key FROM launcher;
CREATE VIEW ranks AS
SELECT rank, node.name AS node, pid, program, command, state, start, elapsed_s, mpi_s,
       max_rss_bytes, in_call, peer, tag, site, waiting_s
FROM process, node;
CREATE VIEW losses AS
SELECT rank, kind, count, description FROM loss JOIN process ON process.id = loss.process;
CREATE VIEW rollup AS
SELECT node.name AS node, region.name, "group", ranks, calls, bytes,
       excl_sum_s, excl_min_s, excl_min_rank, excl_max_s, excl_max_rank,
       incl_sum_s, incl_min_s, incl_max_s
FROM total JOIN region ON region.id = total.region, node;
CREATE VIEW paths AS
SELECT rank, thread, path.id AS path, parent, region.name, "group", site.label AS site,
       site.function, site.file, site.line, site.object, outermost,
       calls, subrs, incl_s, excl_s, min_s, max_s, bytes
FROM path
JOIN process ON process.id = path.process
JOIN region ON region.id = path.region
LEFT JOIN site ON site.id = path.site;
CREATE VIEW sizes AS
SELECT rank, region.name, site.label AS site,
       CASE bucket WHEN 0 THEN 0 ELSE 1 << (bucket - 1) END AS min_bytes,
       CASE WHEN bucket < 41 THEN (1 << bucket) - 1 END AS max_bytes,
       messages
FROM size
JOIN process ON process.id = size.process
JOIN path ON path.process = size.process AND path.id = size.path
JOIN region ON region.id = path.region
LEFT JOIN site ON site.id = path.site;
CREATE VIEW peers AS
SELECT CASE received WHEN 0 THEN 'send' ELSE 'recv' END AS side,
       CASE received WHEN 0 THEN rank ELSE peer.peer END AS src,
       CASE received WHEN 0 THEN peer.peer ELSE rank END AS dst,
       messages, bytes, min_bytes, max_bytes
FROM peer JOIN process ON process.id = peer.process;
COMMIT;
