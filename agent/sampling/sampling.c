#include "agent/sampling/sampling.h"

#include <stdlib.h>

#include "agent/site/settings.h"
#include "support/sampling.h"
#include "support/text.h"

Wire__Sampling *sampling_start(void)
{
    static Wire__Sampling asked;
    static struct sample_event event;
    static struct error problem;
    asked = (Wire__Sampling)WIRE__SAMPLING__INIT;
    const char *rate = text_from_environment("PERFD_SAMPLE");
    const char *on = text_from_environment("PERFD_SAMPLE_ON");
    int hz = SAMPLE_AUTO;
    if (!rate && !on && !sample_read_rate(getenv(SAMPLE_SITE_VARIABLE), &hz))
        sample_read_rate(site_settings.sample, &hz);
    if (rate && !sample_read_rate(rate, &hz))
        error_set(&problem, "PERFD_SAMPLE is \"%s\", but takes " SAMPLE_RATES, rate);
    else if (on && sample_read_event(on, &event, &problem) < 0)
        error_set(&problem, "PERFD_SAMPLE_ON is \"%s\", but %s", on, problem.text);
    if (hz == 0)
        return NULL;
    asked.hz = hz == SAMPLE_AUTO ? 0 : (uint32_t)hz;
    asked.event = event.name;
    asked.period = event.period;
    asked.problem = problem.text;
    return &asked;
}
