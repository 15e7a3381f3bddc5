/* The format of a node file: numbered migrations, with PRAGMA user_version as the number. */
#pragma once

#include <sqlite3.h>

#include "support/error.h"

/* Brings an empty or older database to this release's format, all or nothing. */
int schema_migrate(sqlite3 *db, struct error *error);

/* Small pages keep files small, and free ones are not to be published. */
#define SCHEMA_PAGES "PRAGMA page_size = 2048; PRAGMA auto_vacuum = FULL;"

/* Says why, unless the database is a node file that this release can read. */
int schema_check(sqlite3 *db, struct error *error);
