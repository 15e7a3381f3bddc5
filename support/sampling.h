/* What users may ask of sampling, in the words of --sample and --sample-on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/error.h"

#define SAMPLE_MOST_HZ 10000
#define SAMPLE_RATES "whole samples a second up to 10000, auto, or 0 for none"
#define SAMPLE_AUTO (-1)

/* From perfd-wrap to the agent: the site's rate, and that perf events are forbidden. */
#define SAMPLE_SITE_VARIABLE "PERFD_SAMPLE_DEFAULT"
#define SAMPLE_TIMER_VARIABLE "PERFD_SAMPLE_BY_TIMER"

/* Reads one of SAMPLE_RATES. NULL is none of them. */
bool sample_read_rate(const char *text, int *hz);

struct sample_event {
    char name[128];
    uint32_t period; /* events for each sample */
};

/* Reads EVENT or EVENT@PERIOD. It cannot tell whether there is such an event. */
int sample_read_event(const char *text, struct sample_event *event, struct error *error);

/* A little longer than the rate says, so that it is in step with no loop that keeps to a clock. */
static inline uint64_t sample_period_ns(unsigned hz)
{
    return 1006180340 / hz;
}
