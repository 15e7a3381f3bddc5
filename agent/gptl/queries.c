/* What a program can ask about its timers. */
#include <limits.h>
#include <math.h>
#include <sys/param.h>

#include "agent/gptl/columns.h"
#include "agent/gptl/faults.h"
#include "agent/gptl/settings.h"
#include "agent/gptl/threads.h"
#include "agent/gptl/ticks.h"

/* The thread's number, or -1 after an error. */
static int number_of(int thread, const char *function)
{
    if (fault_too_early(function))
        return -1;
    if (thread >= MOST_THREADS)
        return fault_error(function, "there is no thread %d", thread);
    if (thread >= 0)
        return thread;
    const struct timers *own = threads_own(function);
    return own ? own->thread : -1;
}

/* NULL after an error. */
static const struct timer *find(const char *name, int thread, const char *function)
{
    if ((thread = number_of(thread, function)) < 0)
        return NULL;
    const struct timer *timer = timers_find(crew_table(&threads, thread), name_from_c(name));
    if (!timer)
        fault_error(function, "thread %d has no timer \"%s\"", thread, name);
    return timer;
}

static bool lacks_wallclock(const char *function)
{
    return !settings.wall && fault_error(function, "the option GPTLwall is off");
}

static int count_of(const struct timer *timer)
{
    return (int)MIN(timer->watch.laps.calls, INT_MAX);
}

int GPTLquery(const char *name, int thread, int *count, int *is_on, double *wall, double *user,
              double *system, long long *counters, int most_counters)
{
    const struct timer *timer = find(name, thread, __func__);
    if (!timer)
        return -1;
    *count = count_of(timer);
    *is_on = timer->watch.started != 0;
    *wall = settings.wall ? timer_seconds(timer) : 0;
    *user = timer->extras.cpu.user_s;
    *system = timer->extras.cpu.system_s;
    columns_query(&timer->counts.sum, counters, counters ? most_counters : 0);
    return 0;
}

int GPTLquerycounters(const char *name, int thread, long long *counters)
{
    const struct timer *timer = find(name, thread, __func__);
    if (!timer)
        return -1;
    columns_query(&timer->counts.sum, counters, counters ? MOST_EVENTS : 0);
    return 0;
}

int GPTLget_eventvalue(const char *name, const char *event, int thread, double *value)
{
    const struct timer *timer = find(name, thread, __func__);
    struct error error;
    double found;
    if (!timer)
        return -1;
    if (perfd_bridge_value(&timer->counts.sum, timer_seconds(timer), event ? event : "", &found,
                           &error) < 0)
        return fault_error(__func__, "%s", error.text);
    if (isnan(found))
        return fault_error(
            __func__, "timer \"%s\" has no %s: a count is missing, or a divisor is 0", name, event);
    *value = found;
    return 0;
}

int GPTLget_count(const char *name, int thread, int *count)
{
    const struct timer *timer = find(name, thread, __func__);
    if (!timer)
        return -1;
    *count = count_of(timer);
    return 0;
}

int GPTLget_wallclock(const char *name, int thread, double *seconds)
{
    const struct timer *timer = find(name, thread, __func__);
    if (!timer || lacks_wallclock(__func__))
        return -1;
    *seconds = timer_seconds(timer);
    return 0;
}

int GPTLget_wallclock_latest(const char *name, int thread, double *seconds)
{
    const struct timer *timer = find(name, thread, __func__);
    if (!timer || lacks_wallclock(__func__))
        return -1;
    *seconds = ticks_to_seconds(timer->watch.laps.latest_ticks);
    return 0;
}

int GPTLget_threadwork(const char *name, double *most, double *imbalance)
{
    if (settings.disabled)
        return 0;
    if (fault_too_early(__func__) || lacks_wallclock(__func__))
        return -1;
    double sum_s = 0, most_s = -1;
    CREW_FOREACH (timers, &threads) {
        const struct timer *timer = timers_find(timers, name_from_c(name));
        if (timer) {
            sum_s += timer_seconds(timer);
            most_s = fmax(most_s, timer_seconds(timer));
        }
    }
    if (most_s < 0)
        return fault_error(__func__, "no thread has a timer \"%s\"", name);
    *most = most_s;
    *imbalance = fmax(0, most_s - sum_s / threads.count);
    return 0;
}

int GPTLget_nregions(int thread, int *count)
{
    if ((thread = number_of(thread, __func__)) < 0)
        return -1;
    const struct timers *timers = crew_table(&threads, thread);
    *count = timers ? (int)load_acquire(&timers->count) : 0;
    return 0;
}

int GPTLget_regionname(int thread, int number, char *name, int room)
{
    if ((thread = number_of(thread, __func__)) < 0)
        return -1;
    const struct timers *timers = crew_table(&threads, thread);
    const struct timer *timer = timers && number >= 0 ? &timers->root : NULL;
    while (timer && timer->number != (size_t)number + 1)
        timer = load_acquire(&timer->next);
    if (!timer)
        return fault_error(__func__, "thread %d has no timer number %d", thread, number);
    memcpy(name, timer->name, MIN(timer->length + 1, (size_t)MAX(room, 0)));
    return 0;
}
