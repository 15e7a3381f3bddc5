#include "collectd/write/writer.h"

#include <math.h>

#include "collectd/faults.h"
#include "collectd/live/write.h"
#include "collectd/sampling/store.h"
#include "collectd/series/write.h"
#include "collectd/trace/save.h"
#include "collectd/write/counts.h"
#include "collectd/write/files.h"
#include "collectd/write/groups.h"
#include "collectd/write/heap.h"
#include "collectd/write/summary.h"
#include "collectd/write/usage.h"
#include "collectd/write/write.h"
#include "sql/rollup.h"
#include "support/map.h"

static const char *const state_names[] = {
    [PROCESS_RUNNING] = "running", [PROCESS_EXITED] = "exited", [PROCESS_KILLED] = "killed",
    [PROCESS_ENDED] = "ended",     [PROCESS_LOST] = "lost",
};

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
        ids[region] = write_region(writer, profile, &profile->paths.items[i]);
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
    /* Rows are replaced where they lie, which spares the tree most of its balancing. */
    WRITE(writer, NULL, "DELETE FROM path WHERE process = ? AND id > ?", "ii", process,
          I(profile->paths.count));
    for (size_t i = 0; i < profile->paths.count; i++) {
        const struct profile_path *path = &profile->paths.items[i];
        const struct path_times *times = &all->paths[i];
        if (is_empty(path, times)) {
            WRITE(writer, NULL, "DELETE FROM path WHERE process = ? AND id = ?", "ii", process,
                  I(i + 1));
            continue;
        }
        int64_t site = write_site(writer, profile, path);
        WRITE(writer, NULL,
              "REPLACE INTO path (process, id, parent, thread, region, site, outermost, calls,"
              " subrs, incl_s, excl_s, min_s, max_s, bytes, recurse, untimed, estimated_s,"
              " estimated) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
              "iiIiiIiiiddDDiiidi", process, I(i + 1), or_null(path->parent), I(path->thread),
              regions[path->region], site, I(times->outermost), I(times->calls), I(times->subrs),
              times->incl_s, times->excl_s, times->min_s, times->max_s, I(path->bytes),
              I(path->extras.recursions), I(path->extras.untimed_calls), times->estimated_s,
              I(times->is_estimate));
        if (i + 1 == all->open_call)
            WRITE(writer, NULL,
                  "UPDATE process SET in_call = ?, peer = ?, tag = ?, waiting_s = ?,"
                  " site = (SELECT label FROM site WHERE id = ?) WHERE id = ?",
                  "tIIdIi", profile_name(profile, path->region), I(path->peer), I(path->tag),
                  all->waiting_s, site, process);

        for (int bucket = 0; path->sizes && bucket < ARENA_BUCKETS; bucket++) {
            uint64_t messages = profile->sizes.items[path->sizes - 1].messages[bucket];
            if (messages)
                WRITE(writer, NULL, "INSERT INTO size VALUES (?, ?, ?, ?)", "iiii", process,
                      I(i + 1), I(bucket), I(messages));
        }
    }
}

static void write_peers(struct writer *writer, const struct written *written)
{
    const struct profile *profile = written->profile;
    int64_t process = written->process;
    WRITE(writer, NULL, "DELETE FROM peer WHERE process = ?", "i", process);
    for (size_t i = 0; i < profile->peers.count; i++) {
        const struct profile_peer *peer = &profile->peers.items[i];
        if (peer->messages && peer->way < PEER_WAYS)
            WRITE(writer, NULL,
                  "INSERT INTO peer VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                  " messages = messages + excluded.messages, bytes = bytes + excluded.bytes,"
                  " min_bytes = min(min_bytes, excluded.min_bytes),"
                  " max_bytes = max(max_bytes, excluded.max_bytes)",
                  "iiiiiii", process, I(peer->way), I(peer->peer), I(peer->messages),
                  I(peer->bytes), I(peer->min_bytes), I(peer->max_bytes));
    }
}

struct loser {
    struct writer *writer;
    int64_t process;
};

static void write_fault(void *context, const char *kind, uint64_t count, const char *description)
{
    const struct loser *loser = context;
    write_loss(loser->writer, loser->process, kind, count, description);
}

