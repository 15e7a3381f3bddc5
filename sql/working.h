/* A node's working file: the database that a collector writes in the runtime directory, and from
 * which it publishes. If that directory fails, the database carries on in memory. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "support/error.h"

#define WORKING_SUFFIX ".db"

struct working;

/* Opens or creates the file and brings it to the current format. NULL with errno EWOULDBLOCK if
 * someone else has it open. */
struct working *working_open(const char *path, struct error *error);

/* An empty database in memory, in place of the file that could not be made. */
struct working *working_open_in_memory(const char *path, struct error *error);

/* Moves the data to memory and removes the file. */
int working_move_to_memory(struct working *working, struct error *error);

/* The same without the data. */
int working_start_over(struct working *working, struct error *error);

/* With `remove`, the file goes too: do that only once it is published. */
void working_close(struct working *working, bool remove);

sqlite3 *working_db(const struct working *working);

/* The bytes of a copy; 0 if that is unknown. */
size_t working_size(const struct working *working);
bool working_is_in_memory(const struct working *working);

/* False if it is in memory, or if its file was removed. */
bool working_outlasts_us(const struct working *working);

/* Marks ranks as lost that count as running although their process is gone. Sets *running to the
 * number of those that do still run. */
int working_settle(struct working *working, int64_t *running, struct error *error);
