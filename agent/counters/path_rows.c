#include "agent/counters/path_rows.h"

#include <string.h>

#include "agent/core/memory.h"
#include "agent/core/quiet.h"
#include "agent/core/tables.h"
#include "agent/core/tally.h"

struct path_rows **path_rows;

bool path_rows_start(void)
{
    tables_lock();
    if (!path_rows)
        path_rows = memory_take(tables.header->tables[ARENA_PATHS].capacity * sizeof(void *));
    tables_unlock();
    return path_rows;
}

/* The last of the table is left to threads' own rows, and to the other kinds of tally. */
static bool has_room(const struct arena_path *path, size_t count)
{
    const struct arena_table *table = &tables.header->tables[ARENA_TALLIES];
    return table->count + 2 * count + table->capacity / (path->parent ? 4 : 8) < table->capacity;
}

/* With the tables' lock held. */
static void fill(struct path_rows *rows, const struct arena_path *path, size_t first)
{
    if (!path->parent && !rows->of_thread)
        rows->of_thread = memory_take(MOST_EVENTS * sizeof(void *));
    for (size_t i = first; i < rows->count; i++) {
        struct event *event = &counted.events[i];
        if (!event->term_count)
            continue;
        rows->tallies[i] = tally_add(TALLY_PATH_COUNT, path, &event->name);
        if (rows->of_thread)
            rows->of_thread[i] = tally_add(TALLY_THREAD_COUNT, path, &event->name);
    }
}

COLD struct path_rows *path_rows_make(const struct arena_path *path, size_t count)
{
    KEEP_ERRNO;
    tables_lock();
    const struct path_rows *old = path_rows[path->id];
    struct path_rows *rows = memory_take(sizeof *rows + count * sizeof(void *));
    if (rows) {
        if (old)
            memcpy(rows, old, sizeof *old + old->count * sizeof(void *));
        rows->count = (uint32_t)count;
        rows->has_room = (!old || old->has_room) && has_room(path, count);
        if (rows->has_room)
            fill(rows, path, old ? old->count : 0);
        else
            tables_count_loss(LOSS_UNCOUNTED_PATHS);
        store_release(&path_rows[path->id], rows);
    }
    tables_unlock();
    return rows;
}

void path_rows_counts(const struct arena_path *path, struct counts *counts)
{
    const struct path_rows *rows = path_rows ? load_acquire(&path_rows[path->id]) : NULL;
    *counts = (struct counts){.missing = UINT32_MAX};
    for (size_t i = 0; rows && i < rows->count; i++) {
        uint64_t flags = rows->tallies[i] ? rows->tallies[i]->values[PATH_FLAGS] : 0;
        if (!(flags & COUNT_SEEN))
            continue;
        bool is_estimate =
            flags & (COUNT_MULTIPLEXED | COUNT_PARTIAL) || path->extras.untimed_calls;
        counts->values[i] = rows->tallies[i]->values[PATH_INCLUSIVE];
        counts->missing ^= UINT32_C(1) << i;
        counts->estimated |= (uint32_t)is_estimate << i;
    }
}

void path_rows_forget(void)
{
    path_rows = NULL;
}
