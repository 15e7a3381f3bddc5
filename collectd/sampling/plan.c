#include "collectd/sampling/plan.h"

#include <sys/param.h>

/* By default a thread's rate halves after every so many samples, so that a run of seconds has a
 * profile and one of hours has no cost. */
#define FIRST_HZ 250U
#define LEAST_HZ 20U
#define SAMPLES_AT_A_RATE 500

bool plan_is_dense(const struct plan *plan)
{
    return plan->event.name[0] || plan->hz > FIRST_HZ;
}

uint64_t plan_period(const struct plan *plan, uint64_t samples)
{
    if (plan->event.name[0])
        return plan->event.period;
    unsigned falling = MAX(FIRST_HZ >> MIN(samples / SAMPLES_AT_A_RATE, 16), LEAST_HZ);
    return sample_period_ns(plan->hz ? plan->hz : falling);
}
