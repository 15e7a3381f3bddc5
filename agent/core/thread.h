/* What the agent keeps for each thread that it has seen, outside the arena. */
#pragma once

#include <stdbool.h>

#include "agent/core/frame.h"
#include "agent/core/memo.h"
#include "agent/core/quiet.h"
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

/* So many bytes follow the state of each adopted thread, and are the MPI layer's. They start as
 * zeros, and take no memory until they are used. */
#define THREAD_ANNEX (16 << 10)

/* NULL until it is adopted; see threads.h. */
extern __thread struct thread *thread_self
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* A signal handler's own stack may lie anywhere, and says nothing of the frames beneath. */
bool thread_is_on_signal_stack(void);

/* An epoch changes in many of its bits at once, so it can be added to a key. */
static inline void epoch_advance(uint64_t *epoch)
{
    __atomic_add_fetch(epoch, hash_spread(1), __ATOMIC_RELEASE);
}

/* Changes whenever a path that was found for a call site may no longer be the one for it. */
extern uint64_t path_epoch __attribute__((visibility("hidden")));

static inline void path_forget_answers(void)
{
    epoch_advance(&path_epoch);
}
