#include "collectd/writer.h"

#include <inttypes.h>
#include <math.h>

#include "collectd/binary.h"
#include "collectd/faults.h"
#include "collectd/times.h"
#include "sql/db.h"
#include "sql/store_sql.h"
#include "support/map.h"

enum statement {
    PUT_NODE,
    PUT_LAUNCHER,
    PUT_PROCESS,
    PUT_OPEN_CALL,
    FIND_REGION,
    ADD_REGION,
    FIND_FUNCTION,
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
                 " destination, updated, due, monitors, monitors_note)"
                 " VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    [PUT_LAUNCHER] = "REPLACE INTO launcher VALUES (?)",
    [PUT_PROCESS] = "REPLACE INTO process (id, token, rank, pid, program, command, state, start,"
                    " elapsed_s, mpi_s, max_rss_bytes, probe_s, timed_probe_s, untimed_probe_s)"
                    " VALUES ((SELECT id FROM process"
                    " WHERE token = ?1), ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    [PUT_OPEN_CALL] = "UPDATE process SET in_call = ?, peer = ?, tag = ?, waiting_s = ?,"
                      " site = (SELECT label FROM site WHERE id = ?) WHERE id = ?",
    [FIND_REGION] = "SELECT id FROM region WHERE name = ? AND \"group\" = ?",
    [ADD_REGION] = "INSERT INTO region (name, \"group\") VALUES (?, ?)",
    [FIND_FUNCTION] = "REPLACE INTO region (id, name, \"group\") SELECT region.id, function, ?2"
                      " FROM site LEFT JOIN region ON name = function AND \"group\" = ?2"
                      " WHERE site.id = ?1 RETURNING id",
    [FIND_SITE] = "SELECT id FROM site WHERE object = ? AND build_id = ? AND address = ?",
    [ADD_SITE] = "INSERT INTO site (object, build_id, address, function, file, line, label)"
                 " VALUES (?, ?, ?, ?, ?, ?, ?)",
    [DROP_PATHS] = "DELETE FROM path WHERE process = ?",
    [DROP_SIZES] = "DELETE FROM size WHERE process = ?",
    [DROP_PEERS] = "DELETE FROM peer WHERE process = ?",
    [DROP_LOSSES] = "DELETE FROM loss WHERE process = ?",
    [ADD_PATH] = "INSERT INTO path (process, id, parent, thread, region, site, outermost, calls,"
                 " subrs, incl_s, excl_s, min_s, max_s, bytes, recurse, untimed, estimated_s,"
                 " estimated) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    [ADD_SIZE] = "INSERT INTO size VALUES (?, ?, ?, ?)",
    [ADD_PEER] = "INSERT INTO peer VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                 " messages = messages + excluded.messages, bytes = bytes + excluded.bytes,"
                 " min_bytes = min(min_bytes, excluded.min_bytes),"
                 " max_bytes = max(max_bytes, excluded.max_bytes)",
    [ADD_LOSS] = "INSERT INTO loss VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                 " count = count + excluded.count",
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

static bool is_function(const struct profile *profile, const struct profile_path *path)
{
    return !profile_name(profile, path->region)[0] && path->address;
}

static struct site describe(const struct profile *profile, const struct profile_path *path,
                            struct binary *binary)
{
    if (binary)
        return is_function(profile, path) ? binary_describe_function(binary, path->address - 1)
                                          : binary_describe(binary, path->address);
    /* Code that was made at run time belongs to no file. */
    char *label = must_format("?+0x%" PRIx64, path->address);
    return (struct site){.label = label,
                         .function = is_function(profile, path) ? must_strdup(label) : NULL};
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

