/* A connection with the tables and views of a node's file, whose rows come from the engine. So the
 * queries of the reports serve for both. What the engine does not keep is empty or NULL. */
#pragma once

#include "cli/perfq/engine/pulled.h"

/* The run must outlive the connection. NULL on failure. */
sqlite3 *stand_in_open(struct pulled *pulled, struct error *error);

/* Makes it the file of this number, and resets its statements. */
int stand_in_load(sqlite3 *db, int64_t file, struct error *error);
