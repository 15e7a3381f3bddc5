/* The SQL functions that perfd's queries use beside SQLite's own. */
#pragma once

#include "sql/db.h"
#include "sql/read/rank_set.h"

/* selected(rank): whether the rank is in `ranks`, which must outlive `db`. NULL selects all. */
int functions_add_selected(sqlite3 *db, const struct rank_set *ranks, struct error *error);

/* file_name(path): the part after its last slash. */
int functions_add_file_name(sqlite3 *db, struct error *error);

/* rank_list(rank): an aggregate that gives the ranks as text, such as "0-3,7". */
int functions_add_rank_list(sqlite3 *db, struct error *error);

/* list_size(list): an aggregate that counts the different numbers in lists such as "0-3,7". */
int functions_add_list_size(sqlite3 *db, struct error *error);
