/* A thread's stack of the regions that its probes have opened. MPI calls are not on it: theirs is
 * a span on the machine's stack. */
#pragma once

#include "agent/core/region.h"
#include "proto/arena.h"

enum frame_kind {
    FRAME_TIMED,
    FRAME_UNTIMED,   /* of a throttled function */
    FRAME_SAMPLE,    /* of a throttled function, but timed */
    FRAME_REENTERED, /* its row was open already: recursion */
    FRAME_LEFT_OUT,  /* it has no row, and `path` is its caller's */
};

/* Where a function was entered, by which to tell later that longjmp or an exception has left it. */
struct entrance {
    uintptr_t stack;  /* the stack pointer at its probe; other regions take their function's */
    uintptr_t caller; /* its return address */
    uintptr_t probe;  /* the probe's return address */
};

struct frame {
    struct region *region;
    struct arena_path *path, *parent;
    struct entrance entrance;
    enum frame_kind kind;

    /* Set only in the last two kinds. */
    uint32_t repeats; /* further calls, each right inside the last, that share the frame */
    uint64_t start;
};

struct frames {
    struct frame *top, *last;
    struct frame *base; /* stands for the thread's own row, and is never popped */
};
