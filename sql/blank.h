/* An empty node file of this release's format. The build makes it, since making its tables would be
 * much of a short job's collector's work. */
#pragma once

#include <sqlite3.h>
#include <stddef.h>

#include "support/error.h"

extern const unsigned char blank_bytes[];
extern const size_t blank_size;

/* A copy in memory, or NULL. */
sqlite3 *blank_open(struct error *error);

/* Attaches a copy in memory to `db`, unless it has a database of that name. */
int blank_attach(sqlite3 *db, const char *name, struct error *error);
