#include "cli/wrap/sample.h"

#include <stdlib.h>

#include "support/perf_event.h"
#include "support/sampling.h"

bool sample_prepare(const struct options *options)
{
    int hz = SAMPLE_AUTO;
    sample_read_rate(options->sample, &hz);
    unsetenv(SAMPLE_TIMER_VARIABLE);
    if (options->pause_only || hz == 0)
        return false;
    if (options->sample_on)
        return true;
    return hz > 0 && perf_events_are_forbidden() && setenv(SAMPLE_TIMER_VARIABLE, "on", 1) == 0;
}
