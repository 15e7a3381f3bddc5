/* counters ROUNDS EVENT...: times a region's begin and end, with the events that perfd counts, and
 * two bare PAPI_read calls of these events. Each round prints both, in ns. */
#include <stdio.h>
#include <stdlib.h>

#include "agent/api/perfd.h"
#include "proto/clock.h"
#include "support/counters/papi_loader.h"

#define STEPS 50
#define MOST_EVENTS 25

static double ns_each_since(uint64_t start)
{
    return (double)(clock_ns(CLOCK_MONOTONIC) - start) / STEPS;
}

int main(int argc, char **argv)
{
    struct error why;
    const struct papi *papi = papi_load(&why);
    int set = PAPI_NO_SET, failed = argc < 3 || argc > 2 + MOST_EVENTS || !papi;
    failed = failed || papi->create_eventset(&set);
    for (int i = 2; i < argc; i++)
        failed = failed || papi->add_named_event(set, argv[i]);
    if (failed || papi->start(set)) {
        fputs("counters: PAPI cannot count these events\n", stderr);
        return EXIT_FAILURE;
    }

    long rounds = strtol(argv[1], NULL, 10);
    for (long round = 0; round < rounds; round++) {
        long long values[MOST_EVENTS];
        uint64_t start = clock_ns(CLOCK_MONOTONIC);
        for (int step = 0; step < 2 * STEPS; step++)
            failed |= papi->read(set, values);
        double papi_ns = ns_each_since(start);
        start = clock_ns(CLOCK_MONOTONIC);
        for (int step = 0; step < STEPS; step++) {
            perfd_begin("region");
            perfd_end("region");
        }
        printf("round %.1f %.1f\n", papi_ns, ns_each_since(start));
    }
    printf("steps %ld\n", rounds * STEPS);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
