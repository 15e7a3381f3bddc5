/* What the agent keeps for each thread that it has seen, outside the arena. */
#pragma once

#include <stdbool.h>

#include "agent/core/frame.h"
#include "agent/core/memo.h"
#include "agent/core/tables.h"
#include "support/map.h"

enum ledger_id {
    LEDGER_HEAP,
    LEDGER_FILES,
    LEDGERS,
};

struct thread {
    struct arena_path *current; /* the innermost open path */
    struct arena_path **index;  /* its paths, by open addressing; see path.h */
    uint32_t index_mask, index_count;

    /* The re-entry guard: the stack pointer at the wrapped call that it is inside, or 0. */
    uintptr_t inside;
    struct arena_path *outside; /* while it is: the path above its outermost call */
    struct mpi_thread *mpi;

    /* For the program's own probes, from the first of them on; see stack.h. */
    uintptr_t busy;        /* the stack pointer at the probe that is changing these, or 0 */
    struct shortcut *leaf; /* the one that it is in, if any */
    struct frames frames;
    struct memo memo;
    struct arena_path *
        *rows; /* by a region's id: its open row, or else the one that it used last */
    uint64_t dice, sampled_at;
    struct thread *for_handlers;

    /* For traced calls; see agent/groups/frame. */
    struct {
        const uint64_t *words;
        uint64_t seen, seen_at; /* its last value, and the ticks when that was first seen */
    } beat;
    bool has_vforked;
    struct arena_tally **ledgers[LEDGERS];

    struct stream *stream; /* NULL unless it is traced; its handlers' states share it */

    struct arena_path *root;
    struct map peers;
    struct thread *next_idle;
    bool is_ending;

    /* Takes the updates of a call that has no row, so that wrappers need no second way. */
    struct arena_path stand_in;

    struct shortcut shortcuts[128];
    struct arena_peer *recent_peers[PEER_WAYS][128]; /* some of `peers` */
};

/* `thread_probed` is the same, but NULL before the thread's first probe and while it is quiet. */
extern __thread struct thread *thread_self
    __attribute__((tls_model("initial-exec"), visibility("hidden")));
extern __thread struct thread *thread_probed
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Opens the program's own row, as of `start_ticks`. */
int threads_start(const char *program, uint64_t start_ticks, struct error *error);

/* True from then on, until fork. */
bool threads_are_recorded(void);

/* The calling thread's state, set up if need be. NULL if this process does not record. */
struct thread *thread_adopt(void);

/* The state for the probes of signal handlers that have interrupted one of `thread`'s. Their rows
 * hang beneath the thread's own. NULL without memory. */
struct thread *thread_for_handlers(struct thread *thread);

/* After fork. */
void threads_forget(void);
