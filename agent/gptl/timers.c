#include "agent/gptl/timers.h"

#include <limits.h>
#include <sys/param.h>

#include "agent/api/perfd.h"
#include "agent/gptl/faults.h"
#include "agent/gptl/ticks.h"
#include "support/cleanup.h"

static size_t length_of(struct name name)
{
    return name.length == PROBE_TERMINATED ? strlen(name.text) : name.length;
}

int name_handle(struct name name)
{
    uint64_t hash = hash_spread(hash_bytes(HASH_START, name.text, length_of(name)));
    return (int)((hash >> 32) % INT_MAX) + 1;
}

struct timer *timers_find(const struct timers *timers, struct name name)
{
    if (!timers)
        return NULL;
    struct timer *timer = load_acquire(&timers->buckets[name_handle(name) % TIMER_BUCKETS]);
    while (timer && !timer_is_named(timer, name))
        timer = timer->next_in_bucket;
    return timer;
}

struct timer *timers_add(struct timers *timers, struct name name)
{
    size_t length = length_of(name);
    struct timer *timer = calloc(1, sizeof *timer);
    if (!timer)
        return NULL;
    memcpy(timer->name, name.text, length);
    timer->length = length;
    timer->handle = name_handle(name);
    timer->number = timers->count + 1;
    timer->watch.counts = &timer->counts;
    timer_reset(timer);

    struct timer **bucket = &timers->buckets[timer->handle % TIMER_BUCKETS];
    timer->next_in_bucket = *bucket;
    store_release(bucket, timer);
    store_release(&timers->last->next, timer);
    store_release(&timers->count, timer->number);
    return timers->last = timer;
}

COLD static struct timer *add_with_region(struct timers *timers, struct name name,
                                          const char *function)
{
    KEEP_ERRNO;
    if (length_of(name) > TIMER_NAME_LIMIT) {
        fault_error(function, "the name \"%.*s...\" has more than %d characters", TIMER_NAME_LIMIT,
                    name.text, TIMER_NAME_LIMIT);
        return NULL;
    }
    struct timer *timer = timers_add(timers, name);
    if (timer)
        timer->watch.region = (struct region *)perfd_handle_of(timer->name);
    else
        fault_error(function, "no memory for another timer");
    return timer;
}

struct timer *timers_find_or_add(struct timers *timers, struct name name, const char *function)
{
    struct timer **recent = timers_recent(timers, name);
    if (*recent && timer_is_named(*recent, name))
        return *recent;
    struct timer *timer = timers_find(timers, name);
    if (!timer)
        timer = add_with_region(timers, name, function);
    if (timer && perfd_bridge_is_constant(name.text))
        timer->literal = name;
    return *recent = timer;
}

void timers_empty(struct timers *timers)
{
    KEEP_ERRNO;
    for (struct timer *timer; (timer = timers->root.next);) {
        for (struct parent *parent; (parent = timer->parents);) {
            timer->parents = parent->next;
            free(parent);
        }
        timers->root.next = timer->next;
        free(timer);
    }
    if (timers->count > 0) {
        memset(timers->recent, 0, sizeof timers->recent);
        memset(timers->buckets, 0, sizeof timers->buckets);
    }
    /* As if in recursion, so that a stop of this name is never taken for the usual case. */
    timers->root = (struct timer){.name = "GPTL_ROOT", .depth_of_recursion = 1};
    timers->top = timers->last = &timers->root;
    timers->count = timers->too_deep = 0;
    timers->overlapped = false;
}

/* Calls are credited to a parent only when another takes over, which spares each start a count. */
static uint64_t uncredited_calls(const struct timer *timer)
{
    return timer->watch.laps.calls - timer->extras.recursions - timer->credited_calls;
}

uint64_t timer_calls_from(const struct timer *timer, const struct parent *parent)
{
    return parent->earlier_calls + (parent == timer->parent ? uncredited_calls(timer) : 0);
}

bool timer_set_parent(struct timer *timer, struct timer *above)
{
    struct parent **place = &timer->parents;
    while (*place && (*place)->timer != above)
        place = &(*place)->next;
    if (!*place) {
        KEEP_ERRNO;
        struct parent *parent = calloc(1, sizeof *parent);
        if (!parent)
            return false;
        parent->timer = above;
        store_release(place, parent);
    }
    if (timer->parent)
        timer->parent->earlier_calls += uncredited_calls(timer);
    timer->credited_calls += uncredited_calls(timer);
    timer->parent = *place;
    timer->above = above;
    return true;
}

bool timer_has_several_parents(const struct timer *timer)
{
    const struct parent *first = load_acquire(&timer->parents);
    return first && load_acquire(&first->next);
}

void timer_reset(struct timer *timer)
{
    timer->watch.laps = (struct laps){.min_ticks = UINT64_MAX};
    timer->extras = (struct extras){0};
    timer->counts.sum = (struct counts){0};
    timer->credited_calls = 0;
    for (struct parent *parent = timer->parents; parent; parent = parent->next)
        parent->earlier_calls = 0;
}

struct totals timer_totals(const struct timer *timer)
{
    return (struct totals){timer->watch.laps, timer->extras, timer->counts.sum};
}

double timer_seconds(const struct timer *timer)
{
    struct totals totals = timer_totals(timer);
    return totals_seconds(&totals);
}

void totals_add(struct totals *sum, struct totals more)
{
    sum->laps.calls += more.laps.calls;
    sum->laps.ticks += more.laps.ticks;
    sum->laps.min_ticks = MIN(sum->laps.min_ticks, more.laps.min_ticks);
    sum->laps.max_ticks = MAX(sum->laps.max_ticks, more.laps.max_ticks);
    sum->extras.recursions += more.extras.recursions;
    sum->extras.untimed += more.extras.untimed;
    sum->extras.given_s += more.extras.given_s;
    sum->extras.cpu.user_s += more.extras.cpu.user_s;
    sum->extras.cpu.system_s += more.extras.cpu.system_s;
    for (size_t i = 0; i < MOST_EVENTS; i++)
        sum->counts.values[i] += more.counts.values[i];
    sum->counts.missing |= more.counts.missing;
    sum->counts.estimated |= more.counts.estimated;
}

double totals_seconds(const struct totals *totals)
{
    return ticks_to_seconds(totals->laps.ticks) + totals->extras.given_s;
}
