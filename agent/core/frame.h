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
    uintptr_t stack; /* the stack pointer at its probe; other regions take their function's */
    union {
        uintptr_t caller; /* its return address, inverted so that no copy of ours is taken for it */
        const char *literal; /* of other regions: see probe_try_begin */
    };
    uintptr_t probe; /* the probe's return address */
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

/* All that a function's entry needs, beneath one parent; see shortcut.h. */
struct shortcut {
    uintptr_t probe, function;
    const struct arena_path *parent;
    uint64_t beat; /* for a leaf: the one that it holds during. Else SHORTCUT_TIMED */
    union {
        uintptr_t stack_limit; /* of a leaf: above this, the parent has been left by a jump */
        uintptr_t reach;       /* of the others, as in their notes */
    };
    struct arena_path *path;
    struct region *region;
    uintptr_t caller; /* of a leaf's open call */
} __attribute__((aligned(64)));

#define SHORTCUT_TIMED 1

struct frames {
    struct frame *top, *last;
    struct frame *base; /* stands for the thread's own row, and is never popped */
};
