/* libgomp's tasks. The runtime copies a task's data and writes into it, so nothing of ours can go
 * there. Instead each of the program's task functions gets a function of ours that stands for it.
 */
#include "agent/groups/omp/runtime.h"
#include "agent/groups/omp/team.h"
#include "agent/groups/tallies.h"

#define SLOTS 512

static word functions[SLOTS];

static NOINLINE void run_task(void *data, size_t slot)
{
    word function = load_relaxed(&functions[slot]);
    scope_begin(&omp_task, function + 1);
    ((void (*)(void *))function)(data);
    perfd_scope_end(&omp_task, 0);
}

/* X(n) for each slot, with n in octal. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) \
    EIGHT(X, n##0)       \
    EIGHT(X, n##1)       \
    EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define ALL_SLOTS(X)  \
    SIXTY_FOUR(X, 00) \
    SIXTY_FOUR(X, 01) \
    SIXTY_FOUR(X, 02) \
    SIXTY_FOUR(X, 03) SIXTY_FOUR(X, 04) SIXTY_FOUR(X, 05) SIXTY_FOUR(X, 06) SIXTY_FOUR(X, 07)

#define DEFINE_STAND_IN(n)               \
    static void stand_in_##n(void *data) \
    {                                    \
        run_task(data, n);               \
    }
#define LIST_STAND_IN(n) stand_in_##n,
ALL_SLOTS(DEFINE_STAND_IN)
static void (*const stand_ins[SLOTS])(void *) = {ALL_SLOTS(LIST_STAND_IN)};

/* The function itself if all slots are taken. */
static word stand_in_for(word function)
{
    size_t home = hash_spread(function) >> 32;
    for (size_t step = 0; step < SLOTS; step++) {
        size_t slot = (home + step) % SLOTS;
        word held = load_relaxed(&functions[slot]);
        if (held == function ||
            (!held && (__atomic_compare_exchange_n(&functions[slot], &held, function, false,
                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
                       held == function)))
            return (word)stand_ins[slot];
    }
    perfd_traced_count_loss(LOSS_UNPLACED_CALLS);
    return function;
}

WRAPPER(GOMP_task, 10, a0, a0 = stand_in_for(a0); return runtime->GOMP_task ARGUMENTS(10);)

#define IN_SCOPE(kind, site, call) \
    scope_begin(kind, site);       \
    call;                          \
    perfd_scope_end(kind, 0);      \
    return 0;

#define TASKLOOP(name, words)                                           \
    WRAPPER(name, words, a0, word site = a0 + 1; a0 = stand_in_for(a0); \
            IN_SCOPE(&omp_taskloop, site, runtime->name ARGUMENTS(words)))
TASKLOOP_ENTRIES(TASKLOOP)

#define TASKWAIT(name, words) \
    WRAPPER(name, words, CALLER, IN_SCOPE(&omp_taskwait, CALLER, runtime->name ARGUMENTS(words)))
TASKWAIT_ENTRIES(TASKWAIT)
