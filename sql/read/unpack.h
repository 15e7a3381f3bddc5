/* Lets SQL read packed time series. */
#pragma once

#include "sql/db.h"

/* Adds the table-valued function unpack_points(start, points), with a row for each point:
 * end_s, duration_s, value and peak, the highest rate a second. */
int unpack_add_points(sqlite3 *db, struct error *error);
