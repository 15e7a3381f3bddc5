#include "agent/api/bridge.h"

#include <pthread.h>

#include "agent/core/object.h"
#include "agent/counters/ledger.h"
#include "agent/mpi/library.h"
#include "support/cleanup.h"

static bool use_counter;

static void choose_clock(void)
{
    KEEP_ERRNO;
    use_counter = clock_counter_trusted();
}

/* clock_ticks has another clock until the process records, if it ever does. */
static uint64_t steady_ticks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (likely(tables.use_counter))
        return clock_counter();
    pthread_once(&once, choose_clock);
    return use_counter ? clock_counter() : clock_ns(CLOCK_MONOTONIC);
}

/* The probe has read the counters, unless its region is left out or was open already. */
static void take_counts(uint64_t readings_before, struct counts *counts)
{
    if (ledger_readings() == readings_before)
        ledger_update();
    ledger_counts(counts);
}

/* An event that was added while the stopwatch ran has started from 0. */
static void add_counts(struct lap_counts *counts, uint64_t readings_before)
{
    struct counts now;
    take_counts(readings_before, &now);
    for (size_t i = 0; i < MOST_EVENTS; i++) {
        if (!(now.missing >> i & 1))
            counts->sum.values[i] += now.values[i] - counts->at_start.values[i];
    }
    counts->sum.missing = now.missing;
    counts->sum.estimated |= now.estimated;
}

static NOINLINE int start_slowly(struct stopwatch *watch, struct probe_origin origin)
{
    uint64_t readings = ledger_readings();
    probe_begin_slowly(watch->region, origin);
    if (watch_is_on() && watch->counts)
        take_counts(readings, &watch->counts->at_start);
    watch->started = steady_ticks();
    return 0;
}

ALWAYS_INLINE bool try_start(struct stopwatch *watch, struct probe_origin origin,
                             enum probe_form form)
{
    struct thread *thread = probe_claim_as(origin.stack, form);
    bool done = thread && probe_try_begin(thread, watch->region, NULL, origin, form);
    if (likely(done))
        watch->started = thread->current->opened;
    probe_release(thread);
    return likely(done);
}

static NOINLINE int start_traced(struct stopwatch *watch, struct probe_origin origin)
{
    return try_start(watch, origin, PROBE_TRACED) ? 0 : start_slowly(watch, origin);
}

int perfd_bridge_start(struct stopwatch *watch, struct probe_origin origin)
{
    return try_start(watch, origin, PROBE_PLAIN) ? 0 : start_traced(watch, origin);
}

ALWAYS_INLINE void add_lap(struct stopwatch *watch, uint64_t ticks)
{
    watch->started = 0;
    watch->laps.ticks += ticks;
    laps_count(&watch->laps, ticks);
}

static NOINLINE int stop_slowly(struct stopwatch *watch, struct probe_origin origin)
{
    int64_t passed = (int64_t)(steady_ticks() - watch->started);
    add_lap(watch, passed > 0 ? (uint64_t)passed : 0);
    uint64_t readings = ledger_readings();
    struct thread *thread = probe_claim_slowly(origin.stack, PROBE_NEVER_JOINS);
    if (!thread)
        return 0;
    if (stack_is_in(thread, watch->region)) {
        stack_close(thread);
    } else {
        unwind_to_stack(thread, origin.stack);
        unwind_overlapping(thread, watch->region);
    }
    if (watch_is_on() && watch->counts)
        add_counts(watch->counts, readings);
    probe_release(thread);
    return 0;
}

ALWAYS_INLINE bool try_stop(struct stopwatch *watch, struct probe_origin origin,
                            enum probe_form form)
{
    struct thread *thread = probe_claim_as(origin.stack, form);
    if (unlikely(!thread || !stack_is_in(thread, watch->region) ||
                 thread->frames.top->kind != FRAME_TIMED ||
                 thread->current->opened != watch->started)) {
        probe_release(thread);
        return false;
    }
    struct frame *frame = thread->frames.top;
    add_lap(watch, form == PROBE_TRACED ? stack_close_traced(thread, frame, clock_counter())
                                        : stack_close_counted(thread, frame, clock_counter()));
    probe_release(thread);
    return true;
}

static NOINLINE int stop_traced(struct stopwatch *watch, struct probe_origin origin)
{
    return try_stop(watch, origin, PROBE_TRACED) ? 0 : stop_slowly(watch, origin);
}

int perfd_bridge_stop(struct stopwatch *watch, struct probe_origin origin)
{
    return try_stop(watch, origin, PROBE_PLAIN) ? 0 : stop_traced(watch, origin);
}

void perfd_bridge_add_call(struct region *region, uint64_t ticks, struct probe_origin origin)
{
    struct thread *thread = probe_claim_slowly(origin.stack, PROBE_JOINS);
    struct arena_path *path =
        thread && !region->left_out ? stack_row(thread, region, origin.site) : NULL;
    if (path) {
        path_count_call(path, ticks);
        path_add(thread->current, &thread->current->extras.shifted_ticks, ticks);
    }
    probe_release(thread);
}

const struct arena_header *perfd_bridge_arena(void)
{
    return tables.header;
}

bool perfd_bridge_is_constant(const void *address)
{
    return object_is_constant((uintptr_t)address);
}

void *perfd_bridge_mpi_function(const char *name)
{
    return library_next(name);
}

void *perfd_bridge_mpi_variable(const char *name)
{
    return library_variable(name);
}
