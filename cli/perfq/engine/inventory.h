/* Which runs the engine has already, so that each is sent once. */
#pragma once

#include "cli/perfq/engine/history.h"

struct inventory_line {
    char *run_key;
    double start, updated;
    int64_t ranks_reported, began, version;
    int earlier; /* the line before of the same job, or -1 */
};

/* All zeros is an empty one. */
struct inventory {
    struct texts users; /* whose runs have been read */
    ARRAY(struct inventory_line) lines;
    struct map last;     /* of each job */
    struct map receipts; /* by id */
};

/* Reads the user's runs: of one job, or with NULL of all. */
int inventory_read(struct inventory *inventory, struct engine *engine, const char *user,
                   const char *job, struct error *error);

/* False if the engine has as much of the run as the files. Either way it sets `began` and
 * `version`, so that the entry takes the place of an earlier one. */
bool inventory_wants(const struct inventory *inventory, const struct run *run,
                     struct history_entry *entry);

void inventory_add(struct inventory *inventory, const struct run *run,
                   const struct history_entry *entry);
void inventory_clear(struct inventory *inventory);
