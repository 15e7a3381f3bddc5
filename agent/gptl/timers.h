/* Each thread's timers. They are kept apart from the arena, because a program can reset them, and
 * relies on their values even when perfd cannot record. Only its own thread adds to a table or
 * runs its timers; any thread may read them. */
#pragma once

#include <string.h>

#include "agent/api/bridge.h"
#include "agent/gptl/usage.h"

#define TIMER_NAME_LIMIT 63
#define TIMER_BUCKETS 4096

/* A name from the program. From C its length is PROBE_TERMINATED. */
struct name {
    const char *text;
    size_t length;
};

/* What a stopwatch does not have. */
struct extras {
    uint64_t recursions; /* they are among the calls, but add no time */
    uint64_t untimed;    /* calls of an instrumented function that read no clock */
    double given_s;      /* from GPTLstartstop_val, and not among the ticks */
    struct cpu_time cpu;
};

/* As of the last stop. */
struct totals {
    struct laps laps;
    struct extras extras;
    struct counts counts;
};

struct parent {
    const struct timer *timer;
    uint64_t earlier_calls; /* see timer_calls_from */
    struct parent *next;    /* in the order of their first calls */
};

struct timer {
    struct stopwatch watch;
    struct name literal; /* where the program has the name, if it cannot change there */
    struct timer *above; /* the timer that it runs in, or last ran in */
    uint32_t depth_of_recursion;
    int handle;

    struct extras extras;
    size_t length;
    char name[TIMER_NAME_LIMIT + 1];
    size_t number;                   /* from 1, by first start; the root's is 0 */
    struct parent *parents, *parent; /* all, and the one that is `above` */
    uint64_t credited_calls;         /* the sum of their earlier_calls */
    struct cpu_time cpu_at_start;
    struct timer *next, *next_in_bucket;
    struct lap_counts counts;
};

struct timers {
    struct timer *top;                   /* the innermost that is on, or the root */
    struct timer *recent[TIMER_BUCKETS]; /* by the address of a name; may be out of date */
    struct timer *buckets[TIMER_BUCKETS];
    struct timer root; /* its `next` starts the list of all */
    struct timer *last;
    size_t count;
    uint64_t too_deep; /* starts beyond the depth limit that await their stops */
    bool overlapped;   /* a timer was stopped while a later one was on */
    int thread;
};

#define TIMERS_FOREACH(timer, timers)                                     \
    for (struct timer *timer = load_acquire(&(timers)->root.next); timer; \
         timer = load_acquire(&timer->next))

/* NULL if there is no such timer. `timers` may be NULL. */
struct timer *timers_find(const struct timers *timers, struct name name);

/* A timer without a region, even if another has its name, which must fit. NULL without memory. */
struct timer *timers_add(struct timers *timers, struct name name);

/* For the table's own thread, and quicker from the second time on. NULL after an error. */
struct timer *timers_find_or_add(struct timers *timers, struct name name, const char *function);

/* Frees the timers, of which none may be in use. It also makes zeroed memory a table. */
void timers_empty(struct timers *timers);

/* Never 0, and the same in every thread. */
int name_handle(struct name name);

/* Makes `above` the parent of the calls from now on. False without memory. */
bool timer_set_parent(struct timer *timer, struct timer *above);

uint64_t timer_calls_from(const struct timer *timer, const struct parent *parent);
bool timer_has_several_parents(const struct timer *timer);

void timer_reset(struct timer *timer);
struct totals timer_totals(const struct timer *timer);
double timer_seconds(const struct timer *timer);

void totals_add(struct totals *sum, struct totals more);
double totals_seconds(const struct totals *totals);

ALWAYS_INLINE struct name name_from_c(const char *text)
{
    return (struct name){text, PROBE_TERMINATED};
}

ALWAYS_INLINE bool timer_is_named(const struct timer *timer, struct name name)
{
    return name.length == PROBE_TERMINATED
               ? strcmp(timer->name, name.text) == 0
               : timer->length == name.length && memcmp(timer->name, name.text, name.length) == 0;
}

ALWAYS_INLINE struct timer **timers_recent(struct timers *timers, struct name name)
{
    return &timers->recent[(hash_spread((uintptr_t)name.text) >> 32) % TIMER_BUCKETS];
}
