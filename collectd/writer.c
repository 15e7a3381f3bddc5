#include "collectd/writer.h"

#include <inttypes.h>
#include <math.h>

#include "collectd/binary.h"
#include "collectd/times.h"
#include "sql/db.h"
#include "sql/store_sql.h"

enum statement {
    PUT_NODE,
    PUT_LAUNCHER,
    PUT_PROCESS,
    PUT_OPEN_CALL,
    FIND_REGION,
    ADD_REGION,
    FIND_SITE,
    ADD_SITE,
    DROP_PATHS,
    DROP_SIZES,
    DROP_PEERS,
    DROP_LOSSES,
    ADD_PATH,
    ADD_SIZE,
    ADD_PEER,
    ADD_LOSS,
    STATEMENTS,
};

static const char *const texts[STATEMENTS] = {
    [PUT_NODE] = "REPLACE INTO node (rowid, job, run_key, name, user, mpi_library, world_size,"
                 " destination, updated, due) VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    [PUT_LAUNCHER] = "REPLACE INTO launcher VALUES (?)",
    [PUT_PROCESS] = "REPLACE INTO process (id, token, rank, pid, program, command, state, start,"
                    " elapsed_s, mpi_s, max_rss_bytes) VALUES ((SELECT id FROM process"
                    " WHERE token = ?1), ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    [PUT_OPEN_CALL] = "UPDATE process SET in_call = ?, peer = ?, tag = ?, waiting_s = ?,"
                      " site = (SELECT label FROM site WHERE id = ?) WHERE id = ?",
    [FIND_REGION] = "SELECT id FROM region WHERE name = ? AND \"group\" = ?",
    [ADD_REGION] = "INSERT INTO region (name, \"group\") VALUES (?, ?)",
    [FIND_SITE] = "SELECT id FROM site WHERE object = ? AND build_id = ? AND address = ?",
    [ADD_SITE] = "INSERT INTO site (object, build_id, address, function, file, line, label)"
                 " VALUES (?, ?, ?, ?, ?, ?, ?)",
    [DROP_PATHS] = "DELETE FROM path WHERE process = ?",
    [DROP_SIZES] = "DELETE FROM size WHERE process = ?",
    [DROP_PEERS] = "DELETE FROM peer WHERE process = ?",
    [DROP_LOSSES] = "DELETE FROM loss WHERE process = ?",
    [ADD_PATH] = "INSERT INTO path (process, id, parent, thread, region, site, outermost, calls,"
                 " subrs, incl_s, excl_s, min_s, max_s, bytes)"
                 " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    [ADD_SIZE] = "INSERT INTO size VALUES (?, ?, ?, ?)",
    [ADD_PEER] = "INSERT INTO peer VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                 " messages = messages + excluded.messages, bytes = bytes + excluded.bytes,"
                 " min_bytes = min(min_bytes, excluded.min_bytes),"
                 " max_bytes = max(max_bytes, excluded.max_bytes)",
    [ADD_LOSS] = "INSERT INTO loss VALUES (?, ?, ?, ?)",
};

static const char *const state_names[] = {
    [PROCESS_RUNNING] = "running", [PROCESS_EXITED] = "exited", [PROCESS_KILLED] = "killed",
    [PROCESS_ENDED] = "ended",     [PROCESS_LOST] = "lost",
};

/* After the first failure all further steps do nothing, so callers need check only at the end. */
struct writer {
    sqlite3 *db;
    sqlite3_stmt *statements[STATEMENTS];
    struct error *error;
    bool failed;
};

#define STEP(writer, statement, value, ...)                                                 \
    ((writer)->failed = (writer)->failed || db_step((writer)->statements[statement], value, \
                                                    (writer)->error, __VA_ARGS__) < 0)

#define I(integer) ((int64_t)(integer))

static int64_t or_null(uint64_t id)
{
    return id ? I(id) : -1;
}

static int64_t region_id(struct writer *writer, const struct profile *profile, uint32_t region)
{
    int64_t id = 0;
    const char *name = profile_name(profile, region), *group = profile_group(profile, region);
    STEP(writer, FIND_REGION, &id, "tt", name, group);
    if (id)
        return id;
    STEP(writer, ADD_REGION, NULL, "tt", name, group);
    return sqlite3_last_insert_rowid(writer->db);
}

/* Negative for a path without a call site. Each site is resolved once for the whole node. */
static int64_t site_id(struct writer *writer, const struct profile *profile,
                       const struct profile_path *path)
{
    if (!path->object && !path->address)
        return -1;
    struct binary *binary = path->object ? profile->objects.items[path->object - 1] : NULL;
    const char *object = binary ? binary_path(binary) : "";
    const char *build_id = binary ? binary_build_id(binary) : "";
    int64_t id = 0;
    STEP(writer, FIND_SITE, &id, "tti", object, build_id, I(path->address));
    if (id || writer->failed)
        return id;

    /* Code that was made at run time belongs to no file. */
    struct site site = binary ? binary_describe(binary, path->address)
                              : (struct site){.label = must_format("?+0x%" PRIx64, path->address)};
    STEP(writer, ADD_SITE, NULL, "ttiTTIt", object, build_id, I(path->address), site.function,
         site.file, or_null(site.line), site.label);
    site_clear(&site);
    return sqlite3_last_insert_rowid(writer->db);
}

