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
INSERT INTO node VALUES('pinned','0123456789abcdef','n1','hpc','MPICH Version: 4.0.2',2,'/store/pinned/0123456789abcdef/n1-00000000.db',1798229620.4314596652,NULL,NULL,NULL);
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
INSERT INTO process VALUES(1,4148677109541386224,0,17413,'steps','./steps barriers 7 ring 3 hang 5','killed',1798229617.4120121002,3.0146496510000000412,3.0003760210782859374,18747392,2.9105873992593236433e-07,2.2389133840456337501e-08,4.0701191102134729495e-09,'MPI_Recv',1,5,'hang (steps.c:35)',2.8711622982833437944);
INSERT INTO process VALUES(2,-5659672521920783427,1,17412,'steps','./steps barriers 7 ring 3 hang 5','killed',1798229617.4142458439,3.0140038670000000031,2.9999228077627875244,18763776,2.9096829330691700778e-07,2.2382176408224383687e-08,4.2301408940629234697e-09,'MPI_Recv',0,5,'hang (steps.c:35)',2.8727515477309872871);
CREATE TABLE launcher (run_key TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO launcher VALUES('1b37dac0c1e66206');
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
INSERT INTO site VALUES(1,'/src/steps','dc68a70516a99863a3ee01216dbfddf9f45e5b2d',5501,'main','/src/steps.c',41,'main (steps.c:41)');
INSERT INTO site VALUES(2,'/src/steps','dc68a70516a99863a3ee01216dbfddf9f45e5b2d',5518,'main','/src/steps.c',42,'main (steps.c:42)');
INSERT INTO site VALUES(3,'/src/steps','dc68a70516a99863a3ee01216dbfddf9f45e5b2d',5535,'main','/src/steps.c',43,'main (steps.c:43)');
INSERT INTO site VALUES(4,'/src/steps','dc68a70516a99863a3ee01216dbfddf9f45e5b2d',5689,'main','/src/steps.c',52,'main (steps.c:52)');
INSERT INTO site VALUES(5,'/src/steps','dc68a70516a99863a3ee01216dbfddf9f45e5b2d',5219,'ring','/src/steps.c',19,'ring (steps.c:19)');
INSERT INTO site VALUES(6,'/src/steps','dc68a70516a99863a3ee01216dbfddf9f45e5b2d',5453,'hang','/src/steps.c',35,'hang (steps.c:35)');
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
INSERT INTO path VALUES(1,1,NULL,0,1,NULL,1,1,14,3.0146496510000000412,0.014273629921714547919,NULL,3.0146496510000000412,0,0,0,0.0,0);
INSERT INTO path VALUES(1,2,1,0,2,1,1,1,0,0.1290470512364847444,0.1290470512364847444,0.1290470512364847444,0.1290470512364847444,0,0,0,0.0,0);
INSERT INTO path VALUES(1,3,1,0,3,2,1,1,0,6.0112528396998994263e-08,6.0112528396998994263e-08,6.0112528396998994263e-08,6.0112528396998994263e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(1,4,1,0,4,3,1,1,0,8.0150037862665312457e-08,8.0150037862665312457e-08,8.0150037862665312457e-08,8.0150037862665312457e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(1,5,1,0,5,4,1,7,0,4.8793561938838145514e-06,4.8793561938838145514e-06,9.7961157387702061053e-09,4.7889647622942525611e-06,0,0,0,0.0,0);
INSERT INTO path VALUES(1,6,1,0,6,5,1,3,0,0.00016165193969728091348,0.00016165193969728091348,1.9534345339084043175e-06,0.00015393794383098752731,600,0,0,0.0,0);
INSERT INTO path VALUES(1,7,1,0,7,6,1,1,0,2.8711622982833437944,2.8711622982833437944,NULL,2.8711622982833437944,0,0,0,0.0,0);
INSERT INTO path VALUES(2,1,NULL,0,1,NULL,1,1,14,3.0140038670000000031,0.014081059237212478763,NULL,3.0140038670000000031,0,0,0,0.0,0);
INSERT INTO path VALUES(2,2,1,0,2,1,1,1,0,0.12701325447329128714,0.12701325447329128714,0.12701325447329128714,0.12701325447329128714,0,0,0,0.0,0);
INSERT INTO path VALUES(2,3,1,0,3,2,1,1,0,5.0316412739906358772e-08,5.0316412739906358772e-08,5.0316412739906358772e-08,5.0316412739906358772e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(2,4,1,0,4,3,1,1,0,8.0150037992771187801e-08,8.0150037992771187801e-08,8.0150037992771187801e-08,8.0150037992771187801e-08,0,0,0,0.0,0);
INSERT INTO path VALUES(2,5,1,0,5,4,1,7,0,4.2078769946204873796e-06,4.2078769946204873796e-06,9.7961157546720337343e-09,4.0974480533860027325e-06,0,0,0,0.0,0);
INSERT INTO path VALUES(2,6,1,0,6,5,1,3,0,0.00015366721506365171976,0.00015366721506365171976,3.7768479014149178227e-06,9.7011379596505999019e-05,600,0,0,0.0,0);
INSERT INTO path VALUES(2,7,1,0,7,6,1,1,0,2.8727515477309872871,2.8727515477309872871,NULL,2.8727515477309872871,0,0,0,0.0,0);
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
INSERT INTO series VALUES(1,1,1006597452765772730,0,0,'mpi_s',NULL,'process','s',0,3000376,0,X'b416b4e20f00f2860184906b006aa65100f518b7bb1300');
INSERT INTO series VALUES(2,1,1006597452765772730,0,1,'messages',NULL,'process','count',0,3,0,X'b4160000f2860106006a0500f5180000');
INSERT INTO series VALUES(3,1,1006597452765772730,0,2,'bytes',NULL,'process','bytes',0,300,0,X'b4160000f28601d804006ad70400f5180000');
INSERT INTO series VALUES(4,1,1006597452765772730,0,3,'cpu_s',NULL,'process','s',0,1192270,0,X'b41686ae0500f28601d2ac2d006abdb40200f518f58f0700');
INSERT INTO series VALUES(5,1,1006597452765772730,0,4,'rss_bytes',NULL,'process','bytes',1,18747392,0,X'b4168080ee1100f2860180c002006a0000');
INSERT INTO series VALUES(6,1,1006597452765772730,1,4,'perf::TASK-CLOCK',NULL,'counter','count',0,1195082060,0,X'b416dcfbe32900f28601fedefce202006ac784a11000f518c1fde73b00');
INSERT INTO series VALUES(7,1,1006597452765772730,1,5,'perf::PAGE-FAULTS',NULL,'counter','count',0,2117,0,X'b416fe2000f28601f120006a0b00f5180000');
INSERT INTO series VALUES(8,1,1006597452765772730,3,3,NULL,2,'region','s',0,129047,0,X'b416aee00f00f28601ade00f006a0000f5180000');
INSERT INTO series VALUES(9,1,1006597452765772730,3,8,NULL,7,'region','s',0,2871162,0,X'b4160000f28601f0f17a006aee5100f518b7bb1300');
INSERT INTO series VALUES(10,2,6070334918825442293,0,0,'mpi_s',NULL,'process','s',0,2999923,0,X'8e17ecab1000e28501909b6a0007f70500d51689db1100');
INSERT INTO series VALUES(11,2,6070334918825442293,0,1,'messages',NULL,'process','count',0,3,0,X'8e170600e285010500070000d5160000');
INSERT INTO series VALUES(12,2,6070334918825442293,0,2,'bytes',NULL,'process','bytes',0,300,0,X'8e17d80400e28501d70400070000d5160000');
INSERT INTO series VALUES(13,2,6070334918825442293,0,3,'cpu_s',NULL,'process','s',0,1151557,0,X'8e1792b20400e28501f0ca29000788d10200d5169d820700');
INSERT INTO series VALUES(14,2,6070334918825442293,0,4,'rss_bytes',NULL,'process','bytes',1,18763776,0,X'8e1780c0f21100e285010000070000');
INSERT INTO series VALUES(15,2,6070334918825442293,1,4,'perf::TASK-CLOCK',NULL,'counter','count',0,1149104505,0,X'8e17bad4e92400e28501d0cca0c002000794f1f01500d5168dd4fa3700');
INSERT INTO series VALUES(16,2,6070334918825442293,1,5,'perf::PAGE-FAULTS',NULL,'counter','count',0,2115,0,X'8e17862100e28501852100070000d5160000');
INSERT INTO series VALUES(17,2,6070334918825442293,3,3,NULL,2,'region','s',0,127013,0,X'8e17cac00f00e28501c9c00f00070000d5160000');
INSERT INTO series VALUES(18,2,6070334918825442293,3,8,NULL,7,'region','s',0,2872752,0,X'8e17e46800e285019ade790007f90500d51689db1100');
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
    description TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (process, kind, description)
) WITHOUT ROWID;
CREATE TABLE traced_thread (
    process INTEGER NOT NULL REFERENCES process,
    thread INTEGER NOT NULL,
    stored INTEGER NOT NULL,
    dropped INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (process, thread)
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
INSERT INTO process_count VALUES(1,5,4,1195082060,0,NULL);
INSERT INTO process_count VALUES(1,6,5,2117,0,NULL);
INSERT INTO process_count VALUES(2,1,0,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(2,2,1,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(2,3,2,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(2,4,3,NULL,0,'this CPU or virtual machine has no such hardware counter');
INSERT INTO process_count VALUES(2,5,4,1149104505,0,NULL);
INSERT INTO process_count VALUES(2,6,5,2115,0,NULL);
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
INSERT INTO total VALUES(1,2,2,0,0.028354689158927026682,0.014081059237212478763,1,0.014273629921714547919,0,6.0286535180000004885,3.0140038670000000031,3.0146496510000000412,0,NULL);
INSERT INTO total VALUES(2,2,2,0,0.2560603057097760038,0.12701325447329128714,1,0.1290470512364847444,0,0.2560603057097760038,0.12701325447329128714,0.1290470512364847444,0,NULL);
INSERT INTO total VALUES(3,2,2,0,1.1042894113690535302e-07,5.0316412739906358772e-08,1,6.0112528396998994263e-08,0,1.1042894113690535302e-07,5.0316412739906358772e-08,6.0112528396998994263e-08,0,NULL);
INSERT INTO total VALUES(4,2,2,0,1.6030007585543650025e-07,8.0150037862665312457e-08,0,8.0150037992771187801e-08,1,1.6030007585543650025e-07,8.0150037862665312457e-08,8.0150037992771187801e-08,0,NULL);
INSERT INTO total VALUES(5,2,14,0,9.087233188504302778e-06,4.2078769946204873796e-06,1,4.8793561938838145514e-06,0,9.087233188504302778e-06,4.2078769946204873796e-06,4.8793561938838145514e-06,0,NULL);
INSERT INTO total VALUES(6,2,6,1200,0.00031531915476093263324,0.00015366721506365171976,1,0.00016165193969728091348,0,0.00031531915476093263324,0.00015366721506365171976,0.00016165193969728091348,0,NULL);
INSERT INTO total VALUES(7,2,2,0,5.7439138460143315256,2.8711622982833437944,0,2.8727515477309872871,1,5.7439138460143315256,2.8711622982833437944,2.8727515477309872871,0,NULL);
CREATE TABLE process_total (
    process INTEGER PRIMARY KEY REFERENCES process,
    init_s REAL, finalize_s REAL,
    message_s REAL, message_bytes INTEGER, message_calls INTEGER,
    collective_s REAL, collective_bytes INTEGER, collectives INTEGER,
    poll_s REAL, polls INTEGER,
    collective_file_s REAL, mpi_file_s REAL, file_s REAL,
    messages INTEGER, small_messages INTEGER,
    omp_threads INTEGER, omp_region_s REAL, omp_barrier_s REAL, omp_lock_s REAL,
    lock_threads INTEGER, lock_s REAL
);
INSERT INTO process_total VALUES(1,0.1290470512364847444,0.0,2.8713240904856074386,600,6,4.8793561938838145514e-06,0,7,0.0,0,0.0,0.0,0.0,6,6,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO process_total VALUES(2,0.12701325447329128714,0.0,2.8729053454125015321,600,6,4.2078769946204873796e-06,0,7,0.0,0,0.0,0.0,0.0,6,6,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE process_usage (
    process INTEGER PRIMARY KEY REFERENCES process,
    groups TEXT,
    watched_s REAL, cpu_s REAL, running_s REAL, queued_s REAL,
    threads INTEGER, cpus TEXT,
    read_bytes INTEGER, write_bytes INTEGER,
    growth_bytes INTEGER, least_growth_bytes INTEGER, node_memory_bytes INTEGER
);
INSERT INTO process_usage VALUES(1,NULL,2.8684779080000000206,1.1483632459999999486,1.1481829089999999737,1.714975394999999958,1,'0-1',0,0,20480,0,25273536512);
INSERT INTO process_usage VALUES(2,NULL,2.8696402939999998693,1.1156964609999999726,1.1136037830000000692,1.7506101059999998881,1,'0-1',0,0,0,0,25273536512);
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
INSERT INTO sampling VALUES(1,1,3516613601307,NULL,0,290,1167169090,1167169090,0,0,NULL,NULL,NULL);
INSERT INTO sampling VALUES(2,2,3516732523125,NULL,0,275,1106798275,1106798275,0,0,NULL,NULL,NULL);
CREATE TABLE sampled_function (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,  -- a hash of the texts
    name TEXT NOT NULL,
    object TEXT,                  -- NULL where the name stands for no code, as (other) does
    build_id TEXT,
    file TEXT,
    line INTEGER
);
INSERT INTO sampled_function VALUES(1,-7800855618212714223,'_int_free','/usr/lib/x86_64-linux-gnu/libc.so.6','93ac61ec5a8eb1396f9fbd350e3169a558528a40',NULL,NULL);
INSERT INTO sampled_function VALUES(2,-8662872769676558048,'libmpich.so.12.2.2+0x2d9430','/usr/lib/x86_64-linux-gnu/libmpich.so.12.2.2','15ff29242f0f6336eb8096d953e03de259b65bb4',NULL,NULL);
INSERT INTO sampled_function VALUES(3,1255296838646187273,'libmpich.so.12.2.2+0x293470','/usr/lib/x86_64-linux-gnu/libmpich.so.12.2.2','15ff29242f0f6336eb8096d953e03de259b65bb4',NULL,NULL);
INSERT INTO sampled_function VALUES(4,-626523136654569309,'libmpich.so.12.2.2+0x2ff960','/usr/lib/x86_64-linux-gnu/libmpich.so.12.2.2','15ff29242f0f6336eb8096d953e03de259b65bb4',NULL,NULL);
INSERT INTO sampled_function VALUES(5,8261350014546223682,'libuct.so.0.0.0+0x18430','/usr/lib/x86_64-linux-gnu/libuct.so.0.0.0','3a16b6fd784e16e8791113e2c5d3e934eb595370',NULL,NULL);
INSERT INTO sampled_function VALUES(6,4638100300546668609,'libmpich.so.12.2.2+0x8e020','/usr/lib/x86_64-linux-gnu/libmpich.so.12.2.2','15ff29242f0f6336eb8096d953e03de259b65bb4',NULL,NULL);
INSERT INTO sampled_function VALUES(7,-5842769639837911882,'ucp_worker_progress','/usr/lib/x86_64-linux-gnu/libucp.so.0.0.0','22f8d37b580aa9aa63c01be332aaaed689ae0529',NULL,NULL);
INSERT INTO sampled_function VALUES(8,-7785950758150060672,'main','/src/steps','dc68a70516a99863a3ee01216dbfddf9f45e5b2d','/src/steps.c',39);
INSERT INTO sampled_function VALUES(9,4654956404244739475,'hang','/src/steps','dc68a70516a99863a3ee01216dbfddf9f45e5b2d','/src/steps.c',33);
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
INSERT INTO sample VALUES(1,0,2,NULL,2,1,NULL,NULL,23,92568583,92568583);
INSERT INTO sample VALUES(1,0,3,NULL,5,1,NULL,NULL,147,591633987,591633987);
INSERT INTO sample VALUES(1,0,4,NULL,7,1,NULL,NULL,64,257582144,257582144);
INSERT INTO sample VALUES(1,0,5,NULL,3,1,NULL,NULL,50,201236050,201236050);
INSERT INTO sample VALUES(1,0,6,NULL,6,1,NULL,NULL,1,4024721,4024721);
INSERT INTO sample VALUES(1,0,7,NULL,4,1,NULL,NULL,4,16098884,16098884);
INSERT INTO sample VALUES(1,0,8,NULL,1,1,NULL,NULL,1,4024721,4024721);
INSERT INTO sample VALUES(1,1,2,NULL,2,1,NULL,NULL,23,92568583,0);
INSERT INTO sample VALUES(1,1,3,NULL,5,1,NULL,NULL,147,591633987,0);
INSERT INTO sample VALUES(1,1,4,NULL,7,1,NULL,NULL,64,257582144,0);
INSERT INTO sample VALUES(1,1,5,NULL,3,1,NULL,NULL,50,201236050,0);
INSERT INTO sample VALUES(1,1,6,NULL,6,1,NULL,NULL,1,4024721,0);
INSERT INTO sample VALUES(1,1,7,NULL,4,1,NULL,NULL,4,16098884,0);
INSERT INTO sample VALUES(1,1,8,NULL,1,1,NULL,NULL,1,4024721,0);
INSERT INTO sample VALUES(1,2,3,NULL,8,0,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(1,2,6,3,9,0,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(1,2,9,6,10,1,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(1,2,12,9,2,1,NULL,NULL,23,92568583,0);
INSERT INTO sample VALUES(1,2,15,9,5,1,NULL,NULL,147,591633987,0);
INSERT INTO sample VALUES(1,2,18,9,7,1,NULL,NULL,64,257582144,0);
INSERT INTO sample VALUES(1,2,21,9,3,1,NULL,NULL,50,201236050,0);
INSERT INTO sample VALUES(1,2,24,9,6,1,NULL,NULL,1,4024721,0);
INSERT INTO sample VALUES(1,2,27,3,11,1,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(1,2,30,27,4,1,NULL,NULL,4,16098884,0);
INSERT INTO sample VALUES(1,2,33,27,1,1,NULL,NULL,1,4024721,0);
INSERT INTO sample VALUES(2,0,2,NULL,2,1,NULL,NULL,28,112692188,112692188);
INSERT INTO sample VALUES(2,0,3,NULL,5,1,NULL,NULL,126,507114846,507114846);
INSERT INTO sample VALUES(2,0,4,NULL,3,1,NULL,NULL,62,249532702,249532702);
INSERT INTO sample VALUES(2,0,5,NULL,7,1,NULL,NULL,59,237458539,237458539);
INSERT INTO sample VALUES(2,1,2,NULL,2,1,NULL,NULL,28,112692188,0);
INSERT INTO sample VALUES(2,1,3,NULL,5,1,NULL,NULL,126,507114846,0);
INSERT INTO sample VALUES(2,1,4,NULL,3,1,NULL,NULL,62,249532702,0);
INSERT INTO sample VALUES(2,1,5,NULL,7,1,NULL,NULL,59,237458539,0);
INSERT INTO sample VALUES(2,2,3,NULL,8,0,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(2,2,6,3,9,0,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(2,2,9,6,10,1,NULL,NULL,0,0,0);
INSERT INTO sample VALUES(2,2,12,9,2,1,NULL,NULL,28,112692188,0);
INSERT INTO sample VALUES(2,2,15,9,5,1,NULL,NULL,126,507114846,0);
INSERT INTO sample VALUES(2,2,18,9,3,1,NULL,NULL,62,249532702,0);
INSERT INTO sample VALUES(2,2,21,9,7,1,NULL,NULL,59,237458539,0);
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
CREATE TABLE activity (
    process INTEGER PRIMARY KEY REFERENCES process,
    seen REAL NOT NULL,
    mpi_share REAL,
    cpu_share REAL,
    messages_per_s REAL,
    bytes_per_s REAL,
    rss_bytes INTEGER,
    has_finalized INTEGER NOT NULL,
    has_exchanges INTEGER NOT NULL,  -- whether `exchange` has all of its peers
    open_receives INTEGER NOT NULL,  -- non-blocking ones, at most
    other_threads INTEGER NOT NULL,  -- that may call MPI, and have not so far
    is_stopped INTEGER NOT NULL,
    asleep TEXT,                     -- in this function of the kernel
    sampled TEXT                     -- the place of its latest samples outside MPI
);
INSERT INTO activity VALUES(1,1798229620.4266617297,NULL,NULL,NULL,NULL,NULL,0,1,0,0,0,NULL,NULL);
INSERT INTO activity VALUES(2,1798229620.4282498359,NULL,NULL,NULL,NULL,NULL,0,1,0,0,0,NULL,NULL);
CREATE TABLE thread_state (
    process INTEGER NOT NULL REFERENCES process,
    thread INTEGER NOT NULL,
    call TEXT,               -- NULL outside MPI
    polls INTEGER NOT NULL,  -- it repeats the call
    site TEXT,               -- of the call, or else of the region
    region TEXT,             -- the innermost open one
    for_s REAL NOT NULL,
    PRIMARY KEY (process, thread)
) WITHOUT ROWID;
INSERT INTO thread_state VALUES(1,0,'MPI_Recv',0,'hang (steps.c:35)',NULL,2.8711622982833437944);
INSERT INTO thread_state VALUES(2,0,'MPI_Recv',0,'hang (steps.c:35)',NULL,2.8727515477309872871);
CREATE TABLE awaited (
    process INTEGER NOT NULL REFERENCES process,
    thread INTEGER NOT NULL,
    position INTEGER NOT NULL,
    kind INTEGER NOT NULL,  -- enum awaited_kind of proto/awaited.h
    peer INTEGER,
    tag INTEGER,
    comm INTEGER,
    ordinal INTEGER,
    PRIMARY KEY (process, thread, position)
) WITHOUT ROWID;
INSERT INTO awaited VALUES(1,0,0,2,1,5,NULL,NULL);
INSERT INTO awaited VALUES(2,0,0,2,0,5,NULL,NULL);
CREATE TABLE comm_state (
    process INTEGER NOT NULL REFERENCES process,
    comm INTEGER NOT NULL,
    size INTEGER NOT NULL,
    begun INTEGER NOT NULL,
    history TEXT NOT NULL,  -- the latest calls' names, the last first
    root INTEGER,           -- of the last
    PRIMARY KEY (process, comm)
) WITHOUT ROWID;
INSERT INTO comm_state VALUES(1,1,2,0,'',0);
INSERT INTO comm_state VALUES(2,1,2,0,'',0);
CREATE TABLE exchange (
    process INTEGER NOT NULL REFERENCES process,
    peer INTEGER NOT NULL,
    sent INTEGER NOT NULL,
    sent_bytes REAL NOT NULL,
    received INTEGER NOT NULL,
    received_bytes REAL NOT NULL,
    PRIMARY KEY (process, peer)
) WITHOUT ROWID;
INSERT INTO exchange VALUES(1,1,3,300.0,3,300.0);
INSERT INTO exchange VALUES(2,0,3,300.0,3,300.0);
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
CREATE VIEW trace_threads AS
SELECT rank, thread, stored, dropped, bytes
FROM traced_thread JOIN process ON process.id = traced_thread.process;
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
CREATE VIEW roles AS
SELECT name, "group", CASE
    WHEN "group" IN ('sysio', 'stdio') THEN 'file'
    WHEN "group" IN ('pthreads', 'omp') THEN CASE
        WHEN name GLOB 'omp *:*' THEN NULL
        WHEN name GLOB '*lock*' AND name NOT GLOB '*_cond_*' AND name NOT GLOB '*join*'
            AND name NOT GLOB 'sem_*' OR name IN ('omp critical', 'omp atomic') THEN 'lock' END
    WHEN "group" NOT IN ('mpi', 'shmem') THEN NULL
    WHEN name IN ('MPI_Init', 'MPI_Init_thread', 'MPI_Session_init', 'shmem_init',
                  'shmem_init_thread', 'start_pes') THEN 'init'
    WHEN name IN ('MPI_Finalize', 'MPI_Session_finalize', 'shmem_finalize') THEN 'finalize'
    WHEN name GLOB 'MPI_File_*' THEN
        iif((name GLOB '*read*' OR name GLOB '*write*') AND name NOT GLOB '*_all*'
                AND name NOT GLOB '*_ordered*', 'mpi_file', 'collective_file')
    WHEN name GLOB 'MPI_Test*' OR name GLOB 'shmem*_test*'
        OR name IN ('MPI_Iprobe', 'MPI_Improbe', 'MPI_Request_get_status', 'MPI_Parrived',
                    'MPI_Win_test') THEN 'poll'
    WHEN name GLOB '*_init*' OR name GLOB 'MPI_Reduce_local*' OR name GLOB 'MPI_Alloc_*'
        THEN 'message'
    WHEN name GLOB 'MPI_All*' OR name GLOB 'MPI_Barrier*' OR name GLOB 'MPI_Bcast*'
        OR name GLOB 'MPI_Reduce*' OR name GLOB 'MPI_Gather*' OR name GLOB 'MPI_Sca*'
        OR name GLOB 'MPI_Exscan*' OR name GLOB 'MPI_Neighbor_*' OR name GLOB 'MPI_Comm_split*'
        OR name GLOB 'MPI_Comm_dup*' OR name GLOB 'MPI_*_create*' OR name = 'MPI_Win_fence'
        OR name GLOB 'shmem_barrier*' OR name GLOB 'shmem_sync*' OR name GLOB 'shmem*_to_all'
        OR name GLOB 'shmem_broadcast*' OR name GLOB 'shmem_*collect*'
        OR name GLOB 'shmem_alltoall*' THEN 'collective'
    ELSE 'message' END AS role
FROM region WHERE role IS NOT NULL;
CREATE VIEW rank_usage AS
SELECT rank, node.name AS node, state, elapsed_s, mpi_s, max_rss_bytes,
       groups, watched_s, cpu_s, running_s, queued_s, threads, cpus, read_bytes, write_bytes,
       growth_bytes, least_growth_bytes, node_memory_bytes, sampled_s, sampled_mpi_s,
       ifnull(init_s, 0.0) AS init_s, ifnull(finalize_s, 0.0) AS finalize_s,
       ifnull(message_s, 0.0) AS message_s, ifnull(message_bytes, 0) AS message_bytes,
       ifnull(message_calls, 0) AS message_calls, ifnull(messages, 0) AS messages,
       ifnull(small_messages, 0) AS small_messages, ifnull(collective_s, 0.0) AS collective_s,
       ifnull(collective_bytes, 0) AS collective_bytes, ifnull(collectives, 0) AS collectives,
       ifnull(poll_s, 0.0) AS poll_s, ifnull(polls, 0) AS polls,
       ifnull(collective_file_s, 0.0) AS collective_file_s, ifnull(mpi_file_s, 0.0) AS mpi_file_s,
       ifnull(file_s, 0.0) AS file_s,
       omp_threads, omp_region_s, omp_barrier_s, omp_lock_s, lock_threads, lock_s
FROM node, process
LEFT JOIN process_usage ON process_usage.process = process.id
LEFT JOIN process_total ON process_total.process = process.id
LEFT JOIN (SELECT process, total(weight - mpi_weight) / 1e9 AS sampled_s,
                  total(mpi_weight) / 1e9 AS sampled_mpi_s
           FROM sampling WHERE event IS NULL AND (samples > 0 OR note IS NULL) GROUP BY process)
    AS sampled ON sampled.process = process.id;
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