    struct site site = describe(profile, path, binary);
    STEP(writer, ADD_SITE, NULL, "ttiTTIt", object, build_id, I(path->address), site.function,
         site.file, or_null(site.line), site.label);
    site_clear(&site);
    return sqlite3_last_insert_rowid(writer->db);
}

/* That of the path's region. A function has the name of its path's site. */
static int64_t region_id(struct writer *writer, const struct profile *profile,
                         const struct profile_path *path)
{
    int64_t id = 0;
    const char *name = profile_name(profile, path->region);
    const char *group = profile_group(profile, path->region);
    if (is_function(profile, path)) {
        int64_t site = site_id(writer, profile, path);
        STEP(writer, FIND_FUNCTION, &id, "it", site, group);
        return id;
    }
    STEP(writer, FIND_REGION, &id, "tt", name, group);
    if (id)
        return id;
    STEP(writer, ADD_REGION, NULL, "tt", name, group);
    return sqlite3_last_insert_rowid(writer->db);
}

/* Fills in, by each region's id in the profile, its id in the database and the `same` of times.h.
 */
static void write_regions(struct writer *writer, const struct profile *profile, int64_t *ids,
                          uint32_t *same)
{
    CLEANUP(map_clear) struct map first = {0};
    for (size_t i = 0; i < profile->paths.count; i++) {
        uint32_t region = profile->paths.items[i].region;
        if (same[region])
            continue;
        ids[region] = region_id(writer, profile, &profile->paths.items[i]);
        const void *known = map_get(&first, (uint64_t)ids[region]);
        same[region] = known ? (uint32_t)map_int_of(known) : region;
        if (!known)
            map_put(&first, (uint64_t)ids[region], map_value_of((int)region));
    }
}

/* The row of an end without a begin is there only to be counted as a fault. */
static bool is_empty(const struct profile_path *path, const struct path_times *times)
{
    return path->extras.stray_ends && !times->calls && !path->ticks;
}

static void write_paths(struct writer *writer, int64_t process, const struct profile *profile,
                        const int64_t *regions, const struct times *all)
{
    for (size_t i = 0; i < profile->paths.count; i++) {
        const struct profile_path *path = &profile->paths.items[i];
        const struct path_times *times = &all->paths[i];
        if (is_empty(path, times))
            continue;
        int64_t site = site_id(writer, profile, path);
        STEP(writer, ADD_PATH, NULL, "iiIiiIiiiddDDiiidi", process, I(i + 1), or_null(path->parent),
             I(path->thread), regions[path->region], site, I(times->outermost), I(times->calls),
             I(times->subrs), times->incl_s, times->excl_s, times->min_s, times->max_s,
             I(path->bytes), I(path->extras.recursions), I(path->extras.untimed_calls),
             times->estimated_s, I(times->is_estimate));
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

struct loser {
    struct writer *writer;
    int64_t process;
};

static void write_loss(void *context, const char *kind, uint64_t count, const char *description)
{
    const struct loser *loser = context;
    STEP(loser->writer, ADD_LOSS, NULL, "itit", loser->process, kind, I(count), description);
}

static void write_losses(struct loser loser, const struct record *record)
{
    for (int kind = 0; kind < LOSS_KINDS; kind++) {
        if (record->profile.losses[kind])
            write_loss(&loser, loss_texts[kind].kind, record->profile.losses[kind],
                       loss_texts[kind].description);
    }
    faults_list(record, write_loss, &loser);
}

static void write_record(struct writer *writer, const struct record *record)
{
    const struct profile *profile = &record->profile;
    AUTO_FREE int64_t *regions = must_calloc(profile->regions.count + 1, sizeof *regions);
    AUTO_FREE uint32_t *same = must_calloc(profile->regions.count + 1, sizeof *same);
    write_regions(writer, profile, regions, same);
    struct times times = times_of(profile, same);
    STEP(writer, PUT_PROCESS, NULL, "iiitttdDDIDDD", I(record->token), I(record->rank),
         I(record->pid), record->program, record->command, state_names[record->state],
         (double)profile->start.wall_ns / 1e9, times.elapsed_s, times.mpi_s,
         or_null(record->max_rss_bytes), times.probe_s, times.timed_probe_s, times.untimed_probe_s);
    int64_t process = sqlite3_last_insert_rowid(writer->db);

    for (int drop = DROP_PATHS; drop <= DROP_LOSSES; drop++)
        STEP(writer, drop, NULL, "i", process);
    write_paths(writer, process, profile, regions, &times);
    write_peers(writer, process, profile);
    write_losses((struct loser){writer, process}, record);
    free(times.paths);
}

static void write_snapshot(struct writer *writer, const struct node_row *node,
                           const struct snapshot *snapshot)
{
    const struct run_facts *facts = node->facts;
    double now = clock_wall_s();
    STEP(writer, PUT_NODE, NULL, "ttttTitddTT", facts->job, node->run_key, facts->node, node->user,
         facts->mpi_library, I(facts->world_size), node->destination, now,
         now + snapshot->next_in_s, pause_state_name(&snapshot->pause),
         snapshot->pause.reason[0] ? snapshot->pause.reason : NULL);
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
