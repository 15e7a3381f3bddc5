/* perfd-wrap's options, each of which is also a variable. */
#pragma once

#include <stdbool.h>

#include "cli/wrap/groups.h"
#include "proto/trace_settings.h"
#include "support/error.h"

/* Texts are NULL where neither flag nor variable is given. */
struct options {
    const char *store, *job, *interval, *select, *throttle, *sample, *sample_on;
    const char *trace[TRACE_SETTINGS]; /* only their flags */
    bool sync_collectives, pause_only, quiet, help, version;
    bool has_groups;
    group_set groups;
    char **command;
};

extern const char options_usage[];

int options_parse(struct options *options, int argc, char **argv, struct error *error);

/* Sets the variables of those that were given, for the agent and for wrappers further in. */
void options_export(const struct options *options);
