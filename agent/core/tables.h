/* This process's arena, from the writing side. */
#pragma once

#include <stdbool.h>

#include "client-lib/held_fd.h"
#include "proto/arena.h"
#include "support/error.h"

struct tables {
    struct arena_header *header; /* NULL until the process records */
    struct arena_path *paths;
    struct arena_sizes *sizes;
    bool use_counter;
    bool reads_inline;  /* the same, but false with a watcher or a trace; see watch.h */
    bool traces_inline; /* it is false for the trace's sake alone; see agent/trace/stream.h */
    size_t size;
    struct held_fd memfd; /* empty if the arena cannot be shared, and so not salvaged either */
};

extern struct tables tables __attribute__((visibility("hidden")));

int tables_create(struct error *error);

/* After fork: the child must not write to its parent's arena. */
void tables_forget(void);

/* The lock serialises appending, and nothing else. Its holder is quiet (see quiet.h), and must not
 * call malloc: another thread may be inside that, at a probe. */
void tables_lock(void);
void tables_unlock(void);
bool tables_lock_is_own(void);

/* With the lock held: the next row, zeroed, and its id; NULL if fewer than `spare` would be left
 * after it. Readers see it after tables_publish. */
void *tables_next(enum arena_table_id table, uint32_t spare, uint32_t *id);
void tables_publish(enum arena_table_id table);

/* With the lock held: stores a string and returns its id, or 0 if there is no room. */
uint32_t tables_add_text(const char *text);
const char *tables_text(uint32_t id);

void *tables_row(enum arena_table_id table, uint32_t id);

void tables_count_loss(enum loss kind);

/* Out of line, so that probes need no room on the stack for it. */
uint64_t clock_out_of_line(void);

/* A probe that leaves the other case to its slow way makes no call, and so saves no registers. */
ALWAYS_INLINE bool clock_is_inline(void)
{
    return likely(tables.reads_inline);
}

ALWAYS_INLINE uint64_t clock_ticks(void)
{
    return clock_is_inline() ? clock_counter() : clock_out_of_line();
}

/* After a move to another core, the counter can be a few ticks behind. */
ALWAYS_INLINE uint64_t clock_ticks_since(uint64_t start)
{
    int64_t passed = (int64_t)(clock_ticks() - start);
    return passed > 0 ? (uint64_t)passed : 0;
}
