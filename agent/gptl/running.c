#include "agent/gptl/running.h"

#include <limits.h>
#include <math.h>
#include <sys/param.h>

#include "agent/gptl/faults.h"
#include "agent/gptl/ticks.h"

/* For "%.*s". */
#define SHOWN(name) (int)MIN((name).length, 2 * TIMER_NAME_LIMIT), (name).text

/* For what the store is to see, but the timer is not to count. */
#define SPARE_WATCH(timer) (&(struct stopwatch){.region = (timer)->watch.region})

/* The calling thread's timers, or NULL after an error. */
static struct timers *prepare(struct name name, int *handle, const char *function)
{
    if (fault_too_early(function))
        return NULL;
    if (!name.text) {
        fault_error(function, "the name is NULL");
        return NULL;
    }
    if (handle && *handle == 0)
        *handle = name_handle(name);
    if (handle && *handle != name_handle(name)) {
        fault_error(function, "%d is not the handle of timer \"%.*s\"", *handle, SHOWN(name));
        return NULL;
    }
    return threads_own(function);
}

static bool is_at_depth_limit(const struct timers *own)
{
    if (settings.depth_limit == INT_MAX)
        return false;
    int depth = 0;
    for (const struct timer *timer = own->top; timer != &own->root; timer = timer->above)
        depth++;
    return depth >= settings.depth_limit;
}

static int turn_on(struct timers *own, struct timer *timer, struct probe_origin origin)
{
    if (!timer_set_parent(timer, own->top))
        return fault_error("GPTLstart", "no memory for another parent of \"%s\"", timer->name);
    if (settings.memory_usage && own->thread == 0)
        usage_watch_memory("Begin", timer->name);
    if (settings.cpu)
        timer->cpu_at_start = usage_cpu_time();
    return running_push(own, timer, origin);
}

int running_start_slowly(struct name name, int *handle, struct probe_origin origin)
{
    const char *function = handle ? "GPTLstart_handle" : "GPTLstart";
    if (load_relaxed(&settings.disabled))
        return 0;
    struct timers *own = prepare(name, handle, function);
    if (own && is_at_depth_limit(own)) {
        own->too_deep++;
        return 0;
    }
    struct timer *timer = own ? timers_find_or_add(own, name, function) : NULL;
    if (!timer)
        return -1;
    if (!timer->watch.started)
        return turn_on(own, timer, origin);
    timer->depth_of_recursion++;
    return perfd_bridge_start(SPARE_WATCH(timer), origin);
}

ALWAYS_INLINE bool is_surely_named(const struct timer *timer, struct name name)
{
    if (name.length == PROBE_TERMINATED)
        return name.text &&
               probe_has_letters(timer->name, timer->length, name.text, PROBE_TERMINATED);
    return name.length == timer->length &&
           probe_has_letters(timer->name, timer->length, name.text, name.length);
}

int running_start_compared(struct name name, int *handle, struct probe_origin origin,
                           struct timer *recent)
{
    if (likely(is_surely_named(recent, name)))
        return running_push(threads_self, recent, origin);
    return running_start_slowly(name, handle, origin);
}

/* Takes a timer that is on out of the chain of those, wherever it is. */
static void unlink_timer(struct timers *own, const struct timer *timer)
{
    struct timer **link = &own->top;
    while (*link != timer)
        link = &(*link)->above;
    *link = timer->above;
}

static void turn_off(struct timers *own, struct timer *timer, struct probe_origin origin)
{
    const struct timer *top = own->top;
    unlink_timer(own, timer);
    perfd_bridge_stop(&timer->watch, origin);
    if (settings.cpu) {
        struct cpu_time now = usage_cpu_time();
        timer->extras.cpu.user_s += now.user_s - timer->cpu_at_start.user_s;
        timer->extras.cpu.system_s += now.system_s - timer->cpu_at_start.system_s;
    }
    if (settings.memory_usage && own->thread == 0)
        usage_watch_memory("End", timer->name);
    if (top != timer && !own->overlapped) {
        own->overlapped = true;
        fault_warning("GPTLstop", "imperfect nesting: \"%s\" was stopped while \"%s\" was on",
                      timer->name, top->name);
    }
}

int running_stop_slowly(struct name name, int *handle, struct probe_origin origin)
{
    const char *function = handle ? "GPTLstop_handle" : "GPTLstop";
    if (load_relaxed(&settings.disabled))
        return 0;
    struct timers *own = prepare(name, handle, function);
    if (!own)
        return -1;
    if (own->too_deep > 0) {
        own->too_deep--;
        return 0;
    }
    struct timer *timer = timers_find(own, name);
    if (!timer || !timer->watch.started)
        return fault_error(function, "timer \"%.*s\" %s in thread %d", SHOWN(name),
                           timer ? "is already off" : "has not been started", own->thread);
    if (timer->depth_of_recursion == 0) {
        turn_off(own, timer, origin);
        return 0;
    }
    timer->depth_of_recursion--;
    timer->watch.laps.calls++;
    timer->extras.recursions++;
    return perfd_bridge_stop(SPARE_WATCH(timer), origin);
}

int running_stop_compared(struct name name, int *handle, struct probe_origin origin)
{
    if (likely(is_surely_named(threads_self->top, name)))
        return running_pop(threads_self, origin);
    return running_stop_slowly(name, handle, origin);
}

void running_cancel(struct timers *own, struct timer *timer, struct probe_origin origin)
{
    if (!timer->watch.started)
        return;
    unlink_timer(own, timer);
    for (; timer->depth_of_recursion > 0; timer->depth_of_recursion--)
        perfd_bridge_stop(SPARE_WATCH(timer), origin);
    perfd_bridge_stop(SPARE_WATCH(timer), origin);
    timer->watch.started = 0;
}

int GPTLstart(const char *name)
{
    return running_start(name_from_c(name), NULL, PROBE_ORIGIN);
}

int GPTLstop(const char *name)
{
    return running_stop(name_from_c(name), NULL, PROBE_ORIGIN);
}

int GPTLstart_handle(const char *name, int *handle)
{
    return running_start(name_from_c(name), handle, PROBE_ORIGIN);
}

int GPTLstop_handle(const char *name, int *handle)
{
    return running_stop(name_from_c(name), handle, PROBE_ORIGIN);
}

int GPTLinit_handle(const char *name, int *handle)
{
    if (!name)
        return fault_error(__func__, "the name is NULL");
    *handle = name_handle(name_from_c(name));
    return 0;
}

int GPTLstartstop_val(const char *name, double seconds)
{
    if (load_relaxed(&settings.disabled))
        return 0;
    struct timers *own = prepare(name_from_c(name), NULL, __func__);
    if (own && !(seconds >= 0 && isfinite(seconds)))
        return fault_error(__func__, "%g is not a time for \"%s\"", seconds, name);
    struct timer *timer = own ? timers_find_or_add(own, name_from_c(name), __func__) : NULL;
    if (!timer)
        return -1;
    if (!timer->watch.started)
        timer_set_parent(timer, own->top);
    uint64_t ticks = ticks_from_seconds(seconds);
    timer->extras.given_s += seconds;
    if (!timer->watch.laps.ticks)
        timer->counts.sum.missing = UINT32_MAX;
    laps_count(&timer->watch.laps, ticks);
    perfd_bridge_add_call(timer->watch.region, ticks, PROBE_ORIGIN);
    return 0;
}
