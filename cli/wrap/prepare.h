/* Sets up the environment in which the program and its descendants load the agent. */
#pragma once

#include "cli/wrap/options.h"
#include "client-lib/launch.h"
#include "proto/clock.h"

struct prepared {
    char job[PROTOCOL_NAME_LIMIT + 1];
    bool is_inherited;    /* an outer perfd-wrap has named the job already */
    struct error warning; /* a fault that recording goes on in spite of, or empty */
};

/* On failure the environment is as it was, and the program is to run without perfd. */
int prepare(const struct options *options, const char *program, const struct launch *launch,
            struct stamp start, struct prepared *prepared, struct error *error);
