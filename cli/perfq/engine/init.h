/* perfq push --init: makes the engine's tables, or brings them up to date. It may be cut short and
 * run again. */
#pragma once

#include "support/error.h"
#include "support/texts.h"

#define INIT_NO_CLUSTER "none"

struct init_plan {
    const char *urls;        /* of one server or all, parted by commas; NULL for the account's */
    const char *credentials; /* as for account_read */
    const char *cluster;     /* NULL for the one that the server is in, if any */
    const char *user;        /* NULL, or who gets a database that shows only their own runs */
};

/* Returns a sentence on what is ready, which the caller frees, or NULL on failure. */
char *init_engine(const struct init_plan *plan, struct texts *notes, struct error *error);
