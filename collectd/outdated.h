/* A connection that waited to be accepted can bring an early or poorer state of a process whose
 * later one is already in the node's file. This keeps such records out of it. */
#pragma once

#include <sqlite3.h>

#include "collectd/snapshot.h"
#include "support/map.h"

/* Makes `current` a view of the snapshot with only the records that are news to `db`; the caller
 * frees its records' `items`, and nothing else. `admitted` has the processes that have been news
 * once, and so always are. */
int outdated_leave_out(sqlite3 *db, const struct snapshot *snapshot, struct map *admitted,
                       struct snapshot *current, struct error *error);
