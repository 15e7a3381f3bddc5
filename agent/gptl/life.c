/* Beginning, resetting and ending. */
#include "agent/gptl/columns.h"
#include "agent/gptl/faults.h"
#include "agent/gptl/running.h"
#include "agent/gptl/ticks.h"

int GPTLinitialize(void)
{
    if (settings.initialized)
        return fault_error(__func__, "it has been called already");
    if (!threads_own(__func__))
        return -1;
    ticks_start();
    settings_begin();
    return 0;
}

static void cancel_own_timers(struct probe_origin origin)
{
    struct timers *own = threads_self;
    while (own && own->top != &own->root)
        running_cancel(own, own->top, origin);
}

int GPTLfinalize(void)
{
    if (fault_too_early(__func__))
        return -1;
    cancel_own_timers(PROBE_ORIGIN);
    settings_end();
    columns_forget();
    faults_forget();
    CREW_FOREACH (timers, &threads)
        timers_empty(timers);
    return 0;
}

int GPTLreset(void)
{
    if (fault_too_early(__func__))
        return -1;
    cancel_own_timers(PROBE_ORIGIN);
    CREW_FOREACH (timers, &threads) {
        TIMERS_FOREACH (timer, timers)
            timer_reset(timer);
    }
    return 0;
}

int GPTLreset_timer(const char *name)
{
    if (fault_too_early(__func__))
        return -1;
    CREW_FOREACH (timers, &threads) {
        struct timer *timer = timers_find(timers, name_from_c(name));
        if (timer && timers == threads_self)
            running_cancel(timers, timer, PROBE_ORIGIN);
        if (timer)
            timer_reset(timer);
    }
    return 0;
}
