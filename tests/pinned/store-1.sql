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
INSERT INTO node VALUES('pinned','0123456789abcdef','n1','hpc','MPICH Version: 4.0.2',2,'/store/pinned/0123456789abcdef/n1-00000000.db',1798207763.089817047,NULL);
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
INSERT INTO process VALUES(1,3792598480336026805,0,8569,'steps','./steps barriers 7 ring 3 hang 5','killed',1798207760.085612297,3.0029175260000000591,2.9971811658126665811,18247680,3.4189133950591836616e-07,2.6299333808147566881e-08,8.9261830247770045307e-09,'MPI_Recv',1,5,'hang (steps.c:35)',2.935755830419468193);
INSERT INTO process VALUES(2,220602841436461656,1,8568,'steps','./steps barriers 7 ring 3 hang 5','killed',1798207760.0856516361,3.0038197090000000599,2.997888793220819803,18264064,3.6830568628414595219e-07,2.8331206637241997596e-08,1.0485230061279683613e-08,'MPI_Recv',0,5,'hang (steps.c:35)',2.9366526529220950969);
CREATE TABLE launcher (run_key TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO launcher VALUES('b3c9e9c868812687');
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
INSERT INTO site VALUES(1,'/src/steps','0f8e7257d3175f369e55dd6364bcfdaf330b9ae3',5501,'main','/src/steps.c',41,'main (steps.c:41)');
INSERT INTO site VALUES(2,'/src/steps','0f8e7257d3175f369e55dd6364bcfdaf330b9ae3',5518,'main','/src/steps.c',42,'main (steps.c:42)');
INSERT INTO site VALUES(3,'/src/steps','0f8e7257d3175f369e55dd6364bcfdaf330b9ae3',5535,'main','/src/steps.c',43,'main (steps.c:43)');
INSERT INTO site VALUES(4,'/src/steps','0f8e7257d3175f369e55dd6364bcfdaf330b9ae3',5689,'main','/src/steps.c',52,'main (steps.c:52)');
INSERT INTO site VALUES(5,'/src/steps','0f8e7257d3175f369e55dd6364bcfdaf330b9ae3',5219,'ring','/src/steps.c',19,'ring (steps.c:19)');
INSERT INTO site VALUES(6,'/src/steps','0f8e7257d3175f369e55dd6364bcfdaf330b9ae3',5453,'hang','/src/steps.c',35,'hang (steps.c:35)');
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
INSERT INTO path VALUES(1,1,NULL,0,1,NULL,1,1,14,3.0029175260000000591,0.0057363601873334779668,NULL,3.0029175260000000591,0,0,0,0.0,0);
INSERT INTO path VALUES(1,2,1,0,2,1,1,1,0,0.060972936553263898384,0.060972936553263898384,0.060972936553263898384,0.060972936553263898384,0,0,0,0.0,0);
INSERT INTO path VALUES(1,3,1,0,3,2,1,1,0,5.0298434338614593534e-08,5.0298434338614593534e-08,5.0298434338614593534e-08,5.0298434338614593534e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(1,4,1,0,4,3,1,1,0,5.0298434338614593534e-08,5.0298434338614593534e-08,5.0298434338614593534e-08,5.0298434338614593534e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(1,5,1,0,5,4,1,7,0,4.9795449995228444287e-06,4.9795449995228444287e-06,1.0223259011913534747e-08,4.86913380219417818e-06,0,0,0,0.0,0);
INSERT INTO path VALUES(1,6,1,0,6,5,1,3,0,0.00044731869806627670097,0.00044731869806627670097,6.2517273509653644098e-06,0.00043310223408430975795,600,0,0,0.0,0);
INSERT INTO path VALUES(1,7,1,0,7,6,1,1,0,2.935755830419468193,2.935755830419468193,NULL,2.935755830419468193,0,0,0,0.0,0);
INSERT INTO path VALUES(2,1,NULL,0,1,NULL,1,1,14,3.0038197090000000599,0.0059309157791802569192,NULL,3.0038197090000000599,0,0,0,0.0,0);
INSERT INTO path VALUES(2,2,1,0,2,1,1,1,0,0.0607803853657053611,0.0607803853657053611,0.0607803853657053611,0.0607803853657053611,0,0,0,0.0,0);
INSERT INTO path VALUES(2,3,1,0,3,2,1,1,0,1.3044878545465326575e-07,1.3044878545465326575e-07,1.3044878545465326575e-07,1.3044878545465326575e-07,0,0,0,0.0,0);
INSERT INTO path VALUES(2,4,1,0,4,3,1,1,0,5.0298434516997971984e-08,5.0298434516997971984e-08,5.0298434516997971984e-08,5.0298434516997971984e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(2,5,1,0,5,4,1,7,0,5.3299983373540775646e-06,5.3299983373540775646e-06,1.0223259048170318486e-08,5.1999584822613513111e-06,0,0,0,0.0,0);
INSERT INTO path VALUES(2,6,1,0,6,5,1,3,0,0.0004502441874619167385,0.0004502441874619167385,5.8808275348694943754e-06,0.00034015808937940911161,600,0,0,0.0,0);
INSERT INTO path VALUES(2,7,1,0,7,6,1,1,0,2.9366526529220950969,2.9366526529220950969,NULL,2.9366526529220950969,0,0,0,0.0,0);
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
INSERT INTO total VALUES(1,2,2,0,0.011667275966513734886,0.0057363601873334779668,0,0.0059309157791802569192,1,6.0067372350000001191,3.0029175260000000591,3.0038197090000000599,0,NULL);
INSERT INTO total VALUES(2,2,2,0,0.12175332191896925948,0.0607803853657053611,1,0.060972936553263898384,0,0.12175332191896925948,0.0607803853657053611,0.060972936553263898384,0,NULL);
INSERT INTO total VALUES(3,2,2,0,1.8074721979326784604e-07,5.0298434338614593534e-08,0,1.3044878545465326575e-07,1,1.8074721979326784604e-07,5.0298434338614593534e-08,1.3044878545465326575e-07,0,NULL);
INSERT INTO total VALUES(4,2,2,0,1.005968688556125655e-07,5.0298434338614593534e-08,0,5.0298434516997971984e-08,1,1.005968688556125655e-07,5.0298434338614593534e-08,5.0298434516997971984e-08,0,NULL);
INSERT INTO total VALUES(5,2,14,0,1.0309543336876921993e-05,4.9795449995228444287e-06,0,5.3299983373540775646e-06,1,1.0309543336876921993e-05,4.9795449995228444287e-06,5.3299983373540775646e-06,0,NULL);
INSERT INTO total VALUES(6,2,6,1200,0.00089756288552819349368,0.00044731869806627670097,0,0.0004502441874619167385,1,0.00089756288552819349368,0.00044731869806627670097,0.0004502441874619167385,0,NULL);
INSERT INTO total VALUES(7,2,2,0,5.87240848334156329,2.935755830419468193,0,2.9366526529220950969,1,5.87240848334156329,2.935755830419468193,2.9366526529220950969,0,NULL);
CREATE VIEW nodes AS
SELECT job, run_key, name AS node, user, mpi_library, world_size, updated, due FROM node;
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
