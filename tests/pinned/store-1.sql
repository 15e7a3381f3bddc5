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
    due REAL,                   -- when the next state will be published; NULL if this is the last
    monitors TEXT CHECK (monitors IN ('paused', 'left running', 'not paused')),
    monitors_note TEXT          -- why they were not paused
);
INSERT INTO node VALUES('pinned','0123456789abcdef','n1','hpc','MPICH Version: 4.0.2',2,'/store/pinned/0123456789abcdef/n1-00000000.db',1798208784.6757717132,NULL,NULL,NULL);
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
    probe_s REAL,
    timed_probe_s REAL,
    untimed_probe_s REAL,
    -- The call that the process was last seen inside, if any.
    in_call TEXT,
    peer INTEGER,
    tag INTEGER,
    site TEXT,
    waiting_s REAL
);
INSERT INTO process VALUES(1,7255913542458971718,0,7234,'steps','./steps barriers 7 ring 3 hang 5','killed',1798208781.6470966339,2.9974684549999999205,2.9821525846018688277,18440192,3.9073295955103849387e-07,3.0056381503926039519e-08,9.8590554125335633254e-09,'MPI_Recv',1,5,'hang (steps.c:35)',2.7414379884031054857);
INSERT INTO process VALUES(2,2232630472159818356,1,7232,'steps','./steps barriers 7 ring 3 hang 5','killed',1798208781.642049551,3.0211051439999998535,2.9844818835588213801,18452480,3.276043351037482986e-07,2.5200333469519098621e-08,6.5748334533811239087e-09,'MPI_Recv',0,5,'hang (steps.c:35)',2.7639269943320754485);
CREATE TABLE launcher (run_key TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO launcher VALUES('1d4f58f51143b4d4');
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
INSERT INTO site VALUES(1,'/src/steps','3f08fd60c5ba15967117aafc592d1cc171a6fb42',5501,'main','/src/steps.c',41,'main (steps.c:41)');
INSERT INTO site VALUES(2,'/src/steps','3f08fd60c5ba15967117aafc592d1cc171a6fb42',5518,'main','/src/steps.c',42,'main (steps.c:42)');
INSERT INTO site VALUES(3,'/src/steps','3f08fd60c5ba15967117aafc592d1cc171a6fb42',5535,'main','/src/steps.c',43,'main (steps.c:43)');
INSERT INTO site VALUES(4,'/src/steps','3f08fd60c5ba15967117aafc592d1cc171a6fb42',5689,'main','/src/steps.c',52,'main (steps.c:52)');
INSERT INTO site VALUES(5,'/src/steps','3f08fd60c5ba15967117aafc592d1cc171a6fb42',5219,'ring','/src/steps.c',19,'ring (steps.c:19)');
INSERT INTO site VALUES(6,'/src/steps','3f08fd60c5ba15967117aafc592d1cc171a6fb42',5453,'hang','/src/steps.c',35,'hang (steps.c:35)');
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
    recurse INTEGER NOT NULL DEFAULT 0,    -- of the calls: those made while the path was open
    untimed INTEGER NOT NULL DEFAULT 0,    -- of the calls: those that throttling only counted
    estimated_s REAL NOT NULL DEFAULT 0,   -- of incl_s: what stands for those
    estimated INTEGER NOT NULL DEFAULT 0,  -- 1 if it has untimed calls, or a child has
    PRIMARY KEY (process, id)
) WITHOUT ROWID;
INSERT INTO path VALUES(1,1,NULL,0,1,NULL,1,1,14,2.9974684549999999205,0.015315870398131092855,NULL,2.9974684549999999205,0,0,0,0.0,0);
INSERT INTO path VALUES(1,2,1,0,2,1,1,1,0,0.21877635337436843188,0.21877635337436843188,0.21877635337436843188,0.21877635337436843188,0,0,0,0.0,0);
INSERT INTO path VALUES(1,3,1,0,3,2,1,1,0,6.0112763007852079038e-08,6.0112763007852079038e-08,6.0112763007852079038e-08,6.0112763007852079038e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(1,4,1,0,4,3,1,1,0,4.0075175338568054901e-08,4.0075175338568054901e-08,4.0075175338568054901e-08,4.0075175338568054901e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(1,5,1,0,5,4,1,7,0,8.6259770264464748429e-06,8.6259770264464748429e-06,1.02232590149408305e-08,8.5057515004307702351e-06,0,0,0,0.0,0);
INSERT INTO path VALUES(1,6,1,0,6,5,1,3,0,0.021929516659430155905,0.021929516659430155905,2.1810709712835364964e-05,0.014010301335951059684,600,0,0,0.0,0);
INSERT INTO path VALUES(1,7,1,0,7,6,1,1,0,2.7414379884031054857,2.7414379884031054857,NULL,2.7414379884031054857,0,0,0,0.0,0);
INSERT INTO path VALUES(2,1,NULL,0,1,NULL,1,1,14,3.0211051439999998535,0.036623260441178029367,NULL,3.0211051439999998535,0,0,0,0.0,0);
INSERT INTO path VALUES(2,2,1,0,2,1,1,1,0,0.21128781571762572655,0.21128781571762572655,0.21128781571762572655,0.21128781571762572655,0,0,0,0.0,0);
INSERT INTO path VALUES(2,3,1,0,3,2,1,1,0,9.3195229171657650909e-07,9.3195229171657650909e-07,9.3195229171657650909e-07,9.3195229171657650909e-07,0,0,0,0.0,0);
INSERT INTO path VALUES(2,4,1,0,4,3,1,1,0,4.7108777536529009926e-07,4.7108777536529009926e-07,4.7108777536529009926e-07,4.7108777536529009926e-07,0,0,0,0.0,0);
INSERT INTO path VALUES(2,5,1,0,5,4,1,7,0,7.9042149392670929325e-06,7.9042149392670929325e-06,2.0037587667447233196e-08,7.7643607559555232397e-06,0,0,0,0.0,0);
INSERT INTO path VALUES(2,6,1,0,6,5,1,3,0,0.0092577662541139717905,0.0092577662541139717905,1.6461082733988182281e-05,0.0091226225396256934579,600,0,0,0.0,0);
INSERT INTO path VALUES(2,7,1,0,7,6,1,1,0,2.7639269943320754485,2.7639269943320754485,NULL,2.7639269943320754485,0,0,0,0.0,0);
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
    PRIMARY KEY (process, kind, description)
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
    incl_max_s REAL NOT NULL,
    estimated INTEGER NOT NULL,
    idle_rank INTEGER  -- one of the node's that never entered the region
);
INSERT INTO total VALUES(1,2,2,0,0.051939130839309122222,0.015315870398131092855,0,0.036623260441178029367,1,6.0185735989999997741,2.9974684549999999205,3.0211051439999998535,0,NULL);
INSERT INTO total VALUES(2,2,2,0,0.43006416909199418618,0.21128781571762572655,1,0.21877635337436843188,0,0.43006416909199418618,0.21128781571762572655,0.21877635337436843188,0,NULL);
INSERT INTO total VALUES(3,2,2,0,9.9206505472442860129e-07,6.0112763007852079038e-08,0,9.3195229171657650909e-07,1,9.9206505472442860129e-07,6.0112763007852079038e-08,9.3195229171657650909e-07,0,NULL);
INSERT INTO total VALUES(4,2,2,0,5.1116295070385816077e-07,4.0075175338568054901e-08,0,4.7108777536529009926e-07,1,5.1116295070385816077e-07,4.0075175338568054901e-08,4.7108777536529009926e-07,0,NULL);
INSERT INTO total VALUES(5,2,14,0,1.6530191965713567775e-05,7.9042149392670929325e-06,1,8.6259770264464748429e-06,0,1.6530191965713567775e-05,7.9042149392670929325e-06,8.6259770264464748429e-06,0,NULL);
INSERT INTO total VALUES(6,2,6,1200,0.031187282913544125961,0.0092577662541139717905,1,0.021929516659430155905,0,0.031187282913544125961,0.0092577662541139717905,0.021929516659430155905,0,NULL);
INSERT INTO total VALUES(7,2,2,0,5.5053649827351804901,2.7414379884031054857,0,2.7639269943320754485,1,5.5053649827351804901,2.7414379884031054857,2.7639269943320754485,0,NULL);
CREATE VIEW nodes AS
SELECT job, run_key, name AS node, user, mpi_library, world_size, updated, due,
       monitors, monitors_note
FROM node;
CREATE VIEW launchers AS SELECT run_key FROM launcher;
CREATE VIEW ranks AS
SELECT rank, node.name AS node, pid, program, command, state, start, elapsed_s, mpi_s,
       max_rss_bytes, in_call, peer, tag, site, waiting_s, probe_s, timed_probe_s, untimed_probe_s
FROM process, node;
CREATE VIEW losses AS
SELECT rank, kind, count, description FROM loss JOIN process ON process.id = loss.process;
CREATE VIEW rollup AS
SELECT node.name AS node, region.name, "group", ranks, calls, bytes,
       excl_sum_s, excl_min_s, excl_min_rank, excl_max_s, excl_max_rank,
       incl_sum_s, incl_min_s, incl_max_s, estimated, idle_rank
FROM total JOIN region ON region.id = total.region, node;
CREATE VIEW paths AS
SELECT rank, thread, path.id AS path, parent, region.name, "group", site.label AS site,
       site.function, site.file, site.line, site.object, outermost,
       calls, subrs, incl_s, excl_s, min_s, max_s, bytes, recurse, untimed, estimated_s, estimated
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
