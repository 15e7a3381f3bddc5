/* What the agent keeps for each thread that it has seen, outside the arena. */
#pragma once

#include <stdbool.h>

#include "agent/core/tables.h"
#include "support/map.h"

struct thread {
    struct arena_path *current; /* the innermost open path */
    struct arena_path **index;  /* its paths, by open addressing; see path.h */
    uint32_t index_mask, index_count;

    /* The re-entry guard: the stack pointer at the wrapped call that it is inside, or 0. */
    uintptr_t inside;
    struct mpi_thread *mpi;

    struct arena_path *root;
    struct map peers;
    struct thread *next, *next_idle;

    /* Takes the updates of a call that has no row, so that wrappers need no second way. */
    struct arena_path stand_in;
};

extern __thread struct thread *thread_self
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Opens the program's own row, as of `start_ticks`. */
int threads_start(const char *program, uint64_t start_ticks, struct error *error);

/* The calling thread's state, set up if need be. NULL if this process does not record. */
struct thread *thread_adopt(void);

/* After fork. */
void threads_forget(void);
