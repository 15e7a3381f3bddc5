#include "agent/life/cost.h"

#include <sys/param.h>

#include "agent/core/shortcut.h"

#define ROUNDS 8
#define CALLS 64

struct rig {
    struct thread thread;
    struct region region;
    struct frame frames[2];
    struct arena_path root, row, *rows[1];
};

/* Out of line, as the probes are. */
#define PROBE static NOINLINE

PROBE void open_timed(struct rig *rig)
{
    struct arena_path *path = stack_usual_row(&rig->thread, &rig->region);
    if (path)
        stack_open_timed(&rig->thread, &rig->region, path, (struct entrance){0});
}

PROBE void close_timed(struct rig *rig)
{
    if (stack_is_in(&rig->thread, &rig->region))
        stack_close_timed(&rig->thread, rig->thread.frames.top);
}

PROBE void open_untimed(struct rig *rig)
{
    rig->thread.busy = 1;
    struct shortcut *shortcut = shortcut_slot(&rig->thread, 0);
    if (shortcut_fits(&rig->thread, shortcut, 0))
        leaf_try_open(&rig->thread, shortcut, (struct entrance){0});
}

PROBE void close_untimed(struct rig *rig)
{
    leaf_try_close(&rig->thread, 0);
}

static uint64_t time_calls(struct rig *rig, void (*open)(struct rig *), void (*close)(struct rig *))
{
    uint64_t start = clock_ticks();
    for (int call = 0; call < CALLS; call++) {
        open(rig);
        close(rig);
    }
    return clock_ticks_since(start) * ARENA_COST_CALLS / CALLS;
}

static uint64_t time_empty_samples(void)
{
    uint64_t ticks = 0;
    for (int call = 0; call < CALLS; call++) {
        uint64_t start = throttle_clock();
        ticks += throttle_clock() - start;
    }
    return ticks * ARENA_COST_CALLS / CALLS;
}

/* The best round counts, since the others have been disturbed. */
struct arena_costs cost_measure(void)
{
    static struct rig rig;
    rig.rows[0] = &rig.row;
    rig.thread.rows = rig.rows;
    rig.thread.current = &rig.root;
    rig.thread.frames = (struct frames){rig.frames, rig.frames + 1, rig.frames};
    rig.row.sample_at = UINT64_MAX;
    *shortcut_slot(&rig.thread, 0) =
        (struct shortcut){.parent = &rig.root, .path = &rig.row, .beat = throttle_beat};

    struct arena_costs best = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t timed = time_calls(&rig, open_timed, close_timed);
        uint64_t inner = time_empty_samples();
        uint64_t untimed = time_calls(&rig, open_untimed, close_untimed);
        best = (struct arena_costs){MIN(best.timed, timed), MIN(best.untimed, untimed),
                                    MIN(best.inner, inner)};
    }
    return best;
}
