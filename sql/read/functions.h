/* The SQL functions that perfd's queries use beside SQLite's own. */
#pragma once

#include "sql/db.h"
#include "sql/read/rank_set.h"

/* selected(rank): whether the rank is in `ranks`, which must outlive `db`. NULL selects all. */
int functions_add_selected(sqlite3 *db, const struct rank_set *ranks, struct error *error);

/* file_name(path): the part after its last slash. singular(description): see singular.h. */
int functions_add_texts(sqlite3 *db, struct error *error);

/* Aggregates over numbers, or over lists of them such as "0-3,7". Each is NULL for none.
 *   rank_list(x)      the list, cut short for people
 *   rank_runs(x)      the whole list, with a number as often as it came
 *   list_size(x)      how many different numbers there are
 *   list_gaps(x, n)   the list of those below n that did not come
 *   list_repeats(x)   the list of those that came more than once
 * node_list(name) is as rank_list, for names: "n[08-15,20]". */
int functions_add_lists(sqlite3 *db, struct error *error);
