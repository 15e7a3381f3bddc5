/* Which runs --user, --program, --since and --until let in. */
#pragma once

#include "cli/perfq/options.h"
#include "sql/find/run.h"

#define RUN_FILTER_OPTIONS (OPTION_USER | OPTION_PROGRAM | OPTION_SINCE | OPTION_UNTIL)

#define RUN_FILTER_HELP                                                             \
    "  --user NAME       Only this user's runs\n"                                   \
    "  --program NAME    Only this program's; * and ? are wildcards\n"              \
    "  --since WHEN      Only runs that started then or later\n"                    \
    "  --until WHEN      Only runs that started then or earlier\n\n"                \
    "WHEN is a date (2024-05-31, '2024-05-31 14:00', today, yesterday) or an age\n" \
    "(90s, 30min, 12h, 7d, 2w, 1y).\n\n"

struct run_filter {
    const char *user, *program; /* patterns; NULL for any */
    double since, until;        /* the first start that passes, and the first that does not */
};

/* Fails on wrong usage. */
int run_filter_read(struct run_filter *filter, const struct options *options, struct error *error);

bool run_filter_passes(const struct run_filter *filter, const struct run *run);
