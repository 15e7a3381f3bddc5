/* A node file's sums over its ranks, which are all that whole-job reports read. */
#pragma once

#include <sqlite3.h>

#include "support/error.h"

/* Works them out anew. The caller has begun a transaction. */
int rollup_rebuild(sqlite3 *db, struct error *error);
