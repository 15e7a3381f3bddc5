/* The tallies of each path, one for each event that is counted. */
#pragma once

#include "agent/counters/counted.h"
#include "agent/counters/counts.h"
#include "proto/arena.h"

struct path_rows {
    uint32_t count;
    bool is_open, has_room;
    struct arena_tally **of_thread; /* in a thread's own row: its TALLY_THREAD_COUNTs */
    struct arena_tally *tallies[];  /* NULL for an event that is not counted, and without room */
};

/* By a path's id. Each entry is for the path's own thread. */
extern struct path_rows **path_rows __attribute__((visibility("hidden")));

/* Once the process records. False without memory. */
bool path_rows_start(void);

/* Gives the path tallies for the first `count` events. NULL without memory. */
struct path_rows *path_rows_make(const struct arena_path *path, size_t count);

ALWAYS_INLINE struct path_rows *path_rows_of(const struct arena_path *path, size_t count)
{
    struct path_rows *rows = path_rows[path->id];
    return likely(rows && rows->count == count) ? rows : path_rows_make(path, count);
}

/* The inclusive counts of the path's calls that have ended. Any thread may ask. */
void path_rows_counts(const struct arena_path *path, struct counts *counts);

/* After fork. */
void path_rows_forget(void);
