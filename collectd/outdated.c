#include "collectd/outdated.h"

#include "sql/db.h"

/* A program that a process goes on to has another start. One that was taken for dead may come back,
 * and then its memory can be read. */
#define HAS_LATER_STATE                                                 \
    "SELECT 1 FROM process WHERE token = ?1 AND start = ?2 AND CASE"    \
    " WHEN state = 'exited' THEN 1"                                     \
    " WHEN state IN ('killed', 'ended') THEN NOT ?3 OR elapsed_s >= ?4" \
    " ELSE NOT ?5 AND elapsed_s > ?4 END"

static int ask(sqlite3_stmt *query, const struct record *record, int64_t *is_outdated,
               struct error *error)
{
    const struct profile *profile = &record->profile;
    double elapsed_s =
        ((double)profile->now.monotonic_ns - (double)profile->start.monotonic_ns) / 1e9;
    int64_t was_seen_alive = record->max_rss_bytes > 0;
    int64_t has_ended = record->state != PROCESS_RUNNING && record->state != PROCESS_LOST;
    return db_step(query, is_outdated, error, "ididi", (int64_t)record->token,
                   (double)profile->start.wall_ns / 1e9, was_seen_alive, elapsed_s, has_ended);
}

int outdated_leave_out(sqlite3 *db, const struct snapshot *snapshot, struct map *admitted,
                       struct snapshot *current, struct error *error)
{
    *current = *snapshot;
    current->records = (__typeof__(current->records)){0};
    sqlite3_stmt *query = db_prepare_kept(db, HAS_LATER_STATE, error);
    for (size_t i = 0; query && i < snapshot->records.count; i++) {
        const struct record *record = &snapshot->records.items[i];
        int64_t is_outdated = 0;
        if (!map_get(admitted, record->token) && ask(query, record, &is_outdated, error) < 0)
            return -1;
        if (is_outdated)
            continue;
        must_put(admitted, record->token, map_value_of(true));
        *array_push(&current->records) = *record;
    }
    return query ? 0 : -1;
}
