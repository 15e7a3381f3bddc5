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
INSERT INTO node VALUES('pinned','0123456789abcdef','n1','hpc','Open MPI v4.1.4',2,'/store/pinned/0123456789abcdef/n1-00000000.db',1798202675.1975598335,NULL);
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
INSERT INTO process VALUES(1,-5695226119067141520,0,22187,'steps','./steps barriers 7 ring 3 hang 5','killed',1798202672.2664356231,2.9273165799999998348,2.9065523795155336905,11825152,'MPI_Recv',1,5,'hang (steps.c:35)',2.654882061364604695);
INSERT INTO process VALUES(2,5663570178706722534,1,22188,'steps','./steps barriers 7 ring 3 hang 5','killed',1798202672.2700927257,2.9270452559999999841,2.9211121565428053159,11980800,'MPI_Recv',0,5,'hang (steps.c:35)',2.6582663342888639412);
CREATE TABLE launcher (run_key TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO launcher VALUES('5173b14c6aa011d4');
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
INSERT INTO site VALUES(1,'/src/steps','54ad66013dbc7555dec49ae518a4b22d3267dac5',5520,'main','/src/steps.c',41,'main (steps.c:41)');
INSERT INTO site VALUES(2,'/src/steps','54ad66013dbc7555dec49ae518a4b22d3267dac5',5542,'main','/src/steps.c',42,'main (steps.c:42)');
INSERT INTO site VALUES(3,'/src/steps','54ad66013dbc7555dec49ae518a4b22d3267dac5',5564,'main','/src/steps.c',43,'main (steps.c:43)');
INSERT INTO site VALUES(4,'/src/steps','54ad66013dbc7555dec49ae518a4b22d3267dac5',5723,'main','/src/steps.c',52,'main (steps.c:52)');
INSERT INTO site VALUES(5,'/src/steps','54ad66013dbc7555dec49ae518a4b22d3267dac5',5227,'ring','/src/steps.c',19,'ring (steps.c:19)');
INSERT INTO site VALUES(6,'/src/steps','54ad66013dbc7555dec49ae518a4b22d3267dac5',5472,'hang','/src/steps.c',35,'hang (steps.c:35)');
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
INSERT INTO path VALUES(1,1,NULL,0,1,NULL,1,1,14,2.9273165799999998348,0.020764200484466144303,NULL,2.9273165799999998348,0);
INSERT INTO path VALUES(1,2,1,0,2,1,1,1,0,0.24692457540396370307,0.24692457540396370307,0.24692457540396370307,0.24692457540396370307,0);
INSERT INTO path VALUES(1,3,1,0,3,2,1,1,0,8.0150350664745513319e-08,8.0150350664745513319e-08,8.0150350664745513319e-08,8.0150350664745513319e-08,0);
INSERT INTO path VALUES(1,4,1,0,4,3,1,1,0,6.0112762998559134994e-08,6.0112762998559134994e-08,6.0112762998559134994e-08,6.0112762998559134994e-08,0);
INSERT INTO path VALUES(1,5,1,0,5,4,1,7,0,7.2135315598270961989e-07,7.2135315598270961989e-07,2.0037587666186378329e-08,5.8109004231940491859e-07,0);
INSERT INTO path VALUES(1,6,1,0,6,5,1,3,0,0.0047448811306956282032,0.0047448811306956282032,9.9288291537756178002e-06,0.0046997360367533498604,600);
INSERT INTO path VALUES(1,7,1,0,7,6,1,1,0,2.654882061364604695,2.654882061364604695,NULL,2.654882061364604695,0);
INSERT INTO path VALUES(2,1,NULL,0,1,NULL,1,1,14,2.9270452559999999841,0.0059330994571946682469,NULL,2.9270452559999999841,0);
INSERT INTO path VALUES(2,2,1,0,2,1,1,1,0,0.25868241187265483826,0.25868241187265483826,0.25868241187265483826,0.25868241187265483826,0);
INSERT INTO path VALUES(2,3,1,0,3,2,1,1,0,1.6030070160192612453e-07,1.6030070160192612453e-07,1.6030070160192612453e-07,1.6030070160192612453e-07,0);
INSERT INTO path VALUES(2,4,1,0,4,3,1,1,0,1.0018793850120383113e-07,1.0018793850120383113e-07,1.0018793850120383113e-07,1.0018793850120383113e-07,0);
INSERT INTO path VALUES(2,5,1,0,5,4,1,7,0,9.6180420961155669423e-07,9.6180420961155669423e-07,2.0037587700240765567e-08,8.3176435474060653602e-07,0);
INSERT INTO path VALUES(2,6,1,0,6,5,1,3,0,0.0041621880884366727407,0.0041621880884366727407,1.1301199462935792956e-05,0.0041176142701323066239,600);
INSERT INTO path VALUES(2,7,1,0,7,6,1,1,0,2.6582663342888639412,2.6582663342888639412,NULL,2.6582663342888639412,0);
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
INSERT INTO total VALUES(1,2,2,0,0.02669729994166081255,0.0059330994571946682469,1,0.020764200484466144303,0,5.854361835999999819,2.9270452559999999841,2.9273165799999998348);
INSERT INTO total VALUES(2,2,2,0,0.5056069872766185691,0.24692457540396370307,0,0.25868241187265483826,1,0.5056069872766185691,0.24692457540396370307,0.25868241187265483826);
INSERT INTO total VALUES(3,2,2,0,2.4045105226667166432e-07,8.0150350664745513319e-08,0,1.6030070160192612453e-07,1,2.4045105226667166432e-07,8.0150350664745513319e-08,1.6030070160192612453e-07);
INSERT INTO total VALUES(4,2,2,0,1.6030070149976296612e-07,6.0112762998559134994e-08,0,1.0018793850120383113e-07,1,1.6030070149976296612e-07,6.0112762998559134994e-08,1.0018793850120383113e-07);
INSERT INTO total VALUES(5,2,14,0,1.683157365594266314e-06,7.2135315598270961989e-07,0,9.6180420961155669423e-07,1,1.683157365594266314e-06,7.2135315598270961989e-07,9.6180420961155669423e-07);
INSERT INTO total VALUES(6,2,6,1200,0.008907069219132300944,0.0041621880884366727407,1,0.0047448811306956282032,0,0.008907069219132300944,0.0041621880884366727407,0.0047448811306956282032);
INSERT INTO total VALUES(7,2,2,0,5.3131483956534690804,2.654882061364604695,0,2.6582663342888639412,1,5.3131483956534690804,2.654882061364604695,2.6582663342888639412);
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