static void write_paths(struct writer *writer, int64_t process, const struct profile *profile,
                        const struct times *all)
{
    AUTO_FREE int64_t *regions = must_calloc(profile->regions.count + 1, sizeof *regions);
    for (size_t i = 0; i < profile->paths.count; i++) {
        const struct profile_path *path = &profile->paths.items[i];
        const struct path_times *times = &all->paths[i];
        if (!regions[path->region])
            regions[path->region] = region_id(writer, profile, path->region);
        int64_t site = site_id(writer, profile, path);
        STEP(writer, ADD_PATH, NULL, "iiIiiIiiiddDDi", process, I(i + 1), or_null(path->parent),
             I(path->thread), regions[path->region], site, I(times->outermost), I(times->calls),
             I(times->subrs), times->incl_s, times->excl_s, times->min_s, times->max_s,
             I(path->bytes));
        if (i + 1 == all->open_call)
            STEP(writer, PUT_OPEN_CALL, NULL, "tIIdIi", profile_name(profile, path->region),
                 I(path->peer), I(path->tag), all->waiting_s, site, process);

        for (int bucket = 0; path->sizes && bucket < ARENA_BUCKETS; bucket++) {
            uint64_t messages = profile->sizes.items[path->sizes - 1].messages[bucket];
            if (messages)
                STEP(writer, ADD_SIZE, NULL, "iiii", process, I(i + 1), I(bucket), I(messages));
        }
    }
}

static void write_peers(struct writer *writer, int64_t process, const struct profile *profile)
{
    for (size_t i = 0; i < profile->peers.count; i++) {
        const struct profile_peer *peer = &profile->peers.items[i];
        if (peer->messages)
            STEP(writer, ADD_PEER, NULL, "iiiiiii", process, I(peer->received), I(peer->peer),
                 I(peer->messages), I(peer->bytes), I(peer->min_bytes), I(peer->max_bytes));
    }
}

static void write_record(struct writer *writer, const struct record *record)
{
    const struct profile *profile = &record->profile;
    struct times times = times_of(profile);
    STEP(writer, PUT_PROCESS, NULL, "iiitttdDDI", I(record->token), I(record->rank), I(record->pid),
         record->program, record->command, state_names[record->state],
         (double)profile->start.wall_ns / 1e9, times.elapsed_s, times.mpi_s,
         or_null(record->max_rss_bytes));
    int64_t process = sqlite3_last_insert_rowid(writer->db);

    for (int drop = DROP_PATHS; drop <= DROP_LOSSES; drop++)
        STEP(writer, drop, NULL, "i", process);
    write_paths(writer, process, profile, &times);
    write_peers(writer, process, profile);
    for (int kind = 0; kind < LOSS_KINDS; kind++) {
        if (profile->losses[kind])
            STEP(writer, ADD_LOSS, NULL, "itit", process, loss_texts[kind].kind,
                 I(profile->losses[kind]), loss_texts[kind].description);
    }
    free(times.paths);
}

static void write_snapshot(struct writer *writer, const struct node_row *node,
                           const struct snapshot *snapshot)
{
    const struct run_facts *facts = node->facts;
    double now = clock_wall_s();
    STEP(writer, PUT_NODE, NULL, "ttttTitdd", facts->job, node->run_key, facts->node, node->user,
         facts->mpi_library, I(facts->world_size), node->destination, now,
         now + snapshot->next_in_s);
    for (size_t i = 0; i < snapshot->launcher_keys.count; i++)
        STEP(writer, PUT_LAUNCHER, NULL, "t", snapshot->launcher_keys.items[i]);
    for (size_t i = 0; i < snapshot->records.count; i++)
        write_record(writer, &snapshot->records.items[i]);
}

int writer_write(sqlite3 *db, const struct node_row *node, const struct snapshot *snapshot,
                 struct error *error)
{
    struct writer writer = {.db = db, .error = error, .failed = db_run(db, "BEGIN", error) < 0};
    for (int i = 0; i < STATEMENTS && !writer.failed; i++)
        writer.failed = !(writer.statements[i] = db_prepare(db, texts[i], error));
    write_snapshot(&writer, node, snapshot);
    for (int i = 0; i < STATEMENTS; i++)
        sqlite3_finalize(writer.statements[i]);

    if (!writer.failed && db_run(db, sql_collector_rollup, error) == 0 &&
        db_run(db, "COMMIT", error) == 0)
        return 0;
    sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    return -1;
}
