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
INSERT INTO node VALUES('pinned','0123456789abcdef','n1','hpc','MPICH Version: 4.0.2',2,'/store/pinned/0123456789abcdef/n1-00000000.db',1798207613.488811016,NULL);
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
INSERT INTO process VALUES(1,-5640902292870666061,1,7034,'steps','./steps barriers 7 ring 3 hang 5','killed',1798207610.4814732074,3.0067075719999998284,2.9959027636579622644,18198528,3.4795501191034220946e-07,2.6765770146949399202e-08,1.0804706927307575269e-08,'MPI_Recv',0,5,'hang (steps.c:35)',2.9409667712530525029);
INSERT INTO process VALUES(2,6853382093455569750,0,7035,'steps','./steps barriers 7 ring 3 hang 5','killed',1798207610.4814698696,3.0040429269999999739,2.9978592869635951601,18305024,3.4388487497926747407e-07,2.6452682690712884402e-08,8.4533572946408566881e-09,'MPI_Recv',1,5,'hang (steps.c:35)',2.9384670457798689469);
CREATE TABLE launcher (run_key TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO launcher VALUES('06b2d99c5320e97b');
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
INSERT INTO site VALUES(1,'/src/steps','f85181b7bfb84a7688dee2b6b7a434cb68d11fac',5501,'main','/src/steps.c',41,'main (steps.c:41)');
INSERT INTO site VALUES(2,'/src/steps','f85181b7bfb84a7688dee2b6b7a434cb68d11fac',5518,'main','/src/steps.c',42,'main (steps.c:42)');
INSERT INTO site VALUES(3,'/src/steps','f85181b7bfb84a7688dee2b6b7a434cb68d11fac',5535,'main','/src/steps.c',43,'main (steps.c:43)');
INSERT INTO site VALUES(4,'/src/steps','f85181b7bfb84a7688dee2b6b7a434cb68d11fac',5689,'main','/src/steps.c',52,'main (steps.c:52)');
INSERT INTO site VALUES(5,'/src/steps','f85181b7bfb84a7688dee2b6b7a434cb68d11fac',5219,'ring','/src/steps.c',19,'ring (steps.c:19)');
INSERT INTO site VALUES(6,'/src/steps','f85181b7bfb84a7688dee2b6b7a434cb68d11fac',5453,'hang','/src/steps.c',35,'hang (steps.c:35)');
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
INSERT INTO path VALUES(1,1,NULL,0,1,NULL,1,1,14,3.0067075719999998284,0.010804808342037119928,NULL,3.0067075719999998284,0,0,0,0.0,0);
INSERT INTO path VALUES(1,2,1,0,2,1,1,1,0,0.054810707182894082001,0.054810707182894082001,0.054810707182894082001,0.054810707182894082001,0,0,0,0.0,0);
INSERT INTO path VALUES(1,3,1,0,3,2,1,1,0,8.0150351091748215735e-08,8.0150351091748215735e-08,8.0150351091748215735e-08,8.0150351091748215735e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(1,4,1,0,4,3,1,1,0,8.0150351091748215735e-08,8.0150351091748215735e-08,8.0150351091748215735e-08,8.0150351091748215735e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(1,5,1,0,5,4,1,7,0,3.3667236762161380403e-06,3.3667236762161380403e-06,9.8143287051120257757e-09,3.2763500660565648677e-06,0,0,0,0.0,0);
INSERT INTO path VALUES(1,6,1,0,6,5,1,3,0,0.00012175819763707064491,0.00012175819763707064491,7.2736443615761505387e-06,6.5793214987257459848e-05,600,0,0,0.0,0);
INSERT INTO path VALUES(1,7,1,0,7,6,1,1,0,2.9409667712530525029,2.9409667712530525029,NULL,2.9409667712530525029,0,0,0,0.0,0);
INSERT INTO path VALUES(2,1,NULL,0,1,NULL,1,1,14,3.0040429269999999739,0.0061836400364048138555,NULL,3.0040429269999999739,0,0,0,0.0,0);
INSERT INTO path VALUES(2,2,1,0,2,1,1,1,0,0.059230808563197519245,0.059230808563197519245,0.059230808563197519245,0.059230808563197519245,0,0,0,0.0,0);
INSERT INTO path VALUES(2,3,1,0,3,2,1,1,0,6.9927091634580144058e-08,6.9927091634580144058e-08,6.9927091634580144058e-08,6.9927091634580144058e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(2,4,1,0,4,3,1,1,0,5.0298434333645368871e-08,5.0298434333645368871e-08,5.0298434333645368871e-08,5.0298434333645368871e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(2,5,1,0,5,4,1,7,0,6.9129677431729676358e-06,6.9129677431729676358e-06,2.0037587661370919924e-08,6.7829278885542740535e-06,0,0,0,0.0,0);
INSERT INTO path VALUES(2,6,1,0,6,5,1,3,0,0.00015439942725951341043,0.00015439942725951341043,5.32999831792466472e-06,0.00014143510804260641354,600,0,0,0.0,0);
INSERT INTO path VALUES(2,7,1,0,7,6,1,1,0,2.9384670457798689469,2.9384670457798689469,NULL,2.9384670457798689469,0,0,0,0.0,0);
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
INSERT INTO peer VALUES(1,0,0,3,300,100,100);
INSERT INTO peer VALUES(1,1,0,3,300,100,100);
INSERT INTO peer VALUES(2,0,1,3,300,100,100);
INSERT INTO peer VALUES(2,1,1,3,300,100,100);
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
    estimated INTEGER NOT NULL
);
INSERT INTO total VALUES(1,2,2,0,0.016988448378441933783,0.0061836400364048138555,0,0.010804808342037119928,1,6.0107504990000002464,3.0040429269999999739,3.0067075719999998284,0);
INSERT INTO total VALUES(2,2,2,0,0.11404151574609160124,0.054810707182894082001,1,0.059230808563197519245,0,0.11404151574609160124,0.054810707182894082001,0.059230808563197519245,0);
INSERT INTO total VALUES(3,2,2,0,1.5007744272632835979e-07,6.9927091634580144058e-08,0,8.0150351091748215735e-08,1,1.5007744272632835979e-07,6.9927091634580144058e-08,8.0150351091748215735e-08,0);
INSERT INTO total VALUES(4,2,2,0,1.3044878542539359784e-07,5.0298434333645368871e-08,0,8.0150351091748215735e-08,1,1.3044878542539359784e-07,5.0298434333645368871e-08,8.0150351091748215735e-08,0);
INSERT INTO total VALUES(5,2,14,0,1.0279691419389105251e-05,3.3667236762161380403e-06,1,6.9129677431729676358e-06,0,1.0279691419389105251e-05,3.3667236762161380403e-06,6.9129677431729676358e-06,0);
INSERT INTO total VALUES(6,2,6,1200,0.00027615762489658404179,0.00012175819763707064491,1,0.00015439942725951341043,0,0.00027615762489658404179,0.00012175819763707064491,0.00015439942725951341043,0);
INSERT INTO total VALUES(7,2,2,0,5.8794338170329218939,2.9384670457798689469,0,2.9409667712530525029,1,5.8794338170329218939,2.9384670457798689469,2.9409667712530525029,0);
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
       incl_sum_s, incl_min_s, incl_max_s, estimated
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
