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
INSERT INTO node VALUES('pinned','0123456789abcdef','n1','hpc','MPICH Version: 4.0.2',2,'/store/pinned/0123456789abcdef/n1-00000000.db',1798223372.638006687,NULL,NULL,NULL);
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
INSERT INTO process VALUES(1,-2507326463032469969,0,14428,'steps','./steps barriers 7 ring 3 hang 5','killed',1798223369.6320075989,3.0018341049999999192,2.9949837358808597542,18653184,4.1316023545694704486e-07,3.1781556573611311144e-08,9.3926192527560569706e-09,'MPI_Recv',1,5,'hang (steps.c:35)',2.9318685895880207681);
INSERT INTO process VALUES(2,-5200408726824983990,1,14429,'steps','./steps barriers 7 ring 3 hang 5','killed',1798223369.6319723128,3.0044962680000000254,2.9967172053800030795,18776064,4.1108363447510226184e-07,3.1621818036546326816e-08,9.392619218776135842e-09,'MPI_Recv',0,5,'hang (steps.c:35)',2.9344934727048177514);
CREATE TABLE launcher (run_key TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO launcher VALUES('64a26570d64e4f2f');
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
INSERT INTO site VALUES(1,'/src/steps','819e3aba5f1727e1b97ac6b434dc021ef1f54b80',5501,'main','/src/steps.c',41,'main (steps.c:41)');
INSERT INTO site VALUES(2,'/src/steps','819e3aba5f1727e1b97ac6b434dc021ef1f54b80',5518,'main','/src/steps.c',42,'main (steps.c:42)');
INSERT INTO site VALUES(3,'/src/steps','819e3aba5f1727e1b97ac6b434dc021ef1f54b80',5535,'main','/src/steps.c',43,'main (steps.c:43)');
INSERT INTO site VALUES(4,'/src/steps','819e3aba5f1727e1b97ac6b434dc021ef1f54b80',5689,'main','/src/steps.c',52,'main (steps.c:52)');
INSERT INTO site VALUES(5,'/src/steps','819e3aba5f1727e1b97ac6b434dc021ef1f54b80',5219,'ring','/src/steps.c',19,'ring (steps.c:19)');
INSERT INTO site VALUES(6,'/src/steps','819e3aba5f1727e1b97ac6b434dc021ef1f54b80',5453,'hang','/src/steps.c',35,'hang (steps.c:35)');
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
INSERT INTO path VALUES(1,1,NULL,0,1,NULL,1,1,14,3.0018341049999999192,0.0068503691191406090865,NULL,3.0018341049999999192,0,0,0,0.0,0);
INSERT INTO path VALUES(1,2,1,0,2,1,1,1,0,0.063031268132701920303,0.063031268132701920303,0.063031268132701920303,0.063031268132701920303,0,0,0,0.0,0);
INSERT INTO path VALUES(1,3,1,0,3,2,1,1,0,2.0037587739212921536e-07,2.0037587739212921536e-07,2.0037587739212921536e-07,2.0037587739212921536e-07,0,0,0,0.0,0);
INSERT INTO path VALUES(1,4,1,0,4,3,1,1,0,2.6048864060976802234e-07,2.6048864060976802234e-07,2.6048864060976802234e-07,2.6048864060976802234e-07,0,0,0,0.0,0);
INSERT INTO path VALUES(1,5,1,0,5,4,1,7,0,4.1285609350019117688e-06,4.1285609350019117688e-06,2.0037587739212923522e-08,3.9273671968857329177e-06,0,0,0,0.0,0);
INSERT INTO path VALUES(1,6,1,0,6,5,1,3,0,7.9288734684065541227e-05,7.9288734684065541227e-05,4.7689458819326756857e-06,5.6215247937180839641e-05,600,0,0,0.0,0);
INSERT INTO path VALUES(1,7,1,0,7,6,1,1,0,2.9318685895880207681,2.9318685895880207681,NULL,2.9318685895880207681,0,0,0,0.0,0);
INSERT INTO path VALUES(2,1,NULL,0,1,NULL,1,1,14,3.0044962680000000254,0.0077790626199973900156,NULL,3.0044962680000000254,0,0,0,0.0,0);
INSERT INTO path VALUES(2,2,1,0,2,1,1,1,0,0.061883244171223532326,0.061883244171223532326,0.061883244171223532326,0.061883244171223532326,0,0,0,0.0,0);
INSERT INTO path VALUES(2,3,1,0,3,2,1,1,0,1.4026311366705695132e-07,1.4026311366705695132e-07,1.4026311366705695132e-07,1.4026311366705695132e-07,0,0,0,0.0,0);
INSERT INTO path VALUES(2,4,1,0,4,3,1,1,0,1.2022552600033453349e-07,1.2022552600033453349e-07,1.2022552600033453349e-07,1.2022552600033453349e-07,0,0,0,0.0,0);
INSERT INTO path VALUES(2,5,1,0,5,4,1,7,0,7.6138743829939758973e-06,7.6138743829939758973e-06,2.0037587666722424454e-08,7.4437593530071074873e-06,0,0,0,0.0,0);
INSERT INTO path VALUES(2,6,1,0,6,5,1,3,0,0.00033261414093893913257,0.00033261414093893913257,4.6384970796659684608e-06,0.00032075188904023946333,600,0,0,0.0,0);
INSERT INTO path VALUES(2,7,1,0,7,6,1,1,0,2.9344934727048177514,2.9344934727048177514,NULL,2.9344934727048177514,0,0,0,0.0,0);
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
    way INTEGER NOT NULL,  -- enum peer_way of proto/arena.h
    peer INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    min_bytes INTEGER NOT NULL,
    max_bytes INTEGER NOT NULL,
    PRIMARY KEY (process, way, peer)
) WITHOUT ROWID;
INSERT INTO peer VALUES(1,0,1,3,300,100,100);
INSERT INTO peer VALUES(1,1,1,3,300,100,100);
INSERT INTO peer VALUES(2,0,0,3,300,100,100);
INSERT INTO peer VALUES(2,1,0,3,300,100,100);
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    image INTEGER NOT NULL,            -- changes with exec
    source INTEGER NOT NULL,           -- with the key, how the collector knows it
    key INTEGER NOT NULL,
    name TEXT,
    region INTEGER REFERENCES region,  -- in place of a name
    kind TEXT NOT NULL,
    unit TEXT NOT NULL,
    is_level INTEGER NOT NULL,
    total INTEGER NOT NULL DEFAULT 0,  -- of all its points, unless it is a level
    start INTEGER NOT NULL DEFAULT 0,  -- of the points that fill no chunk yet
    recent BLOB,
    UNIQUE (process, source, key)
);
INSERT INTO series VALUES(1,1,-1089222278144399778,0,0,'mpi_s',NULL,'process','s',0,2994984,0,X'8e0bf4ec07009691018c9f720001eb0100f10acbc00800');
INSERT INTO series VALUES(2,1,-1089222278144399778,0,1,'messages',NULL,'process','count',0,3,0,X'8e0b06009691010500010000f10a0000');
INSERT INTO series VALUES(3,1,-1089222278144399778,0,2,'bytes',NULL,'process','bytes',0,300,0,X'8e0bd80400969101d70400010000f10a0000');
INSERT INTO series VALUES(4,1,-1089222278144399778,0,3,'cpu_s',NULL,'process','s',0,2960019,0,X'8e0b9a8b0700969101e4cb72000191a90200f10ac9930600');
INSERT INTO series VALUES(5,1,-1089222278144399778,0,4,'rss_bytes',NULL,'process','bytes',1,18653184,0,X'8e0b8080e511009691010000010000');
INSERT INTO series VALUES(6,1,-1089222278144399778,1,4,'perf::TASK-CLOCK',NULL,'counter','count',0,2960270803,0,X'8e0bf695a03700969101e6df8e80070001a197f60f00f10a9fb1af3600');
INSERT INTO series VALUES(7,1,-1089222278144399778,1,5,'perf::PAGE-FAULTS',NULL,'counter','count',0,2128,0,X'8e0ba021009691019f2100010000f10a0000');
INSERT INTO series VALUES(8,1,-1089222278144399778,3,3,NULL,2,'region','s',0,63031,0,X'8e0beed80700969101edd80700010000f10a0000');
INSERT INTO series VALUES(9,1,-1089222278144399778,3,8,NULL,7,'region','s',0,2931869,0,X'8e0bde1200969101a2f9790001eb0100f10acbc00800');
INSERT INTO series VALUES(10,2,85413320159342917,0,0,'mpi_s',NULL,'process','s',0,2996717,0,X'ae0b80f70700f09001a4917200022900d30abda70800');
INSERT INTO series VALUES(11,2,85413320159342917,0,1,'messages',NULL,'process','count',0,3,0,X'ae0b0600f090010500020000d30a0000');
INSERT INTO series VALUES(12,2,85413320159342917,0,2,'bytes',NULL,'process','bytes',0,300,0,X'ae0bd80400f09001d70400020000d30a0000');
INSERT INTO series VALUES(13,2,85413320159342917,0,3,'cpu_s',NULL,'process','s',0,2958833,0,X'ae0b9ae10600f0900194fa710002ce5900d30add8e0900');
INSERT INTO series VALUES(14,2,85413320159342917,0,4,'rss_bytes',NULL,'process','bytes',1,18776064,0,X'ae0b8080f41100f090010000020000');
INSERT INTO series VALUES(15,2,85413320159342917,1,4,'perf::TASK-CLOCK',NULL,'counter','count',0,2959491352,0,X'ae0ba6dce53400f09001c48b82fd060002c2ecff0200d30ab7e8ea4900');
INSERT INTO series VALUES(16,2,85413320159342917,1,5,'perf::PAGE-FAULTS',NULL,'counter','count',0,2137,0,X'ae0bb22100f09001b12100020000d30a0000');
INSERT INTO series VALUES(17,2,85413320159342917,3,3,NULL,2,'region','s',0,61883,0,X'ae0bf6c60700f09001f5c60700020000d30a0000');
INSERT INTO series VALUES(18,2,85413320159342917,3,8,NULL,7,'region','s',0,2934493,0,X'ae0be02a00f09001c4dd7900022900d30abda70800');
CREATE TABLE series_chunk (
    series INTEGER NOT NULL REFERENCES series,
    start INTEGER NOT NULL,
    coarseness INTEGER NOT NULL,
    points BLOB NOT NULL,
    PRIMARY KEY (series, start)
) WITHOUT ROWID;
CREATE TABLE heap_mark (
    process INTEGER PRIMARY KEY REFERENCES process,
    peak_bytes INTEGER NOT NULL
);
CREATE TABLE allocation (
    process INTEGER NOT NULL REFERENCES process,
    path INTEGER NOT NULL,        -- 0 before recording, and in threads that have no rows
    allocations INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    frees INTEGER NOT NULL,
    peak_bytes INTEGER NOT NULL,  -- live when the process reached its mark
    live_bytes INTEGER NOT NULL,
    PRIMARY KEY (process, path)
) WITHOUT ROWID;
CREATE TABLE file (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    UNIQUE (name, kind)
);
CREATE TABLE file_use (
    process INTEGER NOT NULL REFERENCES process,
    file INTEGER NOT NULL REFERENCES file,
    opens INTEGER NOT NULL,
    reads INTEGER NOT NULL,
    read_bytes INTEGER NOT NULL,
    read_s REAL NOT NULL,
    writes INTEGER NOT NULL,
    write_bytes INTEGER NOT NULL,
    write_s REAL NOT NULL,
    other_calls INTEGER NOT NULL,  -- opens too
    other_s REAL NOT NULL,
    estimated INTEGER NOT NULL,
    PRIMARY KEY (process, file)
) WITHOUT ROWID;
CREATE TABLE lock_wait (
    process INTEGER NOT NULL REFERENCES process,
    path INTEGER NOT NULL,
    waits INTEGER,
    wait_s REAL NOT NULL,
    max_wait_s REAL,
    PRIMARY KEY (process, path)
) WITHOUT ROWID;
CREATE TABLE team_member (
    process INTEGER NOT NULL REFERENCES process,
    path INTEGER NOT NULL,
    forked_from INTEGER,  -- the leading thread's path; NULL in that one
    member INTEGER NOT NULL,
    barrier_s REAL NOT NULL,
    lock_s REAL NOT NULL,
    PRIMARY KEY (process, path)
) WITHOUT ROWID;
CREATE TABLE loss (
    process INTEGER NOT NULL REFERENCES process,
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    description TEXT NOT NULL,
    PRIMARY KEY (process, kind, description)
) WITHOUT ROWID;
CREATE TABLE event (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
INSERT INTO event VALUES(1,'PAPI_TOT_CYC');
INSERT INTO event VALUES(2,'PAPI_TOT_INS');
INSERT INTO event VALUES(3,'perf::CACHE-MISSES');
INSERT INTO event VALUES(4,'PAPI_BR_MSP');
INSERT INTO event VALUES(5,'perf::TASK-CLOCK');
INSERT INTO event VALUES(6,'perf::PAGE-FAULTS');
CREATE TABLE process_count (
    process INTEGER NOT NULL REFERENCES process,
    event INTEGER NOT NULL REFERENCES event,
    position INTEGER NOT NULL,  -- in the list of events, from 0
    value INTEGER,
    estimated INTEGER NOT NULL,
    note TEXT,                  -- why the value is missing or estimated
    PRIMARY KEY (process, event)
) WITHOUT ROWID;
INSERT INTO process_count VALUES(1,1,0,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(1,2,1,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(1,3,2,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(1,4,3,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(1,5,4,2960270803,0,NULL);
INSERT INTO process_count VALUES(1,6,5,2128,0,NULL);
INSERT INTO process_count VALUES(2,1,0,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(2,2,1,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(2,3,2,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(2,4,3,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(2,5,4,2959491352,0,NULL);
INSERT INTO process_count VALUES(2,6,5,2137,0,NULL);
CREATE TABLE path_count (
    process INTEGER NOT NULL REFERENCES process,
    path INTEGER NOT NULL,
    event INTEGER NOT NULL REFERENCES event,
    incl INTEGER NOT NULL,
    excl INTEGER NOT NULL,
    estimated INTEGER NOT NULL,
    PRIMARY KEY (process, path, event)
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
INSERT INTO total VALUES(1,2,2,0,0.014629431739137999102,0.0068503691191406090865,0,0.0077790626199973900156,1,6.0063303729999999447,3.0018341049999999192,3.0044962680000000254,0,NULL);
INSERT INTO total VALUES(2,2,2,0,0.12491451230392544569,0.061883244171223532326,1,0.063031268132701920303,0,0.12491451230392544569,0.061883244171223532326,0.063031268132701920303,0,NULL);
INSERT INTO total VALUES(3,2,2,0,3.4063899105918616671e-07,1.4026311366705695132e-07,1,2.0037587739212921536e-07,0,3.4063899105918616671e-07,1.4026311366705695132e-07,2.0037587739212921536e-07,0,NULL);
INSERT INTO total VALUES(4,2,2,0,3.8071416661010252936e-07,1.2022552600033453349e-07,1,2.6048864060976802234e-07,0,3.8071416661010252936e-07,1.2022552600033453349e-07,2.6048864060976802234e-07,0,NULL);
INSERT INTO total VALUES(5,2,14,0,1.1742435317995887666e-05,4.1285609350019117688e-06,0,7.6138743829939758973e-06,1,1.1742435317995887666e-05,4.1285609350019117688e-06,7.6138743829939758973e-06,0,NULL);
INSERT INTO total VALUES(6,2,6,1200,0.0004119028756230046738,7.9288734684065541227e-05,0,0.00033261414093893913257,1,0.0004119028756230046738,7.9288734684065541227e-05,0.00033261414093893913257,0,NULL);
INSERT INTO total VALUES(7,2,2,0,5.8663620622928380754,2.9318685895880207681,0,2.9344934727048177514,1,5.8663620622928380754,2.9318685895880207681,2.9344934727048177514,0,NULL);
CREATE TABLE sampling (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    serial INTEGER NOT NULL,
    event TEXT,                 -- NULL for time
    by_signals INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    weight INTEGER NOT NULL,
    mpi_weight INTEGER NOT NULL,
    lost INTEGER NOT NULL,
    missed_threads INTEGER NOT NULL,
    note TEXT,                  -- why the process, or some of it, was not sampled
    user_s REAL,                -- the process's CPU time so far, by the kernel's account
    kernel_s REAL,
    UNIQUE (process, serial)
);
INSERT INTO sampling VALUES(1,1,17656791834796,NULL,0,615,2909873283,2909873283,0,0,NULL,NULL,NULL);
INSERT INTO sampling VALUES(2,2,17656846627769,NULL,0,614,2901823841,2901823841,0,0,NULL,NULL,NULL);
CREATE TABLE sampled_function (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,  -- a hash of the texts
    name TEXT NOT NULL,
    object TEXT,                  -- NULL where the name stands for no code, as (other) does
    build_id TEXT,
    file TEXT,
    line INTEGER
);
INSERT INTO sampled_function VALUES(1,-8807014181031109626,'libxcb.so.1.1.0+0x10810','/usr/lib/x86_64-linux-gnu/libxcb.so.1.1.0','81156ba79b0ca3ca8d015453e333d16c3fcdc277',NULL,NULL);
INSERT INTO sampled_function VALUES(2,4638100300546668609,'libmpich.so.12.2.2+0x8e020','/usr/lib/x86_64-linux-gnu/libmpich.so.12.2.2','15ff29242f0f6336eb8096d953e03de259b65bb4',NULL,NULL);
INSERT INTO sampled_function VALUES(3,-5842769639837911882,'ucp_worker_progress','/usr/lib/x86_64-linux-gnu/libucp.so.0.0.0','22f8d37b580aa9aa63c01be332aaaed689ae0529',NULL,NULL);
INSERT INTO sampled_function VALUES(4,-8662872769676558048,'libmpich.so.12.2.2+0x2d9430','/usr/lib/x86_64-linux-gnu/libmpich.so.12.2.2','15ff29242f0f6336eb8096d953e03de259b65bb4',NULL,NULL);
INSERT INTO sampled_function VALUES(5,1255296838646187273,'libmpich.so.12.2.2+0x293470','/usr/lib/x86_64-linux-gnu/libmpich.so.12.2.2','15ff29242f0f6336eb8096d953e03de259b65bb4',NULL,NULL);
INSERT INTO sampled_function VALUES(6,-6197670084403800938,'strchr','/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2','7ebc65e52f2bbea498b4040fa92f7238377aaba9',NULL,NULL);
INSERT INTO sampled_function VALUES(7,8261350014546223682,'libuct.so.0.0.0+0x18430','/usr/lib/x86_64-linux-gnu/libuct.so.0.0.0','3a16b6fd784e16e8791113e2c5d3e934eb595370',NULL,NULL);
INSERT INTO sampled_function VALUES(8,-7818406121387637786,'main','/src/steps','819e3aba5f1727e1b97ac6b434dc021ef1f54b80','/src/steps.c',39);
INSERT INTO sampled_function VALUES(9,-5780842148604885071,'hang','/src/steps','819e3aba5f1727e1b97ac6b434dc021ef1f54b80','/src/steps.c',33);
INSERT INTO sampled_function VALUES(10,1246988468832361756,'MPI_Recv',NULL,NULL,NULL,NULL);
INSERT INTO sampled_function VALUES(11,-7162878025211559626,'MPI_Init',NULL,NULL,NULL,NULL);
CREATE TABLE sampled_file (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE);
CREATE TABLE sample (
    sampling INTEGER NOT NULL REFERENCES sampling,
    kind INTEGER NOT NULL,
    id INTEGER NOT NULL,
    parent INTEGER,              -- of a stack: its caller's id, which is lower
    function INTEGER NOT NULL REFERENCES sampled_function,
    in_mpi INTEGER NOT NULL,
    file INTEGER REFERENCES sampled_file,
    line INTEGER,
    samples INTEGER NOT NULL,
    weight INTEGER NOT NULL,
    inclusive INTEGER NOT NULL,  -- of a function: the weight with that of its callees
    PRIMARY KEY (sampling, kind, id)
) WITHOUT ROWID;
INSERT INTO sample VALUES(1,0,2,NULL,7,1,NULL,NULL,304,1469023165,1469023165);
INSERT INTO sample VALUES(1,0,3,NULL,3,1,NULL,NULL,130,595658708,595658708);
INSERT INTO sample VALUES(1,0,4,NULL,5,1,NULL,NULL,106,486991241,486991241);
INSERT INTO sample VALUES(1,0,5,NULL,1,1,NULL,NULL,1,4024721,4024721);
INSERT INTO sample VALUES(1,0,6,NULL,4,1,NULL,NULL,69,330027122,330027122);
INSERT INTO sample VALUES(1,0,7,NULL,2,1,NULL,NULL,4,20123605,20123605);
INSERT INTO sample VALUES(1,0,8,NULL,6,1,NULL,NULL,1,4024721,4024721);
INSERT INTO sample VALUES(1,1,2,NULL,7,1,NULL,NULL,304,1469023165,0);
INSERT INTO sample VALUES(1,1,3,NULL,3,1,NULL,NULL,130,595658708,0);
INSERT INTO sample VALUES(1,1,4,NULL,5,1,NULL,NULL,106,486991241,0);
INSERT INTO sample VALUES(1,1,5,NULL,1,1,NULL,NULL,1,4024721,0);
INSERT INTO sample VALUES(1,1,6,NULL,4,1,NULL,NULL,69,330027122,0);
INSERT INTO sample VALUES(1,1,7,NULL,2,1,NULL,NULL,4,20123605,0);
INSERT INTO sample VALUES(1,1,8,NULL,6,1,NULL,NULL,1,4024721,0);
INSERT INTO sample VALUES(1,2,3,NULL,8,0,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(1,2,6,3,9,0,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(1,2,9,6,10,1,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(1,2,12,9,7,1,NULL,NULL,304,1469023165,0);
INSERT INTO sample VALUES(1,2,15,9,3,1,NULL,NULL,130,595658708,0);
INSERT INTO sample VALUES(1,2,18,9,5,1,NULL,NULL,106,486991241,0);
INSERT INTO sample VALUES(1,2,21,3,11,1,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(1,2,24,21,1,1,NULL,NULL,1,4024721,0);
INSERT INTO sample VALUES(1,2,27,9,4,1,NULL,NULL,69,330027122,0);
INSERT INTO sample VALUES(1,2,30,9,2,1,NULL,NULL,4,20123605,0);
INSERT INTO sample VALUES(1,2,33,21,6,1,NULL,NULL,1,4024721,0);
INSERT INTO sample VALUES(2,0,2,NULL,3,1,NULL,NULL,122,587609266,587609266);
INSERT INTO sample VALUES(2,0,3,NULL,7,1,NULL,NULL,307,1464998444,1464998444);
INSERT INTO sample VALUES(2,0,4,NULL,4,1,NULL,NULL,70,309903517,309903517);
INSERT INTO sample VALUES(2,0,5,NULL,5,1,NULL,NULL,111,523213730,523213730);
INSERT INTO sample VALUES(2,0,6,NULL,2,1,NULL,NULL,4,16098884,16098884);
INSERT INTO sample VALUES(2,1,2,NULL,3,1,NULL,NULL,122,587609266,0);
INSERT INTO sample VALUES(2,1,3,NULL,7,1,NULL,NULL,307,1464998444,0);
INSERT INTO sample VALUES(2,1,4,NULL,4,1,NULL,NULL,70,309903517,0);
INSERT INTO sample VALUES(2,1,5,NULL,5,1,NULL,NULL,111,523213730,0);
INSERT INTO sample VALUES(2,1,6,NULL,2,1,NULL,NULL,4,16098884,0);
INSERT INTO sample VALUES(2,2,3,NULL,8,0,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(2,2,6,3,9,0,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(2,2,9,6,10,1,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(2,2,12,9,3,1,NULL,NULL,122,587609266,0);
INSERT INTO sample VALUES(2,2,15,9,7,1,NULL,NULL,307,1464998444,0);
INSERT INTO sample VALUES(2,2,18,9,4,1,NULL,NULL,70,309903517,0);
INSERT INTO sample VALUES(2,2,21,9,5,1,NULL,NULL,111,523213730,0);
INSERT INTO sample VALUES(2,2,24,9,2,1,NULL,NULL,4,16098884,0);
CREATE TABLE sample_total (
    function TEXT NOT NULL,
    object TEXT,
    event TEXT,
    ranks INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    weight_sum REAL NOT NULL,
    weight_min REAL NOT NULL,
    weight_max REAL NOT NULL,
    incl_sum REAL NOT NULL,
    incl_min REAL NOT NULL,
    incl_max REAL NOT NULL
);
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
CREATE VIEW rank_counts AS
SELECT rank, event.name AS event, position, value, estimated, note
FROM process_count
JOIN process ON process.id = process_count.process
JOIN event ON event.id = process_count.event;
CREATE VIEW rollup AS
SELECT node.name AS node, region.name, "group", ranks, calls, bytes,
       excl_sum_s, excl_min_s, excl_min_rank, excl_max_s, excl_max_rank,
       incl_sum_s, incl_min_s, incl_max_s, estimated, idle_rank
FROM total JOIN region ON region.id = total.region, node;
CREATE VIEW rank_samples AS
SELECT rank, event, max(by_signals) AS by_signals, sum(samples) AS samples,
       total(weight) * iif(event IS NULL, 1e-9, 1) AS weight,
       total(mpi_weight) * iif(event IS NULL, 1e-9, 1) AS mpi_weight,
       max(user_s) AS user_s, max(kernel_s) AS kernel_s, sum(lost) AS lost,
       max(missed_threads) AS missed_threads, max(note) AS note
FROM sampling JOIN process ON process.id = sampling.process GROUP BY process.id, event;
CREATE VIEW sample_rollup AS SELECT node.name AS node, sample_total.* FROM sample_total, node;
CREATE VIEW function_samples AS
SELECT rank, event, name AS function, object, build_id, code.file, code.line, in_mpi,
       sum(sample.samples) AS samples, total(sample.weight) * iif(event IS NULL, 1e-9, 1) AS weight,
       total(inclusive) * iif(event IS NULL, 1e-9, 1) AS incl_weight
FROM sampling CROSS JOIN sample ON sample.sampling = sampling.id AND kind = 0
JOIN process ON process.id = sampling.process
JOIN sampled_function AS code ON code.id = sample.function
GROUP BY rank, process.id, event, code.id, in_mpi;
CREATE VIEW line_samples AS
SELECT rank, event, name AS function, object, build_id, sampled_file.path AS file, sample.line,
       in_mpi, sum(sample.samples) AS samples,
       total(sample.weight) * iif(event IS NULL, 1e-9, 1) AS weight
FROM sampling CROSS JOIN sample ON sample.sampling = sampling.id AND kind = 1
JOIN process ON process.id = sampling.process
JOIN sampled_function AS code ON code.id = sample.function
LEFT JOIN sampled_file ON sampled_file.id = sample.file
GROUP BY rank, process.id, event, code.id, in_mpi, sample.file, sample.line;
CREATE VIEW stack_samples AS
SELECT rank, event, sampling.id << 32 | sample.id AS stack, sampling.id << 32 | parent AS parent,
       name AS function, object, in_mpi, sample.samples,
       sample.weight * iif(event IS NULL, 1e-9, 1.0) AS weight
FROM sampling CROSS JOIN sample ON sample.sampling = sampling.id AND kind = 2
JOIN process ON process.id = sampling.process
JOIN sampled_function AS code ON code.id = sample.function;
CREATE VIEW paths AS
SELECT rank, thread, path.id AS path, parent, region.name, "group", site.label AS site,
       site.function, site.file, site.line, site.object, outermost,
       calls, subrs, incl_s, excl_s, min_s, max_s, bytes, recurse, untimed, estimated_s, estimated,
       forked_from
FROM path
JOIN process ON process.id = path.process
JOIN region ON region.id = path.region
LEFT JOIN team_member ON team_member.process = path.process AND team_member.path = path.id
LEFT JOIN site ON site.id = path.site;
CREATE VIEW path_counts AS
SELECT rank, thread, path.id AS path, event.name AS event, incl, excl, path_count.estimated
FROM path_count
JOIN process ON process.id = path_count.process
JOIN path ON path.process = path_count.process AND path.id = path_count.path
JOIN event ON event.id = path_count.event;
CREATE VIEW packed_series AS
SELECT rank, coalesce(series.name, region.name) AS metric, kind, unit, is_level, chunk.start, points
FROM (SELECT series, start, points FROM series_chunk
      UNION ALL SELECT id, start, recent FROM series WHERE length(recent) > 0) AS chunk
JOIN series ON series.id = chunk.series
JOIN process ON process.id = series.process
LEFT JOIN region ON region.id = series.region;
CREATE VIEW heap_sites AS
SELECT rank, path.id AS path, region.name,
       CASE WHEN path.id IS NULL THEN '(libraries: start-up and threads)'
            WHEN "group" = 'other' THEN '(other)'
            WHEN "group" = 'heap' THEN site.label
            ELSE '(inside ' || region.name || ')' END AS site,
       allocations, allocation.bytes, frees, peak_bytes, live_bytes AS leaked_bytes
FROM allocation
JOIN process ON process.id = allocation.process
LEFT JOIN path ON path.process = allocation.process AND path.id = allocation.path
LEFT JOIN region ON region.id = path.region
LEFT JOIN site ON site.id = path.site;
CREATE VIEW rank_heap AS
SELECT rank, coalesce(sum(allocations), 0) AS allocations, coalesce(sum(bytes), 0) AS bytes,
       heap_mark.peak_bytes, coalesce(sum(live_bytes), 0) AS leaked_bytes,
       coalesce(sum(allocations - frees), 0) AS leaked_blocks
FROM heap_mark
JOIN process ON process.id = heap_mark.process
LEFT JOIN allocation USING (process)
GROUP BY heap_mark.process;
CREATE VIEW files AS
SELECT rank, file.name AS file, kind, opens, reads, read_bytes, read_s, writes, write_bytes,
       write_s, other_calls, other_s, read_s + write_s + other_s AS time_s, estimated
FROM file_use
JOIN process ON process.id = file_use.process
JOIN file ON file.id = file_use.file;
CREATE VIEW lock_waits AS
SELECT rank, thread, path.id AS path, region.name, "group", site.label AS site, calls, waits,
       wait_s, max_wait_s, waits IS NULL AND untimed > 0 AS estimated
FROM lock_wait
JOIN process ON process.id = lock_wait.process
JOIN path ON path.process = lock_wait.process AND path.id = lock_wait.path
JOIN region ON region.id = path.region
LEFT JOIN site ON site.id = path.site;
CREATE VIEW omp_threads AS
SELECT rank, thread, member AS omp_thread, path.id AS path,
       substr(region.name, instr(region.name, ': ') + 2) AS region, site.file, site.line, calls,
       incl_s AS time_s, max(incl_s - barrier_s - lock_s, 0.0) AS work_s, barrier_s, lock_s
FROM team_member
JOIN process ON process.id = team_member.process
JOIN path ON path.process = team_member.process AND path.id = team_member.path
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
SELECT CASE WHEN way = 0 THEN 'send' WHEN way = 1 THEN 'recv' WHEN way < 5 THEN 'rma' ELSE 'shmem'
       END AS side,
       iif(way = 1, peer.peer, rank) AS src, iif(way = 1, rank, peer.peer) AS dst,
       messages, bytes, min_bytes, max_bytes,
       CASE WHEN way IN (2, 5) THEN 'put' WHEN way IN (3, 6) THEN 'get' WHEN way > 1 THEN 'atomic'
       END AS operation
FROM peer JOIN process ON process.id = peer.process;
COMMIT;
