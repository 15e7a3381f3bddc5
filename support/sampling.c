#include "support/sampling.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "support/perf_event.h"
#include "support/text.h"

bool sample_read_rate(const char *text, int *hz)
{
    long number = SAMPLE_AUTO;
    if (text && strcasecmp(text, "off") == 0)
        number = 0;
    else if (!text ||
             (strcasecmp(text, "auto") != 0 && !text_to_long(text, 0, SAMPLE_MOST_HZ, &number)))
        return false;
    *hz = (int)number;
    return true;
}

/* Primes, so that they are in step with no loop. The first word that the name holds decides. */
static uint32_t usual_period(const char *name)
{
    static const struct {
        const char *word;
        uint32_t period;
    } periods[] = {
        {"FAULT", 101},    {"SWITCH", 11},    {"MIGRATION", 1},  {"MISS", 100003},
        {"CM", 100003},    {"TLB", 100003},   {"MSP", 100003},   {"CLOCK", 4000037},
        {"CYC", 10000019}, {"INS", 10000019}, {"OPS", 10000019},
    };
    for (size_t i = 0; i < LENGTH(periods); i++) {
        if (strcasestr(name, periods[i].word))
            return periods[i].period;
    }
    return 1000003;
}

int sample_read_event(const char *text, struct sample_event *event, struct error *error)
{
    size_t length = strcspn(text, "@");
    if (length == 0 || length >= sizeof event->name || strpbrk(text, ", \t\r\n"))
        return error_set(error, "it takes one event, as in PAPI_L2_DCM or PAPI_L2_DCM@50000");
    snprintf(event->name, sizeof event->name, "%.*s", (int)length, text);
    const struct perf_event *generic = perf_event_find(event->name);
    long period = usual_period(generic ? generic->name : event->name);
    if (text[length] && !text_to_long(text + length + 1, 1, INT32_MAX, &period))
        return error_set(error, "after @ come the events for each sample, from 1 to %d", INT32_MAX);
    event->period = (uint32_t)period;
    return 0;
}
