/* Runs a rule's queries. A query takes its :parameters from the figures so far, and its first row
 * adds to them. */
#pragma once

#include "cli/perfq/request.h"

/* Both are JSON objects, whose strings may hold any bytes. */
struct figures {
    json_t *given; /* thresholds, and what is known of the run */
    json_t *found; /* by the queries */
};

/* A query on the whole run. Returns 1, 0 if it has no row, or -1. */
int figures_from_run(struct figures *figures, struct request *request, const char *path,
                     struct error *error);

/* A query on the file of one rank's node, with that rank as :rank. Without a row its columns are
 * null. Returns 1, 0 if the node has published no detail, or -1. */
int figures_from_rank(struct figures *figures, struct request *request, const char *path,
                      int64_t rank, struct error *error);

/* NAN unless it is a number. */
double figures_number(const struct figures *figures, const char *name);
