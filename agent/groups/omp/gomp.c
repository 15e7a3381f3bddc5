/* libgomp's parallel regions, loops, sections and barriers. */
#include <string.h>

#include "agent/groups/omp/runtime.h"
#include "agent/groups/omp/team.h"

/* What the team's threads get in place of the region's data. */
struct launch {
    word reductions; /* GOMP_parallel_reductions reads the data's first word */
    word function, data;
    const struct runtime *runtime;
    const struct region *work; /* the loop or sections that the region is combined with, if any */
    struct team team;
    struct launch *outer; /* of those that GOMP_parallel_end is to end */
};

static __thread struct launch *started __attribute__((tls_model("initial-exec")));
static __thread unsigned unrecorded __attribute__((tls_model("initial-exec"))); /* inside those */

static word wait_at_barrier(word (*barrier)(void), uintptr_t site)
{
    scope_begin(&omp_barrier, site);
    word result = barrier();
    perfd_scope_end(&omp_barrier, 0);
    return result;
}

/* A worker does not come back from the barrier at a region's end until the next region, and may run
 * tasks there. So the team meets at one of ours first, unless it may have been cancelled, after
 * which no other barrier works. */
static void finish_share(const struct launch *launch, unsigned member)
{
    team_end_work();
    if (launch->team.fork && !launch->runtime->may_cancel)
        wait_at_barrier(launch->runtime->GOMP_barrier, 0);
    team_leave(&launch->team, member, 0);
}

static void start_share(const struct launch *launch, unsigned member)
{
    team_join(&launch->team, member);
    if (launch->work)
        team_begin_work(launch->work, launch->function + 1);
}

static void run_share(const struct launch *launch)
{
    const struct runtime *outer = runtime_at_work;
    runtime_at_work = launch->runtime;
    unsigned member = (unsigned)launch->runtime->omp_get_thread_num();
    start_share(launch, member);
    ((void (*)(word))launch->function)(launch->data);
    finish_share(launch, member);
    runtime_at_work = outer;
}

/* The function starts with the line of its directive, which the call that starts it may not have.
 */
static struct launch begin_launch(const struct runtime *runtime, const struct region *work,
                                  word function, word data)
{
    return (struct launch){0, function, data, runtime, work, team_begin(function + 1), NULL};
}

#define WORK_OF(name) \
    (strstr(#name, "_loop") ? &omp_loop : strstr(#name, "_sections") ? &omp_sections : NULL)

/* It is apart from the wrapper, which could not end in a jump if it had `launch`. */
#define PARALLEL(name, words)                                                       \
    static NOINLINE word run_##name PARAMETERS(words)                               \
    {                                                                               \
        struct launch launch = begin_launch(runtime_of(a0), WORK_OF(name), a0, a1); \
        if (strcmp(#name, "GOMP_parallel_reductions") == 0)                         \
            launch.reductions = *(const word *)a1;                                  \
        a0 = (word)run_share, a1 = (word)&launch;                                   \
        word result = launch.runtime->name ARGUMENTS(words);                        \
        team_end(&launch.team);                                                     \
        return result;                                                              \
    }                                                                               \
    WRAPPER(name, words, a0, return run_##name ARGUMENTS(words);)
PARALLEL_ENTRIES(PARALLEL)

/* Without memory, the arguments stay as they are, and the region goes unrecorded. */
static void start_launch(const struct runtime *runtime, const struct region *work, word *function,
                         word *data)
{
    struct launch *launch = unrecorded ? NULL : team_allocate(sizeof *launch);
    if (!launch) {
        unrecorded++;
        return;
    }
    *launch = begin_launch(runtime, work, *function, *data);
    launch->outer = started;
    started = launch;
    start_share(launch, 0);
    *function = (word)run_share;
    *data = (word)launch;
}

#define PARALLEL_START(name, words)                     \
    static NOINLINE word run_##name PARAMETERS(words)   \
    {                                                   \
        const struct runtime *runtime = runtime_of(a0); \
        start_launch(runtime, WORK_OF(name), &a0, &a1); \
        return runtime->name ARGUMENTS(words);          \
    }                                                   \
    WRAPPER(name, words, a0, return run_##name ARGUMENTS(words);)
PARALLEL_START_ENTRIES(PARALLEL_START)

static word end_launch(const struct runtime *runtime)
{
    if (unrecorded) {
        unrecorded--;
        return runtime->GOMP_parallel_end();
    }
    struct launch *launch = started;
    started = launch->outer;
    finish_share(launch, 0);
    runtime->GOMP_parallel_end();
    team_end(&launch->team);
    team_free(launch);
    return 0;
}

WRAPPER(GOMP_parallel_end, 0, started ? started->function : CALLER, return end_launch(runtime);)

#define WORK(kind, name, words)                                 \
    WRAPPER(name, words, CALLER, team_begin_work(kind, CALLER); \
            return runtime->name ARGUMENTS(words);)
#define LOOP(name, words) WORK(&omp_loop, name, words)
#define SECTIONS(name, words) WORK(&omp_sections, name, words)
LOOP_ENTRIES(LOOP)
SECTIONS_ENTRIES(SECTIONS)

#define NOWAIT(name, words) WRAPPER(name, 0, CALLER, team_end_work(); return runtime->name();)
NOWAIT_ENTRIES(NOWAIT)

#define END(name, words) \
    WRAPPER(name, 0, CALLER, team_end_work(); return wait_at_barrier(runtime->name, CALLER);)
END_ENTRIES(END)

#define BARRIER(name, words) \
    WRAPPER(name, 0, CALLER, return wait_at_barrier(runtime->name, CALLER);)
BARRIER_ENTRIES(BARRIER)