static void write_losses(struct writer *writer, const struct written *written)
{
    for (int kind = 0; kind < LOSS_KINDS; kind++) {
        if (written->profile->losses[kind])
            write_loss(writer, written->process, loss_texts[kind].kind,
                       written->profile->losses[kind], loss_texts[kind].description);
    }
    if (written->record->lacks_trace)
        trace_save_unread(writer, written->process);
    faults_list(written->record, write_fault, &(struct loser){writer, written->process});
}

/* Each replaces what it stored for the process before. */
static void (*const parts[])(struct writer *writer, const struct written *written) = {
    write_peers,  write_heap,    write_files,  write_lock_waits, write_teams,    write_losses,
    write_counts, write_summary, write_series, write_samples,    write_activity, write_usage,
};

static void write_record(struct writer *writer, const struct record *record)
{
    const struct profile *profile = &record->profile;
    AUTO_FREE int64_t *regions = must_calloc(profile->regions.count + 1, sizeof *regions);
    AUTO_FREE uint32_t *same = must_calloc(profile->regions.count + 1, sizeof *same);
    write_regions(writer, profile, regions, same);
    struct times times = times_of(profile, same);
    WRITE(
        writer, NULL,
        "REPLACE INTO process (id, token, rank, pid, program, command, state, start,"
        " elapsed_s, mpi_s, max_rss_bytes, probe_s, timed_probe_s, untimed_probe_s, mpi_estimated)"
        " VALUES ((SELECT id FROM process"
        " WHERE token = ?1), ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        "iiitttdDDIDDDi", I(record->token), I(record->rank), I(record->pid), record->program,
        record->command, state_names[record->state], (double)profile->start.wall_ns / 1e9,
        times.elapsed_s, times.mpi_s, or_null(record->max_rss_bytes), times.probe_s,
        times.timed_probe_s, times.untimed_probe_s, I(times.is_mpi_estimate));
    int64_t process = sqlite3_last_insert_rowid(writer->db);

    WRITE(writer, NULL, "DELETE FROM size WHERE process = ?", "i", process);
    WRITE(writer, NULL, "DELETE FROM loss WHERE process = ?", "i", process);
    write_paths(writer, process, profile, regions, &times);
    struct written written = {process, record,  profile,
                              &times,  regions, clock_tick_s(&profile->start, &profile->now)};
    for (size_t i = 0; i < LENGTH(parts) && !writer->failed; i++)
        parts[i](writer, &written);
    free(times.paths);
}

static void write_snapshot(struct writer *writer, const struct node_row *node,
                           const struct snapshot *snapshot)
{
    const struct run_facts *facts = node->facts;
    double now = clock_wall_s();
    WRITE(writer, NULL,
          "REPLACE INTO node (rowid, job, run_key, name, user, mpi_library, world_size,"
          " destination, updated, due, monitors, monitors_note)"
          " VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          "ttttTitddTT", facts->job, node->run_key, facts->node, node->user, facts->mpi_library,
          I(facts->world_size), node->destination, now, now + snapshot->next_in_s,
          pause_state_name(&snapshot->pause),
          snapshot->pause.reason[0] ? snapshot->pause.reason : NULL);
    for (size_t i = 0; i < snapshot->launcher_keys.count; i++)
        WRITE(writer, NULL, "REPLACE INTO launcher VALUES (?)", "t",
              snapshot->launcher_keys.items[i]);
    for (size_t i = 0; i < snapshot->records.count; i++)
        write_record(writer, &snapshot->records.items[i]);
}

int writer_write(sqlite3 *db, const struct node_row *node, const struct snapshot *snapshot,
                 struct error *error)
{
    struct writer writer = {.db = db, .error = error, .failed = db_run(db, "BEGIN", error) < 0};
    write_snapshot(&writer, node, snapshot);
    write_finish(&writer);

    if (!writer.failed && (snapshot->stays_on_node || rollup_rebuild(db, error) == 0) &&
        db_run(db, "COMMIT", error) == 0)
        return 0;
    sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    return -1;
}
